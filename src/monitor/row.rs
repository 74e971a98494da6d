//! One arm's row in a database.

use crate::stats::Summary;

/// What a service keeps about one arm, in its own units and sign.
///
/// Building a row never fails. One that no data could produce is an error from
/// [`Monitor::review`](super::Monitor::review).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Totals {
    pub(super) count: u64,
    pub(super) mean: f64,
    pub(super) variance: f64,
    pub(super) pending: u64,
    /// Whether the mean and the sample variance are as precise as an `f64` allows.
    pub(super) is_exact: bool,
}

impl Totals {
    /// The count, mean and variance of an arm's rewards, which may have been
    /// [rounded](super::Monitor::rounded_to).
    ///
    /// The variance may have `count` or `count - 1` in its denominator. Where SQL gives `NULL`,
    /// for the mean of no rewards or the variance of fewer than two, pass 0 or NaN.
    pub fn new(count: u64, mean: f64, variance: f64) -> Self {
        let or_zero = |value: f64, least: u64| -> f64 {
            let is_null = count < least && value.is_nan();
            if is_null { 0.0 } else { value }
        };
        Self {
            count,
            mean: or_zero(mean, 1),
            variance: or_zero(variance, 2),
            pending: 0,
            is_exact: false,
        }
    }

    /// `trials` rewards of 0 or 1, of which `successes` are 1.
    pub fn binary(successes: u64, trials: u64) -> Self {
        let (ones, count) = (successes as f64, trials as f64);
        let variance = ones / count * (count - ones) / (count - 1.0);
        Self {
            is_exact: true,
            ..Self::new(trials, ones / count, variance)
        }
    }

    /// Adds `pulls` that were issued and whose rewards are not known yet.
    ///
    /// Each is taken at its worst for every claim, so results may then arrive in any order at
    /// all. The rewards must be binary or bounded.
    #[must_use]
    pub fn pending(self, pulls: u64) -> Self {
        Self {
            pending: pulls,
            ..self
        }
    }
}

impl From<Summary> for Totals {
    fn from(summary: Summary) -> Self {
        Self {
            is_exact: true,
            ..Self::new(summary.count(), summary.mean(), summary.variance())
        }
    }
}
