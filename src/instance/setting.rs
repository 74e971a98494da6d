//! A problem as an algorithm sees it.

use super::Problem;
use crate::confidence::RewardModel;
use crate::error::{
    Error, MAX_EXAMPLES, Result, check_arms, check_size, require, require_condition,
};

/// A valid [`Problem`] in which higher is better.
///
/// Algorithms only ever maximise. Costs reach them negated, with the mirrored model.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Problem", into = "Problem"))]
pub struct Setting {
    problem: Problem,
    /// The model of the rewards once higher is better.
    model: Option<RewardModel>,
}

impl Problem {
    /// The problem as an algorithm sees it.
    ///
    /// # Errors
    /// If there are no arms or examples or too many, or the model's parameters make no sense.
    #[inline]
    pub fn setting(&self) -> Result<Setting> {
        check_arms(self.arms())?;
        if let Some(examples) = self.examples() {
            require_condition("a shared set", examples > 0, "at least one example")?;
            check_size("examples", examples as u64, MAX_EXAMPLES as u64)?;
        }
        let has_examples = self.examples().is_some() || !self.has_fresh_examples();
        require_condition("`fresh_examples`", has_examples, "shared examples")?;
        let has_examples = self.examples().is_some() || !self.is_repeatable();
        require_condition("`repeatable`", has_examples, "shared examples")?;
        require_condition(
            "a cycle",
            self.periods_in_a_cycle() != Some(0),
            "at least one period",
        )?;
        if let Some(level) = self.quantile_level() {
            let holds = level > 0.0 && level < 1.0;
            require(
                "the level of a quantile",
                level,
                holds,
                "strictly between 0 and 1",
            )?;
        }
        if let Some(model) = self.model() {
            model.validate()?;
        }
        let model = self.model().map(|model| {
            if self.is_minimizing() {
                model.negated()
            } else {
                model
            }
        });
        Ok(Setting {
            problem: *self,
            model,
        })
    }
}

impl Setting {
    /// The number of arms, at least 1.
    #[inline]
    pub fn arms(&self) -> usize {
        self.problem.arms()
    }

    /// The model of the rewards that the algorithm is told.
    #[inline]
    pub fn model(&self) -> Option<RewardModel> {
        self.model
    }

    /// The number of shared examples, at least 1, if the arms are scored on such.
    #[inline]
    pub fn examples(&self) -> Option<usize> {
        self.problem.examples()
    }

    /// Whether the arms are promised not to drift.
    #[inline]
    pub fn is_stationary(&self) -> bool {
        self.problem.is_stationary()
    }

    /// The problem as the user stated it.
    #[inline]
    pub(crate) fn problem(&self) -> Problem {
        self.problem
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
                "`with_budget`, `with_confidence` or a paired algorithm",
            )
        };
        let agrees = shares_examples == self.examples().is_some();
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
        setting.problem
    }
}
