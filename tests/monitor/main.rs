//! Decisions from totals.

#[path = "../support/mod.rs"]
mod support;

#[cfg(feature = "serde")]
mod data;
mod drift;
mod periods;
mod questions;
mod service;
mod totals;
mod traffic;
