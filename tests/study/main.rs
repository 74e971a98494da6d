//! Live studies: tickets, late results, retiring, drivers and saved state.

#[path = "../support/mod.rs"]
mod support;

mod algorithms;
#[cfg(feature = "serde")]
mod damage;
mod delays;
mod drivers;
#[cfg(feature = "serde")]
mod fixtures;
mod interleaving;
#[cfg(feature = "serde")]
mod killing;
mod memory;
mod retiring;
#[cfg(feature = "serde")]
mod saving;
mod tickets;
