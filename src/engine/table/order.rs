//! A random order of the examples.

use crate::algorithm::Pull;
use crate::numeric::{FastMap, lot};

/// A Fisher-Yates shuffle that goes only as far as it is read, in memory to match.
///
/// The draws are the crate's own, so that no release of a dependency can change the order under
/// a study that is resumed.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub(crate) struct Order {
    seed: u64,
    /// The number of examples in the order.
    size: usize,
    /// The examples that are left out, in rising order.
    #[cfg_attr(
        feature = "serde",
        serde(default, deserialize_with = "crate::saving::version_1::added")
    )]
    skipped: Vec<u32>,
    #[cfg_attr(
        feature = "serde",
        serde(default, deserialize_with = "crate::saving::version_1::added")
    )]
    drawn: Vec<u32>,
    /// The places of the shuffle's table that no longer hold their own number.
    #[cfg_attr(feature = "serde", serde(skip))]
    displaced: FastMap<u32, u32>,
}

impl Order {
    /// Becomes the `index`-th order of the run with this `seed`. `skipped` is distinct and rises.
    pub(crate) fn reset(&mut self, examples: usize, skipped: &[u32], seed: u64, index: usize) {
        // The run's seed also breaks ties between arms, which must not follow the order.
        self.seed = lot(seed, u64::MAX - index as u64);
        self.size = examples - skipped.len();
        skipped.clone_into(&mut self.skipped);
        self.drawn.clear();
        self.displaced.clear();
    }

    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn skipped(&self) -> &[u32] {
        &self.skipped
    }

    #[inline]
    pub(crate) fn drawn(&self) -> &[u32] {
        &self.drawn
    }

    /// Draws until there are `length` examples, or all of them.
    #[inline]
    pub(crate) fn draw_to(&mut self, length: usize) {
        for next in self.drawn.len()..length.min(self.size) {
            let left = (self.size - next) as u128;
            let offset = (u128::from(lot(self.seed, next as u64)) * left) >> 64;
            let (next, place) = (next as u32, next as u32 + offset as u32);
            let mut rank = self.displaced.remove(&next).unwrap_or(next);
            if place != next {
                rank = self.displaced.insert(place, rank).unwrap_or(place);
            }
            self.drawn.push(self.example_of(rank));
        }
    }

    /// The example with `rank` examples of the order below it.
    #[inline]
    fn example_of(&self, rank: u32) -> u32 {
        let (mut low, mut high) = (0, self.skipped.len());
        while low < high {
            let middle = low.midpoint(high);
            if self.skipped[middle] - middle as u32 <= rank {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        rank + low as u32
    }

    /// The request to score `arm` on the example at `position`, in an order that is not empty.
    #[inline]
    pub(crate) fn pull(&mut self, arm: usize, position: usize) -> Pull {
        let position = position.min(self.size - 1);
        self.draw_to(position + 1);
        let (count, slot) = (1, self.drawn[position] as usize);
        Pull { arm, count, slot }
    }

    /// Whether it is an order of `examples` examples, less those that it leaves out.
    pub(crate) fn is_of(&self, examples: usize) -> bool {
        self.size + self.skipped.len() == examples
    }

    /// Whether it holds all of `examples`, and each of `pulls` asks for a score of one of them.
    pub(crate) fn covers(&self, examples: Option<usize>, arms: usize, pulls: &[Pull]) -> bool {
        let is_a_score =
            |pull: &Pull| -> bool { pull.arm < arms && pull.count == 1 && pull.slot < self.size };
        examples == Some(self.size) && self.is_of(self.size) && pulls.iter().all(is_a_score)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Order {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, to)
    }
}

/// Draws the order again, which rebuilds the shuffle and checks it.
#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Order {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut order = Self::deserialize(from)?;
        let saved = std::mem::take(&mut order.drawn);
        let examples = order.size.saturating_add(order.skipped.len());
        let fits = examples <= crate::error::MAX_EXAMPLES
            && order.skipped.is_sorted_by(|a, b| a < b)
            && (order.skipped.iter()).all(|&example| (example as usize) < examples);
        if fits {
            order.draw_to(saved.len());
        }
        let reason = "an order of the examples is impossible";
        let intact = crate::error::require_intact(fits && order.drawn == saved, reason);
        intact.map(|()| order).map_err(serde::de::Error::custom)
    }
}
