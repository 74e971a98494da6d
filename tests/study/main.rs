//! Live studies: tickets, late results, retiring, drivers and saved state.

#[path = "../support/mod.rs"]
mod support;

mod algorithms;
mod delays;
mod drivers;
mod interleaving;
#[cfg(feature = "serde")]
mod killing;
mod memory;
mod retiring;
mod tickets;
