//! UCB-E.

use crate::algorithm::{Algorithm, FixedBudgetAlgo, inherent_run};
use crate::complexity::Gaps;
use crate::concentration::LogProbability;
use crate::error::{Result, check_arms, check_budget, check_scale, require, require_condition};
use crate::instance::Setting;
use crate::stats::Summary;
use crate::strategy::sampling::{Index, IndexPolicy};
use crate::strategy::{BestMean, BudgetStrategy, NoRule, StrategySearch, Tally};

/// Pulls the arm with the highest `mean + sqrt(a / pulls)`, where `a` is set from a known
/// hardness, and recommends the best sample mean.
///
/// It shows what knowing the hardness is worth. If you do not know it, as is usual, use
/// [`with_budget`](crate::with_budget).
///
/// # Guarantee
/// If `hardness` is at least the instance's [`h1`](crate::complexity::Hardness::h1), then on
/// `sigma`-subgaussian arms [`error_bound`](Self::error_bound) bounds the chance of missing the
/// best arm. With too low a hardness there is no guarantee.
///
/// # Example
/// ```
/// use bestarm::complexity::Gaps;
/// use bestarm::prelude::*;
///
/// let means = [0.3, 0.7, 0.4, 0.2];
/// let algorithm = UcbE::new(4_000, Gaps::new(&means)?.hardness().h1);
/// let outcome = algorithm.run(&mut Bandit::bernoulli(&means)?, &mut rand::rng())?;
/// assert_eq!(outcome.best(), 1);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// O(log n) time a pull, and O(n) memory. The budget must exceed n.
///
/// # Source
/// Audibert, Bubeck and Munos (2010); Carpentier and Locatelli (2016), Section 3.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct UcbE {
    budget: u64,
    hardness: f64,
}

impl UcbE {
    /// `hardness` bounds H1 from above. Given only a bound on H, double it.
    pub fn new(budget: u64, hardness: f64) -> Self {
        Self { budget, hardness }
    }

    inherent_run!(Instance);

    /// The exploration parameter on `arms` arms: `a = (25/36) (budget - arms) / hardness`.
    ///
    /// # Errors
    /// If a run on that many arms could not start.
    pub fn exploration(&self, arms: usize) -> Result<f64> {
        let arms = check_arms(arms)? as u64;
        check_budget(self.budget, if arms > 1 { arms + 1 } else { 0 })?;
        if arms == 1 {
            return Ok(0.0);
        }
        let sensible = (1e-250..=f64::MAX).contains(&self.hardness);
        require("hardness", self.hardness, sensible, "positive and finite")?;
        Ok(25.0 / 36.0 * (self.budget - arms) as f64 / self.hardness)
    }

    /// Bounds the chance of missing the best arm by `2 budget n exp(-a / (50 sigma^2))`.
    ///
    /// # Errors
    /// If a run could not start, the best arm is tied, or the hardness is below the instance's.
    pub fn error_bound(&self, gaps: &Gaps, sigma: f64) -> Result<LogProbability> {
        let subject = "the error bound of UCB-E";
        check_scale("sigma", sigma)?;
        let exploration = self.exploration(gaps.arms())?;
        gaps.require_unique_best(subject)?;
        // The slack forgives an H1 that was summed in another order.
        let covers = self.hardness >= gaps.hardness().h1 * (1.0 - 1e-12);
        require_condition(subject, covers, "a hardness of at least the instance's H1")?;
        if gaps.arms() == 1 {
            return Ok(LogProbability::ZERO);
        }
        let events = 2.0 * self.budget as f64 * gaps.arms() as f64;
        Ok(LogProbability::from_ln(
            events.ln() - exploration / (50.0 * sigma * sigma),
        ))
    }
}

impl Algorithm for UcbE {
    type Search = StrategySearch<IndexPolicy<UcbEIndex>, NoRule, BestMean>;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        self.exploration(setting.arms())?;
        let policy = IndexPolicy::new(UcbEIndex {
            hardness: self.hardness,
            exploration: 0.0,
        });
        BudgetStrategy::new(policy, BestMean, self.budget).start(setting, seed)
    }
}

impl FixedBudgetAlgo for UcbE {
    fn budget(&self) -> u64 {
        self.budget
    }
}

/// The index of [`UcbE`].
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct UcbEIndex {
    hardness: f64,
    exploration: f64,
}

impl Index for UcbEIndex {
    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.exploration = UcbE::new(tally.limit(), self.hardness).exploration(tally.arms())?;
        Ok(())
    }

    #[inline]
    fn value(&self, rewards: &Summary, asked: u64) -> f64 {
        rewards.mean() + (self.exploration / asked as i64 as f64).sqrt()
    }
}
