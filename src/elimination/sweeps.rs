//! The random order in which the arms of a round take their turns.

use crate::numeric::lot;

/// The random bits of a word that a shuffle uses up. The rest keep its bias below 2^-20.
const BITS_USED: u32 = 44;

/// Deals the places `0..len` again and again: in a fresh random order, then in its mirror image.
///
/// Every place is equally likely at every turn, so no drift favours an arm. Within a pair of
/// sweeps, a steady trend cancels exactly, and so do sources that alternate.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Sweeps {
    seed: u64,
    /// How many pairs of sweeps have begun.
    pairs: u64,
    /// The turns that the current pair has left.
    turns_left: usize,
    /// The turns of the current pair, which follow from `seed` and `pairs`.
    #[cfg_attr(feature = "serde", serde(skip))]
    turns: Vec<u32>,
}

impl Sweeps {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            seed,
            ..Self::default()
        }
    }

    /// Becomes [`Self::new`], and keeps the buffer.
    #[inline]
    pub(crate) fn reseed(&mut self, seed: u64) {
        (self.seed, self.pairs, self.turns_left) = (seed, 0, 0);
    }

    /// Makes room for sweeps of `len` places.
    #[inline]
    pub(crate) fn reserve(&mut self, len: usize) {
        self.turns
            .reserve((2 * len).saturating_sub(self.turns.len()));
    }

    /// Abandons the current pair of sweeps. Call it when the places change their meaning.
    #[inline]
    pub(crate) fn restart(&mut self) {
        self.turns_left = 0;
    }

    /// Whether the next turn begins a sweep of `len` places.
    #[inline]
    pub(crate) fn is_between_sweeps(&self, len: usize) -> bool {
        self.turns_left == 0 || self.turns_left == len
    }

    /// The place whose turn it is, of `len`, which is at least 1.
    #[inline]
    pub(crate) fn next(&mut self, len: usize) -> usize {
        self.take(len, 1)[0] as usize
    }

    /// From 1 to `most` turns at once.
    #[inline]
    pub(crate) fn take(&mut self, len: usize, most: u64) -> &[u32] {
        if !(1..=2 * len).contains(&self.turns_left) {
            (self.pairs, self.turns_left) = (self.pairs.wrapping_add(1), 2 * len);
            self.deal(len);
        } else if self.turns.len() != 2 * len {
            self.deal(len);
        }
        let first = 2 * len - self.turns_left;
        let count = most.min(self.turns_left as u64) as usize;
        self.turns_left -= count;
        &self.turns[first..first + count]
    }

    #[inline(always)]
    fn deal(&mut self, len: usize) {
        if self.turns.len() != 2 * len {
            self.turns.resize(2 * len, 0);
        }
        shuffle_and_mirror(&mut self.turns, lot(self.seed, self.pairs));
    }
}

/// Fills the first half of `turns` with its own places, in an order that `seed` picks, and the
/// second half with the reverse. One random word serves several places: the high half of each
/// product is a draw, and the low half is the rest of the word.
#[inline(always)]
fn shuffle_and_mirror(turns: &mut [u32], seed: u64) {
    let (order, mirror) = turns.split_at_mut(turns.len() / 2);
    let bits_each = usize::BITS - order.len().leading_zeros();
    let (mut word, mut bits_used) = (seed, 0);
    order[0] = 0;
    for place in 1..order.len() {
        bits_used += bits_each;
        if bits_used > BITS_USED {
            (word, bits_used) = (lot(seed, place as u64), bits_each);
        }
        let product = u128::from(word) * (place as u128 + 1);
        let other = (product >> 64) as usize;
        word = product as u64;
        order[place] = order[other];
        order[other] = place as u32;
    }
    for (turn, &place) in mirror.iter_mut().zip(order.iter().rev()) {
        *turn = place;
    }
}
