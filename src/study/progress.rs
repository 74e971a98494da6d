//! The counts of a study's tickets.

/// How far a [`Study`](super::Study) has come, counted in tickets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Progress {
    /// Tickets issued. A retry does not count again.
    pub issued: u64,
    /// Results told.
    pub told: u64,
    /// Tickets whose results are still awaited.
    pub outstanding: u64,
    /// Results that were told, but wait behind an older ticket that is outstanding.
    pub held_back: u64,
}
