//! The driver that pulls an instance on a search's behalf.

use super::{Algorithm, Search, Step, check_fit, check_guardrails};
use crate::error::{Error, Result, require_condition};
use crate::instance::{Instance, Problem};
use crate::outcome::{Outcome, Report, StopReason};
use crate::stats::Summary;
use rand::Rng;
use std::time::{Duration, Instant};

/// A timed run reads the clock about this often, or after every pull if pulls are slower.
const CLOCK_INTERVAL: Duration = Duration::from_micros(20);

/// On bare WebAssembly, reading the clock and sleeping both panic.
pub(crate) const HAS_CLOCK: bool = cfg!(not(all(target_family = "wasm", target_os = "unknown")));

/// Runs one algorithm again and again in the same buffers.
///
/// Once it has seen its largest instance it allocates little or nothing, and nothing else carries
/// over from one run to the next.
///
/// ```
/// use bestarm::prelude::*;
///
/// let mut runner = Runner::new(SequentialHalving::new(800));
/// for moves in [16, 5, 9] {
///     let mut position = from_fn(moves, |arm| arm);
///     assert_eq!(runner.run(&mut position, &mut rand::rng())?.best(), moves - 1);
/// }
/// # Ok::<(), bestarm::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Runner<A: Algorithm> {
    algorithm: A,
    search: Option<A::Search>,
    outcome: Outcome,
}

impl<A: Algorithm> Runner<A> {
    /// A runner with empty buffers.
    pub fn new(algorithm: A) -> Self {
        Self {
            algorithm,
            search: None,
            outcome: Outcome::blank(),
        }
    }

    /// The outcome of the one run that `run` makes.
    #[inline]
    pub(super) fn once(algorithm: A, run: impl FnOnce(&mut Self) -> Result<()>) -> Result<Outcome> {
        let mut runner = Self::new(algorithm);
        run(&mut runner).map(|()| runner.outcome)
    }

    /// Runs to the end, with the result of [`Algorithm::run`].
    ///
    /// # Errors
    /// If the run cannot start, a pull fails, or a reward is outside the model.
    pub fn run<I, R>(&mut self, instance: &mut I, rng: &mut R) -> Result<&Outcome>
    where
        I: Instance + ?Sized,
        R: Rng + ?Sized,
    {
        self.drive(instance, rng, StopReason::Running, |_| u64::MAX)
    }

    /// Runs until `time` has passed, or to the end if that comes first.
    ///
    /// The clock is read between pulls, about every 20 microseconds.
    ///
    /// # Errors
    /// As for [`Self::run`], and on a platform that has no clock.
    pub fn run_for<I, R>(
        &mut self,
        instance: &mut I,
        rng: &mut R,
        time: Duration,
    ) -> Result<&Outcome>
    where
        I: Instance + ?Sized,
        R: Rng + ?Sized,
    {
        if !HAS_CLOCK {
            return Err(Error::Unsupported {
                user: "this platform",
                what: "`run_for`, for want of a clock: use `run_until` with the host's",
            });
        }
        let clock = Instant::now();
        let (mut last_reading, mut next_reading, mut stride) = (Duration::ZERO, 0, 1_u64);
        self.drive(instance, rng, StopReason::Deadline, |pulls| {
            if pulls >= next_reading {
                let now = clock.elapsed();
                if now >= time {
                    return 0;
                }
                let too_often = pulls > 0 && now - last_reading < CLOCK_INTERVAL;
                stride = if too_often {
                    stride.saturating_mul(2)
                } else {
                    stride.div_ceil(2)
                };
                (last_reading, next_reading) = (now, pulls.saturating_add(stride));
            }
            next_reading - pulls
        })
    }

    /// Runs until `stop` returns true, or to the end if that comes first. `stop` is called
    /// before every pull, with the number spent so far.
    ///
    /// # Errors
    /// As for [`Self::run`].
    pub fn run_until<I, R>(
        &mut self,
        instance: &mut I,
        rng: &mut R,
        mut stop: impl FnMut(u64) -> bool,
    ) -> Result<&Outcome>
    where
        I: Instance + ?Sized,
        R: Rng + ?Sized,
    {
        self.drive(instance, rng, StopReason::Interrupted, |pulls| {
            u64::from(!stop(pulls))
        })
    }

    /// `allowance` maps the pulls spent to the largest next batch; 0 stops the run for `reason`.
    #[inline]
    fn drive<I, R>(
        &mut self,
        instance: &mut I,
        rng: &mut R,
        reason: StopReason,
        allowance: impl FnMut(u64) -> u64,
    ) -> Result<&Outcome>
    where
        I: Instance + ?Sized,
        R: Rng + ?Sized,
    {
        let problem = instance.problem();
        let setting = problem.setting()?;
        require_condition(
            "a problem in cycles",
            !problem.is_in_cycles(),
            "a `Study` or a `Monitor`, which know when one ends",
        )?;
        let seed = rng.next_u64();
        self.outcome.release_record();
        let search = match &mut self.search {
            Some(search) => search.restart(setting, seed).map(|()| search)?,
            unstarted => unstarted.insert(self.algorithm.start(setting, seed)?),
        };
        check_fit(search, setting)?;
        if let Err(error) = pull_all(search, problem, instance, rng, allowance) {
            return Err(with_outcome(error, search, problem, seed));
        }
        (self.outcome).refill(problem, seed, |report| report_on(search, report, reason));
        Ok(&self.outcome)
    }
}

#[inline]
fn pull_all<I, R>(
    search: &mut impl Search,
    problem: Problem,
    instance: &mut I,
    rng: &mut R,
    mut allowance: impl FnMut(u64) -> u64,
) -> Result<()>
where
    I: Instance + ?Sized,
    R: Rng + ?Sized,
{
    let (domain, shares_examples) = (problem.domain(), search.shares_examples());
    let is_guarded = instance.has_guardrails() || !search.guardrails().is_empty();
    let interleaves =
        !(shares_examples || is_guarded || problem.is_stationary() || instance.is_timeless());
    let (mut pulls, mut guardrails) = (0_u64, Vec::new());
    while let most @ 1.. = allowance(pulls) {
        if interleaves {
            let evaluate = |arm: usize| -> Result<f64> {
                let reward = domain.check(arm, instance.pull(arm, rng)?)?;
                Ok(problem.orient_value(reward))
            };
            match search.pull_each(most, evaluate)? {
                Some(made) => pulls = pulls.saturating_add(made),
                None if search.is_done() => break,
                None => return Err(stalled()),
            }
            continue;
        }
        let pull = match search.ask(if is_guarded { 1 } else { most }) {
            Step::Pull(pull) => pull,
            Step::Wait => return Err(stalled()),
            Step::Done => break,
        };
        pulls = pulls.saturating_add(pull.count);
        if is_guarded {
            guardrails.clear();
            let reward = instance.pull_guarded(
                pull.arm,
                shares_examples.then_some(pull.slot),
                &mut guardrails,
                rng,
            )?;
            check_guardrails(search, pull.arm, &mut guardrails)?;
            let rewards = Summary::repeated(domain.check(pull.arm, reward)?, 1);
            search.tell_guarded(pull, &problem.orient(rewards), &guardrails, None);
            continue;
        }
        let rewards = if shares_examples {
            let score = instance.score(pull.arm, pull.slot)?;
            Summary::repeated(domain.check(pull.arm, score)?, 1)
        } else if pull.count == 1 {
            Summary::repeated(domain.check(pull.arm, instance.pull(pull.arm, rng)?)?, 1)
        } else {
            let batch = instance.pull_many(pull.arm, pull.count, &domain, rng);
            batch.map_err(|error| with_arm_of_batch(error, pull.arm))?
        };
        search.tell(pull, &problem.orient(rewards));
    }
    Ok(())
}

/// The search's report, with `reason` as the stop reason if it is not done.
#[inline]
pub(crate) fn report_on(search: &(impl Search + ?Sized), report: &mut Report, reason: StopReason) {
    search.report(report);
    if report.stop == StopReason::Running {
        report.stop = reason;
    }
}

/// The error's own arm may be that of an inner instance, which numbers them differently.
#[cold]
fn with_arm_of_batch(error: Error, arm: usize) -> Error {
    match error.paid::<Summary>() {
        Some(&rewards) => error.after((arm, rewards)),
        None => error,
    }
}

/// Gives `error` the outcome so far, with the rewards of any batch that it broke off.
#[cold]
fn with_outcome(error: Error, search: &dyn Search, problem: Problem, seed: u64) -> Error {
    let outcome = Outcome::new(problem, seed, |report| {
        report_on(search, report, StopReason::Interrupted);
        if let Some(&(arm, rewards)) = error.paid::<(usize, Summary)>()
            && let Some(standing) = report.standings.get_mut(arm)
        {
            standing.rewards.merge(&problem.orient(rewards));
        }
    });
    error.after(outcome)
}

fn stalled() -> Error {
    Error::ConditionNotMet {
        subject: "a run",
        condition: "an algorithm that asks for an arm still in play whenever no result is outstanding",
    }
}
