//! Reward models, the evidence that they give, and confidence sequences.
//!
//! | You have | You want | Call |
//! |---|---|---|
//! | a stream of rewards | an interval for their mean | [`ConfidenceSequence`] |
//! | one arm's totals | an interval for its mean | [`RewardModel::interval`] |
//! | every arm's totals | to know if the leader is the best | [`Certifier`] |
//!
//! Every guarantee here holds however often you look.

mod certifier;
mod demands;
mod domain;
mod evidence;
mod interval;
mod lineup;
mod margins;
mod model;
mod normal_mixture;
mod pair;
mod products;
mod sequence;
mod stakes;
mod summary_check;

pub use certifier::Certifier;
pub use domain::Domain;
pub use interval::Interval;
pub use model::RewardModel;
pub use normal_mixture::NormalMixture;
pub use sequence::ConfidenceSequence;

pub(crate) use certifier::check_pairs;
pub(crate) use demands::Demands;
pub(crate) use evidence::{Evidence, Side};
pub(crate) use interval::Inversion;
pub(crate) use lineup::Lineup;
pub(crate) use pair::PairTest;
