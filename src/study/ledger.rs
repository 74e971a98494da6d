//! The record of tickets, which turns results in any order into results in the order of issue.

use super::Ticket;
use crate::algorithm::Pull;
use crate::error::{Error, Result};
use std::collections::{BTreeSet, VecDeque};
use std::hash::{BuildHasher, RandomState};

/// The most tickets that a study keeps open: its oldest outstanding ticket and all later ones.
///
/// Each takes 32 bytes. At the limit a study asks to wait until the oldest is settled.
pub const MAX_OPEN_TICKETS: usize = 1 << 24;

/// How far a [`Study`](super::Study) has come, counted in tickets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Tickets issued. A retry does not count again.
    pub issued: u64,
    /// Results told.
    pub told: u64,
    /// Tickets whose results are still awaited.
    pub outstanding: u64,
    /// Results that were told, but wait behind an older ticket that is outstanding.
    pub held_back: u64,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Ledger {
    #[cfg_attr(feature = "serde", serde(with = "postcard::fixint::le"))]
    study: u64,
    /// The number of the first open ticket. All earlier ones have been released.
    first: u64,
    open: VecDeque<Line>,
    /// Tickets that were cancelled, until their results come after all.
    cancelled: BTreeSet<Ticket>,
    /// Whether a pull's slot is an example.
    #[cfg_attr(feature = "serde", serde(skip))]
    shares_examples: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    run: u32,
    /// The numbers of the lines that are `Retrying`.
    #[cfg_attr(feature = "serde", serde(skip))]
    retries: BTreeSet<u64>,
    #[cfg_attr(feature = "serde", serde(skip))]
    outstanding: u64,
    #[cfg_attr(feature = "serde", serde(skip))]
    held_back: u64,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Line {
    arm: u32,
    slot: usize,
    #[cfg_attr(feature = "serde", serde(with = "postcard::fixint::le"))]
    run: u32,
    state: State,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum State {
    Issued,
    /// To be handed out again.
    Retrying,
    /// The reward, in the user's own sign.
    Told(f64),
    Cancelled,
}

/// Where the result of a ticket belongs.
#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    /// On this open line.
    Open(usize),
    /// With the retired arm, outside the order of issue.
    Cancelled,
}

impl Line {
    #[inline]
    fn is_outstanding(&self) -> bool {
        matches!(self.state, State::Issued | State::Retrying)
    }

    #[inline]
    fn pull(&self) -> Pull {
        Pull {
            arm: self.arm as usize,
            count: 1,
            slot: self.slot,
        }
    }

    fn reward(&self) -> Option<f64> {
        match self.state {
            State::Told(reward) => Some(reward),
            _ => None,
        }
    }
}

/// A number that differs from call to call and from process to process.
fn fresh_mark() -> u64 {
    RandomState::new().hash_one(())
}

impl Ledger {
    pub(super) fn new(shares_examples: bool) -> Self {
        Self {
            study: fresh_mark(),
            shares_examples,
            first: 0,
            open: VecDeque::new(),
            cancelled: BTreeSet::new(),
            run: fresh_mark() as u32,
            retries: BTreeSet::new(),
            outstanding: 0,
            held_back: 0,
        }
    }

    #[inline]
    fn ticket(&self, line: &Line, number: u64) -> Ticket {
        Ticket {
            study: self.study,
            number,
            arm: line.arm,
            example: if self.shares_examples {
                line.slot as u32
            } else {
                Ticket::NO_EXAMPLE
            },
            run: line.run,
        }
    }

    #[inline]
    fn issued(&self) -> u64 {
        self.first + self.open.len() as u64
    }

    #[inline]
    pub(super) fn progress(&self) -> Progress {
        Progress {
            issued: self.issued(),
            told: self.issued() - self.outstanding - self.cancelled.len() as u64,
            outstanding: self.outstanding,
            held_back: self.held_back,
        }
    }

    /// Whether the next ticket is a new one: there is room, and no retry comes first.
    #[inline]
    pub(super) fn is_ready(&self) -> bool {
        self.retries.is_empty() && self.open.len() < MAX_OPEN_TICKETS
    }

    #[inline]
    pub(super) fn issue(&mut self, pull: Pull) -> Ticket {
        let line = Line {
            arm: pull.arm as u32,
            slot: pull.slot,
            run: self.run,
            state: State::Issued,
        };
        let ticket = self.ticket(&line, self.issued());
        self.open.push_back(line);
        self.outstanding += 1;
        ticket
    }

    /// The oldest ticket that is to be handed out again.
    pub(super) fn reissue(&mut self) -> Option<Ticket> {
        let number = self.retries.pop_first()?;
        let index = (number - self.first) as usize;
        self.open[index].state = State::Issued;
        Some(self.ticket(&self.open[index], number))
    }

    /// Finds a ticket whose result has not been told.
    #[inline]
    pub(super) fn find(&self, ticket: Ticket) -> Result<Place> {
        let number = ticket.number;
        if ticket.study != self.study {
            return Err(Error::ForeignTicket { ticket: number });
        }
        if let Some(offset) = number.checked_sub(self.first) {
            let index = usize::try_from(offset).unwrap_or(usize::MAX);
            match self.open.get(index) {
                Some(line) if self.ticket(line, number) == ticket => {
                    if line.is_outstanding() {
                        return Ok(Place::Open(index));
                    }
                }
                _ => return Err(Error::UnknownTicket { ticket: number }),
            }
        }
        if self.cancelled.contains(&ticket) {
            Ok(Place::Cancelled)
        } else {
            Err(Error::DuplicateTicket { ticket: number })
        }
    }

    /// Records the result of a ticket that was just found at `place`.
    #[inline]
    pub(super) fn settle(&mut self, ticket: Ticket, place: Place, reward: f64) {
        match place {
            Place::Open(index) => {
                self.close(index, State::Told(reward));
                self.held_back += 1;
            }
            Place::Cancelled => drop(self.cancelled.remove(&ticket)),
        }
    }

    #[inline]
    fn close(&mut self, index: usize, state: State) {
        if std::mem::replace(&mut self.open[index].state, state) == State::Retrying {
            self.retries.remove(&(self.first + index as u64));
        }
        self.outstanding -= 1;
    }

    /// Takes off the oldest ticket if it is settled. A cancelled one has no reward.
    #[inline]
    pub(super) fn release(&mut self) -> Option<(Pull, Option<f64>)> {
        let line = *self.open.front().filter(|line| !line.is_outstanding())?;
        self.open.pop_front();
        self.first += 1;
        self.held_back -= u64::from(line.reward().is_some());
        Some((line.pull(), line.reward()))
    }

    /// Has the ticket on an open line handed out again, if it is outstanding.
    pub(super) fn retry(&mut self, index: usize) {
        if self.open[index].is_outstanding() {
            self.open[index].state = State::Retrying;
            self.retries.insert(self.first + index as u64);
        }
    }

    pub(super) fn retry_all(&mut self) {
        (0..self.open.len()).for_each(|index| self.retry(index));
    }

    pub(super) fn drop_retries(&mut self) {
        while self.reissue().is_some() {}
    }

    /// Stops waiting for the outstanding tickets of retired arms.
    pub(super) fn cancel(&mut self, is_retired: impl Fn(usize) -> bool) {
        let tickets: Vec<Ticket> = self
            .outstanding()
            .filter(|ticket| is_retired(ticket.arm()))
            .collect();
        for ticket in tickets {
            self.close((ticket.number - self.first) as usize, State::Cancelled);
            self.cancelled.insert(ticket);
        }
    }

    pub(super) fn outstanding(&self) -> impl Iterator<Item = Ticket> {
        (self.open.iter().zip(self.first..))
            .filter(|(line, _)| line.is_outstanding())
            .map(|(line, number)| self.ticket(line, number))
    }

    /// The arms and rewards of the results that wait for an older one.
    pub(super) fn held_back(&self) -> impl Iterator<Item = (usize, f64)> {
        self.open
            .iter()
            .filter_map(|line| Some((line.arm as usize, line.reward()?)))
    }
}

#[cfg(feature = "serde")]
impl Ledger {
    /// The pulls that the search has not been told.
    pub(super) fn open_pulls(&self) -> Vec<Pull> {
        self.open.iter().map(Line::pull).collect()
    }

    /// Checks a ledger that was just loaded, and rebuilds the fields that are not saved.
    pub(super) fn restore(
        &mut self,
        problem: crate::instance::Problem,
        is_retired: impl Fn(usize) -> bool,
    ) -> Result<()> {
        use crate::error::require_intact;

        let fits = self.first < 1 << 62 && self.open.len() <= MAX_OPEN_TICKETS;
        require_intact(fits, "there are too many tickets")?;
        let is_possible = |line: &Line| -> bool {
            let arm = line.arm as usize;
            arm < problem.arms()
                && problem
                    .examples()
                    .is_none_or(|examples| line.slot < examples)
                && (line.reward().is_some() || is_retired(arm) == (line.state == State::Cancelled))
        };
        let possible =
            self.open.iter().all(is_possible) && self.open.front().is_none_or(Line::is_outstanding);
        require_intact(possible, "an open ticket is impossible")?;

        let was_cancelled = |ticket: &Ticket| -> bool {
            ticket.study == self.study
                && is_retired(ticket.arm())
                && ticket.number < self.issued()
                && (ticket.number.checked_sub(self.first))
                    .is_none_or(|index| self.open[index as usize].state == State::Cancelled)
        };
        let possible = self.cancelled.iter().all(was_cancelled)
            && self
                .cancelled
                .iter()
                .is_sorted_by(|a, b| a.number < b.number);
        require_intact(possible, "a cancelled ticket is impossible")?;

        for (arm, reward) in self.held_back() {
            let is_as_told = problem.domain().check(arm, reward)? == reward;
            require_intact(is_as_told, "a reward is not clipped")?;
        }

        self.shares_examples = problem.examples().is_some();
        self.run = fresh_mark() as u32;
        self.outstanding = self.outstanding().count() as u64;
        self.held_back = self.held_back().count() as u64;
        self.retries = (self.open.iter().zip(self.first..))
            .filter_map(|(line, number)| (line.state == State::Retrying).then_some(number))
            .collect();
        Ok(())
    }
}
