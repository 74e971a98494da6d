//! The composition engine, and the published fixed-confidence algorithms.

#[path = "../support/mod.rs"]
mod support;

mod algorithms;
mod allocation;
mod bounds;
mod cases;
mod door;
mod engine;
mod literal;
mod references;
mod unknown_variance;
mod validity;
mod verdicts;
