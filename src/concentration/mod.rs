//! Tail bounds and divergences.
