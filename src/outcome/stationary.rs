//! Comparing two arms by their totals alone, which assumes that neither drifts.

use crate::confidence::{Interval, Inversion, PairTest, RewardModel};
use crate::error::MAX_MAGNITUDE;
use crate::stats::Summary;

/// The share of delta that a lift spends on the gap. The rest bounds the baseline's level, whose
/// error matters less.
const SHARE_FOR_GAP: f64 = 0.8;

/// The end of an interval is found to this many binary digits.
const PRECISION: u32 = 16;

pub(super) const EVERYTHING: Interval = Interval {
    low: f64::NEG_INFINITY,
    high: f64::INFINITY,
};

/// An interval for the mean of `a` less that of `b`, two different arms. It holds at any time.
pub(crate) fn stationary_gap(model: RewardModel, a: &Summary, b: &Summary, delta: f64) -> Interval {
    if a.count() == 0 || b.count() == 0 {
        // At most one arm's rewards bear on the gap.
        let inversion = Inversion::new(model, delta, 1);
        let (a, b) = (inversion.interval(a), inversion.interval(b));
        return Interval {
            low: a.low - b.high,
            high: a.high - b.low,
        };
    }
    let test = PairTest::new(model, delta / 2.0, 2, 1, false);
    let width = Interval::allowed_by(model).width();
    Interval {
        low: 0.0 - greatest_deficit(&test, a, b, width),
        high: greatest_deficit(&test, b, a, width),
    }
}

/// The same for the mean of `a` over that of `b`, less 1. Mirroring the rewards leaves it as it is.
pub(crate) fn stationary_lift(
    model: RewardModel,
    a: &Summary,
    b: &Summary,
    delta: f64,
) -> Interval {
    let gap = stationary_gap(model, a, b, SHARE_FOR_GAP * delta);
    let level = Inversion::new(model, (1.0 - SHARE_FOR_GAP) * delta, 1).interval(b);
    quotient(gap, level)
}

/// The most by which the mean of `arm` can be below that of `other`, in a range that is `width`
/// wide. It is negative if `arm` is surely ahead.
fn greatest_deficit(test: &PairTest, arm: &Summary, other: &Summary, width: f64) -> f64 {
    let observed = other.lead_over(arm);
    let passes = |reach: f64| -> bool { test.margin(arm, other, observed + reach) >= 0.0 };
    let farthest = (width - observed).min(4.0 * MAX_MAGNITUDE);
    if !(farthest > 0.0 && passes(farthest)) {
        return width;
    }
    // Floats are ordered as their bits are, so this bisects the logarithm.
    let (mut failing, mut passing) = (0, farthest.to_bits());
    while passing - failing > 1 << (f64::MANTISSA_DIGITS - PRECISION) {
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
