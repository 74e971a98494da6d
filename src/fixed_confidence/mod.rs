//! Algorithms that pull until they can certify their answer.
//!
//! [`with_confidence`] is the one to use. The others are the published methods.

mod exponential_gap;
mod lil_radius;
mod lil_ucb;
mod lucb;
mod median_elimination;
mod naive;
mod preset;
mod pull_bound;
mod rounds;
mod subsampling;
mod successive_elimination;
mod top_two;
mod track_and_stop;
mod uniform;
mod with_confidence;

pub use exponential_gap::ExponentialGapElimination;
pub use lil_ucb::LilUcb;
pub use lucb::Lucb;
pub use median_elimination::MedianElimination;
pub use naive::NaivePac;
pub use subsampling::SubsamplingMedianElimination;
pub use successive_elimination::SuccessiveElimination;
pub use top_two::*;
pub use track_and_stop::TrackAndStop;
pub use uniform::UniformExploration;
pub use with_confidence::*;
