//! `with_confidence` on ordinary arms: drift, validity, questions, changes and cost.

#[path = "../support/mod.rs"]
mod support;

mod changes;
mod cost;
mod drift;
mod normal;
mod questions;
mod traffic;
mod validity;
