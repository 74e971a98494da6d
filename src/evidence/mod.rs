//! What a run keeps besides each arm's totals, and the confidence sequences that it gives.
//!
//! Each kind of evidence bounds the gap between two arms from below, at all times. [`Bounds`] turns
//! that one bound into gaps, lifts and the least epsilon.

mod bounds;
mod directory;
pub(crate) mod examples;
mod history;
pub(crate) mod means;
pub(crate) mod ranks;
mod shared;
mod totals;
#[cfg(feature = "serde")]
pub(crate) mod version_2;

pub(crate) use bounds::{Beaten, Bounds, EVERYTHING, quotient, widest_gap};
pub(crate) use history::{ALL_PERIODS, Cell, Dealing, History, Period};
pub(crate) use totals::StationaryTotals;

use crate::error::Result;

/// The pulls of a run, in as much detail as comparing its arms takes.
///
/// A search fills in the history or the scores. With neither, the totals are compared, which
/// assumes that the arms do not drift.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Record {
    /// For arms that were pulled in blocks.
    pub history: History,
    /// Beside a history, the arms that the search has ruled out.
    pub beaten: Beaten,
    /// For arms that were scored on a repeatable table.
    pub scores: examples::Scores,
}

impl Record {
    /// Forgets the run, and keeps the buffers.
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.history.clear();
        self.beaten.arms.clear();
        self.beaten.delta = 0.0;
        self.scores.clear();
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.history.is_empty() && self.scores.is_empty()
    }

    /// Checks a restored record of this many `arms`.
    #[cfg_attr(
        not(feature = "serde"),
        expect(dead_code, reason = "only loading needs it")
    )]
    pub(crate) fn validate(&self, arms: usize) -> Result<()> {
        self.scores.validate(arms)?;
        self.beaten.validate(arms)?;
        self.history.validate(arms)
    }
}
