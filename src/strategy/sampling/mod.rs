//! Sampling policies.

mod index;
mod round_robin;
mod top_two;
mod tracking;

pub use index::{Index, IndexPolicy};
pub use round_robin::RoundRobin;
pub use top_two::TopTwoSampling;
pub use tracking::Tracking;
