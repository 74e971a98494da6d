//! The traits that every algorithm implements, and the driver that runs them.
//!
//! An [`Algorithm`] is immutable configuration. Starting it gives a [`Search`], a state machine
//! that asks for pulls and is told their results. `run`, [`Runner`], [`Study`](crate::Study) and
//! the [Monte Carlo runner](crate::simulation) all drive that one machine.

mod any;
mod change;
mod failure;
mod goal;
mod runner;
mod search;

pub use any::AnyAlgorithm;
pub use change::Change;
pub(crate) use goal::Goal;
pub use runner::Runner;
pub(crate) use runner::{HAS_CLOCK, report_on};
pub use search::{Pull, Search, SearchRng, Step};
pub(crate) use search::{check_fit, check_guardrails};

pub use crate::outcome::{Report, Standing};

use crate::error::Result;
use crate::instance::{Instance, Setting};
use crate::outcome::{Guarantee, Outcome};
use rand::Rng;
use std::time::Duration;

/// The cap of a fixed-confidence or anytime run, unless `max_pulls` sets another.
pub const DEFAULT_MAX_PULLS: u64 = 100_000_000;

/// A way of finding the best arm.
///
/// ```
/// use bestarm::prelude::*;
///
/// fn pick(algorithm: impl FixedBudgetAlgo) -> bestarm::Result<usize> {
///     let mut coins = Bandit::bernoulli(&[0.1, 0.9])?;
///     Ok(algorithm.run(&mut coins, &mut rand::rng())?.best())
/// }
/// assert_eq!(pick(SequentialHalving::new(200))?, 1);
/// # Ok::<(), bestarm::Error>(())
/// ```
pub trait Algorithm {
    /// The state machine of one run.
    type Search: Search;

    /// Starts a run. All of the algorithm's own randomness comes from `seed`.
    ///
    /// # Errors
    /// If a parameter makes no sense, or the setting does not suit the algorithm.
    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search>;

    /// Runs to the end on `instance`.
    ///
    /// Called through this trait, an algorithm that needs a reward model reports a missing one
    /// as an error. Called on the algorithm itself, it fails to compile.
    ///
    /// # Errors
    /// If the run cannot start, a pull fails, or a reward is outside the model. The last two
    /// [carry the pulls so far](crate::Error::outcome).
    fn run<I, R>(&self, instance: &mut I, rng: &mut R) -> Result<Outcome>
    where
        I: Instance + ?Sized,
        R: Rng + ?Sized,
    {
        Runner::once(self, |runner| runner.run(instance, rng).map(drop))
    }

    /// Erases the algorithm's type, so that different algorithms fit in one list.
    fn boxed(self) -> AnyAlgorithm
    where
        Self: Sized + Send + Sync + 'static,
        Self::Search: Send,
    {
        AnyAlgorithm::new(self)
    }
}

impl<A: Algorithm + ?Sized> Algorithm for &A {
    type Search = A::Search;

    #[inline]
    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        (**self).start(setting, seed)
    }
}

/// An algorithm that spends at most a given number of pulls.
pub trait FixedBudgetAlgo: Algorithm {
    /// The most pulls that a run spends.
    fn budget(&self) -> u64;
}

/// An algorithm that pulls until it can certify its answer.
pub trait FixedConfidenceAlgo: Algorithm {
    /// What a certificate promises.
    fn guarantee(&self) -> Guarantee;
}

/// An algorithm that needs no budget, and has a recommendation whenever it is stopped.
pub trait AnytimeAlgo: Algorithm {
    /// Runs until `time` has passed; see [`Runner::run_for`].
    ///
    /// # Errors
    /// As for [`Algorithm::run`].
    fn run_for<I, R>(&self, instance: &mut I, rng: &mut R, time: Duration) -> Result<Outcome>
    where
        I: Instance + ?Sized,
        R: Rng + ?Sized,
    {
        Runner::once(self, |runner| runner.run_for(instance, rng, time).map(drop))
    }

    /// Runs until `stop` says so; see [`Runner::run_until`].
    ///
    /// # Errors
    /// As for [`Algorithm::run`].
    fn run_until<I, R>(
        &self,
        instance: &mut I,
        rng: &mut R,
        stop: impl FnMut(u64) -> bool,
    ) -> Result<Outcome>
    where
        I: Instance + ?Sized,
        R: Rng + ?Sized,
    {
        Runner::once(self, |runner| {
            runner.run_until(instance, rng, stop).map(drop)
        })
    }
}

/// An inherent `run`, which spares users an import. `$instance` is `Instance`, or `Modelled`
/// for an algorithm that needs a reward model.
macro_rules! inherent_run {
    ($instance:ident) => {
        /// Runs to the end on `instance`.
        ///
        /// # Errors
        /// If a parameter makes no sense, a pull fails, or a reward is NaN, infinite or outside
        /// the declared model. The pulls so far are then in [`Error::outcome`](crate::Error::outcome).
        pub fn run<I, G>(
            &self,
            instance: &mut I,
            rng: &mut G,
        ) -> $crate::error::Result<$crate::outcome::Outcome>
        where
            I: $crate::instance::$instance + ?Sized,
            G: rand::Rng + ?Sized,
        {
            $crate::algorithm::Algorithm::run(self, instance, rng)
        }
    };
}
pub(crate) use inherent_run;
