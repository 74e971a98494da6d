//! Finding out whether scores are repeatable, by scoring a few cells again.

use crate::algorithm::Pull;
use crate::numeric::lot;
use std::collections::VecDeque;

/// One cell is scored again for this many new ones.
const SCORES_A_REPEAT: u64 = 13;

/// A certificate waits for this many repeats besides, which a small table would not otherwise get.
pub(super) const FIRST_REPEATS: u64 = 12;

/// Scores that differ by less than this part are the same, added up in another order.
const ROUNDING: f64 = 1e-9;

/// The arm and the example of a score.
type Place = (u32, u32);

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Repeats {
    /// Every cell that this run has scored, and its score in each metric.
    places: Vec<Place>,
    scores: Vec<f64>,
    /// The repeats that are planned or outstanding, oldest first, each as its index in `places`.
    /// They come first in a round, so their results do too.
    queue: VecDeque<usize>,
    /// How many of those have been handed out.
    asked: usize,
    /// The strata that a repeat has been drawn from, and the extra repeats that a certificate has had.
    strata: u64,
    extras: u64,
    /// The first of the arms that joined last. Extra repeats are of their cells.
    newest: usize,
    /// The repeats that have been drawn, and those that gave the same scores.
    drawn: u64,
    pub agreed: u64,
    pub has_differed: bool,
}

impl Repeats {
    pub(super) fn note(&mut self, pull: Pull, scores: impl Iterator<Item = f64>) {
        self.places.push((pull.arm as u32, pull.slot as u32));
        self.scores.extend(scores);
    }

    /// Draws one repeat from each stratum of cells that has been scored, and `extra` more from the
    /// newest arms' cells, and keeps those whose arms `accept` takes. Returns whether there are any.
    pub(super) fn plan(
        &mut self,
        extra: u64,
        seed: u64,
        mut accept: impl FnMut(usize) -> bool,
    ) -> bool {
        let scored = self.places.len() as u64;
        let newest: Vec<usize> = match self.extras < extra {
            true => (0..self.places.len())
                .filter(|&index| self.places[index].0 as usize >= self.newest)
                .collect(),
            false => Vec::new(),
        };
        let extra = extra.min(newest.len() as u64);
        let strata = (self.strata..scored / SCORES_A_REPEAT).map(Some);
        let extras = (self.extras..extra).map(|_| None);
        let room = scored.saturating_sub(self.agreed) as usize;
        (self.strata, self.extras) = (scored / SCORES_A_REPEAT, self.extras.max(extra));
        for stratum in strata.chain(extras).take(room) {
            self.drawn = self.drawn.wrapping_add(1);
            let lot = lot(lot(seed, u64::MAX / 3), self.drawn);
            let index = match stratum {
                Some(stratum) => (stratum * SCORES_A_REPEAT + lot % SCORES_A_REPEAT) as usize,
                None => newest[(lot % newest.len() as u64) as usize],
            };
            if accept(self.places[index].0 as usize) {
                self.queue.push_back(index);
            }
        }
        !self.queue.is_empty()
    }

    /// Makes the next certificate wait for extra repeats of the arms from `newest` on.
    pub(super) fn renew(&mut self, newest: usize) {
        (self.extras, self.newest) = (0, newest);
    }

    /// The next repeat to hand out, of an arm that `is_available`.
    pub(super) fn peek(&mut self, is_available: impl Fn(usize) -> bool) -> Option<Pull> {
        while let Some(&index) = self.queue.get(self.asked) {
            let (arm, slot) = (self.places[index].0 as usize, self.places[index].1 as usize);
            if is_available(arm) && !self.has_differed {
                return Some(Pull {
                    arm,
                    count: 1,
                    slot,
                });
            }
            self.queue.remove(self.asked);
        }
        None
    }

    pub(super) fn hand_out(&mut self) {
        self.asked += 1;
    }

    /// Takes the oldest outstanding pull's `scores`, if it has any, and returns whether it was a repeat.
    pub(super) fn hear(&mut self, scores: Option<impl Iterator<Item = f64>>) -> bool {
        let Some(index) = (self.asked > 0).then(|| self.queue.pop_front()).flatten() else {
            return false;
        };
        self.asked -= 1;
        if let Some(scores) = scores {
            let first = &self.scores[index * (self.scores.len() / self.places.len())..];
            let agrees = scores
                .zip(first)
                .all(|(a, b)| (a - b).abs() <= ROUNDING * a.abs().max(b.abs()));
            self.agreed += u64::from(agrees);
            self.has_differed |= !agrees;
        }
        true
    }

    #[cfg(feature = "serde")]
    pub(super) fn is_intact(&self, arms: usize, examples: usize, metrics: usize) -> bool {
        (self.places.iter())
            .all(|&(arm, example)| (arm as usize) < arms && (example as usize) < examples)
            && self.scores.len() == self.places.len() * metrics
            && self.queue.iter().all(|&index| index < self.places.len())
            && self.asked <= self.queue.len()
            && self.agreed <= self.places.len() as u64
    }
}
