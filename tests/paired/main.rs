//! Shared examples.

#[path = "../support/mod.rs"]
mod support;

mod budget;
mod changes;
mod gaps;
mod halving;
mod live;
mod questions;
mod racing;
mod tables;
mod validity;
