//! MOSS.

use crate::algorithm::{Algorithm, FixedBudgetAlgo, inherent_run};
use crate::complexity::Gaps;
use crate::error::{Result, check_budget, check_scale};
use crate::instance::Setting;
use crate::stats::Summary;
use crate::strategy::sampling::{Index, IndexPolicy};
use crate::strategy::{BudgetStrategy, NoRule, Proportional, StrategySearch, Tally};

/// Earns as much as it can while it samples, then recommends an arm at random, in proportion to
/// its pulls.
///
/// Its worst-case simple regret is the best possible up to a constant. Its chance of naming the
/// very best arm is poor, so for that use [`with_budget`](crate::with_budget). So too for a live
/// study: pulls asked before their results arrive are spread evenly, and blur the recommendation.
///
/// # Guarantee
/// On `sigma`-subgaussian arms, [`regret_bound`](Self::regret_bound) bounds the expected gap of
/// the recommended arm. It does not cover the arm with the best sample mean.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut coins = Bandit::bernoulli(&[0.3, 0.7, 0.4, 0.2])?;
/// let outcome = Moss::new(4_000).run(&mut coins, &mut rand::rng())?;
/// // The best arm has most of the pulls, and so is the likeliest recommendation.
/// assert!(outcome.counts()[1] > 2_000);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// O(log n) time a pull, and O(n) memory. The budget must be at least n.
///
/// # Source
/// Audibert and Bubeck (2009); Stephens (2022), Theorem 4.8; the constants are those of
/// Lattimore and Szepesvári (2020), Theorem 9.1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Moss {
    budget: u64,
}

impl Moss {
    /// An arm with `N` pulls has the index `mean + sigma sqrt((4/N) ln(max(1, budget / (n N))))`.
    pub fn new(budget: u64) -> Self {
        Self { budget }
    }

    inherent_run!(Modelled);

    /// Bounds the simple regret by `39 sigma sqrt(n / budget) + (sum of the gaps) / budget`.
    ///
    /// # Errors
    /// If `sigma` is not positive, or the budget is less than the number of arms.
    pub fn regret_bound(&self, gaps: &Gaps, sigma: f64) -> Result<f64> {
        check_scale("sigma", sigma)?;
        let budget = check_budget(self.budget, gaps.arms() as u64)? as f64;
        let first_pulls: f64 = gaps.gaps().iter().sum();
        Ok(39.0 * sigma * (gaps.arms() as f64 / budget).sqrt() + first_pulls / budget)
    }
}

impl Algorithm for Moss {
    type Search = StrategySearch<IndexPolicy<MossIndex>, NoRule, Proportional>;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        let policy = IndexPolicy::new(MossIndex::default());
        BudgetStrategy::new(policy, Proportional, self.budget).start(setting, seed)
    }
}

impl FixedBudgetAlgo for Moss {
    fn budget(&self) -> u64 {
        self.budget
    }
}

/// The index of [`Moss`].
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MossIndex {
    sigma: f64,
    /// The budget over the number of arms.
    equal_share: f64,
}

impl Index for MossIndex {
    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.sigma = tally.setting().require_sigma("MOSS")?;
        self.equal_share = tally.limit() as f64 / tally.arms() as f64;
        Ok(())
    }

    #[inline]
    fn value(&self, rewards: &Summary, asked: u64) -> f64 {
        let pulls = asked as i64 as f64;
        if pulls >= self.equal_share {
            return rewards.mean();
        }
        rewards.mean() + self.sigma * (4.0 / pulls * (self.equal_share / pulls).ln()).sqrt()
    }
}
