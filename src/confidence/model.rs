//! What the user declares about the rewards.

use crate::error::{Error, MAX_MAGNITUDE, Result, check_location, check_scale};

/// What is known about every arm's rewards. Guarantees hold only if it is true.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum RewardModel {
    /// Each reward is one of two values, usually [0 or 1](Self::BINARY).
    TwoValued {
        /// The smaller value.
        low: f64,
        /// The larger value.
        high: f64,
    },
    /// Each reward lies in a known range.
    Bounded {
        /// The least possible reward.
        low: f64,
        /// The greatest possible reward.
        high: f64,
    },
    /// The tails are no heavier than a normal distribution's.
    SubGaussian {
        /// That distribution's standard deviation.
        sigma: f64,
    },
    /// Rewards are normal, each arm with an unknown variance of its own.
    Gaussian,
}

impl RewardModel {
    /// Each reward is 0 or 1.
    pub const BINARY: Self = Self::TwoValued {
        low: 0.0,
        high: 1.0,
    };

    /// The least and the greatest possible reward, if the model has them.
    #[inline]
    pub fn range(&self) -> Option<(f64, f64)> {
        match *self {
            Self::TwoValued { low, high } | Self::Bounded { low, high } => Some((low, high)),
            Self::SubGaussian { .. } | Self::Gaussian => None,
        }
    }

    /// The subgaussian parameter, if the model gives one. For a range it is half the width.
    #[inline]
    pub fn sigma(&self) -> Option<f64> {
        match *self {
            Self::SubGaussian { sigma } => Some(sigma),
            _ => self.range().map(|(low, high)| (high - low) / 2.0),
        }
    }

    #[inline]
    pub(crate) fn validate(&self) -> Result<()> {
        if let Some((low, high)) = self.range() {
            check_location("the low end of the reward range", low)?;
            check_location("the high end of the reward range", high)?;
            check_scale("the width of the reward range", high - low)?;
        } else if let Some(sigma) = self.sigma() {
            check_scale("sigma", sigma)?;
        }
        Ok(())
    }

    /// The model of the same rewards with their signs flipped.
    pub(crate) fn negated(&self) -> Self {
        let mut model = *self;
        if let Self::TwoValued { low, high } | Self::Bounded { low, high } = &mut model {
            (*low, *high) = (0.0 - *high, 0.0 - *low);
        }
        model
    }
}

/// The rewards that a model allows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Domain {
    low: f64,
    high: f64,
    ends_only: bool,
}

impl Domain {
    /// The rewards that `model` allows; without one, every number up to [`MAX_MAGNITUDE`].
    #[inline]
    pub fn of(model: Option<RewardModel>) -> Self {
        let range = model.and_then(|model| model.range());
        let (low, high) = range.unwrap_or((-MAX_MAGNITUDE, MAX_MAGNITUDE));
        let ends_only = matches!(model, Some(RewardModel::TwoValued { .. }));
        Self {
            low,
            high,
            ends_only,
        }
    }

    /// Whether `reward` is allowed.
    #[inline]
    pub fn contains(&self, reward: f64) -> bool {
        // No short circuits: which end a reward is at would be an unpredictable branch.
        if self.ends_only {
            (reward == self.low) | (reward == self.high)
        } else {
            (reward >= self.low) & (reward <= self.high)
        }
    }

    /// Whether every reward from `low` to `high` is allowed.
    #[inline]
    pub fn covers(&self, low: f64, high: f64) -> bool {
        self.contains(low) && self.contains(high) && (!self.ends_only || low == high)
    }

    /// Returns `reward` if it is allowed.
    ///
    /// # Errors
    /// [`Error::InvalidReward`], which names `arm` and the value.
    #[inline]
    pub fn check(&self, arm: usize, reward: f64) -> Result<f64> {
        if self.contains(reward) {
            Ok(reward)
        } else {
            Err(self.rejection(arm, reward))
        }
    }

    #[cold]
    pub(crate) fn rejection(&self, arm: usize, value: f64) -> Error {
        Error::InvalidReward {
            arm,
            value,
            expected: self.to_string(),
        }
    }
}

impl std::fmt::Display for Domain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { low, high, .. } = self;
        if self.ends_only {
            write!(f, "{low:?} or {high:?}")
        } else {
            write!(f, "numbers from {low:?} to {high:?}")
        }
    }
}
