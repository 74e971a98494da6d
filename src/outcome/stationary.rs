//! Comparing two arms by their totals alone, which assumes that neither drifts.

use crate::confidence::{Interval, Inversion, PairTest, RewardModel};
use crate::error::MAX_MAGNITUDE;
use crate::numeric::increasing_root_to;
use crate::record::{LEVEL_SHARE, quotient, widest_gap};
use crate::stats::Summary;

/// The end of an interval is found to this many binary digits.
const PRECISION: u32 = 16;

/// An interval for the mean of `a` less that of `b`, two different arms. It holds at any time.
pub(super) fn stationary_gap(model: RewardModel, a: &Summary, b: &Summary, delta: f64) -> Interval {
    let width = widest_gap(model);
    if a.count() == 0 || b.count() == 0 {
        return Interval {
            low: -width,
            high: width,
        };
    }
    let test = PairTest::new(model, delta / 2.0, 2, 1, false);
    Interval {
        low: 0.0 - greatest_deficit(&test, a, b, width),
        high: greatest_deficit(&test, b, a, width),
    }
}

/// The same for the mean of `a` over that of `b`, less 1. Mirroring the rewards leaves it as it is.
pub(super) fn stationary_lift(
    model: RewardModel,
    a: &Summary,
    b: &Summary,
    delta: f64,
) -> Interval {
    let gap = stationary_gap(model, a, b, (1.0 - LEVEL_SHARE) * delta);
    let level = Inversion::new(model, LEVEL_SHARE * delta, 1).interval(b);
    quotient(gap, level)
}

/// The most by which the mean of `arm` can be below that of `other`, in a range that is `width`
/// wide. It is negative if `arm` is surely ahead.
pub(crate) fn greatest_deficit(test: &PairTest, arm: &Summary, other: &Summary, width: f64) -> f64 {
    let observed = other.lead_over(arm);
    let passes = |reach: f64| -> bool { test.margin(arm, other, observed + reach) >= 0.0 };
    let farthest = (width - observed).min(4.0 * MAX_MAGNITUDE);
    if !(farthest > 0.0 && passes(farthest)) {
        return width;
    }
    let sign = |reach: f64| -> f64 { if passes(reach) { 1.0 } else { -1.0 } };
    observed + increasing_root_to(PRECISION, 0.0, farthest, sign)
}
