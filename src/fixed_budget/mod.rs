//! Algorithms that spend a given number of pulls.

mod halving;
mod halving_bounds;
mod known_gaps;
mod moss;
mod root_search;
mod successive_rejects;
mod ucb_e;
mod uniform;
mod with_budget;

pub use halving::SequentialHalving;
pub use known_gaps::KnownGapElimination;
pub use moss::Moss;
pub use root_search::RootSearch;
pub use successive_rejects::SuccessiveRejects;
pub use ucb_e::UcbE;
pub use uniform::UniformSampling;
pub use with_budget::{WithBudget, with_budget};
