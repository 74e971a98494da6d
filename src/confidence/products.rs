//! Running products, which a stream can keep and totals can only bound.

use super::stakes::Ladder;

/// The rungs that are tracked. Totals say nearly as much about any smaller stake.
const FIRST: i32 = -3;
const RUNGS: usize = 20;

/// The product of `1 + stake * reward` over rewards from 0 to 1, for each of some stakes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Products {
    stakes: [f64; RUNGS],
    /// A product is `exp(banked) * recent`, which spares a logarithm for each reward.
    banked: [f64; RUNGS],
    recent: [f64; RUNGS],
}

impl Products {
    pub(super) fn new(ladder: &Ladder) -> Self {
        Self {
            stakes: std::array::from_fn(|place| ladder.stake(FIRST + place as i32)),
            banked: [0.0; RUNGS],
            recent: [1.0; RUNGS],
        }
    }

    pub(super) fn push(&mut self, reward: f64) {
        for (product, stake) in self.recent.iter_mut().zip(self.stakes) {
            *product *= 1.0 + stake * reward;
        }
        if self.recent[RUNGS - 1] > 1e280 {
            for (banked, product) in self.banked.iter_mut().zip(&mut self.recent) {
                *banked += std::mem::replace(product, 1.0).ln();
            }
        }
    }

    /// The logarithm of the product at `rung`, if that is tracked.
    #[inline]
    pub(super) fn log(&self, rung: i32) -> Option<f64> {
        let place = usize::try_from(rung - FIRST).ok()?;
        Some(self.banked.get(place)? + self.recent[place].ln())
    }
}
