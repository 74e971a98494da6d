//! The one call of a service that keeps only totals.

use super::bounds::Bounds;
use super::rounding::Rounding;
use super::split::split;
use super::{Review, Totals};
use crate::confidence::{Interval, Inversion, PairTest, RewardModel};
use crate::error::{MAX_MAGNITUDE, Result, check_delta, check_epsilon, require, require_condition};
use crate::instance::Problem;
use crate::numeric::lot;
use crate::stats::Summary;

/// Reviews an experiment from each arm's count, mean and variance, and keeps no state.
///
/// It is for services that assign traffic by a split and add up results in a database. One that
/// can ask before each pull should use a [`Study`](crate::Study) of
/// [`with_confidence`](crate::with_confidence), which has a sharper test.
///
/// # Guarantee
/// Review as often as you like, and split the traffic in any way. The chance that any review
/// ever certifies an arm more than epsilon worse than the best is at most `delta`. So is,
/// separately, the chance that any interval ever misses its mean.
///
/// An arm's rewards must be independent draws from one distribution that obeys the model, and
/// its totals must cover **all of its pulls up to some moment**. Each arm may lag by an amount
/// of its own, but a pull must not be counted sooner because of its reward. If conversions
/// arrive late, count only the visitors whose time to convert is over, or pass the others as
/// [`pending`](Totals::pending).
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let totals = [(260, 9_000), (250, 9_000), (110, 9_000)].map(|(k, n)| Totals::binary(k, n));
/// let review = Monitor::new(Problem::binary(3), 0.05).review(&totals)?;
/// assert_eq!((review.leader(), review.certified()), (Some(0), None));
/// assert!(review.split()[1] > 0.4 && review.split()[2] == 0.0);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// Time and memory in proportion to the arms, whatever the counts.
///
/// # Source
/// The evidence of [`Certifier`](crate::confidence::Certifier); see `docs/reference/totals.md`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Monitor {
    problem: Problem,
    delta: f64,
    epsilon: f64,
    per_arm_order: bool,
    step: Option<f64>,
}

impl Monitor {
    /// For a `problem` with a reward model, and a chance `delta` of ever being wrong.
    pub fn new(problem: Problem, delta: f64) -> Self {
        Self {
            problem,
            delta,
            epsilon: 0.0,
            per_arm_order: true,
            step: None,
        }
    }

    /// Accepts any arm whose mean is within `epsilon` of the best, in the rewards' own units.
    #[must_use]
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon, ..self }
    }

    /// Promises that all the arms' totals stop at the same moment of issue, or that no lag
    /// depends on a reward. That allows a sharper test, and so fewer pulls.
    #[must_use]
    pub fn common_cutoff(self) -> Self {
        Self {
            per_arm_order: false,
            ..self
        }
    }

    /// States that means and variances are rounded to multiples of `step`, or with 0 not at all.
    ///
    /// Otherwise each column is taken to be rounded at the last digit that any of its values
    /// shows. That is safe for an `f32` and for two or more decimals, and for fewer where a step
    /// is at most a tenth of the rewards' scale.
    #[must_use]
    pub fn rounded_to(self, step: f64) -> Self {
        Self {
            step: Some(step),
            ..self
        }
    }

    /// The leader, its certificate, intervals and the next split, from one row for each arm.
    ///
    /// # Errors
    /// If a parameter makes no sense, the problem has no reward model or has shared examples,
    /// the number of rows is not its number of arms, or no rewards could have produced a row.
    pub fn review(&self, totals: &[Totals]) -> Result<Review> {
        let setting = self.problem.setting()?;
        setting.check_sharing(false)?;
        let (model, arms) = (setting.require_model("a monitor")?, setting.arms());
        let (delta, epsilon) = (check_delta(self.delta)?, check_epsilon(self.epsilon)?);
        require_condition("a review", totals.len() == arms, "one row for each arm")?;
        let bounds = self.bounds(totals, self.problem.model().unwrap_or(model))?;

        let inversion = Inversion::new(model, delta, arms);
        let intervals = bounds.iter().map(|arm| self.interval(&inversion, arm));
        let as_given = |row: &Totals| -> Summary {
            let squares = row.variance * (row.count as f64 - 1.0);
            let mean = self.problem.orient_value(row.mean);
            Summary::from_moments(row.count, mean, squares)
        };
        let rewards: Vec<Summary> = totals.iter().map(as_given).collect();
        let mut review = Review {
            leader: leader_of(&rewards),
            is_certified: false,
            intervals: intervals.collect(),
            split: vec![1.0 / arms as f64; arms],
        };
        if let Some(leader) = review.leader {
            let test = PairTest::new(model, delta, arms, 1, self.per_arm_order);
            let is_settled = |&arm: &usize| -> bool {
                arm == leader
                    || test.margin(&bounds[leader].lowest, &bounds[arm].highest, epsilon) >= 0.0
            };
            let doubtful: Vec<usize> = (0..arms).filter(|arm| !is_settled(arm)).collect();
            review.is_certified = doubtful.is_empty();
            review.split = split(&rewards, leader, &doubtful, model, epsilon);
        }
        Ok(review)
    }

    /// What each row could stand for under the `declared` model, with higher made better.
    fn bounds(&self, totals: &[Totals], declared: RewardModel) -> Result<Vec<Bounds>> {
        let rounding = self.rounding(totals, declared)?;
        let minimizing = self.problem.is_minimizing();
        let bounds_of = |(arm, row): (usize, &Totals)| -> Result<Bounds> {
            let bounds = Bounds::of(arm, row, declared, rounding)?;
            Ok(if minimizing { bounds.negated() } else { bounds })
        };
        totals.iter().enumerate().map(bounds_of).collect()
    }

    /// The rounding of the means and of the variances.
    fn rounding(&self, totals: &[Totals], model: RewardModel) -> Result<[Rounding; 2]> {
        if let Some(step) = self.step {
            let holds = (0.0..=MAX_MAGNITUDE).contains(&step);
            require("the rounding step", step, holds, "between 0 and 1e100")?;
            return Ok([Rounding::to(step); 2]);
        }
        let stored = totals.iter().filter(|row| !row.is_exact);
        let variances = stored.clone().map(|row| row.variance);
        let observed = variances.clone().fold(0.0, f64::max).sqrt();
        let scale = model.sigma().unwrap_or(observed);
        Ok([
            Rounding::of(stored.map(|row| row.mean), scale),
            Rounding::of(variances, scale * scale),
        ])
    }

    fn interval(&self, inversion: &Inversion, arm: &Bounds) -> Interval {
        let mut interval = inversion.interval(&arm.lowest);
        if arm.highest != arm.lowest {
            interval.high = inversion.interval(&arm.highest).high;
        }
        self.problem.orient_interval(interval)
    }
}

/// The arm with the highest mean, then the most rewards. There is no seed, so the totals
/// themselves draw the lot between equals.
fn leader_of(arms: &[Summary]) -> Option<usize> {
    let seed = arms.iter().fold(0, |seed, arm| lot(seed, arm.count()));
    let candidates = (0..arms.len()).filter(|&arm| arms[arm].count() > 0 || arms.len() == 1);
    let rest = |arm: usize| -> (u64, u64) { (arms[arm].count(), lot(seed, arm as u64)) };
    // Adding zero turns -0 into 0, which `total_cmp` would tell apart.
    let mean = |arm: usize| -> f64 { arms[arm].mean() + 0.0 };
    candidates.max_by(|&a, &b| {
        mean(a)
            .total_cmp(&mean(b))
            .then_with(|| rest(a).cmp(&rest(b)))
    })
}
