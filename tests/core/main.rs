//! Arms, instances, outcomes, the drivers and the Monte Carlo runner.

#[path = "../support/mod.rs"]
mod support;

mod counts_file;
mod draws;
mod instances;
mod layout;
mod limits;
mod mistakes;
mod monte_carlo;
mod outcomes;
