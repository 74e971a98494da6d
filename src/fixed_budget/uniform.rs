//! Uniform sampling.

use crate::algorithm::{Algorithm, FixedBudgetAlgo, inherent_run};
use crate::complexity::Gaps;
use crate::concentration::{LogProbability, ln_overtaking};
use crate::elimination::{EliminationSearch, Round, Schedule, Scheduler};
use crate::error::{Result, check_budget_for, check_scale, check_top, require_condition};
use crate::instance::{Problem, Setting};

/// Pulls every arm equally often, and recommends the best sample mean.
///
/// This is the classic A/B/n test and the baseline for everything else. With more than two
/// arms, [`with_budget`](crate::with_budget) errs less.
///
/// # Guarantee
/// On `sigma`-subgaussian arms with B pulls each, the chance of missing the best arm is at most
/// the sum of exp(-B gap² / (4 sigma²)) over the other arms. See
/// [`error_bound`](Self::error_bound) and [`regret_bound`](Self::regret_bound).
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut pages = Bandit::bernoulli(&[0.1, 0.5, 0.2])?;
/// let outcome = UniformSampling::new(3_000).run(&mut pages, &mut rand::rng())?;
/// assert_eq!((outcome.best(), outcome.counts()), (1, vec![1_000; 3]));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// One round. The remainder of the budget divided by n stays unspent.
///
/// # Source
/// Stephens (2022), Lemmas 4.1 and 4.7.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct UniformSampling {
    budget: u64,
    top: usize,
}

impl UniformSampling {
    /// The budget has to allow one pull of every arm.
    pub fn new(budget: u64) -> Self {
        Self { budget, top: 1 }
    }

    /// Recommends the `top` best sample means.
    #[must_use]
    pub fn top(self, top: usize) -> Self {
        Self { top, ..self }
    }

    inherent_run!(Instance);

    /// The schedule that runs on `arms` arms.
    ///
    /// # Errors
    /// If a run on that many arms could not start.
    pub fn schedule(&self, arms: usize) -> Result<Schedule> {
        self.preview(Problem::new(arms))
    }

    /// Bounds the chance of missing the best arm, or with [`top`](Self::top) any of the best.
    ///
    /// # Errors
    /// If a run could not start, or `sigma` is not positive.
    pub fn error_bound(&self, gaps: &Gaps, sigma: f64) -> Result<LogProbability> {
        // With one round, reusing samples changes nothing but the form of the bound.
        self.schedule(gaps.arms())?
            .reuse_samples()
            .error_bound(gaps, sigma)
    }

    /// Bounds the simple regret by the sum of each gap times its term of the error bound.
    ///
    /// # Errors
    /// As for [`Self::error_bound`], or if more than one arm is recommended.
    pub fn regret_bound(&self, gaps: &Gaps, sigma: f64) -> Result<f64> {
        let pulls = self.pulls_behind_regret(gaps.arms(), sigma)?;
        Ok(gaps
            .gaps()
            .iter()
            .map(|&gap| gap * ln_overtaking(pulls, gap, sigma).exp())
            .sum())
    }

    /// Whatever the means, the simple regret is at most sigma √(2 log(n) / B).
    ///
    /// # Errors
    /// As for [`Self::regret_bound`].
    pub fn gap_free_regret_bound(&self, arms: usize, sigma: f64) -> Result<f64> {
        let pulls = self.pulls_behind_regret(arms, sigma)?;
        Ok(sigma * (2.0 * (arms as f64).ln() / pulls as f64).sqrt())
    }

    fn pulls_behind_regret(&self, arms: usize, sigma: f64) -> Result<u64> {
        check_scale("sigma", sigma)?;
        require_condition("the regret bound", self.top == 1, "a single recommendation")?;
        Ok(self
            .schedule(arms)?
            .rounds()
            .first()
            .map_or(1, |round| round.pulls))
    }
}

impl Scheduler for UniformSampling {
    fn plan(&self, setting: Setting, schedule: &mut Schedule) -> Result<()> {
        let survivors = setting.arms();
        let has_choice = check_top(self.top, survivors)? < survivors;
        let budget = check_budget_for(self.budget, survivors, self.top)?;
        let round = Round {
            survivors,
            pulls: budget / survivors as u64,
        };
        schedule
            .reset(self.top, false)
            .extend(has_choice.then_some(round));
        Ok(())
    }
}

impl Algorithm for UniformSampling {
    type Search = EliminationSearch<Self>;

    #[inline]
    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        EliminationSearch::start(*self, setting, seed)
    }
}

impl FixedBudgetAlgo for UniformSampling {
    fn budget(&self) -> u64 {
        self.budget
    }
}
