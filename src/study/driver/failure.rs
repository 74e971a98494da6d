//! An evaluator's error, and whether to try again.

use crate::error::BoxedError;
use std::fmt;
use std::time::Duration;

/// An evaluator's error, with advice for the [`Driver`](super::Driver) on trying again.
///
/// An evaluator may return any error, which is retried. Have it return this type to say that a
/// retry is of no use, or when it will be. `?` and `into` turn any error into one without advice.
///
/// ```
/// use bestarm::prelude::*;
/// use std::time::Duration;
///
/// # let call = |_: Ticket| std::io::Result::Ok((401, 0.0));
/// let evaluate = |ticket: Ticket| match call(ticket)? {
///     (200, score) => Ok(score),
///     (401, _) => Err(Failure::permanent("the key was refused")),
///     (429, _) => Err(Failure::retry_after(Duration::from_secs(20), "too many requests")),
///     (status, _) => Err(format!("status {status}").into()),
/// };
///
/// let mut study = Study::new(with_budget(100), Problem::new(2), 7)?;
/// let error = study.driver().run(evaluate).unwrap_err();
/// assert!(error.to_string().ends_with("the key was refused"));
/// # Ok::<(), bestarm::Error>(())
/// ```
// It is no `std::error::Error`, so it cannot be wrapped in another that would hide the advice.
#[derive(Debug)]
pub struct Failure {
    pub(super) source: BoxedError,
    pub(super) retry: Retry,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Retry {
    WithBackoff,
    After(Duration),
    Never,
}

impl Failure {
    /// A failure that would only happen again, such as a refused key. It ends the run without a
    /// retry. The ticket stays outstanding, and the next run begins with it.
    pub fn permanent(error: impl Into<BoxedError>) -> Self {
        Self {
            source: error.into(),
            retry: Retry::Never,
        }
    }

    /// A failure to retry after `pause`, in place of the [backoff](super::Driver::backoff), such
    /// as a rate limit. It uses one of the ticket's [retries](super::Driver::retries).
    ///
    /// It ends the run, as a [permanent](Self::permanent) one does, if the pause is over an hour
    /// or the platform has no timer.
    pub fn retry_after(pause: Duration, error: impl Into<BoxedError>) -> Self {
        Self {
            source: error.into(),
            retry: Retry::After(pause),
        }
    }

    /// The error itself, for a caller other than a driver.
    pub fn into_error(self) -> BoxedError {
        self.source
    }
}

impl<E: Into<BoxedError>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self {
            source: error.into(),
            retry: Retry::WithBackoff,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}
