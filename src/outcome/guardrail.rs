//! What an answer has to respect besides its main metric.

use super::Question;
use crate::error::Result;
use crate::instance::{Problem, Setting};

/// Another metric of the same pull, with facts and a bar of its own, that an answer has to pass.
///
/// An arm *passes* if it beats the bar. One that passes by no more than the
/// [`epsilon`](Self::epsilon) may be treated as failing.
///
/// ```
/// use bestarm::prelude::*;
///
/// // Page 2 sells most, and is refunded far too often.
/// let rates = [(0.3, 0.05), (0.5, 0.05), (0.7, 0.5)];
/// let visit = |page: usize| (rand::random_bool(rates[page].0), rand::random_bool(rates[page].1));
/// let safe = Guardrail::new("refunds", Problem::binary(3).minimize()).better_than(0.2);
///
/// let sure = with_confidence(1e-9).subject_to(safe);
/// let outcome = sure.run(&mut from_fn(3, visit).binary(), &mut rand::rng())?;
/// assert_eq!(outcome.certified(), Some(1));
/// # Ok::<(), bestarm::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Guardrail {
    pub(crate) name: String,
    pub(crate) problem: Problem,
    /// [`Question::Best`] until a bar is set.
    pub(crate) bar: Question,
    pub(crate) epsilon: f64,
}

impl Guardrail {
    /// A metric with this `name`, whose `problem` has its reward model and its direction. Shared
    /// examples and cycles are those of the main problem. It still needs a bar.
    pub fn new(name: impl Into<String>, problem: Problem) -> Self {
        Self {
            name: name.into(),
            problem,
            bar: Question::Best,
            epsilon: 0.0,
        }
    }

    /// An arm passes if it is better than `value`. Better is lower if the metric is minimised.
    #[must_use]
    pub fn better_than(self, value: f64) -> Self {
        let bar = Question::BetterThan { value };
        Self { bar, ..self }
    }

    /// An arm passes if it beats `control`, which itself always passes.
    #[must_use]
    pub fn better_than_arm(self, control: usize) -> Self {
        self.better_than_arm_by(control, 0.0)
    }

    /// An arm passes if it beats `control` by more than `margin`. A negative margin lets it be less
    /// than that much worse. The control itself always passes.
    #[must_use]
    pub fn better_than_arm_by(self, control: usize, margin: f64) -> Self {
        let bar = Question::BetterThanArm { control, margin };
        Self { bar, ..self }
    }

    /// Lets an arm that passes by no more than `epsilon` be left out, so that a run can end although
    /// an arm sits right at the bar.
    #[must_use]
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon, ..self }
    }

    /// The metric as the engine sees it, beside the `main` problem.
    pub(crate) fn setting(&self, main: Problem) -> Result<Setting> {
        self.problem.pulled_with(main).setting()
    }
}

/// The guardrails and the prices of a question, as `subject_to` and `cheapest_within` set them.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Constraints {
    pub(crate) guardrails: Vec<Guardrail>,
    /// One for each arm, or none.
    pub(crate) prices: Vec<f64>,
}

impl Constraints {
    /// The same for so many `arms`, of which the new ones have these `prices`.
    pub(crate) fn grown(&self, arms: usize, prices: &[f64]) -> Self {
        let mut grown = self.clone();
        (grown.guardrails.iter_mut()).for_each(|it| it.problem = it.problem.with_arms(arms));
        grown.prices.extend_from_slice(prices);
        grown
    }
}

/// Either [`Constraints`], or `()` for none, which keeps a configuration `Copy`.
pub trait MaybeConstraints {
    /// The constraints, if any.
    fn to_constraints(&self) -> Constraints;
}

impl MaybeConstraints for () {
    #[inline]
    fn to_constraints(&self) -> Constraints {
        Constraints::default()
    }
}

impl MaybeConstraints for Constraints {
    fn to_constraints(&self) -> Constraints {
        self.clone()
    }
}

/// What a run found of one guardrail.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct GuardrailReport {
    pub guardrail: Guardrail,
    /// For each arm, in the metric's own units and sign.
    pub estimates: Vec<Option<f64>>,
    /// The arms that are proved to fail it, and those that seem to, in order.
    pub failing: Vec<usize>,
    pub doubtful: Vec<usize>,
}
