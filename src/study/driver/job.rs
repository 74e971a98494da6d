//! One attempt at evaluating a ticket.

use crate::arm::Reward;
use crate::error::BoxedError;
use crate::study::Ticket;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;
use std::time::Duration;

const LONGEST_PAUSE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub(super) struct Job {
    pub ticket: Ticket,
    pub failures: u32,
    pause: Duration,
}

/// A job with its reward, its error or its panic.
pub(super) type Reply = (Job, thread::Result<Result<f64, BoxedError>>);

impl Job {
    pub fn new(ticket: Ticket) -> Self {
        Self {
            ticket,
            failures: 0,
            pause: Duration::ZERO,
        }
    }

    pub fn retried(self, backoff: Duration) -> Self {
        let pause = match self.failures {
            0 => Duration::ZERO,
            _ => (2 * self.pause).max(backoff).min(LONGEST_PAUSE),
        };
        Self {
            failures: self.failures + 1,
            pause,
            ..self
        }
    }

    pub fn perform<T: Reward, E: Into<BoxedError>>(
        self,
        evaluate: impl FnOnce(Ticket) -> Result<T, E>,
    ) -> Reply {
        if !self.pause.is_zero() {
            thread::sleep(self.pause);
        }
        // The panic is raised again once the other results are safe.
        let attempt = AssertUnwindSafe(|| evaluate(self.ticket).map(T::into_f64).map_err(E::into));
        (self, catch_unwind(attempt))
    }
}
