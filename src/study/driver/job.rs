//! One step in evaluating a ticket: an attempt, or the pause before one.

use crate::arm::Reward;
use crate::error::BoxedError;
use crate::study::Ticket;
use std::any::Any;
use std::time::Duration;

const LONGEST_PAUSE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub(super) struct Job {
    pub ticket: Ticket,
    pub failures: u32,
    /// Unless it is zero, the job is only to wait this long. A run that ends in the meantime
    /// then does not pay for the attempt.
    pub pause: Duration,
}

/// How a job ended.
pub(super) enum Reply {
    Waited,
    Reward(f64),
    Failure(BoxedError),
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

    /// The first retry is immediate, the second waits for `backoff`, and later pauses double.
    pub fn retried(self, backoff: Duration) -> Self {
        let pause = self.failures.checked_sub(1).map(|doublings| {
            backoff
                .saturating_mul(2_u32.saturating_pow(doublings))
                .min(LONGEST_PAUSE)
        });
        Self {
            failures: self.failures + 1,
            pause: pause.unwrap_or_default(),
            ..self
        }
    }
}

impl Reply {
    pub fn of<T: Reward<K>, E: Into<BoxedError>, K>(evaluation: Result<T, E>) -> Self {
        match evaluation {
            Ok(reward) => Self::Reward(reward.into_f64()),
            Err(error) => Self::Failure(error.into()),
        }
    }
}
