//! Arithmetic on intervals.

use crate::confidence::{Interval, RewardModel};

/// The width of the range, or infinity.
pub(crate) fn widest_gap(model: RewardModel) -> f64 {
    Interval::allowed_by(model).width()
}

/// `interval`, with its ends moved to lie from `least` to `most`.
pub(crate) fn within(interval: Interval, least: f64, most: f64) -> Interval {
    Interval {
        low: interval.low.clamp(least, most),
        high: interval.high.clamp(least, most),
    }
}

/// Every ratio of a value in `above` to a nonzero value in `below`.
pub(crate) fn quotient(above: Interval, below: Interval) -> Interval {
    if below.low < 0.0 && below.high <= 0.0 {
        return quotient(above.negated(), below.negated());
    }
    let is_positive = below.low >= 0.0 && below.high > 0.0;
    let least = |value: f64| -> f64 {
        match value {
            _ if !is_positive => f64::NEG_INFINITY,
            0.0.. => value / below.high,
            _ => value / below.low.abs(),
        }
    };
    Interval {
        low: least(above.low),
        high: 0.0 - least(0.0 - above.high),
    }
}
