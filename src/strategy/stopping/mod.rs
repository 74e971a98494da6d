//! Stopping rules.

mod evidence;
mod likelihood_ratio;
mod ratio_test;
mod threshold;

pub use evidence::EvidenceRule;
pub use likelihood_ratio::LikelihoodRatio;
pub(crate) use ratio_test::RatioTest;
pub use threshold::Threshold;
