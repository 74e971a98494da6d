//! When the shares are reconsidered, and how long a block is.
//!
//! Shares stay fixed for a *period*, and periods grow with the run, which keeps the history short.
//! A period is cut into blocks, short ones when a bet is about to be won.

use super::tune::t;
use crate::blocks::Books;

/// A block is at least this part of the pulls in flight, which bounds the open blocks.
const OF_IN_FLIGHT: f64 = 0.125;

/// And at least this part of the arms, since settling it may look at them all.
const OF_ARMS: f64 = 0.125;

/// A period that is cut short still lasts this part of its length.
const SHORTEST_PERIOD: f64 = 0.3;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Pace {
    /// The pulls dealt when the period began, and when it ends.
    start: f64,
    end: f64,
    /// The longest block that no account is likely to win in the middle of.
    stride: f64,
}

impl Pace {
    pub(super) fn is_period_over(&self, books: &Books) -> bool {
        !(self.start..self.end).contains(&(books.asked() as f64))
    }

    /// Returns the period's length.
    pub(super) fn begin_period(&mut self, books: &Books) -> f64 {
        self.start = books.asked() as f64;
        let length = (t(10, 0.128) * self.start).max(t(11, 0.391) * books.arms() as f64);
        self.end = self.start + length;
        length
    }

    /// Ends the period soon, because it pulls arms that are no longer in doubt.
    pub(super) fn cut_period(&mut self, books: &Books) {
        let earliest = self.start * (1.0 + SHORTEST_PERIOD * t(10, 0.128));
        self.end = self.end.min(earliest.max(books.asked() as f64));
    }

    pub(super) fn forget_accounts(&mut self) {
        self.stride = f64::MAX;
    }

    /// Notes an account that needs `missing` nats, and whose variance grows by `pace` a pull.
    #[inline]
    pub(super) fn watch(&mut self, missing: f64, pace: f64) {
        let variance = (t(12, 0.111) * missing * missing)
            .max(t(13, 0.010))
            .min(t(14, 0.288));
        if missing > 0.0 && pace * self.stride > variance {
            self.stride = variance / pace;
        }
    }

    /// The length of a block of `cells` arms. `growth` is the most that it adds to the run.
    pub(super) fn block(&self, cells: usize, growth: f64, books: &Books) -> u64 {
        let (asked, cells) = (books.asked() as f64, cells as f64);
        let longest = (growth * asked).max(cells).min(self.end - asked);
        let shortest = (t(15, 0.026) * asked)
            .min(t(16, 8.532) * cells)
            .max(cells)
            .max(0.001 * asked);
        let in_flight = (books.asked() - books.told()) as f64;
        let least = (OF_IN_FLIGHT * in_flight).max(OF_ARMS * books.arms() as f64);
        self.stride.max(shortest).min(longest).max(least).ceil() as u64
    }
}
