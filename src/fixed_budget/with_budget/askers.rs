//! The arms of a crowd that are worth a look before the next block.

use crate::blocks::Books;

/// With fewer arms than this, all of them are looked at every time.
const CROWD: usize = 256;

/// A list serves for this part of the stretch of the budget that it was drawn up for.
const LIFE: f64 = 0.7;

/// The arms that asked for pulls when all were last asked.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Askers {
    /// In order. It is empty when it has to be drawn up again.
    arms: Vec<u32>,
    /// It serves until this much of the budget is left.
    expiry: f64,
    /// What all rivals together then weighed against the anchor, over the square of the spend.
    pub balance: f64,
}

impl Askers {
    #[inline]
    pub fn arms(&self) -> impl Iterator<Item = usize> + Clone {
        self.arms.iter().map(|&arm| arm as usize)
    }

    pub fn clear(&mut self) {
        self.arms.clear();
    }

    /// Lists every arm in play unless the list serves for `length` more. Returns whether it did.
    pub fn widen_if_stale(&mut self, length: f64, books: &Books) -> bool {
        let is_stale = self.arms.is_empty() || books.left() - length < self.expiry;
        if is_stale {
            self.arms.clear();
            self.arms.extend(books.in_play().map(|arm| arm as u32));
            self.expiry = f64::MAX;
        }
        is_stale
    }

    /// Keeps only `arms`, which want pulls in the next `stretch` of the budget.
    pub fn narrow(&mut self, arms: impl Iterator<Item = usize>, stretch: f64, books: &Books) {
        if self.arms.len() >= CROWD {
            self.arms.clear();
            self.arms.extend(arms.map(|arm| arm as u32));
            self.expiry = books.left() - LIFE * stretch;
        }
    }

    pub fn is_intact(&self, books: &Books) -> bool {
        self.arms.is_sorted_by(|a, b| a < b) && self.arms().all(|arm| books.is_in_play(arm))
    }
}
