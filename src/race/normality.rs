//! Noticing rewards that are plainly not normal: most are one value, and the rest lie to one side.
//!
//! That is what revenue looks like, and its mean lies in rare rewards that a bet on symmetry
//! would overlook. Rounded normal rewards tie too, but in the middle.

use crate::stats::Summary;

/// An arm is under suspicion once this share of its rewards tie at an end.
const TIED_SHARE: f64 = 0.4;

/// This many ties hold up a certificate, and this many refute the model.
const SUSPICIOUS_TIES: u64 = 3;
const DAMNING_TIES: u64 = 30;

/// The lowest and the highest mean of an arm's cells, and the rewards known to equal each.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Extremes {
    values: [f64; 2],
    ties: [u64; 2],
    count: u64,
}

impl Extremes {
    #[inline]
    pub(super) fn note(&mut self, rewards: &Summary) {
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

    #[inline]
    pub(super) fn is_suspect(&self) -> bool {
        self.heap() >= SUSPICIOUS_TIES
    }

    #[inline]
    pub(super) fn refutes(&self) -> bool {
        self.heap() >= DAMNING_TIES
    }
}
