//! What is known before the first pull.

use crate::confidence::{Domain, Interval, RewardModel};
use crate::error::{Error, MAX_EXAMPLES, Result, check_arms, check_size, require_condition};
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

    /// The problem as an algorithm sees it.
    ///
    /// # Errors
    /// If there are no arms or examples or too many, or the model's parameters make no sense.
    #[inline]
    pub fn setting(&self) -> Result<Setting> {
        let arms = check_arms(self.arms)?;
        if let Some(examples) = self.examples {
            require_condition("a shared set", examples > 0, "at least one example")?;
            check_size("examples", examples as u64, MAX_EXAMPLES as u64)?;
        }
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
        Ok(Setting {
            arms,
            model,
            examples: self.examples,
        })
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

/// A valid [`Problem`] in which higher is better.
///
/// Algorithms only ever maximise. Costs reach them negated, with the mirrored model.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Problem", into = "Problem"))]
pub struct Setting {
    arms: usize,
    model: Option<RewardModel>,
    examples: Option<usize>,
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

    /// The number of shared examples, at least 1, if the arms are scored on such.
    #[inline]
    pub fn examples(&self) -> Option<usize> {
        self.examples
    }

    /// Checks that a search shares examples exactly if the problem does. Either mismatch would
    /// void its guarantee.
    #[inline]
    pub(crate) fn check_sharing(&self, shares_examples: bool) -> Result<()> {
        let (subject, condition) = if shares_examples {
            (
                "a paired algorithm",
                "shared examples: use `from_examples` or `Problem::shared_examples`",
            )
        } else {
            (
                "a problem with shared examples",
                "a paired algorithm: use `PairedHalving` or `PairedRacing`",
            )
        };
        let agrees = shares_examples == self.examples.is_some();
        require_condition(subject, agrees, condition)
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
    fn from(setting: Setting) -> Self {
        Self {
            arms: setting.arms,
            model: setting.model,
            examples: setting.examples,
            minimizing: false,
        }
    }
}
