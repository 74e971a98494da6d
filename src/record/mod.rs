//! What a run keeps besides each arm's totals, so that its arms can be compared like with like.

mod history;

pub(crate) use history::{Cell, Dealing, History};

/// The pulls of a run, in as much detail as comparing its arms takes.
///
/// A search fills in at most one part. With none, the totals are compared, which assumes that
/// the arms do not drift.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Record {
    /// For arms that were pulled at random, with known shares.
    pub history: History,
}

impl Record {
    /// Forgets the run, and keeps the buffers.
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.history.clear();
    }
}
