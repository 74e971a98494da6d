//! What is known before the first pull.

use crate::confidence::{Domain, Interval, RewardModel};
use crate::stats::Summary;

/// The number of arms, their reward model if there is one, and the direction.
///
/// Building a problem never fails. A bad value is an error from the call that uses it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Problem {
    arms: usize,
    model: Option<RewardModel>,
    minimizing: bool,
    examples: Option<usize>,
}

impl Problem {
    /// Arms with no reward model, which is enough for most fixed-budget algorithms.
    #[inline]
    pub fn new(arms: usize) -> Self {
        Self {
            arms,
            model: None,
            minimizing: false,
            examples: None,
        }
    }

    /// Arms whose rewards are 0 or 1.
    pub fn binary(arms: usize) -> Self {
        Self::new(arms).with_model(RewardModel::BINARY)
    }

    /// Arms whose rewards are between `low` and `high`, inclusive.
    pub fn bounded(arms: usize, low: f64, high: f64) -> Self {
        Self::new(arms).with_model(RewardModel::Bounded { low, high })
    }

    /// Arms whose rewards are `sigma`-subgaussian.
    pub fn subgaussian(arms: usize, sigma: f64) -> Self {
        Self::new(arms).with_model(RewardModel::SubGaussian { sigma })
    }

    /// Arms whose rewards are normal, with unknown variances.
    pub fn gaussian(arms: usize) -> Self {
        Self::new(arms).with_model(RewardModel::Gaussian)
    }

    /// The same arms under `model`.
    #[inline]
    #[must_use]
    pub fn with_model(self, model: RewardModel) -> Self {
        Self {
            model: Some(model),
            ..self
        }
    }

    /// Looks for the lowest mean.
    #[inline]
    #[must_use]
    pub fn minimize(self) -> Self {
        Self {
            minimizing: true,
            ..self
        }
    }

    /// Declares that every arm is scored on the same `examples` examples, numbered from 0.
    /// Only the [paired algorithms](crate::paired) accept such a problem.
    #[must_use]
    pub fn shared_examples(self, examples: usize) -> Self {
        Self {
            examples: Some(examples),
            ..self
        }
    }

    /// The number of shared examples, if the arms are scored on such.
    #[inline]
    pub fn examples(&self) -> Option<usize> {
        self.examples
    }

    /// The number of arms.
    #[inline]
    pub fn arms(&self) -> usize {
        self.arms
    }

    /// The reward model, as declared.
    #[inline]
    pub fn model(&self) -> Option<RewardModel> {
        self.model
    }

    /// Whether the lowest mean is the best.
    #[inline]
    pub fn is_minimizing(&self) -> bool {
        self.minimizing
    }

    #[inline]
    pub(crate) fn domain(&self) -> Domain {
        Domain::of(self.model)
    }

    /// Converts between the user's sign and the algorithms', in either direction.
    #[inline]
    pub(crate) fn orient(&self, rewards: Summary) -> Summary {
        if self.minimizing {
            rewards.negated()
        } else {
            rewards
        }
    }

    /// [`Self::orient`] for an interval.
    pub(crate) fn orient_interval(&self, interval: Interval) -> Interval {
        if self.minimizing {
            interval.negated()
        } else {
            interval
        }
    }

    /// [`Self::orient`] for one number.
    #[inline]
    pub(crate) fn orient_value(&self, value: f64) -> f64 {
        if self.minimizing { 0.0 - value } else { value }
    }
}
