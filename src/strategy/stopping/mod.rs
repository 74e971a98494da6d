//! Stopping rules.

mod evidence;

pub use evidence::*;
