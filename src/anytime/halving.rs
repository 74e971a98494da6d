//! Anytime Sequential Halving.

use super::doubling::{Doubling, DoublingSearch};
use crate::algorithm::{Algorithm, AnytimeAlgo, DEFAULT_MAX_PULLS, inherent_run};
use crate::complexity::Gaps;
use crate::concentration::LogProbability;
use crate::elimination::Schedule;
use crate::error::Result;
use crate::instance::Setting;

/// Runs Sequential Halving afresh on budgets of `n ceil(log2 n)`, twice that, and so on, and
/// recommends the winner of the last finished pass.
///
/// Use it when you cannot know how long you will have. If you know the budget,
/// [`with_budget`](crate::with_budget) needs several times fewer pulls. If there may be no time
/// for `n log2 n` pulls, use [`BracketedHalving`](crate::BracketedHalving).
///
/// # Guarantee
/// Once the first pass has finished, the last finished pass had over a quarter of all pulls,
/// rounding aside, and every bound of its [schedule](Self::schedule_after) applies. That holds at
/// any stopping point that does not depend on the rewards. During the first pass it recommends
/// the best survivor so far, with no guarantee.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut coins = Bandit::bernoulli(&[0.3, 0.7, 0.4, 0.2])?;
/// let stop = |pulls: u64| pulls >= 5_000;
/// let outcome = AnytimeHalving::new().run_until(&mut coins, &mut rand::rng(), stop)?;
/// assert_eq!((outcome.best(), outcome.stop_reason()), (1, StopReason::Interrupted));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// About 2n batches a pass, and O(n) memory.
///
/// # Source
/// Stephens (2022), Algorithm 9 and Theorem 4.18.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AnytimeHalving(Doubling);

impl AnytimeHalving {
    /// It runs until it is stopped, or for [`DEFAULT_MAX_PULLS`].
    pub fn new() -> Self {
        Self(Doubling {
            starts_small: false,
            max_pulls: DEFAULT_MAX_PULLS,
        })
    }

    /// Stops after this many pulls, which must be at least the number of arms.
    #[must_use]
    pub fn max_pulls(self, max_pulls: u64) -> Self {
        Self(Doubling {
            max_pulls,
            ..self.0
        })
    }

    inherent_run!(Instance);

    /// The schedule of the pass whose winner is recommended after `pulls` pulls.
    ///
    /// # Errors
    /// If a run on `arms` arms could not start, or no pass has finished by then.
    pub fn schedule_after(&self, arms: usize, pulls: u64) -> Result<Schedule> {
        self.0.last_finished(arms, pulls)
    }

    /// Bounds the chance of missing the best of `sigma`-subgaussian arms after `pulls` pulls.
    ///
    /// # Errors
    /// If `sigma` is not positive, or as for [`schedule_after`](Self::schedule_after).
    pub fn error_bound(&self, gaps: &Gaps, pulls: u64, sigma: f64) -> Result<LogProbability> {
        self.schedule_after(gaps.arms(), pulls)?
            .error_bound(gaps, sigma)
    }
}

impl Default for AnytimeHalving {
    fn default() -> Self {
        Self::new()
    }
}

impl Algorithm for AnytimeHalving {
    type Search = DoublingSearch;

    fn start(&self, setting: Setting, seed: u64) -> Result<DoublingSearch> {
        DoublingSearch::start(self.0, setting, seed)
    }
}

impl AnytimeAlgo for AnytimeHalving {}
