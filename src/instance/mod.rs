//! The options to choose from: simulated arms, or the user's own evaluator.

mod adapters;
mod arms;
mod bandit;
mod closure;
mod problem;
mod setting;

pub use adapters::{Declared, Minimized, Promised};
pub use bandit::Bandit;
pub use closure::{FromFn, TryFromFn, from_fn, try_from_fn};
pub use problem::Problem;
pub use setting::Setting;

use crate::confidence::{Domain, RewardModel};
use crate::error::{Error, MAX_PULLS, Result, check_size};
use crate::stats::Summary;
use adapters::Promise;
use rand::Rng;

/// Numbered arms that can be pulled for rewards.
///
/// Rewards are always in the user's own units and sign. The adapters only add to the
/// instance's [`Problem`], so their order does not matter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an instance",
    note = "wrap a closure in `from_fn(arms, ..)`, and a list of means in `Bandit::bernoulli` or `Bandit::gaussian`"
)]
pub trait Instance {
    /// The number of arms, the reward model and the direction.
    fn problem(&self) -> Problem;

    /// Pulls `arm` once. The caller checks the reward.
    ///
    /// # Errors
    /// If there is no such arm, or the evaluation fails.
    fn pull<R: Rng + ?Sized>(&mut self, arm: usize, rng: &mut R) -> Result<f64>;

    /// Pulls `arm` `count` times, and checks every reward against `domain`.
    ///
    /// # Errors
    /// At the first pull that fails or falls outside `domain`.
    #[inline(always)]
    fn pull_many<R: Rng + ?Sized>(
        &mut self,
        arm: usize,
        count: u64,
        domain: &Domain,
        rng: &mut R,
    ) -> Result<Summary> {
        summarize(arm, count, domain, || self.pull(arm, rng))
    }

    /// The score of `arm` on one of the problem's [shared examples](Problem::shared_examples).
    /// The caller checks it.
    ///
    /// # Errors
    /// If there is no such arm or example, or the evaluation fails.
    fn score(&mut self, _arm: usize, _example: usize) -> Result<f64> {
        Err(Error::ConditionNotMet {
            subject: "scoring an example",
            condition: "an instance that has shared examples",
        })
    }

    /// Whether each pull gives a value for some [guardrails](crate::Guardrail) besides its reward.
    #[inline]
    fn has_guardrails(&self) -> bool {
        false
    }

    /// Pulls `arm` once, or scores it on an `example`, and adds the value of each guardrail to
    /// `guardrails`. The caller checks them all.
    ///
    /// # Errors
    /// As for [`pull`](Self::pull) and [`score`](Self::score).
    fn pull_guarded<R: Rng + ?Sized>(
        &mut self,
        arm: usize,
        example: Option<usize>,
        _guardrails: &mut Vec<f64>,
        rng: &mut R,
    ) -> Result<f64> {
        match example {
            Some(example) => self.score(arm, example),
            None => self.pull(arm, rng),
        }
    }

    /// Whether the order of the pulls cannot matter, as for simulated arms. Otherwise the pulls of
    /// different arms are interleaved at random, unless the problem is stationary.
    #[inline]
    fn is_timeless(&self) -> bool {
        false
    }

    /// Declares that every reward is 0 or 1.
    fn binary(self) -> Declared<Self>
    where
        Self: Sized,
    {
        Declared::new(self, RewardModel::BINARY)
    }

    /// Declares that every reward is between `low` and `high`, inclusive.
    fn bounded(self, low: f64, high: f64) -> Declared<Self>
    where
        Self: Sized,
    {
        Declared::new(self, RewardModel::Bounded { low, high })
    }

    /// Declares that the rewards' tails are no heavier than those of a normal distribution
    /// with standard deviation `sigma`.
    fn subgaussian(self, sigma: f64) -> Declared<Self>
    where
        Self: Sized,
    {
        Declared::new(self, RewardModel::SubGaussian { sigma })
    }

    /// Declares that rewards are normal, with unknown variances.
    fn gaussian(self) -> Declared<Self>
    where
        Self: Sized,
    {
        Declared::new(self, RewardModel::Gaussian)
    }

    /// Counts a reward below `low` as `low` and one above `high` as `high`, so that arms are
    /// judged by their clipped means. It takes the place of a reward model, for revenue and other
    /// heavy tails.
    ///
    /// ```
    /// use bestarm::prelude::*;
    ///
    /// let mut orders = from_fn(2, |arm| [40.0, 9_000.0][arm]).clipped(0.0, 500.0);
    /// let outcome = with_confidence(0.05).run(&mut orders, &mut rand::rng())?;
    /// assert_eq!(outcome.mean(1), Some(500.0));
    /// # Ok::<(), bestarm::Error>(())
    /// ```
    fn clipped(self, low: f64, high: f64) -> Declared<Self>
    where
        Self: Sized,
    {
        Declared::clipping(self, low, high)
    }

    /// Judges arms by this quantile of their rewards, such as 0.5 for the median or 0.95 for a
    /// tail, in place of their means. It needs no reward model.
    fn quantile(self, level: f64) -> Declared<Self>
    where
        Self: Sized,
    {
        Declared::by_quantile(self, level)
    }

    /// Promises that no arm's rewards drift, which may save pulls and time.
    fn stationary(self) -> Promised<Self>
    where
        Self: Sized,
    {
        Promised {
            inner: self,
            promise: Promise::Stationary,
        }
    }

    /// Declares that the shared examples are independent draws from a population, such as new
    /// questions or random seeds. Answers are then about the population.
    fn fresh_examples(self) -> Promised<Self>
    where
        Self: Sized,
    {
        Promised {
            inner: self,
            promise: Promise::FreshExamples,
        }
    }

    /// Promises that an arm's score on a shared example is the same on every call. Without this
    /// promise a run finds out, by scoring a few cells again.
    fn repeatable(self) -> Promised<Self>
    where
        Self: Sized,
    {
        Promised {
            inner: self,
            promise: Promise::Repeatable,
        }
    }

    /// Looks for the lowest mean, as for costs or latencies.
    fn minimize(self) -> Minimized<Self>
    where
        Self: Sized,
    {
        Minimized::new(self)
    }
}

/// An instance that has a reward model, or is judged by a quantile. Certificates and confidence
/// bounds need one or the other.
#[diagnostic::on_unimplemented(
    message = "this algorithm needs a reward model, and `{Self}` declares none",
    label = "no reward model",
    note = "call `.binary()`, `.bounded(low, high)`, `.clipped(low, high)`, `.subgaussian(sigma)`, `.gaussian()` or `.quantile(level)` on the instance"
)]
pub trait Modelled: Instance {}

/// An instance whose true means are known, and whose rewards depend on nothing but the
/// generator that it is given.
pub trait Simulated: Instance {
    /// The true mean of each arm.
    ///
    /// # Errors
    /// If an arm's mean is unknown or not finite.
    fn true_means(&self) -> Result<Vec<f64>>;

    /// The true value that `problem` judges each arm by: its mean, clipped mean or quantile.
    ///
    /// # Errors
    /// If an arm's value is unknown or not finite.
    fn true_values(&self, problem: &Problem) -> Result<Vec<f64>> {
        if problem.is_clipped() || problem.quantile_level().is_some() {
            return Err(unknown_truth());
        }
        self.true_means()
    }
}

fn unknown_truth() -> Error {
    Error::ConditionNotMet {
        subject: "a simulation of clipped means or quantiles",
        condition: "arms that know them, such as `arm::Finite` made from a large sample",
    }
}

/// The summary of `count` rewards from `pull`, each checked against `domain`.
#[inline(always)]
fn summarize(
    arm: usize,
    count: u64,
    domain: &Domain,
    mut pull: impl FnMut() -> Result<f64>,
) -> Result<Summary> {
    if check_size("pulls", count, MAX_PULLS)? == 0 {
        return Ok(Summary::EMPTY);
    }
    let domain = *domain;
    let origin = domain.check(arm, pull()?)?;
    let (mut deviations, mut squares) = (0.0, 0.0);
    // Without a declared range, comparing the square that is needed anyway settles the check.
    let safe_square = domain.safe_square(origin);
    let mut done = 1;
    let paid_for = Summary::from_deviations;
    while done < count {
        let reward = match pull() {
            Ok(reward) => reward,
            Err(error) => return Err(error.after(paid_for(done, origin, deviations, squares))),
        };
        let mut deviation = reward - origin;
        let is_surely_allowed = deviation * deviation < safe_square;
        if !is_surely_allowed {
            let Some(reward) = domain.admit(reward) else {
                let error = domain.rejection(arm, reward);
                return Err(error.after(paid_for(done, origin, deviations, squares)));
            };
            deviation = reward - origin;
        }
        deviations += deviation;
        squares += deviation * deviation;
        done += 1;
    }
    Ok(paid_for(count, origin, deviations, squares))
}

/// The pulling methods of an [`Instance`] that leaves pulling to another.
macro_rules! forward_pulls {
    ($this:ident => $inner:expr) => {
        #[inline]
        fn pull<R: rand::Rng + ?Sized>(
            &mut self,
            arm: usize,
            rng: &mut R,
        ) -> $crate::error::Result<f64> {
            let $this = self;
            $inner.pull(arm, rng)
        }

        #[inline(always)]
        fn pull_many<R: rand::Rng + ?Sized>(
            &mut self,
            arm: usize,
            count: u64,
            domain: &$crate::confidence::Domain,
            rng: &mut R,
        ) -> $crate::error::Result<$crate::stats::Summary> {
            let $this = self;
            $inner.pull_many(arm, count, domain, rng)
        }

        #[inline]
        fn has_guardrails(&self) -> bool {
            let $this = self;
            $inner.has_guardrails()
        }

        fn pull_guarded<R: rand::Rng + ?Sized>(
            &mut self,
            arm: usize,
            example: Option<usize>,
            guardrails: &mut Vec<f64>,
            rng: &mut R,
        ) -> $crate::error::Result<f64> {
            let $this = self;
            $inner.pull_guarded(arm, example, guardrails, rng)
        }

        #[inline]
        fn is_timeless(&self) -> bool {
            let $this = self;
            $inner.is_timeless()
        }

        #[inline]
        fn score(&mut self, arm: usize, example: usize) -> $crate::error::Result<f64> {
            let $this = self;
            $inner.score(arm, example)
        }
    };
}
pub(crate) use forward_pulls;

/// The methods of a [`Simulated`] instance that leaves them to another.
macro_rules! forward_truth {
    ($this:ident => $inner:expr) => {
        fn true_means(&self) -> $crate::error::Result<Vec<f64>> {
            let $this = self;
            $inner.true_means()
        }

        fn true_values(&self, problem: &Problem) -> $crate::error::Result<Vec<f64>> {
            let $this = self;
            $inner.true_values(problem)
        }
    };
}
pub(crate) use forward_truth;
