//! Running a study on the user's evaluator.

mod dispatch;
mod job;

use super::{Progress, Study, Ticket};
use crate::algorithm::Algorithm;
use crate::arm::Reward;
use crate::error::{BoxedError, Result, require_condition};
use crate::outcome::Outcome;
use dispatch::Dispatch;
use job::Job;
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

type Checkpoint<'a, A> = Box<dyn FnMut(&Study<A>) -> Result<(), BoxedError> + 'a>;

/// Runs a [`Study`] on an evaluator that can fail, on this thread or on several.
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
/// All hooks are called on the calling thread.
#[must_use = "a driver does nothing until it is run"]
pub struct Driver<'a, A: Algorithm> {
    study: &'a mut Study<A>,
    retries: u32,
    backoff: Duration,
    batch: Option<usize>,
    on_progress: Box<dyn FnMut(Progress) + 'a>,
    stop_when: Box<dyn FnMut(Progress) -> bool + 'a>,
    checkpoint: Checkpoint<'a, A>,
    checkpoint_every: u64,
}

impl<A: Algorithm> Study<A> {
    /// Prepares to run the study on an evaluator; see [`Driver`].
    pub fn driver(&mut self) -> Driver<'_, A> {
        Driver {
            study: self,
            retries: 5,
            backoff: Duration::from_millis(100),
            batch: None,
            on_progress: Box::new(|_| ()),
            stop_when: Box::new(|_| false),
            checkpoint: Box::new(|_| Ok(())),
            checkpoint_every: u64::MAX,
        }
    }
}

impl<'a, A: Algorithm> Driver<'a, A> {
    /// Tries a failed evaluation up to `retries` more times, in place of 5, before the run ends
    /// with its error. See [`Study::retry`] for the failures that should be results instead.
    pub fn retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// The first retry of a ticket is immediate. The second waits for `pause`, in place of
    /// 100 ms, and each later one twice as long as the one before, up to 30 s.
    pub fn backoff(self, pause: Duration) -> Self {
        Self {
            backoff: pause,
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
    pub fn on_progress(self, report: impl FnMut(Progress) + 'a) -> Self {
        Self {
            on_progress: Box::new(report),
            ..self
        }
    }

    /// Calls `stop` before every evaluation, and starts no more once it has returned true.
    /// The outcome's stop reason is then [`Interrupted`](crate::StopReason::Interrupted).
    pub fn stop_when(self, stop: impl FnMut(Progress) -> bool + 'a) -> Self {
        Self {
            stop_when: Box::new(stop),
            ..self
        }
    }

    /// Calls `save` after `every` new results, and at the end. It is also called at the start,
    /// so that a checkpoint that cannot be written is found out before anything is paid for.
    pub fn checkpoint<E: Into<BoxedError>>(
        self,
        every: u64,
        mut save: impl FnMut(&Study<A>) -> Result<(), E> + 'a,
    ) -> Self {
        let checkpoint = Box::new(move |study: &Study<A>| -> Result<(), BoxedError> {
            save(study).map_err(Into::into)
        });
        Self {
            checkpoint,
            checkpoint_every: every,
            ..self
        }
    }

    /// Runs on this thread, until the study is done or interrupted.
    ///
    /// # Errors
    /// If an evaluation fails and so do its retries, a reward is outside the model, a checkpoint
    /// fails, or a setting is zero.
    pub fn run<T: Reward, E: Into<BoxedError>>(
        self,
        mut evaluate: impl FnMut(Ticket) -> Result<T, E>,
    ) -> Result<Outcome> {
        let (finished, replies) = mpsc::channel();
        Dispatch::new(self, 1)?.run(
            |job| drop(finished.send(job.perform(&mut evaluate))),
            &replies,
        )
    }

    /// Runs on `workers` threads, from 1 to 4,096, until the study is done or interrupted.
    ///
    /// Workers pause when 16 results each are held back behind one slow evaluation, so give the
    /// evaluator a timeout.
    ///
    /// # Errors
    /// As for [`Self::run`], and if the threads cannot be started.
    pub fn run_parallel<T: Reward, E: Into<BoxedError>>(
        self,
        workers: usize,
        evaluate: impl Fn(Ticket) -> Result<T, E> + Sync,
    ) -> Result<Outcome> {
        let dispatch = Dispatch::new(self, workers)?;
        let (jobs, queue) = mpsc::channel::<Job>();
        let (finished, replies) = mpsc::channel();
        let queue = Mutex::new(queue);
        let take_job = || -> Option<Job> { queue.lock().ok()?.recv().ok() };
        let work = || {
            while let Some(job) = take_job() {
                drop(finished.send(job.perform(&evaluate)));
            }
        };
        thread::scope(|scope| {
            // Owned here, so that the workers are dismissed however this closure ends.
            let jobs = jobs;
            let started =
                (0..workers).all(|_| thread::Builder::new().spawn_scoped(scope, work).is_ok());
            require_condition(
                "a parallel run",
                started,
                "no more workers than the system has threads to spare",
            )?;
            dispatch.run(|job| _ = jobs.send(job), &replies)
        })
    }
}

impl<A: Algorithm> std::fmt::Debug for Driver<'_, A> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Driver")
            .field("retries", &self.retries)
            .field("backoff", &self.backoff)
            .field("batch", &self.batch)
            .finish_non_exhaustive()
    }
}
