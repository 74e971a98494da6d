//! Decisions from totals.

#[path = "../support/mod.rs"]
mod support;

mod bars;
#[cfg(feature = "serde")]
mod data;
mod drift;
mod periods;
mod service;
mod totals;
mod traffic;
