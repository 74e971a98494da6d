//! `with_confidence` on ordinary arms: drift, validity, ties, steering and cost.

#[path = "../support/mod.rs"]
mod support;

mod cost;
mod drift;
mod normal;
mod selection;
mod steering;
mod ties;
mod traffic;
mod validity;
