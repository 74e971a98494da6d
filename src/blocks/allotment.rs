//! The shares and the length of the next block.

use super::Books;
use crate::record::Dealing;

/// A least share that leaves the method less than this part of the pulls makes the split even.
const SMALLEST_FREE_PART: f64 = 1.0 / 16.0;

/// Whole-number weights for some of the available arms, and how many pulls to deal by them.
///
/// Dealing takes four bytes for each unit of weight, so weights should average a few units.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Allotment {
    weights: Vec<(u32, u32)>,
    /// At least 1. The engine rounds it to whole rounds, and cuts it to the limit.
    pub(crate) pulls: u64,
    pub(crate) dealing: Dealing,
    /// Whether the weights have changed since a block was last opened.
    pub(super) is_new: bool,
}

impl Allotment {
    pub(crate) fn clear(&mut self) {
        self.weights.clear();
        self.is_new = true;
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.weights.is_empty()
    }

    /// Gives an available arm that has no weight yet this one. A weight of 0 leaves it out.
    #[inline]
    pub(crate) fn give(&mut self, arm: usize, weight: u32) {
        if weight > 0 {
            self.weights.push((arm as u32, weight));
        }
    }

    #[inline]
    pub(crate) fn weights(&self) -> impl Iterator<Item = (usize, u32)> + Clone {
        (self.weights.iter()).map(|&(arm, weight)| (arm as usize, weight))
    }

    /// Applies the least share and the limit to new weights, and puts them in order.
    pub(super) fn finish(&mut self, books: &Books) {
        // Usually only the last is out of order: the arm that the others are compared with.
        if let Some((last, others)) = self.weights.split_last() {
            let place = others.partition_point(|other| other < last);
            self.weights[place..].rotate_right(1);
        }
        if !self.weights.is_sorted() {
            self.weights.sort_unstable();
        }
        if books.goal.least_share > 0.0 && !self.is_empty() {
            self.raise_to_least_share(books);
        }
        (self.weights).retain(|&(arm, _)| books.can_afford(arm as usize));
        self.is_new = false;
    }

    /// What the `pulls` of one round cost together.
    pub(super) fn cost_of_a_round(&self, pulls: u64, books: &Books) -> f64 {
        if books.costs.is_empty() {
            return pulls as f64;
        }
        (self
            .weights()
            .map(|(arm, weight)| f64::from(weight) * books.cost(arm)))
        .sum()
    }

    /// The cost of a pull of the dearest arm.
    pub(super) fn dearest(&self, books: &Books) -> f64 {
        if books.costs.is_empty() {
            return 1.0;
        }
        (self.weights().map(|(arm, _)| books.cost(arm))).fold(0.0, f64::max)
    }

    /// Adds the same weight to every available arm.
    fn raise_to_least_share(&mut self, books: &Books) {
        let (least, given) = (books.goal.least_share, self.weights.len());
        let free = 1.0 - least * books.available().count() as f64;
        let total: f64 = self.weights().map(|(_, weight)| f64::from(weight)).sum();
        let mut extra = (least * total / free).ceil() as u32;
        if free < SMALLEST_FREE_PART {
            extra = 1;
            self.weights.iter_mut().for_each(|(_, weight)| *weight = 0);
        }
        let mut next = 0;
        for arm in books.available() {
            if next < given && self.weights[next].0 as usize == arm {
                self.weights[next].1 += extra;
                next += 1;
            } else {
                self.give(arm, extra);
            }
        }
        self.weights.sort_unstable();
    }

    pub(super) fn is_intact(&self, books: &Books) -> bool {
        self.weights.is_sorted_by(|a, b| a.0 < b.0)
            && (self.weights()).all(|(arm, weight)| books.is_available(arm) && weight > 0)
            && (self.is_empty() || !self.is_new)
    }
}
