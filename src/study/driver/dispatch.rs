//! What every kind of run decides alike: retries, backoff, look-ahead and checkpoints.

use super::Driver;
use super::failure::Retry;
use super::job::{Job, Reply};
use crate::algorithm::{Algorithm, Search};
use crate::error::{BoxedError, Error, Paid, Result, check_nonzero, check_size, require_condition};
use crate::outcome::{Outcome, StopReason};
use crate::study::{Ask, Study, Ticket};
use std::any::Any;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

const MAX_WORKERS: u64 = 4096;

const DEFAULT_BACKOFF: Duration = Duration::from_millis(100);

/// A run that is told to wait for longer ends, since it would seem to hang.
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

/// A run may go one more ticket ahead of its oldest for this many results that it has used. A
/// verdict wastes the tickets that are ahead, so this caps the waste at a share of the bill.
const RESULTS_PER_TICKET_AHEAD: u64 = 10;

/// Why a run starts no more evaluations.
enum Halt {
    Interrupted,
    Failed(Error),
    Panicked(Box<dyn Any + Send>),
}

impl Halt {
    /// A failed checkpoint outranks other errors, or the caller would think the results saved.
    fn gravity(&self) -> u8 {
        match self {
            Self::Interrupted => 0,
            Self::Failed(Error::Evaluator { .. } | Error::InvalidReward { .. }) => 1,
            Self::Failed(_) => 2,
            Self::Panicked(_) => 3,
        }
    }
}

/// A run under way. Every job that it hands out has to get one reply, or else the run has to be
/// dropped, which keeps and saves the results so far.
pub(super) struct Dispatch<'a, A: Algorithm, H: FnMut(&Study<A>) -> Result<bool> + ?Sized> {
    driver: Driver<'a, A, H>,
    workers: usize,
    backoff: Duration,
    has_timer: bool,
    /// Jobs whose tickets have been asked for, and that no worker has.
    waiting: VecDeque<Job>,
    in_flight: usize,
    results: u64,
    /// The results since the last checkpoint.
    unsaved: u64,
    /// The first of the gravest causes so far.
    halt: Option<Halt>,
    is_wound_up: bool,
}

impl<'a, A: Algorithm, H: FnMut(&Study<A>) -> Result<bool> + ?Sized> Dispatch<'a, A, H> {
    /// `has_timer` says whether the platform lets a worker wait.
    pub fn start(driver: Driver<'a, A, H>, workers: usize, has_timer: bool) -> Result<Self> {
        check_size("workers", workers as u64, MAX_WORKERS)?;
        check_nonzero("workers", workers as u64)?;
        check_nonzero("the size of a batch", driver.batch.unwrap_or(1) as u64)?;
        let between = driver.checkpoint_every;
        check_nonzero("the number of results between checkpoints", between)?;
        let backoff = (driver.backoff.or(has_timer.then_some(DEFAULT_BACKOFF))).unwrap_or_default();
        if !has_timer && !backoff.is_zero() {
            return Err(Error::Unsupported {
                user: "this platform",
                what: "`backoff`, for want of a timer: wait in the evaluator before it fails",
            });
        }
        let mut run = Self {
            driver,
            workers,
            backoff,
            has_timer,
            waiting: VecDeque::new(),
            in_flight: 0,
            results: 0,
            unsaved: 0,
            halt: None,
            is_wound_up: false,
        };
        run.take_over_outstanding();
        run.save();
        run.report_progress();
        Ok(run)
    }

    fn take_over_outstanding(&mut self) {
        let study = &mut *self.driver.study;
        // This gives up those of paused arms, where the algorithm allows it.
        study.retry_outstanding();
        while let Some(ticket) = study.ledger.reissue() {
            self.waiting.push_back(Job::new(ticket));
        }
    }

    /// A job for a free worker, if there is one of each.
    pub fn next_job(&mut self) -> Option<Job> {
        if self.halt.is_some() || self.in_flight == self.workers {
            return None;
        }
        let stop = call(&mut self.driver.stop_when, self.driver.study);
        if self.heed(stop) == Some(true) {
            self.halt(Halt::Interrupted);
        }
        let job = match self.driver.batch {
            _ if self.halt.is_some() => None,
            Some(size) => self.next_of_batch(size),
            None => self.next_in_line(),
        };
        self.in_flight += usize::from(job.is_some());
        job
    }

    fn next_of_batch(&mut self, size: usize) -> Option<Job> {
        let study = &mut *self.driver.study;
        if study.progress().outstanding == 0 {
            (self.waiting).extend(study.ask_many(size).into_iter().map(Job::new));
        }
        self.waiting.pop_front()
    }

    fn next_in_line(&mut self) -> Option<Job> {
        if !self.waiting.is_empty() {
            return (self.waiting.pop_front()).filter(|_| !self.driver.study.is_done());
        }
        match self.may_go_ahead().then(|| self.driver.study.ask())? {
            Ask::Pull(ticket) => Some(Job::new(ticket)),
            Ask::Wait | Ask::Done => None,
        }
    }

    fn may_go_ahead(&self) -> bool {
        let study = &*self.driver.study;
        let progress = study.progress();
        let used = self.results.saturating_sub(progress.held_back);
        let reach = self.workers as u64 + used / RESULTS_PER_TICKET_AHEAD;
        progress.outstanding + progress.held_back < reach || study.search.is_next_pull_needed()
    }

    pub fn is_idle(&self) -> bool {
        self.in_flight == 0
    }

    fn tell<K>(&mut self, ticket: Ticket, result: impl crate::arm::Reward<K>) {
        match self.driver.study.tell(ticket, result) {
            Ok(()) => self.count_result(),
            Err(error) => self.halt(Halt::Failed(error)),
        }
    }

    pub fn receive(&mut self, job: Job, reply: Reply) {
        self.in_flight -= 1;
        match reply {
            Reply::Waited => self.waiting.push_front(job.rested()),
            Reply::Reward(reward) => self.tell(job.ticket, reward),
            Reply::Metrics(metrics) => self.tell(job.ticket, metrics),
            Reply::Failure(failure) => match self.pause_before_retry(job, failure.retry) {
                Some(pause) => self.waiting.push_front(job.retried_after(pause)),
                None if self.driver.study.is_done() => {}
                None => self.halt(Halt::Failed(self.error_of(job.ticket, failure.source))),
            },
            Reply::Panic(payload) => self.halt(Halt::Panicked(payload)),
        }
    }

    /// `None` if there is to be no retry.
    fn pause_before_retry(&self, job: Job, retry: Retry) -> Option<Duration> {
        let pause = match retry {
            Retry::WithBackoff => job.backoff(self.backoff),
            Retry::After(pause) => pause,
            Retry::Never => return None,
        };
        let can_wait = pause.is_zero() || (self.has_timer && pause <= LONGEST_PAUSE);
        (can_wait && job.failures < self.driver.retries).then_some(pause)
    }

    fn error_of(&self, ticket: Ticket, source: BoxedError) -> Error {
        Error::Evaluator {
            arm: ticket.arm(),
            name: self.driver.study.names().get(ticket.arm()).cloned(),
            example: ticket.example(),
            source,
            paid: Paid::default(),
        }
    }

    fn count_result(&mut self) {
        self.results += 1;
        self.unsaved += 1;
        if self.unsaved >= self.driver.checkpoint_every {
            self.save();
        }
        self.report_progress();
    }

    /// Ends a run that is idle.
    pub fn finish(mut self) -> Result<Outcome> {
        self.wind_up();
        let study = &*self.driver.study;
        match self.halt.take() {
            None => {
                let condition = match study.ledger.paused_count() {
                    0 => "an algorithm that asks for a pull whenever no result is outstanding",
                    _ => "a paused arm to go any further: resume it, or retire it",
                };
                require_condition("a run", study.is_done(), condition).map(|()| study.outcome())
            }
            Some(Halt::Interrupted) => Ok(study.outcome_or(StopReason::Interrupted)),
            Some(Halt::Failed(error)) => Err(error.after(study.outcome_of_every_result())),
            Some(Halt::Panicked(payload)) => resume_unwind(payload),
        }
    }

    fn wind_up(&mut self) {
        if !std::mem::replace(&mut self.is_wound_up, true) {
            // Nothing is in flight now, so a caller who goes on by hand is asked for what is left.
            self.driver.study.retry_outstanding();
            if self.unsaved > 0 {
                self.save();
            }
        }
    }

    fn report_progress(&mut self) {
        let reported = call(&mut self.driver.on_progress, self.driver.study);
        self.heed(reported);
    }

    /// After a failure the results still count as unsaved, so the next chance is taken too.
    fn save(&mut self) {
        let saved = call(&mut self.driver.checkpoint, self.driver.study);
        if self.heed(saved).is_some() {
            self.unsaved = 0;
        }
    }

    /// A hook's answer. Its failure halts the run.
    fn heed(&mut self, answer: Result<bool, Halt>) -> Option<bool> {
        answer.map_err(|cause| self.halt(cause)).ok()
    }

    fn halt(&mut self, cause: Halt) {
        if (self.halt.as_ref()).is_none_or(|earlier| cause.gravity() > earlier.gravity()) {
            self.halt = Some(cause);
        }
    }
}

impl<A: Algorithm, H: FnMut(&Study<A>) -> Result<bool> + ?Sized> Drop for Dispatch<'_, A, H> {
    fn drop(&mut self) {
        self.wind_up();
    }
}

/// A hook's panic waits for the evaluations in flight.
fn call<S, H>(hook: &mut Option<Box<H>>, study: &S) -> Result<bool, Halt>
where
    H: FnMut(&S) -> Result<bool> + ?Sized,
{
    let Some(hook) = hook else { return Ok(false) };
    (catch_unwind(AssertUnwindSafe(|| hook(study))).map_err(Halt::Panicked)?).map_err(Halt::Failed)
}
