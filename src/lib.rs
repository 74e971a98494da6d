//! Find the best of n noisy options in as few trials as possible.
//!
//! The options are *arms*, a trial is a *pull*, and its result is a *reward*. Describe the arms as
//! an [`Instance`], run an [`Algorithm`] on it, and read the [`Outcome`].
//!
//! ```
//! use bestarm::prelude::*;
//!
//! let rates = [0.2, 0.8, 0.3];
//! let mut pages = from_fn(3, |arm| rand::random_bool(rates[arm])).binary();
//!
//! let outcome = with_budget(1_000).run(&mut pages, &mut rand::rng())?;
//! assert_eq!((outcome.best(), outcome.pulls()), (1, 1_000));
//!
//! let sure = with_confidence(1e-9).epsilon(0.01).max_pulls(50_000);
//! let outcome = sure.run(&mut pages, &mut rand::rng())?;
//! assert_eq!(outcome.certified(), Some(1));
//! assert!(outcome.gap(1, 0, 1e-9)?.contains(0.6));
//! println!("{outcome}");
//! # Ok::<(), bestarm::Error>(())
//! ```
//!
//! Two front doors serve every problem: [`with_budget`] spends a given number of pulls, and
//! [`with_confidence`] pulls until it can certify its answer. State facts about the arms on the
//! instance, and the question on the door. A fact that is not stated is not assumed.
//!
//! | You want | Start at |
//! |---|---|
//! | the top k, or every arm that beats a value or a control | [`top`](WithConfidence::top), [`better_than`](WithConfidence::better_than), [`better_than_arm`](WithConfidence::better_than_arm) |
//! | the best arm that does no harm; the cheapest that is good enough | [`subject_to`](WithConfidence::subject_to), [`cheapest_within`](WithConfidence::cheapest_within) |
//! | effects that vary within a week | [`Problem::in_cycles`], [`Monitor::cycle`] |
//! | to know by how much | [`Outcome::gap`], [`Outcome::lift`] |
//! | lower to be better; medians and tails; revenue | [`minimize`](Instance::minimize), [`quantile`](Instance::quantile), [`clipped`](Instance::clipped) |
//! | a published algorithm | [`fixed_budget`], [`fixed_confidence`] |
//! | an answer at a deadline | [`anytime`] |
//! | slow, parallel or unreliable pulls | [`Study`] |
//! | to compare arms on one test set | [`from_examples`] |
//! | a decision from totals in a database | [`Monitor`] |
//! | a move in a game | [`RootSearch`] |
//! | to watch one metric | [`confidence::ConfidenceSequence`] |
//! | to know how many pulls it will take | [`simulation::Planner`], [`complexity`], [`theory`] |
//! | an algorithm of your own | [`strategy`], [`elimination`] |
//!
//! Configuration never fails: a bad value is an [`Error`] from the call that uses it.
//!
//! # Features
//!
//! - `serde` saves and loads a [`Study`] and [Monte Carlo results](simulation::Results), and makes
//!   an [`Outcome`] plain data.
//! - `async` lets a [`Driver`] await its evaluator.
//! - `rayon` spreads [Monte Carlo](simulation::MonteCarlo) trials over all cores.
//! - `tuning` lets a program set the engine's fitted constants, in order to refit them.

pub mod algorithm;
pub mod anytime;
pub mod arm;
pub mod complexity;
pub mod concentration;
pub mod confidence;
pub mod convex;
mod deck;
pub mod elimination;
mod engine;
mod error;
mod evidence;
pub mod fixed_budget;
pub mod fixed_confidence;
pub mod instance;
pub mod monitor;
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

/// The release of `rand` whose generators `run` takes.
pub use rand;

#[cfg(feature = "tuning")]
pub use engine::tuning::Tuning;
pub use error::{
    BoxedError, Error, MAX_ARMS, MAX_EXAMPLES, MAX_MAGNITUDE, MAX_PULLS, Paid, Result,
};
pub use outcome::{
    Constraints, Guarantee, Guardrail, MaybeConstraints, Outcome, Question, Scope, StopReason,
    Table,
};
pub use stats::Summary;
#[doc(inline)]
pub use {
    algorithm::{Algorithm, DEFAULT_MAX_PULLS, Runner},
    confidence::{Interval, RewardModel},
    fixed_budget::{RootSearch, WithBudget, with_budget},
    fixed_confidence::{WithConfidence, with_confidence},
    instance::{Bandit, Instance, Problem, from_fn, try_from_fn},
    monitor::{Monitor, PeriodTotals, Review, Totals},
    paired::{from_examples, try_from_examples},
    study::{Ask, Driver, Failure, MAX_OPEN_TICKETS, Progress, Study, Ticket},
};

// The named algorithms, and what it takes to write one. Their modules document them.
pub use algorithm::{AnytimeAlgo, FixedBudgetAlgo, FixedConfidenceAlgo};
pub use anytime::{AnytimeHalving, BracketedHalving, BracketingUcb};
pub use arm::Arm;
pub use fixed_budget::{
    KnownGapElimination, Moss, SequentialHalving, SuccessiveRejects, UcbE, UniformSampling,
};
pub use fixed_confidence::{
    ExponentialGapElimination, LilUcb, Lucb, MedianElimination, NaivePac,
    SubsamplingMedianElimination, SuccessiveElimination, TopTwo, TrackAndStop, UniformExploration,
};
pub use instance::Setting;
pub use paired::{PairedHalving, PairedRacing};
#[cfg(feature = "serde")]
pub use study::{Saved, SavedName};

/// Everything that most programs need: `use bestarm::prelude::*;`.
pub mod prelude {
    pub use crate::anytime::*;
    pub use crate::fixed_budget::*;
    pub use crate::fixed_confidence::*;
    pub use crate::monitor::*;
    pub use crate::paired::{PairedHalving, PairedRacing, from_examples, try_from_examples};
    pub use crate::study::*;
    pub use crate::{
        Algorithm, AnytimeAlgo, Arm, Bandit, FixedBudgetAlgo, FixedConfidenceAlgo, Guardrail,
        Instance, Outcome, Problem, Runner, StopReason, Summary, from_fn, try_from_fn,
    };
}

#[cfg(all(doctest, feature = "serde", feature = "async"))]
mod manual;
