//! Decisions from per-arm totals alone.

mod bounds;
mod monitor;
mod review;
mod rounding;
mod row;
mod split;

pub use monitor::Monitor;
pub use review::Review;
pub use row::Totals;
