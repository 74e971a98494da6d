//! The accounts that each kind of question needs.

use super::duel::Duel;
use super::pace::Pace;
use super::screen::{Screen, control};
use super::seating::{Fate, Seating};
use super::wager::Wager;
use crate::blocks::Books;
use crate::outcome::Question;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Rule {
    Best(Duel),
    Top(Seating),
    Bar(Screen),
}

impl Default for Rule {
    fn default() -> Self {
        Self::Best(Duel::default())
    }
}

impl Rule {
    fn suits(&self, books: &Books) -> bool {
        match (books.goal.question, books.goal.top) {
            (Question::Best, 1) => matches!(self, Self::Best(_)),
            (Question::Best, _) => matches!(self, Self::Top(_)),
            _ => matches!(self, Self::Bar(_)),
        }
    }

    /// Opens fresh accounts for the arms in play. `capital` is in nats, as everywhere here.
    pub(super) fn begin(&mut self, books: &Books, capital: f64) {
        if !self.suits(books) {
            *self = match books.goal.question {
                Question::Best => Self::Top(Seating::default()),
                _ => Self::Bar(Screen::default()),
            };
        }
        match self {
            Self::Best(duel) => duel.reset(books, capital),
            Self::Top(seating) => seating.reset(books, capital),
            Self::Bar(screen) => screen.reset(books, capital),
        }
    }

    pub(super) fn add_arms(&mut self, books: &Books, capital: f64) {
        match self {
            Self::Best(duel) => duel.add_arms(books, capital),
            Self::Top(seating) => seating.reset(books, capital),
            Self::Bar(screen) => screen.add_arms(books, capital),
        }
    }

    pub(super) fn settle(&mut self, wager: &Wager, pace: &mut Pace) {
        match self {
            Self::Best(duel) => duel.settle(wager, pace),
            Self::Top(seating) => seating.settle(wager, pace),
            Self::Bar(screen) => screen.settle(wager, pace),
        }
    }

    pub(super) fn is_decided(&mut self, books: &Books) -> bool {
        match self {
            Self::Best(duel) => duel.is_decided(books),
            Self::Top(seating) => seating.having(Fate::Open).next().is_none(),
            Self::Bar(screen) => !books.in_play().any(|arm| screen.is_open(arm, books)),
        }
    }

    /// Whether every answer that was right stays right without these arms.
    pub(super) fn has_ruled_out(&self, arms: &[usize]) -> bool {
        arms.iter().all(|&arm| match self {
            Self::Best(duel) => duel.is_beaten(arm),
            Self::Top(seating) => seating.fate(arm) == Fate::Rejected,
            Self::Bar(_) => true,
        })
    }

    /// Whether `arm` is proved, with no slack, not to be among the best.
    pub(super) fn is_beaten(&self, arm: usize, books: &Books) -> bool {
        match self {
            Self::Best(duel) => duel.is_beaten(arm),
            Self::Top(seating) => books.goal.epsilon == 0.0 && seating.fate(arm) == Fate::Rejected,
            Self::Bar(_) => false,
        }
    }

    /// The arm that all the others are compared with, if there is one.
    pub(super) fn centre(&self, books: &Books) -> Option<usize> {
        match self {
            Self::Best(duel) => Some(duel.champion),
            Self::Top(_) | Self::Bar(_) => control(books),
        }
    }

    /// Arms of a higher class rank first, whatever their estimates.
    pub(super) fn class(&self, arm: usize, is_certified: bool, books: &Books) -> u8 {
        match self {
            Self::Best(duel) => u8::from(is_certified && arm == duel.champion),
            Self::Top(seating) => seating.fate(arm) as u8,
            Self::Bar(screen) if screen.is_above(arm) => 2,
            Self::Bar(_) => u8::from(Some(arm) == control(books)),
        }
    }

    pub(super) fn is_intact(&self, books: &Books) -> bool {
        self.suits(books)
            && match self {
                Self::Best(duel) => duel.is_intact(books),
                Self::Top(seating) => seating.is_intact(books),
                Self::Bar(screen) => screen.is_intact(books),
            }
    }
}
