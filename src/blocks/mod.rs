//! Random assignment in blocks with known shares: the engine of both front doors.
//!
//! A *block* is a stretch of pulls whose shares are fixed before it begins. Whatever its moment
//! adds to every arm cancels when its arms are compared with each other. The engine deals the
//! pulls, keeps the books and serves every change to a study. A [`Method`] only plans each block
//! and reads it when its last result is in.

mod allotment;
mod block;
mod books;
mod dealer;
mod search;
#[cfg(feature = "serde")]
mod version_1;

pub(crate) use allotment::Allotment;
pub(crate) use block::Block;
pub(crate) use books::Books;
pub(crate) use books::Status;
pub(crate) use search::BlockSearch;

use crate::algorithm::{Report, SearchRng};
use crate::error::Result;

/// What has happened to the arms in the [`Books`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// These were retired.
    Retired(&'a [usize]),
    /// Those from this number on are new.
    Joined(usize),
    /// They have totals from before the run, which the history does not hold.
    EarlierTotals,
    /// One was paused or resumed, or the limit was raised.
    Rescheduled,
}

/// The part of a [`BlockSearch`] that decides.
pub trait Method: Clone + std::fmt::Debug + Default {
    /// Whether it seeks a certificate, and does not just spend a budget.
    const CERTIFIES: bool = false;

    /// Starts a run, in the buffers of any earlier one.
    ///
    /// # Errors
    /// If the goal or the setting does not suit the method.
    fn begin(&mut self, books: &Books) -> Result<()>;

    /// Sets the length of the next block, and its weights unless the last ones still serve. They
    /// are empty at the start and after every [`Event`]. Leaving them empty waits.
    fn plan(&mut self, books: &Books, plan: &mut Allotment, rng: &mut SearchRng);

    /// Reads a finished block, which `books` already count. Blocks finish in the order in which
    /// they were planned, but later ones may have been planned by then.
    fn settle(&mut self, block: &Block, books: &Books);

    /// Takes in an event that `books` already show.
    fn adapt(&mut self, event: Event<'_>, books: &Books);

    /// Whether it wants no more pulls, although the limit allows them.
    fn is_finished(&self, books: &Books) -> bool;

    /// Sets the merits, and the rest of the answer. The report has every arm's rewards, the
    /// question, the history, and a stop reason that goes by the limit alone.
    fn report(&self, books: &Books, report: &mut Report);

    /// Checks loaded state against `books`, which are intact.
    ///
    /// # Errors
    /// If the state is inconsistent in any way that could make a later call panic or hang.
    fn validate(&self, books: &Books) -> Result<()>;
}
