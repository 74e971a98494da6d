//! Algorithms that pull until they can certify their answer.

mod top_two;
mod with_confidence;

pub use top_two::*;
pub use with_confidence::*;
