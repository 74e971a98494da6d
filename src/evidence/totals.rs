//! Comparing arms by their totals alone, which assumes that none drifts.

use super::{Bounds, widest_gap};
use crate::confidence::{Interval, Inversion, PairTest, RewardModel};
use crate::error::MAX_MAGNITUDE;
use crate::numeric::increasing_root_to;
use crate::stats::Summary;

/// The end of an interval is found to this many binary digits.
const PRECISION: u32 = 16;

/// Each arm's totals, as the `rewards` give them: at their lowest, and at their highest.
pub(crate) struct StationaryTotals<F> {
    pub model: RewardModel,
    pub rewards: F,
    /// Whether the arms' totals may stop at different moments.
    pub per_arm_order: bool,
}

impl<F: Fn(usize) -> [Summary; 2]> Bounds for StationaryTotals<F> {
    fn least_gap(&self, a: usize, b: usize, threshold: f64) -> f64 {
        let ([a, _], [_, b], width) =
            ((self.rewards)(a), (self.rewards)(b), widest_gap(self.model));
        let test = PairTest::new(self.model, (-threshold).exp(), 2, 1, self.per_arm_order);
        let observed = b.lead_over(&a);
        let passes = |reach: f64| -> bool { test.margin(&a, &b, observed + reach) >= 0.0 };
        let farthest = (width - observed).min(4.0 * MAX_MAGNITUDE);
        if !(a.count().min(b.count()) > 0 && farthest > 0.0 && passes(farthest)) {
            return -width;
        }
        let sign = |reach: f64| -> f64 { if passes(reach) { 1.0 } else { -1.0 } };
        0.0 - observed - increasing_root_to(PRECISION, 0.0, farthest, sign)
    }

    fn divisor(&self, _: usize, b: usize, delta: f64) -> Interval {
        let (inversion, [lowest, highest]) =
            (Inversion::new(self.model, delta, 1), (self.rewards)(b));
        Interval {
            low: inversion.interval(&lowest).low,
            high: inversion.interval(&highest).high,
        }
    }
}
