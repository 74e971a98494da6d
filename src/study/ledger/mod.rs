//! The record of tickets, which turns results in any order into results in the order of issue.

#[cfg(feature = "serde")]
mod restore;

use super::{Progress, Ticket};
use crate::algorithm::Pull;
use crate::error::{Error, Result};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::hash::{BuildHasher, Hash, RandomState};

/// The most tickets that a study keeps open: its oldest outstanding ticket and all later ones.
///
/// Each takes 32 bytes. At the limit a study asks to wait until the oldest is settled.
pub const MAX_OPEN_TICKETS: usize = 1 << 24;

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
    /// Saved beside the ledger, which keeps the layout that every format version reads.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) notes: Notes,
    /// Whether a pull's slot is an example.
    #[cfg_attr(feature = "serde", serde(skip))]
    shares_examples: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    run: u32,
    /// The numbers of the lines that are `Retrying`, but for those of paused arms.
    #[cfg_attr(feature = "serde", serde(skip))]
    retries: BTreeSet<u64>,
    #[cfg_attr(feature = "serde", serde(skip))]
    outstanding: u64,
    #[cfg_attr(feature = "serde", serde(skip))]
    held_back: u64,
}

/// What only a study that pauses arms, takes predictions or has guardrails has to note about its tickets.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
pub(super) struct Notes {
    paused: BTreeSet<usize>,
    /// How many failed tickets of paused arms the search has taken back.
    withdrawn: u64,
    /// The numbers of the open tickets that have predictions, in order, each with its own.
    predictions: VecDeque<(u64, f64)>,
    /// By number, the guardrails' values of the results that are held back, where higher is better.
    guardrails: BTreeMap<u64, Vec<f64>>,
}

/// A ticket whose turn has come to be told to the search. Its numbers are in the user's own sign.
pub(super) struct Released {
    pub pull: Pull,
    /// A cancelled ticket has none.
    pub reward: Option<f64>,
    pub prediction: Option<f64>,
    pub guardrails: Option<Vec<f64>>,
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

/// A number that differs from call to call and from process to process. On a platform with no
/// source of randomness, one process differs from the next only by `salt`.
fn fresh_mark(salt: impl Hash) -> u64 {
    RandomState::new().hash_one(salt)
}

impl Ledger {
    pub(super) fn new(shares_examples: bool, seed: u64) -> Self {
        Self {
            study: fresh_mark(seed),
            notes: Notes::default(),
            shares_examples,
            first: 0,
            open: VecDeque::new(),
            cancelled: BTreeSet::new(),
            run: fresh_mark(seed) as u32,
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
        let given_up = self.cancelled.len() as u64 + self.notes.withdrawn;
        Progress {
            issued: self.issued(),
            told: self.issued() - self.outstanding - given_up,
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

    /// Keeps a prediction with the ticket that was just issued.
    pub(super) fn predict(&mut self, ticket: Ticket, prediction: f64) {
        self.notes
            .predictions
            .push_back((ticket.number, prediction));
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
    pub(super) fn settle(
        &mut self,
        ticket: Ticket,
        place: Place,
        reward: f64,
        guardrails: Vec<f64>,
    ) {
        match place {
            Place::Open(index) => {
                self.close(index, State::Told(reward));
                self.held_back += 1;
                if !guardrails.is_empty() {
                    self.notes.guardrails.insert(ticket.number, guardrails);
                }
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

    /// Takes off the oldest ticket if it is settled.
    #[inline]
    pub(super) fn release(&mut self) -> Option<Released> {
        let line = *self.open.front().filter(|line| !line.is_outstanding())?;
        self.held_back -= u64::from(line.reward().is_some());
        Some(Released {
            pull: line.pull(),
            reward: line.reward(),
            guardrails: match self.notes.guardrails.is_empty() {
                true => None,
                false => self.notes.guardrails.remove(&self.first),
            },
            prediction: self.take_off_oldest(),
        })
    }

    /// Returns its prediction.
    #[inline]
    fn take_off_oldest(&mut self) -> Option<f64> {
        let number = self.first;
        self.open.pop_front();
        self.first += 1;
        let predictions = &mut self.notes.predictions;
        predictions.front().filter(|oldest| oldest.0 == number)?;
        predictions.pop_front().map(|(_, prediction)| prediction)
    }

    /// The pull of the oldest ticket, if that has failed and its arm is paused.
    #[inline]
    pub(super) fn stranded(&self) -> Option<Pull> {
        let line = self.open.front()?;
        (line.state == State::Retrying && self.is_paused(line.arm as usize)).then(|| line.pull())
    }

    /// Gives up the [stranded](Self::stranded) ticket.
    pub(super) fn withdraw(&mut self) {
        self.take_off_oldest();
        self.outstanding -= 1;
        self.notes.withdrawn += 1;
    }

    /// Has the ticket on an open line handed out again, if it is outstanding.
    pub(super) fn retry(&mut self, index: usize) {
        if self.open[index].is_outstanding() {
            self.open[index].state = State::Retrying;
            if !self.is_paused(self.open[index].arm as usize) {
                self.retries.insert(self.first + index as u64);
            }
        }
    }

    fn list_retries(&mut self) {
        self.retries = (self.open.iter().zip(self.first..))
            .filter(|(line, _)| line.state == State::Retrying && !self.is_paused(line.arm as usize))
            .map(|(_, number)| number)
            .collect();
    }

    pub(super) fn is_paused(&self, arm: usize) -> bool {
        self.notes.paused.contains(&arm)
    }

    pub(super) fn paused_count(&self) -> usize {
        self.notes.paused.len()
    }

    pub(super) fn set_paused(&mut self, arm: usize, is_paused: bool) {
        if is_paused {
            self.notes.paused.insert(arm);
        } else {
            self.notes.paused.remove(&arm);
        }
        self.list_retries();
    }

    pub(super) fn retry_all(&mut self) {
        (0..self.open.len()).for_each(|index| self.retry(index));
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
        self.notes.paused.retain(|&arm| !is_retired(arm));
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
