//! The checks of a ledger that was just loaded.

use super::{Ledger, Line, MAX_OPEN_TICKETS, State, fresh_mark};
use crate::algorithm::Pull;
use crate::error::{MAX_MAGNITUDE, Result, require_intact};
use crate::instance::Problem;
use crate::study::Ticket;
use crate::study::ask_tell::check_prediction;

/// Far more than any study issues, and far from overflowing.
const MAX_TICKETS: u64 = 1 << 62;

impl Ledger {
    /// The pulls that the search has not been told.
    pub(in crate::study) fn open_pulls(&self) -> Vec<Pull> {
        self.open.iter().map(Line::pull).collect()
    }

    /// Checks the fields that are saved, and rebuilds the others.
    pub(in crate::study) fn restore(
        &mut self,
        problem: Problem,
        is_retired: impl Fn(usize) -> bool,
    ) -> Result<()> {
        let fits = self.first < MAX_TICKETS && self.open.len() <= MAX_OPEN_TICKETS;
        require_intact(fits, "there are too many tickets")?;
        self.check_open(problem, &is_retired)?;
        self.check_cancelled(&is_retired)?;
        self.check_notes(problem, &is_retired)?;

        self.shares_examples = problem.examples().is_some();
        self.run = fresh_mark((self.study, self.issued())) as u32;
        self.outstanding = self.outstanding().count() as u64;
        self.held_back = self.held_back().count() as u64;
        self.list_retries();
        Ok(())
    }

    fn check_open(&self, problem: Problem, is_retired: impl Fn(usize) -> bool) -> Result<()> {
        let is_possible = |line: &Line| -> bool {
            let arm = line.arm as usize;
            arm < problem.arms()
                && (problem.examples()).is_none_or(|examples| line.slot < examples)
                && (line.reward().is_some() || is_retired(arm) == (line.state == State::Cancelled))
        };
        let possible =
            self.open.iter().all(is_possible) && self.open.front().is_none_or(Line::is_outstanding);
        require_intact(possible, "an open ticket is impossible")?;
        self.held_back().try_for_each(|(arm, reward)| {
            let is_as_told = problem.domain().check(arm, reward)? == reward;
            require_intact(is_as_told, "a reward is not clipped")
        })
    }

    fn check_cancelled(&self, is_retired: impl Fn(usize) -> bool) -> Result<()> {
        let was_cancelled = |ticket: &Ticket| -> bool {
            ticket.study == self.study
                && is_retired(ticket.arm())
                && ticket.number < self.issued()
                && (ticket.number.checked_sub(self.first))
                    .is_none_or(|index| self.open[index as usize].state == State::Cancelled)
        };
        let possible = self.cancelled.iter().all(was_cancelled)
            && (self.cancelled.iter()).is_sorted_by(|a, b| a.number < b.number);
        require_intact(possible, "a cancelled ticket is impossible")
    }

    fn check_notes(&self, problem: Problem, is_retired: impl Fn(usize) -> bool) -> Result<()> {
        let notes = &self.notes;
        let possible = (notes.paused.iter()).all(|&arm| arm < problem.arms() && !is_retired(arm));
        require_intact(possible, "a paused arm is impossible")?;

        let closed = (self.cancelled.iter()).filter(|ticket| ticket.number < self.first);
        let possible = notes.withdrawn <= self.first - closed.count() as u64;
        require_intact(possible, "too many tickets were withdrawn")?;

        let is_possible = |&(number, prediction): &(u64, f64)| -> bool {
            (self.first..self.issued()).contains(&number)
                && check_prediction(problem, prediction).is_ok_and(|kept| kept == prediction)
        };
        let possible = notes.predictions.iter().all(is_possible)
            && notes.predictions.iter().is_sorted_by(|a, b| a.0 < b.0);
        require_intact(possible, "a prediction is impossible")?;
        let possible =
            (notes.guardrails.values().flatten()).all(|value| value.abs() <= MAX_MAGNITUDE);
        require_intact(possible, "a guardrail's value is impossible")
    }
}
