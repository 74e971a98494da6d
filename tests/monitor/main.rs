//! Decisions from totals.

#[path = "../support/mod.rs"]
mod support;

mod service;
mod totals;
