//! Find the best of n noisy options in as few trials as possible.

pub mod algorithm;
pub mod anytime;
pub mod arm;
pub mod complexity;
pub mod concentration;
pub mod confidence;
pub mod convex;
pub mod elimination;
mod error;
pub mod fixed_budget;
pub mod fixed_confidence;
pub mod instance;
mod numeric;
mod outcome;
pub mod paired;
#[cfg(feature = "serde")]
mod saving;
pub mod simulation;
mod stats;
pub mod strategy;
pub mod study;
pub mod theory;

pub use algorithm::{
    Algorithm, AnytimeAlgo, DEFAULT_MAX_PULLS, FixedBudgetAlgo, FixedConfidenceAlgo, Runner,
};
pub use anytime::*;
pub use arm::Arm;
pub use confidence::RewardModel;
pub use error::{BoxedError, Error, MAX_ARMS, MAX_EXAMPLES, MAX_MAGNITUDE, MAX_PULLS, Result};
pub use fixed_budget::*;
pub use fixed_confidence::*;
pub use instance::{Bandit, Instance, Problem, Setting, from_fn, try_from_fn};
pub use outcome::{Guarantee, Outcome, StopReason, Table};
pub use paired::{PairedHalving, PairedRacing, from_examples, try_from_examples};
pub use stats::Summary;
pub use study::*;

/// Everything that most programs need: `use bestarm::prelude::*;`.
pub mod prelude {
    pub use crate::anytime::*;
    pub use crate::fixed_budget::*;
    pub use crate::fixed_confidence::*;
    pub use crate::paired::{PairedHalving, PairedRacing, from_examples, try_from_examples};
    pub use crate::study::*;
    pub use crate::{
        Algorithm, AnytimeAlgo, Arm, Bandit, FixedBudgetAlgo, FixedConfidenceAlgo, Instance,
        Outcome, Problem, Runner, StopReason, Summary, from_fn, try_from_fn,
    };
}
