//! Every reward of a run that judges arms by a quantile, by the round in which it was dealt.

mod estimates;
mod gaps;
mod precedence;
mod ranks;
mod series;

pub(crate) use estimates::Estimate;
pub(crate) use gaps::{RESERVE, check_pairs, odds_after_changes};
pub(crate) use precedence::Precedence;
pub(crate) use series::{MOST_PER_ROUND, Series};

use crate::error::{Result, require_intact};

/// The most rewards that a run keeps, at eight bytes each.
pub(crate) const MOST_REWARDS: u64 = 1 << 24;

/// Each arm's rewards. Higher is better.
///
/// A *round* is a few pulls of each of some arms, in a fresh random order. Which arms take part
/// is settled before it begins.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Samples {
    pub arms: Vec<Series>,
    /// The rounds, from the first on, that await no result. Only these are read.
    pub finished: u32,
}

impl Samples {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.arms.clear();
        self.finished = 0;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.arms.is_empty()
    }

    /// Checks restored samples of this many `arms`.
    pub(crate) fn validate(&self, arms: usize) -> Result<()> {
        let possible = (self.is_empty() || self.arms.len() == arms)
            && u64::from(self.finished) <= MOST_REWARDS
            && self.arms.iter().all(Series::is_intact);
        require_intact(possible, "an arm's rewards are impossible")
    }
}
