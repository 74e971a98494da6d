//! The random order in which the arms of a round take their turns.

use crate::numeric::lot;

/// The random bits of a word that a shuffle uses up. The rest keep its bias below 2^-20.
const BITS_USED: u32 = 44;

/// Few places are dealt for several pairs of sweeps at once, up to this many turns.
const SHORT_DEAL: usize = 32;

/// Deals the places `0..len` again and again: in a fresh random order, then in its mirror image.
///
/// Every place is equally likely at every turn, so no drift favours an arm. Within a pair of
/// sweeps, a steady trend cancels exactly, and so do sources that alternate.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Sweeps {
    seed: u64,
    /// How many deals have been made. A deal is one or more pairs of sweeps.
    deals: u64,
    /// The turns that the current deal has left.
    turns_left: usize,
    /// The current deal, which follows from `seed`, `deals` and the number of places.
    #[cfg_attr(feature = "serde", serde(skip))]
    places: usize,
    #[cfg_attr(feature = "serde", serde(skip))]
    turns: Vec<u32>,
}

impl Sweeps {
    /// Starts afresh, and keeps the buffer.
    #[inline]
    pub(crate) fn reseed(&mut self, seed: u64) {
        (self.seed, self.deals, self.turns_left) = (seed, 0, 0);
    }

    /// Makes room for sweeps of `len` places.
    #[inline]
    pub(crate) fn reserve(&mut self, len: usize) {
        self.turns
            .reserve(SHORT_DEAL.max(2 * len).saturating_sub(self.turns.len()));
    }

    /// Abandons the current deal. Call it when the places change their meaning.
    #[inline]
    pub(crate) fn restart(&mut self) {
        self.turns_left = 0;
    }

    /// Whether the next turn begins a sweep of `len` places.
    #[inline]
    pub(crate) fn is_between_sweeps(&self, len: usize) -> bool {
        self.turns_left.is_multiple_of(len)
    }

    /// The place whose turn it is, of `len`, which is at least 1.
    #[inline]
    pub(crate) fn next(&mut self, len: usize) -> usize {
        self.take(len, 1)[0] as usize
    }

    /// From 1 to `most` turns at once.
    #[inline(always)]
    pub(crate) fn take(&mut self, len: usize, most: u64) -> &[u32] {
        if self.turns_left == 0 || self.places != len {
            self.deal(len);
        }
        let turns = &self.turns[self.turns.len() - self.turns_left..];
        let count = most.min(turns.len() as u64) as usize;
        self.turns_left -= count;
        &turns[..count]
    }

    /// Makes the next deal, or works out the current one again after it was loaded.
    #[inline(never)]
    fn deal(&mut self, len: usize) {
        if self.places != len {
            self.places = len;
            self.reserve(len);
            self.turns
                .resize(2 * len * (SHORT_DEAL / (2 * len)).max(1), 0);
        }
        if !(1..=self.turns.len()).contains(&self.turns_left) {
            (self.deals, self.turns_left) = (self.deals.wrapping_add(1), self.turns.len());
        }
        // One random word serves several draws: the high half of each product is a draw, and the
        // low half is the rest of the word.
        let (seed, bits_each) = (lot(self.seed, self.deals), len.next_power_of_two().ilog2());
        let (mut word, mut bits_left, mut rest) = (seed, BITS_USED, self.turns.as_mut_slice());
        while let Some((pair, later)) = rest.split_at_mut_checked(2 * len) {
            let (order, mirror) = pair.split_at_mut(len);
            order[0] = 0;
            for place in 1..len {
                if bits_left < bits_each {
                    (word, bits_left) = (lot(seed, (later.len() + place) as u64), BITS_USED);
                }
                let product = u128::from(word) * (place as u128 + 1);
                let other = (product >> 64) as usize;
                (word, bits_left) = (product as u64, bits_left - bits_each);
                order[place] = order[other];
                order[other] = place as u32;
            }
            (mirror.iter_mut().zip(order.iter().rev())).for_each(|(turn, &place)| *turn = place);
            rest = later;
        }
    }
}
