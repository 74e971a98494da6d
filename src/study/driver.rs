//! The loop that runs a study on the user's evaluator.

use super::{Ask, Progress, Study, Ticket};
use crate::algorithm::Algorithm;
use crate::arm::Reward;
use crate::error::{BoxedError, Error, Result, check_size, require, require_condition};
use crate::outcome::{Outcome, StopReason};
use std::any::Any;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

const MAX_WORKERS: u64 = 4096;

/// The results that may pile up behind a slow evaluation, for each worker. The algorithm cannot
/// use them yet, so going further would pay for pulls that it may not need.
const HELD_BACK_PER_WORKER: u64 = 16;

const LONGEST_PAUSE: Duration = Duration::from_secs(30);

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
/// However a run ends, by an error, an interruption or a panic in the evaluator, it first waits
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
    /// The outcome's stop reason is then [`StopReason::Interrupted`].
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
        let checkpoint = Box::new(move |study: &Study<A>| save(study).map_err(Into::into));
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
        self.drive(
            1,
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
        require_positive("workers", workers as u64)?;
        check_size("workers", workers as u64, MAX_WORKERS)?;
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
            self.drive(workers, |job| _ = jobs.send(job), &replies)
        })
    }

    /// Keeps up to `workers` jobs in flight. Each job that is submitted gets one reply.
    fn drive(
        mut self,
        workers: usize,
        mut submit: impl FnMut(Job),
        replies: &mpsc::Receiver<Reply>,
    ) -> Result<Outcome> {
        require_positive("the results between checkpoints", self.checkpoint_every)?;
        require_positive("the size of a batch", self.batch.unwrap_or(1) as u64)?;
        self.save()?;
        (self.on_progress)(self.study.progress());
        self.study.retry_outstanding();
        let mut waiting = self.ask_jobs(self.study.progress().outstanding as usize);
        let (mut in_flight, mut unsaved, mut halt) = (0, 0, None);
        loop {
            while halt.is_none() && in_flight < workers {
                if (self.stop_when)(self.study.progress()) {
                    halt = Some(Halt::Interrupted);
                } else if let Some(job) = self.next_job(&mut waiting, in_flight, workers) {
                    submit(job);
                    in_flight += 1;
                } else {
                    break;
                }
            }
            let Some(reply) = (in_flight > 0).then(|| replies.recv().ok()).flatten() else {
                break;
            };
            in_flight -= 1;
            match self.receive(reply, &mut waiting) {
                Ok(told) => unsaved += u64::from(told),
                Err(cause) => cause.note_in(&mut halt),
            }
            if unsaved >= self.checkpoint_every {
                unsaved = 0;
                self.save()
                    .unwrap_or_else(|error| Halt::Failed(error).note_in(&mut halt));
            }
        }
        if unsaved > 0 {
            self.save()
                .unwrap_or_else(|error| Halt::Failed(error).note_in(&mut halt));
        }
        match halt {
            None => {
                let condition =
                    "an algorithm that asks for a pull whenever no result is outstanding";
                require_condition("a run", self.study.is_done(), condition)?;
                Ok(self.study.outcome())
            }
            Some(Halt::Interrupted) => Ok(self.study.outcome_or(StopReason::Interrupted)),
            Some(Halt::Failed(error)) => Err(error),
            Some(Halt::Panicked(payload)) => resume_unwind(payload),
        }
    }

    fn save(&mut self) -> Result<()> {
        (self.checkpoint)(self.study).map_err(|source| Error::Hook { source })
    }

    fn ask_jobs(&mut self, most: usize) -> VecDeque<Job> {
        self.study
            .ask_many(most)
            .into_iter()
            .map(Job::new)
            .collect()
    }

    /// A batch is always finished. Otherwise nothing is paid for once the study is done.
    fn wants_results(&self) -> bool {
        self.batch.is_some() || !self.study.is_done()
    }

    fn next_job(
        &mut self,
        waiting: &mut VecDeque<Job>,
        in_flight: usize,
        workers: usize,
    ) -> Option<Job> {
        if let Some(size) = self.batch {
            if waiting.is_empty() && in_flight == 0 {
                *waiting = self.ask_jobs(size);
            }
        } else if waiting.is_empty()
            && self.study.progress().held_back < HELD_BACK_PER_WORKER * workers as u64
            && let Ask::Pull(ticket) = self.study.ask()
        {
            return Some(Job::new(ticket));
        }
        waiting.pop_front().filter(|_| self.wants_results())
    }

    /// Tells the study a result and returns true, or queues a retry.
    fn receive(&mut self, (job, result): Reply, waiting: &mut VecDeque<Job>) -> Result<bool, Halt> {
        match result.map_err(Halt::Panicked)? {
            Ok(reward) => {
                self.study.tell(job.ticket, reward).map_err(Halt::Failed)?;
                (self.on_progress)(self.study.progress());
                return Ok(true);
            }
            Err(_) if job.failures < self.retries => waiting.push_front(job.retried(self.backoff)),
            Err(_) if self.study.is_done() => {}
            Err(source) => {
                let arm = job.ticket.arm();
                return Err(Halt::Failed(Error::Evaluator { arm, source }));
            }
        }
        Ok(false)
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

fn require_positive(name: &'static str, value: u64) -> Result<()> {
    require(name, value as f64, value > 0, "at least 1").map(drop)
}

/// One attempt at a ticket.
#[derive(Clone, Copy)]
struct Job {
    ticket: Ticket,
    failures: u32,
    pause: Duration,
}

/// A job with its reward, its error or its panic.
type Reply = (Job, thread::Result<Result<f64, BoxedError>>);

impl Job {
    fn new(ticket: Ticket) -> Self {
        Self {
            ticket,
            failures: 0,
            pause: Duration::ZERO,
        }
    }

    fn retried(self, backoff: Duration) -> Self {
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

    fn perform<T: Reward, E: Into<BoxedError>>(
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

/// Why a run starts no more evaluations.
enum Halt {
    Interrupted,
    Failed(Error),
    Panicked(Box<dyn Any + Send>),
}

impl Halt {
    /// Keeps the first of the gravest causes. A failed checkpoint is graver than other errors,
    /// since the caller may otherwise believe that the results are saved.
    fn note_in(self, halt: &mut Option<Self>) {
        let gravity = |halt: &Self| -> u8 {
            match halt {
                Self::Interrupted => 0,
                Self::Failed(Error::Hook { .. }) => 2,
                Self::Failed(_) => 1,
                Self::Panicked(_) => 3,
            }
        };
        if halt
            .as_ref()
            .is_none_or(|earlier| gravity(&self) > gravity(earlier))
        {
            *halt = Some(self);
        }
    }
}
