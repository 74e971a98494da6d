//! By how much one arm beats another.

use super::{Outcome, Scope};
use crate::confidence::{Interval, Inversion, PairTest, RewardModel};
use crate::error::{Result, check_arm, check_delta};
use crate::stats::Summary;

/// The share of delta that a lift spends on the gap. The rest bounds the baseline's level, whose
/// error matters less.
const SHARE_FOR_GAP: f64 = 0.8;

/// Halvings of the search for an end of a gap's interval.
const HALVINGS: u32 = 20;

const EVERYTHING: Interval = Interval {
    low: f64::NEG_INFINITY,
    high: f64::INFINITY,
};

impl Outcome {
    /// An interval for arm `a` minus arm `b`, in the user's units and sign.
    ///
    /// # Errors
    /// If there is no such arm, the problem has no reward model, or `delta` is not strictly
    /// between 0 and 1.
    pub fn gap(&self, a: usize, b: usize, delta: f64) -> Result<Interval> {
        self.check_comparison(a, b, delta)?;
        let gap = self.gap_from_totals(self.model("`gap`")?, a, b, delta);
        Ok(self.problem.orient_interval(gap))
    }

    /// An interval for the relative lift of arm `a` over arm `b`: 0.03 is 3% more.
    ///
    /// # Errors
    /// As for [`gap`](Self::gap).
    pub fn lift(&self, a: usize, b: usize, delta: f64) -> Result<Interval> {
        self.check_comparison(a, b, delta)?;
        let model = self.model("`lift`")?;
        let gap = self.gap_from_totals(model, a, b, SHARE_FOR_GAP * delta);
        let level = Inversion::new(model, (1.0 - SHARE_FOR_GAP) * delta, 1)
            .interval(&self.unbiased_rewards(b));
        // Minimising flips both signs, and so leaves their ratio.
        Ok(quotient(gap, level))
    }

    /// What the gaps are about.
    pub(super) fn scope_of_gaps(&self) -> Scope {
        match self.problem.examples() {
            Some(_) if self.problem.has_fresh_examples() => Scope::Population,
            Some(_) => Scope::TheseExamples,
            None if self.report.record.history.is_empty() => Scope::Stationary,
            None => Scope::Drifting,
        }
    }

    fn check_comparison(&self, a: usize, b: usize, delta: f64) -> Result<()> {
        check_arm(a, self.problem.arms())?;
        check_arm(b, self.problem.arms())?;
        check_delta(delta).map(drop)
    }

    /// A retired arm's totals may hold the quick results and lack the slow ones, so they count
    /// for nothing.
    pub(super) fn unbiased_rewards(&self, arm: usize) -> Summary {
        let standing = &self.report.standings[arm];
        if standing.is_retired() {
            Summary::EMPTY
        } else {
            standing.rewards
        }
    }

    fn gap_from_totals(&self, model: RewardModel, a: usize, b: usize, delta: f64) -> Interval {
        if a == b {
            return Interval {
                low: 0.0,
                high: 0.0,
            };
        }
        let (a, b) = (self.unbiased_rewards(a), self.unbiased_rewards(b));
        if a.count() == 0 || b.count() == 0 {
            // At most one arm's rewards bear on the gap.
            let inversion = Inversion::new(model, delta, 1);
            let (a, b) = (inversion.interval(&a), inversion.interval(&b));
            return Interval {
                low: a.low - b.high,
                high: a.high - b.low,
            };
        }
        let test = PairTest::new(model, delta / 2.0, 2, 1, false);
        let width = Interval::allowed_by(model).width();
        Interval {
            low: 0.0 - greatest_deficit(&test, &a, &b, width),
            high: greatest_deficit(&test, &b, &a, width),
        }
    }
}

/// The most by which the mean of `arm` can be below that of `other`, in a range that is `width`
/// wide. It is negative if `arm` is surely ahead.
fn greatest_deficit(test: &PairTest, arm: &Summary, other: &Summary, width: f64) -> f64 {
    let observed = other.lead_over(arm);
    let passes = |reach: f64| -> bool { test.margin(arm, other, observed + reach) >= 0.0 };
    let farthest = (width - observed).min(4.0 * crate::MAX_MAGNITUDE);
    if !(farthest > 0.0 && passes(farthest)) {
        return width;
    }
    // Floats are ordered as their bits are, so this bisects the logarithm.
    let (mut failing, mut passing) = (0, farthest.to_bits());
    for _ in 0..f64::MAX_EXP.ilog2() + HALVINGS {
        let middle = passing.midpoint(failing);
        if passes(f64::from_bits(middle)) {
            passing = middle;
        } else {
            failing = middle;
        }
    }
    observed + f64::from_bits(passing)
}

/// Every ratio of a number in `numerator` to one in `denominator`.
fn quotient(numerator: Interval, denominator: Interval) -> Interval {
    if denominator.low < 0.0 {
        if denominator.high > 0.0 {
            return EVERYTHING;
        }
        return quotient(numerator.negated(), denominator.negated());
    }
    // An end is furthest from zero over the least denominator, and nearest over the greatest.
    let ratio = |end: f64, is_far: bool| -> f64 {
        match is_far {
            _ if end == 0.0 => 0.0,
            true => end / denominator.low.abs(),
            false => end / denominator.high,
        }
    };
    Interval {
        low: ratio(numerator.low, numerator.low < 0.0),
        high: ratio(numerator.high, numerator.high > 0.0),
    }
}
