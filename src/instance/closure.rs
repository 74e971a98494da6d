//! The user's own evaluator as an instance.

use super::{Instance, Problem, summarize};
use crate::arm::{Number, Reward};
use crate::confidence::Domain;
use crate::error::{BoxedError, Error, MAX_PULLS, Result, check_arm};
use crate::stats::Summary;
use rand::Rng;
use std::marker::PhantomData;

/// An instance of `arms` arms, where `evaluate(arm)` is one pull.
///
/// It may return any [`Reward`]: a number, a `bool` or a `Duration`.
///
/// ```
/// use bestarm::prelude::*;
///
/// let mut latencies = from_fn(4, |arm| [31, 12, 40, 25][arm]).minimize();
/// let outcome = SequentialHalving::new(40).run(&mut latencies, &mut rand::rng())?;
/// assert_eq!((outcome.best(), outcome.mean(1)), (1, Some(12.0)));
/// # Ok::<(), bestarm::Error>(())
/// ```
pub fn from_fn<F: FnMut(usize) -> T, T: Reward<K>, K>(arms: usize, evaluate: F) -> FromFn<F, K> {
    FromFn {
        arms,
        evaluate: Some(evaluate),
        kind: PhantomData,
    }
}

/// Like [`from_fn`], for an evaluator that can fail.
///
/// The first failure ends a `run` with [`Error::Evaluator`], whose `outcome()` has the pulls
/// before it. To retry and carry on, use a [`Study`](crate::Study).
pub fn try_from_fn<F, T, E, K>(arms: usize, evaluate: F) -> TryFromFn<F, K>
where
    F: FnMut(usize) -> Result<T, E>,
    T: Reward<K>,
    E: Into<BoxedError>,
{
    TryFromFn {
        arms,
        evaluate,
        kind: PhantomData,
    }
}

/// The instance that [`from_fn`] makes.
#[derive(Clone)]
pub struct FromFn<F, K = Number> {
    arms: usize,
    /// Lent to [`batch`], so it is missing only after a panic there.
    evaluate: Option<F>,
    kind: PhantomData<K>,
}

impl<F: FnMut(usize) -> T, T: Reward<K>, K> Instance for FromFn<F, K> {
    #[inline]
    fn problem(&self) -> Problem {
        Problem::new(self.arms)
    }

    #[inline]
    fn pull<R: Rng + ?Sized>(&mut self, arm: usize, _: &mut R) -> Result<f64> {
        let evaluate = self.evaluate.as_mut().ok_or_else(lost_in_panic)?;
        Ok(evaluate(check_arm(arm, self.arms)?).into_f64())
    }

    #[inline]
    fn has_guardrails(&self) -> bool {
        T::HAS_GUARDRAILS
    }

    fn pull_guarded<R: Rng + ?Sized>(
        &mut self,
        arm: usize,
        _: Option<usize>,
        guardrails: &mut Vec<f64>,
        _: &mut R,
    ) -> Result<f64> {
        let evaluate = self.evaluate.as_mut().ok_or_else(lost_in_panic)?;
        Ok(evaluate(check_arm(arm, self.arms)?).into_metrics(guardrails))
    }

    #[inline(always)]
    fn pull_many<R: Rng + ?Sized>(
        &mut self,
        arm: usize,
        count: u64,
        domain: &Domain,
        _: &mut R,
    ) -> Result<Summary> {
        check_arm(arm, self.arms)?;
        let evaluate = self.evaluate.take().ok_or_else(lost_in_panic)?;
        let (evaluate, rewards) = batch(evaluate, arm, count, domain);
        self.evaluate = Some(evaluate);
        rewards
    }
}

/// Taking the closure by value tells the compiler that what it borrows does not overlap, so a
/// generator's state can stay in registers. That saves a fifth of the time of a cheap pull.
#[inline]
fn batch<F: FnMut(usize) -> T, T: Reward<K>, K>(
    mut evaluate: F,
    arm: usize,
    count: u64,
    domain: &Domain,
) -> (F, Result<Summary>) {
    let mut pull = || -> f64 { evaluate(arm).into_f64() };
    let rewards =
        if T::IS_BINARY && domain.contains(0.0) && domain.contains(1.0) && count <= MAX_PULLS {
            let successes = (0..count).map(|_| u64::from(pull() != 0.0)).sum();
            Ok(Summary::from_successes(successes, count))
        } else {
            summarize(arm, count, domain, || Ok(pull()))
        };
    (evaluate, rewards)
}

fn lost_in_panic() -> Error {
    Error::ConditionNotMet {
        subject: "a pull",
        condition: "an evaluator that has not panicked",
    }
}

/// The instance that [`try_from_fn`] makes.
#[derive(Clone)]
pub struct TryFromFn<F, K = Number> {
    arms: usize,
    evaluate: F,
    kind: PhantomData<K>,
}

impl<F, T, E, K> Instance for TryFromFn<F, K>
where
    F: FnMut(usize) -> Result<T, E>,
    T: Reward<K>,
    E: Into<BoxedError>,
{
    #[inline]
    fn problem(&self) -> Problem {
        Problem::new(self.arms)
    }

    #[inline]
    fn pull<R: Rng + ?Sized>(&mut self, arm: usize, _: &mut R) -> Result<f64> {
        match (self.evaluate)(check_arm(arm, self.arms)?) {
            Ok(reward) => Ok(reward.into_f64()),
            Err(error) => Err(Error::evaluator(arm, error)),
        }
    }

    #[inline]
    fn has_guardrails(&self) -> bool {
        T::HAS_GUARDRAILS
    }

    fn pull_guarded<R: Rng + ?Sized>(
        &mut self,
        arm: usize,
        _: Option<usize>,
        guardrails: &mut Vec<f64>,
        _: &mut R,
    ) -> Result<f64> {
        let result = (self.evaluate)(check_arm(arm, self.arms)?);
        result
            .map(|it| it.into_metrics(guardrails))
            .map_err(|error| Error::evaluator(arm, error))
    }
}

impl<F, K> std::fmt::Debug for FromFn<F, K> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FromFn")
            .field("arms", &self.arms)
            .finish_non_exhaustive()
    }
}

impl<F, K> std::fmt::Debug for TryFromFn<F, K> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TryFromFn")
            .field("arms", &self.arms)
            .finish_non_exhaustive()
    }
}
