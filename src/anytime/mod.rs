//! Algorithms that have a recommendation whenever they are stopped.
//!
//! Stop one by pulls with `max_pulls`, by a deadline with
//! [`run_for`](crate::AnytimeAlgo::run_for), or on any condition with
//! [`run_until`](crate::AnytimeAlgo::run_until). Left alone, a run ends at
//! [`DEFAULT_MAX_PULLS`](crate::DEFAULT_MAX_PULLS).

mod bracketed_halving;
mod bracketing_ucb;
mod checks;
mod doubling;
mod halving;

pub use bracketed_halving::BracketedHalving;
pub use bracketing_ucb::BracketingUcb;
pub use halving::AnytimeHalving;
