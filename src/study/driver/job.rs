//! One step in evaluating a ticket: an attempt, or the pause before one.

use super::Failure;
use crate::arm::Reward;
use crate::study::Ticket;
use std::any::Any;
use std::time::Duration;

const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

/// A pause is taken in naps, so that a run which ends in the meantime does not sit it out.
const LONGEST_NAP: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub(super) struct Job {
    pub ticket: Ticket,
    pub failures: u32,
    /// Unless it is zero, the job is only to wait. A run that ends in the meantime then
    /// does not pay for the attempt.
    pub pause: Duration,
}

/// How a job ended.
pub(super) enum Reply {
    Waited,
    Reward(f64),
    /// The reward, and then the value of each guardrail.
    Metrics(Vec<f64>),
    Failure(Failure),
    /// It is raised again once the other results are safe.
    Panic(Box<dyn Any + Send>),
}

impl Job {
    pub fn new(ticket: Ticket) -> Self {
        Self {
            ticket,
            failures: 0,
            pause: Duration::ZERO,
        }
    }

    /// How long to wait, if that is what the job is.
    pub fn nap(&self) -> Option<Duration> {
        (!self.pause.is_zero()).then(|| self.pause.min(LONGEST_NAP))
    }

    /// What is left after the [nap](Self::nap).
    pub fn rested(self) -> Self {
        Self {
            pause: self.pause.saturating_sub(LONGEST_NAP),
            ..self
        }
    }

    pub fn retried_after(self, pause: Duration) -> Self {
        Self {
            failures: self.failures + 1,
            pause,
            ..self
        }
    }

    /// The first retry is immediate, the second waits for `first`, and later pauses double.
    pub fn backoff(&self, first: Duration) -> Duration {
        (self.failures.checked_sub(1)).map_or(Duration::ZERO, |doublings| {
            (first.saturating_mul(2_u32.saturating_pow(doublings))).min(LONGEST_BACKOFF)
        })
    }
}

impl Reply {
    pub fn of<T: Reward<K>, E: Into<Failure>, K>(evaluation: Result<T, E>) -> Self {
        match evaluation {
            Ok(result) if T::HAS_GUARDRAILS => {
                let mut metrics = vec![0.0];
                metrics[0] = result.into_metrics(&mut metrics);
                Self::Metrics(metrics)
            }
            Ok(reward) => Self::Reward(reward.into_f64()),
            Err(error) => Self::Failure(error.into()),
        }
    }
}
