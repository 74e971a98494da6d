//! The check that every reward passes.

use super::RewardModel;
use crate::error::{Error, MAX_MAGNITUDE, Result};

/// The rewards that a model allows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Domain {
    low: f64,
    high: f64,
    /// How far a reward may be from the nearer end: 0 or infinity.
    widest_margin: f64,
    clips: bool,
}

impl Domain {
    /// The rewards that `model` allows; without one, every number up to [`MAX_MAGNITUDE`].
    #[inline]
    pub fn of(model: Option<RewardModel>) -> Self {
        let range = model.and_then(|model| model.range());
        let (low, high) = range.unwrap_or((-MAX_MAGNITUDE, MAX_MAGNITUDE));
        // The model may not have been validated.
        let (low, high) = (low.max(-MAX_MAGNITUDE), high.min(MAX_MAGNITUDE));
        let ends_only = matches!(model, Some(RewardModel::TwoValued { .. }));
        // These signs of zero make the margin of a reward at an end a positive zero.
        Self {
            low: -(0.0 - low),
            high: high + 0.0,
            widest_margin: if ends_only { 0.0 } else { f64::INFINITY },
            clips: false,
        }
    }

    /// Has [`Self::check`] move a finite reward that is out of range to the nearer end.
    #[inline]
    pub(crate) fn clipping(self, clips: bool) -> Self {
        Self { clips, ..self }
    }

    /// Whether `reward` is allowed.
    #[inline]
    pub fn contains(&self, reward: f64) -> bool {
        // One comparison serves every model, with no branch on which end a reward is at. As
        // bits, a negative margin and NaN are both above infinity.
        let (above_low, below_high) = (reward - self.low, self.high - reward);
        let margin = if above_low < below_high {
            above_low
        } else {
            below_high
        };
        margin.to_bits() <= self.widest_margin.to_bits()
    }

    /// Whether every reward from `low` to `high` is allowed.
    #[inline]
    pub fn covers(&self, low: f64, high: f64) -> bool {
        self.contains(low) && self.contains(high) && (self.widest_margin > 0.0 || low == high)
    }

    /// A reward is surely allowed if its squared distance from `origin` is below this.
    #[inline]
    pub(crate) fn safe_square(&self, origin: f64) -> f64 {
        const REACH: f64 = MAX_MAGNITUDE / 2.0;
        let is_roomy = self.high - origin > 1.5 * REACH && origin - self.low > 1.5 * REACH;
        if is_roomy && self.widest_margin > 0.0 {
            REACH * REACH
        } else {
            0.0
        }
    }

    /// Returns `reward` if it is allowed, and for a clipped problem the clipped reward.
    ///
    /// # Errors
    /// [`Error::InvalidReward`], which names `arm` and the value.
    #[inline]
    pub fn check(&self, arm: usize, reward: f64) -> Result<f64> {
        self.admit(reward)
            .ok_or_else(|| self.rejection(arm, reward))
    }

    /// [`Self::check`] without the error, which would keep a tight loop's state out of registers.
    #[inline]
    pub(crate) fn admit(&self, reward: f64) -> Option<f64> {
        if self.contains(reward) {
            return Some(reward);
        }
        (self.clips && reward.is_finite()).then(|| reward.max(self.low).min(self.high) + 0.0)
    }

    #[cold]
    pub(crate) fn rejection(&self, arm: usize, value: f64) -> Error {
        Error::invalid_reward(arm, value, self.to_string())
    }
}

impl std::fmt::Display for Domain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (low, high) = (self.low + 0.0, self.high);
        if self.widest_margin == 0.0 {
            write!(f, "{low:?} or {high:?}")
        } else {
            write!(f, "numbers from {low:?} to {high:?}")
        }
    }
}
