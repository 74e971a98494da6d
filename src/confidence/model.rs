//! What the user declares about the rewards.

use crate::error::{Result, check_location, check_scale};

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
