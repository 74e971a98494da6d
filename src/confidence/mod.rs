//! Reward models, the evidence that they give, and confidence sequences.
//!
//! | You have | You want | Call |
//! |---|---|---|
//! | one arm's totals | an interval for its mean | [`RewardModel::interval`] |
//! | every arm's totals | to know if the leader is the best | [`Certifier`] |
//!
//! Every guarantee here holds however often you look.

mod certifier;
mod evidence;
mod interval;
mod model;
mod pair;
mod stakes;

pub use certifier::Certifier;
pub use interval::Interval;
pub use model::{Domain, RewardModel};
