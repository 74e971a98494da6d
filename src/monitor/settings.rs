//! What a service that keeps only totals asks, and the calls that answer it.

use super::{PeriodTotals, Review, Totals};
use crate::algorithm::Goal;
use crate::engine::Roster;
use crate::error::{
    Error, MAX_MAGNITUDE, MAX_PULLS, Result, check_size, require, require_condition,
};
use crate::instance::Problem;
use crate::outcome::{Constraints, Guardrail, MaybeConstraints, Question};

/// The most pairs of a top arm and another that a review tests, beyond one for each arm.
const MAX_PAIRS: u64 = 1 << 20;

/// Reviews an experiment from counts, means and variances, and keeps no state.
///
/// It is for services that assign traffic by a split and add up results in a database. One that
/// can ask before each pull should use a [`Study`](crate::Study) of
/// [`with_confidence`](crate::with_confidence), which adapts sooner.
///
/// # Guarantee
/// Review as often as you like. The chance that any review ever certifies a wrong answer is at
/// most `delta`, however the means drift, as long as one answer is right throughout. So is,
/// separately, the chance that any [interval](Review::intervals) ever misses.
///
/// Each pull must go to an arm drawn at random with its period's shares, and the totals must
/// cover **all pulls up to some moment**. If conversions arrive late, count only the visitors
/// whose time to convert is over, or pass the others as [`pending`](Totals::pending). A
/// [stationary](Problem::stationary) problem needs neither shares nor a common moment. Means
/// that were stored rounded need [`rounded_to`](Self::rounded_to): without it the rounding is guessed
/// from their digits.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let monitor = Monitor::new(Problem::binary(3), 0.05);
/// let totals = [(260, 9_000), (250, 9_000), (110, 9_000)].map(|(k, n)| Totals::binary(k, n));
/// let review = monitor.review_periods(&[PeriodTotals::new([1.0; 3], totals)])?;
/// assert_eq!((review.leader(), review.certified()), (Some(0), None));
/// assert!(review.split()[1] > 0.4 && review.split()[2] == 0.0);
/// assert!(review.gap(0, 2, 0.05)?.low > 0.005);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// Time and memory in proportion to the rows. For the top k of n arms, time goes as k (n - k)
/// in place of n, and more than 2^20 such pairs are refused.
///
/// # Source
/// Bets on pairs of arms within periods: see `docs/reference/totals.md` and
/// `docs/proofs/engine.md`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub struct Monitor<X = ()> {
    pub(super) problem: Problem,
    pub(super) question: Question,
    pub(super) top: usize,
    pub(super) delta: f64,
    pub(super) epsilon: f64,
    pub(super) least_share: f64,
    pub(super) common_cutoff: bool,
    pub(super) rounded_to: Option<f64>,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(super) constraints: X,
}

impl Monitor {
    /// For a `problem` with a reward model, and a chance `delta` of ever being wrong.
    pub fn new(problem: Problem, delta: f64) -> Self {
        Self {
            problem,
            question: Question::Best,
            top: 1,
            delta,
            epsilon: 0.0,
            least_share: 0.0,
            common_cutoff: false,
            rounded_to: None,
            constraints: (),
        }
    }
}

impl<X: MaybeConstraints> Monitor<X> {
    /// The same settings, with other constraints.
    pub(super) fn with<Y>(&self, constraints: Y) -> Monitor<Y> {
        Monitor {
            problem: self.problem,
            question: self.question,
            top: self.top,
            delta: self.delta,
            epsilon: self.epsilon,
            least_share: self.least_share,
            common_cutoff: self.common_cutoff,
            rounded_to: self.rounded_to,
            constraints,
        }
    }

    /// Declares that so many `periods` make a cycle, such as 7 days a week, from the first period on.
    ///
    /// The shares have to stay the same within a cycle, and a review keeps them so. Arms are dropped
    /// or certified only on whole cycles, and a claim is about each cycle's average. Give a cycle's last
    /// period only once it is over. The rewards have to be binary, bounded or clipped.
    #[must_use]
    pub fn cycle(self, periods: usize) -> Self {
        let problem = self.problem.in_cycles_of(periods);
        Self { problem, ..self }
    }

    /// Admits only arms that pass `guardrail`. It may be called any number of times, and
    /// [`review_metrics`](Self::review_metrics) then takes one more table, in that order.
    pub fn subject_to(self, guardrail: Guardrail) -> Monitor<Constraints> {
        let mut constraints = self.constraints.to_constraints();
        constraints.guardrails.push(guardrail);
        self.with(constraints)
    }

    /// Asks for the cheapest arm that is within `margin` of the best, where each arm has one of the
    /// `prices`. An epsilon is the tolerance on that margin.
    pub fn cheapest_within(
        mut self,
        margin: f64,
        prices: impl AsRef<[f64]>,
    ) -> Monitor<Constraints> {
        let mut constraints = self.constraints.to_constraints();
        constraints.prices = prices.as_ref().to_vec();
        self.question = Question::CheapestWithin { margin };
        self.with(constraints)
    }

    /// Accepts any arm whose mean is within `epsilon` of the best, in the rewards' own units.
    /// Against a value or a control, an arm that is better by less may be left out.
    #[must_use]
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon, ..self }
    }

    /// Asks for the best `k` arms.
    #[must_use]
    pub fn top(self, k: usize) -> Self {
        Self { top: k, ..self }
    }

    /// Asks for every arm whose mean is better than `value`.
    #[must_use]
    pub fn better_than(self, value: f64) -> Self {
        let question = Question::BetterThan { value };
        Self { question, ..self }
    }

    /// Asks for every arm that beats `control`, which may be none.
    #[must_use]
    pub fn better_than_arm(self, control: usize) -> Self {
        self.better_than_arm_by(control, 0.0)
    }

    /// Asks for every arm that beats `control` by more than `margin`, which may be negative.
    #[must_use]
    pub fn better_than_arm_by(self, control: usize, margin: f64) -> Self {
        let question = Question::BetterThanArm { control, margin };
        Self { question, ..self }
    }

    /// Keeps at least this share of a suggested split for every arm, from 0 to an even share.
    #[must_use]
    pub fn least_share(self, share: f64) -> Self {
        Self {
            least_share: share,
            ..self
        }
    }

    /// Promises that all the arms' totals stop at the same moment of issue, or that no lag
    /// depends on a reward. On a stationary problem that allows a sharper test; any other
    /// problem needs it anyway.
    #[must_use]
    pub fn common_cutoff(self) -> Self {
        Self {
            common_cutoff: true,
            ..self
        }
    }

    /// States that means and variances are rounded to multiples of `step`, or with 0 not at all.
    ///
    /// Otherwise each column is taken to be rounded at the last digit that any of its values
    /// shows, which is safe for an `f32` and for any number of decimals or digits.
    #[must_use]
    pub fn rounded_to(self, step: f64) -> Self {
        Self {
            rounded_to: Some(step),
            ..self
        }
    }

    /// Reviews one row of totals for each arm, from an even split that has never changed. The
    /// suggested split is then even too.
    ///
    /// On a [stationary](Problem::stationary) problem the pulls may have been split in any way,
    /// and the suggested split favours the arms in doubt.
    ///
    /// # Errors
    /// As for [`review_periods`](Self::review_periods).
    pub fn review(&self, totals: &[Totals]) -> Result<Review> {
        let period = PeriodTotals::new(vec![1.0; totals.len()], totals);
        let shares = if self.problem.is_stationary() {
            Shares::Unknown
        } else {
            Shares::Fixed
        };
        self.review_tables(vec![vec![period]], shares)
    }

    /// Reviews one row of totals for each arm, from `shares` that have never changed. The
    /// suggested split keeps them.
    ///
    /// # Errors
    /// As for [`review_periods`](Self::review_periods).
    pub fn review_with_shares(&self, shares: &[f64], totals: &[Totals]) -> Result<Review> {
        self.review_tables(vec![vec![PeriodTotals::new(shares, totals)]], Shares::Fixed)
    }

    /// Reviews each period's totals, oldest first, and suggests the shares of the next period.
    /// The last period may still be growing.
    ///
    /// # Errors
    /// [`Error::SampleRatio`] if the counts do not fit the shares. Also if a parameter makes no
    /// sense, the problem has no reward model or has a quantile or shared examples, there is not
    /// one row and one share for each arm, or no rewards could have produced a row.
    pub fn review_periods(&self, periods: &[PeriodTotals]) -> Result<Review> {
        self.review_metrics(&[periods])
    }

    /// As [`review_periods`](Self::review_periods), from one table for each metric: the main one, and
    /// then each guardrail's. They have the same periods, with the same shares.
    ///
    /// # Errors
    /// As for `review_periods`, and if the tables do not match the guardrails or each other.
    pub fn review_metrics(&self, tables: &[impl AsRef<[PeriodTotals]>]) -> Result<Review> {
        self.review_tables(
            tables.iter().map(|table| table.as_ref().to_vec()).collect(),
            Shares::ByPeriod,
        )
    }

    fn review_tables(&self, tables: Vec<Vec<PeriodTotals>>, shares: Shares) -> Result<Review> {
        Review::new(self.with(self.constraints.to_constraints()), tables, shares)
    }

    /// The arms and the question, if everything that was stated makes sense.
    pub(super) fn roster(&self) -> Result<Roster> {
        let setting = self.problem.setting()?;
        setting.check_sharing(false)?;
        let goal = Goal {
            question: self.question,
            top: self.top,
            epsilon: self.epsilon,
            least_share: self.least_share,
            ..Goal::new(Some(self.delta), MAX_PULLS)
        };
        let mut roster = Roster::new(goal, &[], self.constraints.to_constraints(), setting);
        roster.reset(setting, 0)?;
        for setting in roster.settings() {
            if setting.problem().quantile_level().is_some() {
                return Err(Error::Unsupported {
                    user: "a monitor",
                    what: "quantiles, which totals do not show: use a `Study`",
                });
            }
            let suits = setting.require_model("a monitor")?.range().is_some()
                || !self.problem.is_in_cycles();
            require_condition(
                "a monitor of cycles",
                suits,
                "binary, bounded or clipped rewards",
            )?;
        }
        let (arms, top) = (setting.arms() as u64, self.top as u64);
        let pairs = top * (arms - top);
        check_size("pairs of a top arm and another", pairs, MAX_PAIRS.max(arms))?;
        let step = self.rounded_to.unwrap_or(0.0);
        let holds = (0.0..=MAX_MAGNITUDE).contains(&step);
        require("the rounding step", step, holds, "between 0 and 1e100")?;
        Ok(roster)
    }
}

/// What is known of the shares behind some totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Shares {
    /// Nothing, which is enough if no arm drifts.
    Unknown,
    /// They are those of the only period, and must stay so.
    Fixed,
    /// Each period has its own.
    ByPeriod,
}
