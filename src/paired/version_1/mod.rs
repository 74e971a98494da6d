//! The race of release 0.1, which finishes the studies that it saved.
//!
//! It kept accounts and no scores. No other rule could go on from them without a second delta.

mod field;
mod race;
mod wealth;

pub(super) use race::ReleasedRace;
