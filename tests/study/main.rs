//! Live studies: tickets, late results, changes, drivers and checkpoints.

#[path = "../support/mod.rs"]
mod support;

mod algorithms;
mod any_study;
#[cfg(feature = "async")]
mod asynchronous;
mod delays;
mod drivers;
mod failures;
#[cfg(feature = "serde")]
mod files;
mod inputs;
mod interleaving;
mod joining;
mod memory;
mod refusals;
mod retiring;
mod tickets;
