//! One arm's row in a database.

use crate::error::Result;
use crate::stats::Summary;

/// The error of the sum-of-squares formula for a variance: a share of the squared mean, and a
/// least amount.
const CANCELLATION: f64 = 1e-9;
const LEAST_CANCELLATION: f64 = 1e-12;

/// What a service keeps about one arm, in its own units and sign.
///
/// Building a row never fails. One that no data could produce is an error from
/// [`Monitor::review`](super::Monitor::review).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub struct Totals {
    pub(super) count: u64,
    pub(super) rewards: Rewards,
    pub(super) pending: u64,
}

/// The form in which the rewards were given.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Rewards {
    Binary { successes: u64 },
    Exact { mean: f64, variance: f64 },
    Rounded { mean: f64, variance: f64 },
}

impl Totals {
    /// The count, mean and variance of an arm's rewards, which may have been
    /// [rounded](super::Monitor::rounded_to).
    ///
    /// The variance may have `count` or `count - 1` in its denominator, and one that arithmetic
    /// has left a hair below 0 is read as 0. Where SQL gives `NULL`, for the mean of no rewards
    /// or the variance of fewer than two, pass 0 or NaN.
    pub fn new(count: u64, mean: f64, variance: f64) -> Self {
        let mean = if count == 0 && mean.is_nan() {
            0.0
        } else {
            mean
        };
        let hair = CANCELLATION * mean * mean + LEAST_CANCELLATION;
        let is_zero = (count < 2 && variance.is_nan()) || (-hair..=0.0).contains(&variance);
        let variance = if is_zero { 0.0 } else { variance };
        Self::of(count, Rewards::Rounded { mean, variance })
    }

    /// `trials` rewards of 0 or 1, of which `successes` are 1.
    pub fn binary(successes: u64, trials: u64) -> Self {
        Self::of(trials, Rewards::Binary { successes })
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

    fn of(count: u64, rewards: Rewards) -> Self {
        Self {
            count,
            rewards,
            pending: 0,
        }
    }

    /// The known rewards, with the digits given taken as exact.
    pub(super) fn summary(&self) -> Result<Summary> {
        match self.rewards {
            Rewards::Binary { successes } => Summary::binary(successes, self.count),
            Rewards::Exact { mean, variance } | Rewards::Rounded { mean, variance } => {
                Summary::new(self.count, mean, variance)
            }
        }
    }

    /// The mean and the variance, if they may have been rounded.
    pub(super) fn rounded(&self) -> Option<[f64; 2]> {
        match self.rewards {
            Rewards::Rounded { mean, variance } => Some([mean, variance]),
            _ => None,
        }
    }

    pub(super) fn issued(&self) -> u64 {
        self.count.saturating_add(self.pending)
    }
}

impl From<Summary> for Totals {
    fn from(summary: Summary) -> Self {
        let (mean, variance) = (summary.mean(), summary.variance());
        Self::of(summary.count(), Rewards::Exact { mean, variance })
    }
}
