//! Arms, instances, outcomes, the drivers and the Monte Carlo runner.

#[path = "../support/mod.rs"]
mod support;

mod counts_file;
mod draws;
mod gaps;
mod instances;
mod layout;
mod limits;
mod mistakes;
mod monte_carlo;
#[cfg(feature = "serde")]
mod outcome_data;
mod outcomes;
mod rewards;
mod tables;
mod verdicts;
