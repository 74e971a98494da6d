//! Live studies: tickets, late results, changes, drivers, checkpoints and the examples.

#[path = "../support/mod.rs"]
mod support;

mod ab_example;
mod algorithms;
mod any_study;
#[cfg(feature = "async")]
mod asynchronous;
mod changes;
mod delays;
mod drivers;
mod failures;
#[cfg(feature = "serde")]
mod files;
mod interleaving;
mod memory;
#[cfg(all(feature = "async", feature = "serde"))]
mod prompt_example;
mod retiring;
#[cfg(all(feature = "async", feature = "serde"))]
mod service;
mod tickets;
