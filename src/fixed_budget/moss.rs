//! MOSS.
