//! Find the best of n noisy options in as few trials as possible.

pub mod complexity;
pub mod concentration;
pub mod confidence;
pub mod convex;
mod error;
mod numeric;
mod stats;
pub mod theory;

pub use confidence::RewardModel;
pub use error::{BoxedError, Error, MAX_ARMS, MAX_MAGNITUDE, MAX_PULLS, Result};
pub use stats::Summary;
