//! Successive Rejects.

use crate::algorithm::{Algorithm, FixedBudgetAlgo, inherent_run};
use crate::complexity::{Gaps, logbar};
use crate::concentration::LogProbability;
use crate::elimination::{EliminationSearch, OneByOne, Schedule, Scheduler};
use crate::error::{Result, check_budget_for};
use crate::instance::{Problem, Setting};

/// Drops the worst arm, one at a time, after ever longer phases.
///
/// It needs no reward model, keeps every sample, and has a proven bound. It usually errs less
/// than [`SequentialHalving`](crate::SequentialHalving), which takes far fewer rounds, and more
/// than [`with_budget`](crate::with_budget).
///
/// # Guarantee
/// On `sigma`-subgaussian arms, the chance of missing the best arm is at most
/// n (n - 1) / 2 · exp(-(T - n) / (4 sigma² logbar(n) H₂)); see
/// [`error_bound`](Self::error_bound).
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut coins = Bandit::bernoulli(&[0.3, 0.7, 0.4, 0.2])?;
/// let outcome = SuccessiveRejects::new(4_000).run(&mut coins, &mut rand::rng())?;
/// assert_eq!(outcome.best(), 1);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// O(n) time, plus a constant for each of at most about 256 n batches. With over 256 arms and
/// over 256 pulls for each, a phase that would add under 1/128 to the survivors' pulls adds none.
/// That takes 0.8% off the exponent above, which `error_bound` allows for.
///
/// # Source
/// Audibert, Bubeck and Munos (2010); Carpentier and Locatelli (2016), Section 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SuccessiveRejects {
    budget: u64,
    spends_leftovers: bool,
}

impl SuccessiveRejects {
    /// What rounding leaves of the budget goes to the last round.
    pub fn new(budget: u64) -> Self {
        Self {
            budget,
            spends_leftovers: true,
        }
    }

    /// Keeps to the paper's counts exactly: leaves unspent what rounding leaves over, and skips
    /// no phase.
    #[must_use]
    pub fn without_leftovers(self) -> Self {
        Self {
            spends_leftovers: false,
            ..self
        }
    }

    inherent_run!(Instance);

    /// The schedule that runs on `arms` arms.
    ///
    /// # Errors
    /// If a run on that many arms could not start.
    pub fn schedule(&self, arms: usize) -> Result<Schedule> {
        self.preview(Problem::new(arms))
    }

    /// Bounds the chance of missing the best arm. The [`schedule`](Self::schedule) has further
    /// bounds, on the regret and on missing a good arm.
    ///
    /// # Errors
    /// If a run could not start, or `sigma` is not positive.
    pub fn error_bound(&self, gaps: &Gaps, sigma: f64) -> Result<LogProbability> {
        let arms = gaps.arms();
        self.one_by_one(arms)?
            .error_bound(logbar(arms) * gaps.hardness().h2, sigma)
    }

    fn one_by_one(&self, arms: usize) -> Result<OneByOne> {
        Ok(OneByOne {
            arms,
            budget: check_budget_for(self.budget, arms, 1)?,
            is_verbatim: !self.spends_leftovers,
        })
    }
}

impl Scheduler for SuccessiveRejects {
    fn plan(&self, setting: Setting, schedule: &mut Schedule) -> Result<()> {
        let arms = setting.arms();
        let one_by_one = self.one_by_one(arms)?;
        let share = self.budget.saturating_sub(arms as u64) as f64 / logbar(arms);
        one_by_one.plan(|survivors| share / survivors as f64, schedule);
        Ok(())
    }
}

impl Algorithm for SuccessiveRejects {
    type Search = EliminationSearch<Self>;

    #[inline]
    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        EliminationSearch::start(*self, setting, seed)
    }
}

impl FixedBudgetAlgo for SuccessiveRejects {
    fn budget(&self) -> u64 {
        self.budget
    }
}
