//! The one random order in which every arm meets the examples.

use crate::algorithm::Pull;
use crate::error::{Result, require_intact};
use crate::instance::Setting;
use crate::numeric::lot;

/// The number of examples, or the error of a paired algorithm on a problem without any.
pub(super) fn examples_of(setting: Setting) -> Result<usize> {
    setting.check_sharing(true)?;
    Ok(setting.examples().unwrap_or(1))
}

/// A Fisher-Yates shuffle that goes only as far as it is read.
///
/// Only the seed is saved. The draws are the crate's own, so that no release of a dependency
/// can change the order under a study that is resumed.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Order {
    seed: u64,
    examples: usize,
    #[cfg_attr(feature = "serde", serde(skip))]
    table: Vec<u32>,
    #[cfg_attr(feature = "serde", serde(skip))]
    shuffled: usize,
}

impl Order {
    pub(super) fn reset(&mut self, examples: usize, seed: u64) {
        // The run's seed also breaks ties between arms, which must not follow the order.
        (self.examples, self.seed) = (examples, lot(seed, u64::MAX));
        self.unshuffle();
    }

    fn unshuffle(&mut self) {
        self.table.clear();
        self.table.extend(0..self.examples as u32);
        self.shuffled = 0;
    }

    /// The request to score `arm` on the example at `position`.
    #[inline]
    pub(super) fn pull(&mut self, arm: usize, position: usize) -> Pull {
        if self.table.is_empty() {
            self.unshuffle();
        }
        let position = position.min(self.examples - 1);
        while self.shuffled <= position {
            let (next, left) = (self.shuffled, self.examples - self.shuffled);
            let offset = (u128::from(lot(self.seed, next as u64)) * left as u128) >> 64;
            self.table.swap(next, next + offset as usize);
            self.shuffled += 1;
        }
        Pull {
            arm,
            count: 1,
            slot: self.table[position] as usize,
        }
    }

    pub(super) fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        let is_a_score = |pull: &Pull| -> bool {
            pull.arm < setting.arms() && pull.count == 1 && pull.slot < self.examples
        };
        let fits = setting.examples() == Some(self.examples) && outstanding.iter().all(is_a_score);
        require_intact(fits, "the examples are not the problem's")
    }
}
