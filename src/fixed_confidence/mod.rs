//! Algorithms that pull until they can certify their answer.
//!
//! [`with_confidence`] is the one to use. The others are the published methods.
//!
//! Each needs a reward model, and does not compile without one:
//!
//! ```compile_fail,E0277
//! use bestarm::prelude::*;
//!
//! let mut scores = from_fn(3, |arm| arm);
//! Lucb::new(0.05).run(&mut scores, &mut rand::rng())?;
//! # Ok::<(), bestarm::Error>(())
//! ```
//!
//! ```
//! use bestarm::prelude::*;
//!
//! let mut scores = from_fn(3, |arm| arm).bounded(0.0, 2.0);
//! Lucb::new(0.05).run(&mut scores, &mut rand::rng())?;
//! # Ok::<(), bestarm::Error>(())
//! ```

mod exponential_gap;
mod lil_radius;
mod lil_ucb;
mod lucb;
mod median_elimination;
mod naive;
mod pac;
mod pull_bound;
mod rounds;
mod subsampling;
mod successive_elimination;
mod top_two;
mod track_and_stop;
mod uniform;
#[cfg(feature = "serde")]
mod version_1;
mod with_confidence;

pub use exponential_gap::ExponentialGapElimination;
pub use lil_ucb::LilUcb;
pub use lucb::Lucb;
pub use median_elimination::MedianElimination;
pub use naive::NaivePac;
pub use subsampling::SubsamplingMedianElimination;
pub use successive_elimination::SuccessiveElimination;
pub use top_two::TopTwo;
pub use track_and_stop::TrackAndStop;
pub use uniform::UniformExploration;
pub use with_confidence::{WithConfidence, with_confidence};
