//! Intervals for one arm's mean, from its totals.

use super::RewardModel;
use super::evidence::{Evidence, Side};
use super::stakes::Ladder;
use crate::error::{Result, check_delta};
use crate::stats::Summary;

/// The means that the data have not ruled out. An end is infinite while nothing bounds it.
///
/// With the `serde` feature such an end is saved as `None`, since JSON has no infinity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Ends", into = "Ends"))]
pub struct Interval {
    /// The least mean that is not ruled out.
    pub low: f64,
    /// The greatest mean that is not ruled out.
    pub high: f64,
}

impl Interval {
    /// Whether `mean` lies in the interval.
    pub fn contains(&self, mean: f64) -> bool {
        self.low <= mean && mean <= self.high
    }

    /// The distance between the ends.
    pub fn width(&self) -> f64 {
        self.high - self.low
    }

    /// Every mean that `model` allows.
    pub(crate) fn allowed_by(model: RewardModel) -> Self {
        let (low, high) = model.range().unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
        Self { low, high }
    }

    /// From `below` under the sample mean to `above` over it, rounded outwards.
    pub(super) fn around(summary: &Summary, below: f64, above: f64) -> Self {
        let mean = summary.mean();
        let rounding = 2.0 * f64::EPSILON * mean.abs();
        Self {
            low: mean - (below + rounding),
            high: mean + (above + rounding),
        }
    }

    pub(super) fn intersection(&self, other: &Self) -> Self {
        Self {
            low: self.low.max(other.low),
            high: self.high.min(other.high),
        }
    }

    /// The interval for the same rewards with their signs flipped.
    pub(crate) fn negated(&self) -> Self {
        Self {
            low: 0.0 - self.high,
            high: 0.0 - self.low,
        }
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(rename = "Interval")]
struct Ends {
    low: Option<f64>,
    high: Option<f64>,
}

#[cfg(feature = "serde")]
impl From<Interval> for Ends {
    fn from(Interval { low, high }: Interval) -> Self {
        Self {
            low: (low != f64::NEG_INFINITY).then_some(low),
            high: (high != f64::INFINITY).then_some(high),
        }
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Ends> for Interval {
    type Error = crate::error::Error;

    fn try_from(ends: Ends) -> Result<Self> {
        let low = ends.low.unwrap_or(f64::NEG_INFINITY);
        let high = ends.high.unwrap_or(f64::INFINITY);
        crate::error::require_intact(low <= high, "the ends of an interval are out of order")?;
        Ok(Self { low, high })
    }
}

/// Turns a model's evidence into intervals at one level.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inversion {
    pub(super) model: RewardModel,
    pub(super) ladder: Ladder,
    /// The nats of evidence that rule a candidate out.
    pub(super) level: f64,
}

impl Inversion {
    /// For `arms` intervals that all hold at once, outside a chance of `delta`.
    pub(crate) fn new(model: RewardModel, delta: f64, arms: usize) -> Self {
        let level = (2.0 * arms as f64).ln() - delta.ln();
        Self {
            model,
            ladder: Ladder::new(model, level),
            level,
        }
    }

    pub(crate) fn interval(&self, summary: &Summary) -> Interval {
        self.invert(
            summary,
            Side::BOTH.map(|side| Evidence::new(self.model, summary, side)),
        )
    }

    /// The interval from the evidence on [both sides](Side::BOTH) of the rewards in `summary`.
    pub(super) fn invert(&self, summary: &Summary, sides: [Evidence; 2]) -> Interval {
        let [below, above] = sides.map(|evidence| evidence.reach(&self.ladder, self.level));
        Interval::around(summary, below, above).intersection(&Interval::allowed_by(self.model))
    }
}

impl RewardModel {
    /// An interval for the mean of independent rewards with this `summary`.
    ///
    /// It may be computed as often as you like while the rewards arrive: the chance that any of
    /// the intervals ever misses the mean is at most `delta`.
    ///
    /// ```
    /// use bestarm::{RewardModel, Summary};
    ///
    /// let clicks = Summary::binary(120, 10_000)?;
    /// let rate = RewardModel::BINARY.interval(&clicks, 0.05)?;
    /// assert!(rate.low > 0.008 && rate.high < 0.017);
    /// # Ok::<(), bestarm::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `delta` or the model is invalid, or the summary is impossible under the model.
    pub fn interval(&self, summary: &Summary, delta: f64) -> Result<Interval> {
        self.check_summary(summary)?;
        Ok(Inversion::new(*self, check_delta(delta)?, 1).interval(summary))
    }
}
