//! Decisions from totals alone: each arm's, or each arm's in each period.

mod bounds;
mod cycles;
#[cfg(feature = "serde")]
mod data;
mod evidence;
mod period;
mod review;
mod rounding;
mod row;
mod settings;
mod tabulation;
mod verdict;

pub use period::PeriodTotals;
pub use review::Review;
pub use row::Totals;
pub use settings::Monitor;
