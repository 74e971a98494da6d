//! Sampling policies.

mod balancing;
mod challengers;
mod index;
mod round_robin;
mod stand_in;
mod top_two;
mod tracking;

pub(super) use balancing::Balancing;
pub(super) use challengers::Challengers;
pub use index::{Index, IndexPolicy};
pub use round_robin::RoundRobin;
pub(super) use stand_in::StandIn;
pub use top_two::TopTwoSampling;
pub use tracking::Tracking;
