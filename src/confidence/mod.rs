//! Reward models, the evidence that they give, and confidence sequences.

mod model;

pub use model::{Domain, RewardModel};
