//! Stopping rules.

mod evidence;
mod ratio_test;
mod threshold;

pub use evidence::*;
pub(crate) use ratio_test::RatioTest;
pub use threshold::Threshold;
