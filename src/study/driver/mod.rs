//! Running a study on the user's evaluator.

mod blocking;
#[cfg(feature = "async")]
mod concurrent;
mod dispatch;
mod failure;
mod hook;
mod job;

pub use failure::Failure;

use super::{Progress, Study};
use crate::algorithm::Algorithm;
use crate::error::{BoxedError, Error, Result};
use hook::{Hook, LocalHook};
#[cfg(feature = "serde")]
use std::path::{Path, PathBuf};
use std::time::Duration;

const DEFAULT_RETRIES: u32 = 5;

/// Runs a [`Study`] on an evaluator that can fail, on this thread, on several, or as a future.
///
/// ```
/// use bestarm::prelude::*;
///
/// let mut study = Study::new(SequentialHalving::new(60), Problem::new(3), 7)?;
/// let outcome = study
///     .driver()
///     .on_progress(|progress| println!("{} results", progress.told))
///     .run_parallel(4, |ticket| ["0.2", "0.9", "0.4"][ticket.arm()].parse::<f64>())?;
/// assert_eq!(outcome.best(), 1);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// However a run ends, by an error, an interruption or a panic in your code, it first waits
/// for the evaluations in flight, tells the study their results and makes a checkpoint. The same
/// call then carries on, starting with the tickets that are outstanding.
///
/// While a slow evaluation holds back later results, a run goes on only with the pulls that the
/// algorithm needs anyway, and a few more: one for each worker, and one for every ten results
/// that the run has used.
///
/// All hooks are called on the calling thread or task. `H` is their kind, and is always inferred.
#[must_use = "a driver does nothing until it is run"]
pub struct Driver<'a, A: Algorithm, H: ?Sized = LocalHook<'a, Study<A>>> {
    study: &'a mut Study<A>,
    retries: u32,
    backoff: Option<Duration>,
    batch: Option<usize>,
    on_progress: Option<Box<H>>,
    stop_when: Option<Box<H>>,
    checkpoint: Option<Box<H>>,
    checkpoint_every: u64,
}

impl<A: Algorithm> Study<A> {
    /// Prepares to run the study on an evaluator; see [`Driver`].
    pub fn driver<H: ?Sized>(&mut self) -> Driver<'_, A, H> {
        Driver {
            study: self,
            retries: DEFAULT_RETRIES,
            backoff: None,
            batch: None,
            on_progress: None,
            stop_when: None,
            checkpoint: None,
            checkpoint_every: u64::MAX,
        }
    }
}

impl<A: Algorithm, H: ?Sized> Driver<'_, A, H> {
    /// Tries a failed evaluation up to `retries` more times, in place of 5, before the run ends
    /// with its error. See [`Study::retry`] for the failures that should be results instead, and
    /// [`Failure`] for those that need no retry, or a later one.
    pub fn retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// The first retry of a ticket is immediate. The second waits for `pause`, in place of
    /// 100 ms, and each later one twice as long as the one before, up to 30 s.
    pub fn backoff(self, pause: Duration) -> Self {
        Self {
            backoff: Some(pause),
            ..self
        }
    }

    /// Asks for `size` tickets at a time, and finishes them all before it asks again.
    ///
    /// The pulls then depend on neither the number of workers nor their timing, so a run can be
    /// reproduced. The price is that workers stand idle at the end of each batch.
    pub fn in_batches(self, size: usize) -> Self {
        Self {
            batch: Some(size),
            ..self
        }
    }

    /// Calls `report` at the start and after every result.
    pub fn on_progress<F: FnMut(Progress)>(self, report: F) -> Self
    where
        H: Hook<Study<A>, F>,
    {
        let call = |report: &mut F, study: &Study<A>| -> Result<bool> {
            report(study.progress());
            Ok(false)
        };
        Self {
            on_progress: Some(H::boxed(report, call)),
            ..self
        }
    }

    /// Calls `stop` before every evaluation, and starts no more once it has returned true.
    /// The outcome's stop reason is then [`Interrupted`](crate::StopReason::Interrupted).
    pub fn stop_when<F: FnMut(Progress) -> bool>(self, stop: F) -> Self
    where
        H: Hook<Study<A>, F>,
    {
        let call = |stop: &mut F, study: &Study<A>| -> Result<bool> { Ok(stop(study.progress())) };
        Self {
            stop_when: Some(H::boxed(stop, call)),
            ..self
        }
    }

    /// Calls `save` after `every` new results, and at the end. It is also called at the start,
    /// so that a checkpoint that cannot be written is found out before anything is paid for.
    pub fn checkpoint<E, F>(self, every: u64, save: F) -> Self
    where
        E: Into<BoxedError>,
        F: FnMut(&Study<A>) -> Result<(), E>,
        H: Hook<Study<A>, F>,
    {
        let call = |save: &mut F, study: &Study<A>| -> Result<bool> {
            let saved = save(study).map_err(Into::into);
            saved
                .map(|()| false)
                .map_err(|source| Error::Hook { source })
        };
        Self {
            checkpoint: Some(H::boxed(save, call)),
            checkpoint_every: every,
            ..self
        }
    }

    /// Makes each [checkpoint](Self::checkpoint) by [saving](Study::save) the study at `path`.
    /// [`Study::open`] takes it up again. If another writer gets there first, the run ends with
    /// [`Error::WouldOverwrite`].
    #[cfg(feature = "serde")]
    pub fn checkpoint_file(self, every: u64, path: impl AsRef<Path>) -> Self
    where
        Study<A>: serde::Serialize,
        H: Hook<Study<A>, PathBuf>,
    {
        let call = |path: &mut PathBuf, study: &Study<A>| -> Result<bool> {
            study.save(path).map(|()| false)
        };
        Self {
            checkpoint: Some(H::boxed(path.as_ref().to_owned(), call)),
            checkpoint_every: every,
            ..self
        }
    }
}

impl<A: Algorithm, H: ?Sized> std::fmt::Debug for Driver<'_, A, H> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Driver")
            .field("retries", &self.retries)
            .field("backoff", &self.backoff)
            .field("batch", &self.batch)
            .finish_non_exhaustive()
    }
}
