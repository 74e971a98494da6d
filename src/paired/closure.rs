//! The user's own scoring function as an instance.

use crate::arm::{Number, Reward};
use crate::error::{BoxedError, Error, Result, check_arm, require_condition};
use crate::instance::{Instance, Problem};
use rand::Rng;
use std::convert::Infallible;
use std::marker::PhantomData;

/// An instance of `arms` arms, where `score(arm, example)` is one evaluation on one of
/// `examples` shared examples.
///
/// ```
/// use bestarm::prelude::*;
///
/// let errors = [[3, 9, 4, 7], [2, 8, 4, 5]];
/// let mut models = from_examples(2, 4, |arm, example| errors[arm][example]).minimize();
/// let outcome = PairedHalving::new(100).run(&mut models, &mut rand::rng())?;
/// assert_eq!((outcome.best(), outcome.pulls()), (1, 8));
/// # Ok::<(), bestarm::Error>(())
/// ```
pub fn from_examples<T: Reward<K>, K>(
    arms: usize,
    examples: usize,
    mut score: impl FnMut(usize, usize) -> T,
) -> Examples<impl FnMut(usize, usize) -> Result<T, Infallible>, K> {
    try_from_examples(arms, examples, move |arm, example| Ok(score(arm, example)))
}

/// Like [`from_examples`], for a scoring function that can fail.
///
/// The first failure ends a `run` with [`Error::Evaluator`]. To retry and carry on, use a
/// [`Study`](crate::Study).
pub fn try_from_examples<F, T, E, K>(arms: usize, examples: usize, score: F) -> Examples<F, K>
where
    F: FnMut(usize, usize) -> Result<T, E>,
    T: Reward<K>,
    E: Into<BoxedError>,
{
    Examples {
        arms,
        examples,
        score,
        kind: PhantomData,
    }
}

/// The instance that [`from_examples`] and [`try_from_examples`] make.
#[derive(Clone)]
pub struct Examples<F, K = Number> {
    arms: usize,
    examples: usize,
    score: F,
    kind: PhantomData<K>,
}

impl<F, T, E, K> Instance for Examples<F, K>
where
    F: FnMut(usize, usize) -> Result<T, E>,
    T: Reward<K>,
    E: Into<BoxedError>,
{
    fn problem(&self) -> Problem {
        Problem::new(self.arms).shared_examples(self.examples)
    }

    fn pull<R: Rng + ?Sized>(&mut self, _: usize, _: &mut R) -> Result<f64> {
        Err(Error::ConditionNotMet {
            subject: "an instance with shared examples",
            condition: "an example for every pull: call `score`",
        })
    }

    #[inline]
    fn score(&mut self, arm: usize, example: usize) -> Result<f64> {
        self.evaluate(arm, example).map(Reward::into_f64)
    }

    #[inline]
    fn has_guardrails(&self) -> bool {
        T::HAS_GUARDRAILS
    }

    fn pull_guarded<R: Rng + ?Sized>(
        &mut self,
        arm: usize,
        example: Option<usize>,
        guardrails: &mut Vec<f64>,
        _: &mut R,
    ) -> Result<f64> {
        (self.evaluate(arm, example.unwrap_or(usize::MAX))).map(|it| it.into_metrics(guardrails))
    }
}

impl<F: FnMut(usize, usize) -> Result<T, E>, T, E: Into<BoxedError>, K> Examples<F, K> {
    #[inline]
    fn evaluate(&mut self, arm: usize, example: usize) -> Result<T> {
        require_condition(
            "a score",
            example < self.examples,
            "one of the shared examples",
        )?;
        (self.score)(check_arm(arm, self.arms)?, example).map_err(|source| {
            let mut error = Error::evaluator(arm, source);
            if let Error::Evaluator { example: named, .. } = &mut error {
                *named = Some(example);
            }
            error
        })
    }
}

impl<F, K> std::fmt::Debug for Examples<F, K> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Examples")
            .field("arms", &self.arms)
            .field("examples", &self.examples)
            .finish_non_exhaustive()
    }
}
