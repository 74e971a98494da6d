//! What is known before the first pull.

use crate::confidence::{Domain, RewardModel};
use crate::error::{Error, Result, check_arms};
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
}

impl Problem {
    /// Arms with no reward model, which is enough for most fixed-budget algorithms.
    #[inline]
    pub fn new(arms: usize) -> Self {
        Self {
            arms,
            model: None,
            minimizing: false,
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

    /// The problem as an algorithm sees it.
    ///
    /// # Errors
    /// If there are no arms or too many, or the model's parameters make no sense.
    #[inline]
    pub fn setting(&self) -> Result<Setting> {
        let arms = check_arms(self.arms)?;
        if let Some(model) = self.model {
            model.validate()?;
        }
        let model = self.model.map(|model| {
            if self.minimizing {
                model.negated()
            } else {
                model
            }
        });
        Ok(Setting { arms, model })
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

    /// [`Self::orient`] for one number.
    #[inline]
    pub(crate) fn orient_value(&self, value: f64) -> f64 {
        if self.minimizing { 0.0 - value } else { value }
    }
}

/// A valid [`Problem`] in which higher is better.
///
/// Algorithms only ever maximise. Costs reach them negated, with the mirrored model.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Problem", into = "Problem"))]
pub struct Setting {
    arms: usize,
    model: Option<RewardModel>,
}

impl Setting {
    /// The number of arms, at least 1.
    #[inline]
    pub fn arms(&self) -> usize {
        self.arms
    }

    /// The model of the rewards that the algorithm is told.
    #[inline]
    pub fn model(&self) -> Option<RewardModel> {
        self.model
    }

    /// The model, for an algorithm named `user` that cannot do without one.
    ///
    /// # Errors
    /// [`Error::ModelRequired`], which says how to declare one.
    pub fn require_model(&self, user: &'static str) -> Result<RewardModel> {
        let needs = "a reward model: declare the rewards binary, bounded, subgaussian or gaussian";
        self.model.ok_or(Error::ModelRequired { user, needs })
    }

    /// The subgaussian parameter, for an algorithm named `user` that cannot do without it.
    ///
    /// # Errors
    /// [`Error::ModelRequired`], which says how to declare it.
    pub fn require_sigma(&self, user: &'static str) -> Result<f64> {
        let needs = "rewards of a known scale: declare them binary, bounded or subgaussian";
        self.model
            .and_then(|model| model.sigma())
            .ok_or(Error::ModelRequired { user, needs })
    }
}

impl TryFrom<Problem> for Setting {
    type Error = Error;

    fn try_from(problem: Problem) -> Result<Self> {
        problem.setting()
    }
}

impl From<Setting> for Problem {
    fn from(Setting { arms, model }: Setting) -> Self {
        Self {
            arms,
            model,
            minimizing: false,
        }
    }
}
