//! Shared examples.

#[path = "../support/mod.rs"]
mod support;

mod halving;
mod literal;
mod live;
mod racing;
mod tables;
mod validity;
