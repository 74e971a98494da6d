//! The fixed-budget front door.

mod policy;
mod recommendation;
mod survey;

use crate::algorithm::{Algorithm, FixedBudgetAlgo, inherent_run};
use crate::complexity::Gaps;
use crate::concentration::{LogProbability, ln_overtaking};
use crate::error::{Result, check_budget, check_epsilon, check_scale, require_condition};
use crate::instance::Setting;
use crate::numeric::log_sum_exp;
use crate::strategy::{BudgetStrategy, NoRule, StrategySearch};
use policy::{Challenge, screening_pulls};
use recommendation::CautiousMean;
use survey::AMPLE_PULLS;

/// Finds the best arm in `budget` pulls: the method to use unless you need a published one.
///
/// It screens every arm on a fifth of the budget, then pulls the leader and whichever arm is
/// least clearly behind it.
///
/// It needs no reward model and no tuning, uses every sample, never waits for a round to
/// finish, and is unchanged by shifting or rescaling the rewards. It certifies nothing: for
/// that, use [`with_confidence`](crate::with_confidence). For a proven bound that adapts to the
/// gaps, use [`SuccessiveRejects`](crate::SuccessiveRejects).
///
/// # Guarantee
/// On subgaussian arms its error falls exponentially in the budget, with the exponent of uniform
/// sampling on a fifth of it; see [`error_bound`](WithBudget::error_bound). That it needs fewer pulls
/// than Sequential Halving is measured, not proven.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut latencies = from_fn(30, |arm| 200 + arm.abs_diff(17)).minimize();
/// assert_eq!(with_budget(300).run(&mut latencies, &mut rand::rng())?.best(), 17);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// O(n) memory, and O(log n) amortised time for each batch of pulls. The budget must be at least
/// n; for less, use [`BracketedHalving`](crate::BracketedHalving).
///
/// # Source
/// This crate's own; `docs/reference/with-budget.md` has the method and the proofs.
pub fn with_budget(budget: u64) -> WithBudget {
    WithBudget { budget }
}

/// The algorithm that [`with_budget`] makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WithBudget {
    budget: u64,
}

impl WithBudget {
    inherent_run!(Instance);

    /// Bounds the chance of missing the best of `sigma`-subgaussian arms.
    ///
    /// # Errors
    /// If the best arm is tied, or as for [`epsilon_error_bound`](Self::epsilon_error_bound).
    pub fn error_bound(&self, gaps: &Gaps, sigma: f64) -> Result<LogProbability> {
        gaps.require_unique_best("the error bound of with_budget")?;
        self.epsilon_error_bound(gaps, 0.0, sigma)
    }

    /// Bounds the chance of recommending an arm more than `epsilon` below the best.
    ///
    /// It is the sum of `(1 + y) exp(-y)` over those arms, where `y = B gap^2 / (4 sigma^2)`
    /// and `B = floor(budget / (5 n))`.
    ///
    /// # Errors
    /// If a parameter makes no sense, or the budget is under 80 pulls an arm.
    pub fn epsilon_error_bound(
        &self,
        gaps: &Gaps,
        epsilon: f64,
        sigma: f64,
    ) -> Result<LogProbability> {
        check_scale("sigma", sigma)?;
        check_epsilon(epsilon)?;
        let pulls = screening_pulls(check_budget(self.budget, 0)?, gaps.arms());
        require_condition(
            "the bound of with_budget",
            self.budget / AMPLE_PULLS >= gaps.arms() as u64,
            "a budget of at least 80 pulls an arm",
        )?;
        let ln_term = |&gap: &f64| -> f64 {
            let exponent = ln_overtaking(pulls, gap, sigma).max(f64::MIN);
            exponent + (-exponent).ln_1p()
        };
        let bad_arms = gaps.gaps().iter().filter(|&&gap| gap > epsilon);
        Ok(LogProbability::from_ln(log_sum_exp(bad_arms.map(ln_term))))
    }
}

impl Algorithm for WithBudget {
    type Search = StrategySearch<Challenge, NoRule, CautiousMean>;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        BudgetStrategy::new(Challenge::default(), CautiousMean, self.budget).start(setting, seed)
    }
}

impl FixedBudgetAlgo for WithBudget {
    fn budget(&self) -> u64 {
        self.budget
    }
}
