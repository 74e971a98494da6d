//! Sequential Halving.

use crate::algorithm::{Algorithm, FixedBudgetAlgo, inherent_run};
use crate::elimination::{EliminationSearch, Halving, Schedule, Scheduler};
use crate::error::Result;
use crate::instance::{Problem, Setting};

/// Splits the budget evenly over log n rounds, and drops the worse half of the arms after each.
///
/// It needs no reward model, has a proven bound, and draws simulated arms in a few large batches,
/// so it is the fastest to simulate. Your own evaluator is pulled in random order.
/// [`with_budget`](crate::with_budget) is as accurate on fewer pulls.
///
/// # Guarantee
/// On `sigma`-subgaussian arms without drift, [`error_bound`](Self::error_bound) bounds the chance of missing
/// the best arm, and [`good_arm_bound`](Self::good_arm_bound) that of missing a good one. Both
/// are for the schedule that actually runs.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut coins = Bandit::bernoulli(&[0.3, 0.7, 0.4, 0.2])?;
/// let outcome = SequentialHalving::new(4_000).run(&mut coins, &mut rand::rng())?;
/// assert_eq!((outcome.best(), outcome.pulls()), (1, 4_000));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// About 2n batches and O(n) further time and memory. Any budget from n upwards works: below
/// n pulls a round there are fewer rounds with deeper cuts, so that every arm is pulled. What
/// rounding leaves over goes to later rounds; fewer pulls stay unspent than the last round
/// has arms.
///
/// # Source
/// Karnin, Koren and Somekh (2013); Stephens (2022), Algorithm 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(transparent))]
pub struct SequentialHalving(Halving);

impl SequentialHalving {
    /// The published form: halves, ranked on each round's fresh samples.
    pub fn new(budget: u64) -> Self {
        Self(Halving::new(budget))
    }

    /// Ranks survivors on all of their samples so far, which usually errs less.
    #[must_use]
    pub fn reuse_samples(self) -> Self {
        Self(Halving {
            reuses_samples: true,
            ..self.0
        })
    }

    /// Keeps one survivor in `factor`, rounded up, in place of one in 2.
    #[must_use]
    pub fn cut(self, factor: usize) -> Self {
        Self(Halving { factor, ..self.0 })
    }

    /// Stops at `top` arms and recommends them all.
    #[must_use]
    pub fn top(self, top: usize) -> Self {
        Self(Halving { top, ..self.0 })
    }

    /// Leaves unspent what rounding leaves over, to reproduce a paper's counts exactly.
    #[must_use]
    pub fn without_leftovers(self) -> Self {
        Self(Halving {
            spends_leftovers: false,
            ..self.0
        })
    }

    inherent_run!(Instance);

    /// The schedule that runs on `arms` arms.
    ///
    /// # Errors
    /// If a run on that many arms could not start.
    pub fn schedule(&self, arms: usize) -> Result<Schedule> {
        self.preview(Problem::new(arms))
    }
}

impl Scheduler for SequentialHalving {
    #[inline]
    fn plan(&self, setting: Setting, schedule: &mut Schedule) -> Result<()> {
        self.0.plan(setting.arms(), schedule)
    }
}

impl Algorithm for SequentialHalving {
    type Search = EliminationSearch<Self>;

    #[inline]
    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        EliminationSearch::start(*self, setting, seed)
    }
}

impl FixedBudgetAlgo for SequentialHalving {
    fn budget(&self) -> u64 {
        self.0.budget
    }
}
