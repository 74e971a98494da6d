//! Noticing rewards that are plainly not normal: many are one value, and the rest lie to one side.
//!
//! That is what revenue looks like, and its mean lies in rare rewards that a bet on symmetry
//! would overlook. Rounded normal rewards tie too, but in the middle.

use super::model;
use crate::blocks::{Block, Books};
use crate::confidence::RewardModel;
use crate::stats::Summary;

/// An arm is under suspicion once this share of its rewards tie at an end.
const TIED_SHARE: f64 = 0.2;

/// This many ties hold up a certificate, and this many refute the model.
const SUSPICIOUS_TIES: u64 = 2;
const DAMNING_TIES: u64 = 30;

/// The lowest and the highest mean of an arm's cells, and the rewards known to equal each.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Extremes {
    values: [f64; 2],
    ties: [u64; 2],
    count: u64,
}

impl Extremes {
    #[inline]
    fn note(&mut self, rewards: &Summary) {
        if rewards.count() == 0 {
            return;
        }
        let mean = rewards.mean();
        let ties = if rewards.sum_of_squares() == 0.0 {
            rewards.count()
        } else {
            0
        };
        for (end, is_beyond) in [mean < self.values[0], mean > self.values[1]]
            .into_iter()
            .enumerate()
        {
            if is_beyond || self.count == 0 {
                (self.values[end], self.ties[end]) = (mean, ties);
            } else if mean == self.values[end] {
                self.ties[end] = self.ties[end].saturating_add(ties);
            }
        }
        self.count = self.count.saturating_add(rewards.count());
    }

    /// The ties at an end, if they are a large share. A constant arm is normal, with no variance.
    #[inline]
    fn heap(&self) -> u64 {
        let ties = self.ties[0].max(self.ties[1]);
        let is_heaped = ties < self.count && ties as f64 >= TIED_SHARE * self.count as f64;
        if is_heaped { ties } else { 0 }
    }
}

/// Watches each arm, if the rewards are declared normal.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Normality {
    arms: Vec<Extremes>,
    is_refuted: bool,
}

fn watched(books: &Books) -> usize {
    if model(books) == RewardModel::Gaussian {
        books.arms()
    } else {
        0
    }
}

impl Normality {
    pub(super) fn reset(&mut self, books: &Books) {
        self.arms.clear();
        self.is_refuted = false;
        self.add_arms(books);
    }

    pub(super) fn add_arms(&mut self, books: &Books) {
        self.arms.resize(watched(books), Extremes::default());
    }

    #[inline]
    pub(super) fn note(&mut self, block: &Block) {
        for (arm, rewards) in block.rewards().take(self.arms.len()) {
            self.arms[arm].note(rewards);
            self.is_refuted |= self.arms[arm].heap() >= DAMNING_TIES;
        }
    }

    /// Forgets a refutation by arms that have retired.
    pub(super) fn recount(&mut self, books: &Books) {
        self.is_refuted = books.in_play().any(|arm| self.heap(arm) >= DAMNING_TIES);
    }

    #[inline]
    fn heap(&self, arm: usize) -> u64 {
        self.arms.get(arm).map_or(0, Extremes::heap)
    }

    pub(super) fn is_refuted(&self) -> bool {
        self.is_refuted
    }

    /// Whether `arm` needs more pulls to clear it, or to refute the model.
    #[inline]
    pub(super) fn is_suspect(&self, arm: usize) -> bool {
        self.heap(arm) >= SUSPICIOUS_TIES
    }

    pub(super) fn has_suspects(&self, books: &Books) -> bool {
        books.in_play().any(|arm| self.is_suspect(arm))
    }

    pub(super) fn is_intact(&self, books: &Books) -> bool {
        self.arms.len() == watched(books)
    }
}
