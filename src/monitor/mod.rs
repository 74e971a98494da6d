//! Decisions from totals alone: each arm's, or each arm's in each period.

mod bounds;
#[cfg(feature = "serde")]
mod data;
mod estimates;
mod period;
mod review;
mod rounding;
mod row;
mod selection;
mod settings;
mod split;
mod tabulation;
mod unbounded;
mod verdict;

pub use period::PeriodTotals;
pub use review::Review;
pub use row::Totals;
pub use settings::Monitor;
