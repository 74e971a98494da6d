//! When the shares are reconsidered, and how long a block is.
//!
//! Shares stay fixed for a *period*, and periods grow with the run, which keeps the history short.
//! A period is cut into blocks, short ones when a bet is about to be won.

use super::model;
use crate::blocks::Books;
use crate::confidence::RewardModel;

/// A period adds this part to the run, and has at least this many pulls for each arm.
const PERIOD_GROWTH: f64 = 0.1;
const PERIOD_PULLS: f64 = 0.8;

/// A period that is cut short still lasts this part of its length.
const SHORTEST_PERIOD: f64 = 0.3;

/// A block adds at most this part to the run. One of normal rewards is a single bet, which loses
/// more of what the rewards say the longer it is.
const BLOCK_GROWTH: f64 = 0.085;
const NORMAL_BLOCK_GROWTH: f64 = 0.02;

/// A block adds to an account's variance this part of the square of the nats that it lacks, within
/// these bounds. A longer one would often carry an account well past its win.
const STRIDE: f64 = 0.097;
const SHORTEST_STRIDE: f64 = 0.014;
const LONGEST_STRIDE: f64 = 0.28;

/// To be worth its time a block has this many pulls for each cell, and is this part of the run.
const PULLS_A_CELL: f64 = 4.7;
const LEAST_GROWTH: f64 = 0.002;

/// A block is at least this part of the pulls in flight, which bounds the open blocks, and of the
/// arms, since settling it may look at them all.
const OF_THE_BOOKS: f64 = 0.125;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Pace {
    /// The pulls dealt when the period began, and when it ends.
    start: f64,
    end: f64,
    /// The longest block that suits every account.
    stride: f64,
}

/// The length of a period that begins after this many `pulls`.
pub(super) fn period_after(pulls: f64, books: &Books) -> f64 {
    (PERIOD_GROWTH * pulls).max(PERIOD_PULLS * books.arms() as f64)
}

impl Pace {
    pub(super) fn is_period_over(&self, books: &Books) -> bool {
        !(self.start..self.end).contains(&(books.asked() as f64))
    }

    /// Returns the period's length.
    pub(super) fn begin_period(&mut self, books: &Books) -> f64 {
        self.start = books.asked() as f64;
        let length = period_after(self.start, books);
        self.end = self.start + length;
        length
    }

    /// Ends the period soon, because its shares no longer suit the accounts.
    pub(super) fn cut_period(&mut self, books: &Books) {
        let earliest = self.start
            + (SHORTEST_PERIOD * PERIOD_GROWTH * self.start).max(period_after(0.0, books));
        self.end = self.end.min(earliest.max(books.asked() as f64));
    }

    pub(super) fn forget_accounts(&mut self) {
        self.stride = f64::MAX;
    }

    /// Notes an account that lacks `missing` nats, and whose variance grows by `pace` a pull.
    #[inline]
    pub(super) fn watch(&mut self, missing: f64, pace: f64) {
        let variance = (STRIDE * missing * missing).clamp(SHORTEST_STRIDE, LONGEST_STRIDE);
        if missing > 0.0 && pace * self.stride > variance {
            self.stride = variance / pace;
        }
    }

    /// The length of the next block, which has this many `cells`.
    pub(super) fn block(&self, cells: usize, books: &Books) -> u64 {
        let (asked, cells) = (books.asked() as f64, cells as f64);
        let growth = match model(books) {
            RewardModel::Gaussian => NORMAL_BLOCK_GROWTH,
            _ => BLOCK_GROWTH,
        };
        let longest = (growth * asked).max(cells).min(self.end - asked);
        let shortest = (PULLS_A_CELL * cells).max(LEAST_GROWTH * asked);
        let least = OF_THE_BOOKS * (books.asked() - books.told()).max(books.arms() as u64) as f64;
        self.stride.max(shortest).min(longest).max(least).ceil() as u64
    }
}
