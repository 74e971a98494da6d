//! Decisions from per-arm totals alone.
