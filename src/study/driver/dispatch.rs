//! The loop that hands out jobs and collects their replies, on the calling thread.

use super::Driver;
use super::job::{Job, Reply};
use crate::algorithm::Algorithm;
use crate::error::{BoxedError, Error, Result, check_nonzero, check_size, require_condition};
use crate::outcome::{Outcome, StopReason};
use crate::study::Ask;
use std::any::Any;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::Receiver;

const MAX_WORKERS: u64 = 4096;

/// The results that may pile up behind a slow evaluation, for each worker. The algorithm cannot
/// use them yet, so going further would pay for pulls that it may not need.
const HELD_BACK_PER_WORKER: u64 = 16;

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
            Self::Failed(Error::Hook { .. }) => 2,
            Self::Failed(_) => 1,
            Self::Panicked(_) => 3,
        }
    }
}

pub(super) struct Dispatch<'a, A: Algorithm> {
    driver: Driver<'a, A>,
    workers: usize,
    /// Jobs whose tickets have been asked for, and that no worker has.
    waiting: VecDeque<Job>,
    in_flight: usize,
    /// The results since the last checkpoint.
    unsaved: u64,
    /// The first of the gravest causes so far.
    halt: Option<Halt>,
}

impl<'a, A: Algorithm> Dispatch<'a, A> {
    pub fn new(driver: Driver<'a, A>, workers: usize) -> Result<Self> {
        check_size("workers", workers as u64, MAX_WORKERS)?;
        check_nonzero("workers", workers as u64)?;
        check_nonzero("the size of a batch", driver.batch.unwrap_or(1) as u64)?;
        let between = driver.checkpoint_every;
        check_nonzero("the number of results between checkpoints", between)?;
        Ok(Self {
            driver,
            workers,
            waiting: VecDeque::new(),
            in_flight: 0,
            unsaved: 0,
            halt: None,
        })
    }

    /// Runs to the end. Every job that is given to `submit` has to get one reply.
    pub fn run(
        mut self,
        mut submit: impl FnMut(Job),
        replies: &Receiver<Reply>,
    ) -> Result<Outcome> {
        self.save();
        self.report_progress();
        self.take_over_outstanding();
        loop {
            while let Some(job) = self.next_job() {
                submit(job);
                self.in_flight += 1;
            }
            if self.in_flight == 0 {
                return self.finish();
            }
            if let Ok(reply) = replies.recv() {
                self.receive(reply);
            }
            self.in_flight -= 1;
        }
    }

    fn take_over_outstanding(&mut self) {
        let study = &mut *self.driver.study;
        self.waiting.extend(study.outstanding().map(Job::new));
        // Retries that the caller has queued would otherwise be handed out a second time.
        study.ledger.drop_retries();
    }

    fn next_job(&mut self) -> Option<Job> {
        if self.halt.is_some() || self.in_flight == self.workers {
            return None;
        }
        self.call_hook(|driver| match (driver.stop_when)(driver.study.progress()) {
            true => Err(Halt::Interrupted),
            false => Ok(()),
        });
        let study = &mut *self.driver.study;
        match self.driver.batch {
            _ if self.halt.is_some() => None,
            Some(size) => {
                if self.waiting.is_empty() && self.in_flight == 0 {
                    self.waiting
                        .extend(study.ask_many(size).into_iter().map(Job::new));
                }
                self.waiting.pop_front()
            }
            None if !self.waiting.is_empty() => {
                self.waiting.pop_front().filter(|_| !study.is_done())
            }
            None if study.progress().held_back >= HELD_BACK_PER_WORKER * self.workers as u64 => {
                None
            }
            None => match study.ask() {
                Ask::Pull(ticket) => Some(Job::new(ticket)),
                Ask::Wait | Ask::Done => None,
            },
        }
    }

    fn receive(&mut self, (job, result): Reply) {
        match result {
            Ok(Ok(reward)) => match self.driver.study.tell(job.ticket, reward) {
                Ok(()) => self.count_result(),
                Err(error) => self.halt(Halt::Failed(error)),
            },
            Ok(Err(_)) if job.failures < self.driver.retries => {
                self.waiting.push_front(job.retried(self.driver.backoff));
            }
            Ok(Err(_)) if self.driver.study.is_done() => {}
            Ok(Err(source)) => {
                let arm = job.ticket.arm();
                self.halt(Halt::Failed(Error::evaluator(arm, source)));
            }
            Err(payload) => self.halt(Halt::Panicked(payload)),
        }
    }

    fn count_result(&mut self) {
        self.unsaved += 1;
        if self.unsaved >= self.driver.checkpoint_every {
            self.save();
        }
        self.report_progress();
    }

    fn finish(mut self) -> Result<Outcome> {
        // Nothing is in flight now, so a caller who goes on by hand is asked for what is left.
        self.driver.study.retry_outstanding();
        if self.unsaved > 0 {
            self.save();
        }
        let study = self.driver.study;
        match self.halt {
            None => {
                let condition =
                    "an algorithm that asks for a pull whenever no result is outstanding";
                require_condition("a run", study.is_done(), condition).map(|()| study.outcome())
            }
            Some(Halt::Interrupted) => Ok(study.outcome_or(StopReason::Interrupted)),
            Some(Halt::Failed(error)) => Err(error),
            Some(Halt::Panicked(payload)) => resume_unwind(payload),
        }
    }

    fn report_progress(&mut self) {
        self.call_hook(|driver| {
            (driver.on_progress)(driver.study.progress());
            Ok(())
        });
    }

    /// After a failure the results still count as unsaved, so the next chance is taken too.
    fn save(&mut self) {
        let failed = |source: BoxedError| -> Halt { Halt::Failed(Error::Hook { source }) };
        if self.call_hook(|driver| (driver.checkpoint)(driver.study).map_err(failed)) {
            self.unsaved = 0;
        }
    }

    /// Returns whether the hook succeeded. Its panic waits for the evaluations in flight.
    fn call_hook(&mut self, hook: impl FnOnce(&mut Driver<'a, A>) -> Result<(), Halt>) -> bool {
        catch_unwind(AssertUnwindSafe(|| hook(&mut self.driver)))
            .unwrap_or_else(|payload| Err(Halt::Panicked(payload)))
            .map_err(|cause| self.halt(cause))
            .is_ok()
    }

    fn halt(&mut self, cause: Halt) {
        if self
            .halt
            .as_ref()
            .is_none_or(|earlier| cause.gravity() > earlier.gravity())
        {
            self.halt = Some(cause);
        }
    }
}
