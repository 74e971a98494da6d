//! Runs on the calling thread, or on worker threads.

use super::dispatch::Dispatch;
use super::job::{Job, Reply};
use super::{Driver, Failure};
use crate::algorithm::{Algorithm, HAS_CLOCK};
use crate::arm::Reward;
use crate::error::{Result, require_condition};
use crate::outcome::Outcome;
use crate::study::Ticket;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, mpsc};
use std::thread;

impl<A: Algorithm> Driver<'_, A> {
    /// Runs on this thread, until the study is done or interrupted.
    ///
    /// # Errors
    /// If an evaluation fails [for good](Failure) or its retries do too, a reward is outside the
    /// model, a checkpoint fails, a setting is zero, or the study can go no further without a
    /// paused arm.
    pub fn run<T: Reward<K>, E: Into<Failure>, K>(
        self,
        mut evaluate: impl FnMut(Ticket) -> Result<T, E>,
    ) -> Result<Outcome> {
        let mut run = Dispatch::start(self, 1, HAS_CLOCK)?;
        while let Some(job) = run.next_job() {
            run.receive(job, perform(job, &mut evaluate));
        }
        run.finish()
    }

    /// Runs on `workers` threads, from 1 to 4,096, until the study is done or interrupted.
    ///
    /// A slow evaluation can make the other workers wait, so give the evaluator a timeout.
    ///
    /// # Errors
    /// As for [`Self::run`], and if the threads cannot be started.
    pub fn run_parallel<T: Reward<K>, E: Into<Failure>, K>(
        self,
        workers: usize,
        evaluate: impl Fn(Ticket) -> Result<T, E> + Sync,
    ) -> Result<Outcome> {
        let mut run = Dispatch::start(self, workers, HAS_CLOCK)?;
        let (jobs, queue) = mpsc::channel::<Job>();
        let (finished, replies) = mpsc::channel();
        let queue = Mutex::new(queue);
        let take_job = || -> Option<Job> { queue.lock().ok()?.recv().ok() };
        let work = || {
            while let Some(job) = take_job() {
                drop(finished.send((job, perform(job, &evaluate))));
            }
        };
        thread::scope(|scope| {
            // Owned here, so that the workers are dismissed however this closure ends.
            let jobs = jobs;
            let started =
                (0..workers).all(|_| thread::Builder::new().spawn_scoped(scope, work).is_ok());
            let condition = "no more workers than the system has threads to spare";
            require_condition("a parallel run", started, condition)?;
            loop {
                while let Some(job) = run.next_job() {
                    _ = jobs.send(job);
                }
                match (!run.is_idle()).then(|| replies.recv()) {
                    Some(Ok((job, reply))) => run.receive(job, reply),
                    _ => return run.finish(),
                }
            }
        })
    }
}

fn perform<T: Reward<K>, E: Into<Failure>, K>(
    job: Job,
    evaluate: impl FnOnce(Ticket) -> Result<T, E>,
) -> Reply {
    if let Some(nap) = job.nap() {
        thread::sleep(nap);
        return Reply::Waited;
    }
    catch_unwind(AssertUnwindSafe(|| Reply::of(evaluate(job.ticket)))).unwrap_or_else(Reply::Panic)
}
