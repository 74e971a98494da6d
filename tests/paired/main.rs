//! Shared examples, and decisions from totals.

#[path = "../support/mod.rs"]
mod support;

mod halving;
mod literal;
mod live;
mod racing;
mod service;
mod tables;
mod totals;
mod validity;
