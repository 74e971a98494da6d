//! The fixed-budget front door.

use crate::algorithm::{Algorithm, FixedBudgetAlgo, Goal, inherent_run};
use crate::complexity::Gaps;
use crate::concentration::{LogProbability, ln_overtaking};
use crate::engine::{
    AMPLE_SCREENING, DoorSearch, NoCosts, SCREENING_PARTS, SMALL_FIELD, question_methods,
};
use crate::error::{Result, check_budget, check_epsilon, check_scale, require_condition};
use crate::instance::Setting;
use crate::numeric::log_sum_exp;
use crate::outcome::MaybeConstraints;

/// Finds the best arm in `budget` pulls: the method to use unless you need a published one.
///
/// It screens every arm on a fifth of the budget, then favours the leader and the arms that are
/// least clearly behind it. Arms are assigned at random, in blocks, so drift that is common to
/// them does not pick the winner. It also finds the [`top`](WithBudget::top) few, or every arm
/// that is [`better_than`](WithBudget::better_than) a value or
/// [a control](WithBudget::better_than_arm), and takes shared examples and quantiles.
///
/// It needs no reward model and no tuning, never waits for a round to finish, and is unchanged by
/// shifting or rescaling the rewards. It certifies nothing: for that, use
/// [`with_confidence`](crate::with_confidence). For a proven bound that adapts to the gaps, use
/// [`SuccessiveRejects`](crate::SuccessiveRejects).
///
/// # Guarantee
/// On subgaussian arms its chance of missing the best falls exponentially in the budget, with the
/// exponent of uniform sampling on a fifth of it. Up to 50 arms, that holds under drift too; see
/// [`epsilon_error_bound`](WithBudget::epsilon_error_bound). That it needs fewer pulls than
/// Sequential Halving is measured, not proven.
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
/// O(1) time for a pull, and O(n) time and memory for each of about 40 blocks. The budget must be
/// at least n; for less, use [`BracketedHalving`](crate::BracketedHalving).
///
/// # Source
/// This crate's own; `docs/reference/with-budget.md` has the method, and
/// `docs/proofs/with-budget.md` the proof.
pub fn with_budget(budget: u64) -> WithBudget {
    WithBudget {
        goal: Goal::new(None, budget),
        costs: [],
        constraints: (),
    }
}

/// The algorithm that [`with_budget`] makes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct WithBudget<C = NoCosts, X = ()> {
    goal: Goal,
    costs: C,
    #[cfg_attr(feature = "serde", serde(default))]
    constraints: X,
}

impl<C, X: MaybeConstraints> WithBudget<C, X> {
    question_methods!(WithBudget);
}

impl<C: AsRef<[f64]>, X: MaybeConstraints> WithBudget<C, X> {
    inherent_run!(Instance);
}

impl WithBudget {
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
    /// and `B = floor(budget / (5 n))`. Above 50 arms, `2 + y` takes the place of `1 + y`.
    ///
    /// It is for a finished run on the means of ordinary arms, with no change on the way. Up to
    /// 50 arms may drift: give each arm's least gap at any moment, and add to `sigma^2` half the square of
    /// the most that the best mean moves within a block.
    ///
    /// # Errors
    /// If a parameter makes no sense, the budget is under 80 pulls an arm, or another question or
    /// a least share has been set.
    pub fn epsilon_error_bound(
        &self,
        gaps: &Gaps,
        epsilon: f64,
        sigma: f64,
    ) -> Result<LogProbability> {
        check_scale("sigma", sigma)?;
        check_epsilon(epsilon)?;
        let (subject, budget) = ("the bound of with_budget", self.goal.limit);
        let pulls = check_budget(budget, 0)? / SCREENING_PARTS / gaps.arms() as u64;
        let is_ample = pulls >= AMPLE_SCREENING;
        require_condition(subject, is_ample, "a budget of at least 80 pulls an arm")?;
        let is_plain = *self == with_budget(budget);
        require_condition(subject, is_plain, "one best arm, and no least share")?;
        let constant = if gaps.arms() <= SMALL_FIELD { 1.0 } else { 2.0 };
        let ln_term = |&gap: &f64| -> f64 {
            let exponent = ln_overtaking(pulls, gap, sigma).max(f64::MIN);
            exponent + (constant - exponent).ln()
        };
        let bad_arms = gaps.gaps().iter().filter(|&&gap| gap > epsilon);
        Ok(LogProbability::from_ln(log_sum_exp(bad_arms.map(ln_term))))
    }
}

impl<C: AsRef<[f64]>, X: MaybeConstraints> Algorithm for WithBudget<C, X> {
    type Search = DoorSearch;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        DoorSearch::start(
            self.goal,
            self.costs.as_ref(),
            self.constraints.to_constraints(),
            false,
            setting,
            seed,
        )
    }
}

impl FixedBudgetAlgo for WithBudget {
    fn budget(&self) -> u64 {
        self.goal.limit
    }
}
