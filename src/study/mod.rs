//! Live studies: ask for pulls, and tell their results whenever they arrive.

mod totals;

pub use totals::*;
