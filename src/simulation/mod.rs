//! Monte Carlo experiments, and the planner.

mod monte_carlo;
mod planner;
mod rate;
mod results;
mod truth;

pub use monte_carlo::{MAX_TRIALS, MonteCarlo};
pub use planner::{MAX_PLANNED_ARMS, Plan, Planner, ProvenPulls};
pub use rate::Rate;
pub use results::{Estimate, Results};
