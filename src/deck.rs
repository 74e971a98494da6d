//! Dealing pulls at random, in whole-number proportions.

use rand::Rng;

/// A card for each unit of weight. A card names a *slot*: a place in the list of weights.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Deck {
    cards: Vec<u32>,
    /// The cards that this round has dealt, which come first.
    dealt: usize,
}

impl Deck {
    /// Starts a round with these weights, of which at least one is positive.
    pub(crate) fn fill(&mut self, weights: impl Iterator<Item = u32>) {
        self.cards.clear();
        for (slot, weight) in (0..).zip(weights) {
            // Most weights are small, and writing a fixed number of cards spares a mispredicted loop.
            let end = self.cards.len() + weight as usize;
            self.cards.extend_from_slice(&[slot; 8]);
            self.cards.resize(end, slot);
        }
        self.dealt = 0;
    }

    /// A slot that is independent of all earlier ones.
    #[inline]
    pub(crate) fn draw(&self, rng: &mut impl Rng) -> usize {
        self.cards[below(self.cards.len(), rng)] as usize
    }

    /// The next slot of the round. Each round deals every card once, in a fresh random order.
    #[inline]
    pub(crate) fn deal(&mut self, rng: &mut impl Rng) -> usize {
        let (next, size) = (self.dealt, self.cards.len());
        self.cards.swap(next, next + below(size - next, rng));
        self.dealt = if next + 1 < size { next + 1 } else { 0 };
        self.cards[next] as usize
    }

    /// Whether a loaded deck has exactly these weights.
    #[cfg(feature = "serde")]
    pub(crate) fn has_weights(&self, weights: impl Iterator<Item = u32>) -> bool {
        let mut sorted = self.cards.clone();
        sorted.sort_unstable();
        let slots = (0..).zip(weights);
        let cards = slots.flat_map(|(slot, weight)| std::iter::repeat_n(slot, weight as usize));
        cards.eq(sorted) && self.dealt < self.cards.len()
    }
}

/// Uniform below `size`, but for a bias of `size / 2^64` that no run could detect.
#[inline]
fn below(size: usize, rng: &mut impl Rng) -> usize {
    ((u128::from(rng.next_u64()) * size as u128) >> 64) as usize
}
