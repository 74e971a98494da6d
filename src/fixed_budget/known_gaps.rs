//! Elimination with known gaps.

use crate::algorithm::{Algorithm, FixedBudgetAlgo, inherent_run};
use crate::concentration::LogProbability;
use crate::elimination::{EliminationSearch, OneByOne, Schedule, Scheduler};
use crate::error::{Result, check_budget_for, check_scale, require_condition};
use crate::instance::{Problem, Setting};

/// Drops the worst arm, one at a time, on a schedule fitted to gaps that are known in advance.
///
/// It shows what knowing the hardness is worth: its bound lacks the factor log n of
/// [`SuccessiveRejects`](crate::SuccessiveRejects), which is the one to use when the gaps are
/// unknown.
///
/// # Guarantee
/// On `sigma`-subgaussian arms that have these gaps, in any order, the chance of missing the
/// best arm is at most n (n - 1) / 2 · exp(-(T - n) / (4 sigma² H₁)); see
/// [`error_bound`](Self::error_bound).
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut coins = Bandit::bernoulli(&[0.3, 0.7, 0.4, 0.2])?;
/// let algorithm = KnownGapElimination::new(4_000, &[0.3, 0.4, 0.5]);
/// assert_eq!(algorithm.run(&mut coins, &mut rand::rng())?.best(), 1);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// It sorts the gaps, and skips small phases as [`SuccessiveRejects`](crate::SuccessiveRejects)
/// does. So the rounds grow with the logarithm of the widest gap over the narrowest.
///
/// # Source
/// Stephens (2022), Algorithm 7 and Theorem 4.3.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct KnownGapElimination {
    budget: u64,
    /// Of the arms other than the best, smallest first.
    gaps: Vec<f64>,
    spends_leftovers: bool,
}

impl KnownGapElimination {
    /// `gaps` are the distances of the arms' means from the best, in any order. The best arm's
    /// own 0 may be left out. What rounding leaves of the budget goes to the last round.
    pub fn new(budget: u64, gaps: &[f64]) -> Self {
        let mut gaps = gaps.to_vec();
        gaps.sort_unstable_by(f64::total_cmp);
        if gaps.first() == Some(&0.0) {
            gaps.remove(0);
        }
        Self {
            budget,
            gaps,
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

    /// The schedule that runs.
    ///
    /// # Errors
    /// If a gap is not positive, or the budget is below the number of arms.
    pub fn schedule(&self) -> Result<Schedule> {
        self.preview(Problem::new(self.gaps.len() + 1))
    }

    /// Bounds the chance of missing the best arm, if the gaps are right.
    ///
    /// # Errors
    /// If a run could not start, or `sigma` is not positive.
    pub fn error_bound(&self, sigma: f64) -> Result<LogProbability> {
        let arms = self.schedule()?.arms();
        let hardness = self
            .gaps
            .first()
            .map_or(0.0, |gap| self.relative_hardness() / (gap * gap));
        self.one_by_one(arms)?.error_bound(hardness, sigma)
    }

    /// H₁ in units of the smallest gap, which cannot overflow.
    fn relative_hardness(&self) -> f64 {
        1.0 + self
            .gaps
            .iter()
            .map(|gap| (self.gaps[0] / gap).powi(2))
            .sum::<f64>()
    }

    fn one_by_one(&self, arms: usize) -> Result<OneByOne> {
        Ok(OneByOne {
            arms,
            budget: check_budget_for(self.budget, arms, 1)?,
            is_verbatim: !self.spends_leftovers,
        })
    }
}

impl Scheduler for KnownGapElimination {
    fn plan(&self, setting: Setting, schedule: &mut Schedule) -> Result<()> {
        let (arms, gaps) = (setting.arms(), &self.gaps);
        for &gap in gaps {
            check_scale("the gap of every arm but the best", gap)?;
        }
        let complete = gaps.len() + 1 == arms;
        require_condition(
            "known-gap elimination",
            complete,
            "one gap for each arm but the best",
        )?;
        let one_by_one = self.one_by_one(arms)?;
        let share = self.budget.saturating_sub(arms as u64) as f64 / self.relative_hardness();
        let target = |survivors: usize| -> f64 { share * (gaps[0] / gaps[survivors - 2]).powi(2) };
        one_by_one.plan(target, schedule);
        Ok(())
    }
}

impl Algorithm for KnownGapElimination {
    type Search = EliminationSearch<Self>;

    #[inline]
    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        EliminationSearch::start(self.clone(), setting, seed)
    }
}

impl FixedBudgetAlgo for KnownGapElimination {
    fn budget(&self) -> u64 {
        self.budget
    }
}
