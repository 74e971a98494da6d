//! Evidence, confidence sequences, and the algorithms that stop on them.

#[path = "../support/mod.rs"]
mod support;

mod extremes;
mod formulas;
mod outcomes;
mod pulls;
mod sequences;
mod stopping;
mod totals;
mod validity;
