//! What is known before the first pull.

#[cfg(feature = "serde")]
mod binary;

use crate::confidence::{Domain, Interval, RewardModel};
use crate::stats::Summary;

/// The number of arms, and the facts about them. A fact that is not stated is not assumed.
///
/// Building a problem never fails. A bad value is an error from the call that uses it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub struct Problem {
    arms: usize,
    model: Option<RewardModel>,
    minimizing: bool,
    examples: Option<usize>,
    #[cfg_attr(feature = "serde", serde(default))]
    stationary: bool,
    #[cfg_attr(feature = "serde", serde(default))]
    clipped: bool,
    #[cfg_attr(feature = "serde", serde(default))]
    quantile: Option<f64>,
    #[cfg_attr(feature = "serde", serde(default))]
    fresh_examples: bool,
    #[cfg_attr(feature = "serde", serde(default))]
    repeatable: bool,
    #[cfg_attr(feature = "serde", serde(default))]
    blind_earlier_scores: bool,
    /// How many of a monitor's periods make a cycle, if there are cycles.
    #[cfg_attr(feature = "serde", serde(default))]
    cycle: Option<usize>,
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
            stationary: false,
            clipped: false,
            quantile: None,
            fresh_examples: false,
            repeatable: false,
            blind_earlier_scores: false,
            cycle: None,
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
            clipped: false,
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
    /// The two front doors and the [paired algorithms](crate::paired) accept such a problem.
    #[must_use]
    pub fn shared_examples(self, examples: usize) -> Self {
        Self {
            examples: Some(examples),
            ..self
        }
    }

    /// Promises that no arm's rewards drift, which may save pulls and time.
    #[inline]
    #[must_use]
    pub fn stationary(self) -> Self {
        Self {
            stationary: true,
            ..self
        }
    }

    /// Counts a reward below `low` as `low` and one above `high` as `high`, so that arms are
    /// judged by their clipped means. It takes the place of a reward model.
    #[inline]
    #[must_use]
    pub fn clipped(self, low: f64, high: f64) -> Self {
        Self {
            clipped: true,
            ..self.with_model(RewardModel::Bounded { low, high })
        }
    }

    /// Judges arms by this quantile of their rewards, such as 0.5 for the median, in place of
    /// their means. It needs no reward model.
    #[inline]
    #[must_use]
    pub fn quantile(self, level: f64) -> Self {
        Self {
            quantile: Some(level),
            ..self
        }
    }

    /// Declares that the [shared examples](Self::shared_examples) are independent draws from a
    /// population, such as new questions or random seeds. Answers are then about the population.
    #[inline]
    #[must_use]
    pub fn fresh_examples(self) -> Self {
        Self {
            fresh_examples: true,
            ..self
        }
    }

    /// Promises that an arm's score on a [shared example](Self::shared_examples) is the same on every
    /// call. Without this promise a run finds out, by scoring a few cells again.
    #[inline]
    #[must_use]
    pub fn repeatable(self) -> Self {
        Self {
            repeatable: true,
            ..self
        }
    }

    /// Promises that the [fresh examples](Self::fresh_examples) which have
    /// [earlier scores](crate::Study::start_from_scores) were picked without regard to any score, as
    /// a log of failures is not. The other examples are then still a fair sample.
    #[must_use]
    pub fn blind_earlier_scores(self) -> Self {
        Self {
            blind_earlier_scores: true,
            ..self
        }
    }

    /// Declares that effects may vary within a cycle, such as a week. Shares change, and arms are
    /// dropped or certified, only on whole cycles, and a claim is about each cycle's average.
    ///
    /// A [`Study`](crate::Study) is told when one ends, by [`end_cycle`](crate::Study::end_cycle).
    /// A certificate needs binary, bounded or clipped rewards.
    #[must_use]
    pub fn in_cycles(self) -> Self {
        self.in_cycles_of(self.cycle.unwrap_or(usize::MAX))
    }

    pub(crate) fn in_cycles_of(self, periods: usize) -> Self {
        Self {
            cycle: Some(periods),
            ..self
        }
    }

    /// The same facts, with the promises about scores that `other` makes.
    #[cfg(feature = "serde")]
    pub(crate) fn with_promises_of(self, other: Self) -> Self {
        Self {
            repeatable: other.repeatable,
            blind_earlier_scores: other.blind_earlier_scores,
            ..self
        }
    }

    /// The same metric, from the pulls of the `main` problem.
    pub(crate) fn pulled_with(self, main: Self) -> Self {
        Self {
            model: self.model,
            minimizing: self.minimizing,
            stationary: self.stationary,
            clipped: self.clipped,
            quantile: self.quantile,
            ..main
        }
    }

    /// Whether scores on shared examples are promised to be the same on every call.
    #[inline]
    pub fn is_repeatable(&self) -> bool {
        self.repeatable
    }

    pub(crate) fn has_blind_earlier_scores(&self) -> bool {
        self.blind_earlier_scores
    }

    /// Whether arms are compared only on whole cycles.
    #[inline]
    pub fn is_in_cycles(&self) -> bool {
        self.cycle.is_some()
    }

    /// It is `usize::MAX` if the problem has cycles whose periods were never stated.
    pub(crate) fn periods_in_a_cycle(&self) -> Option<usize> {
        self.cycle
    }

    /// Whether the arms are promised not to drift.
    #[inline]
    pub fn is_stationary(&self) -> bool {
        self.stationary
    }

    /// Whether rewards beyond the model's range are clipped to it.
    #[inline]
    pub fn is_clipped(&self) -> bool {
        self.clipped
    }

    /// The level of the quantile that arms are judged by, unless it is their mean.
    #[inline]
    pub fn quantile_level(&self) -> Option<f64> {
        self.quantile
    }

    /// Whether the shared examples are independent draws from a population.
    #[inline]
    pub fn has_fresh_examples(&self) -> bool {
        self.fresh_examples
    }

    /// The same facts about another number of arms.
    pub(crate) fn with_arms(self, arms: usize) -> Self {
        Self { arms, ..self }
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
        Domain::of(self.model).clipping(self.clipped)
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
