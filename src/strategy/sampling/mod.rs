//! Sampling policies.

mod index;
mod round_robin;
mod top_two;
mod tracking;

pub use index::{Index, IndexPolicy};
pub use round_robin::RoundRobin;
pub use top_two::*;
pub use tracking::Tracking;
