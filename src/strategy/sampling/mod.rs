//! Sampling policies.

mod index;
mod top_two;

pub use index::{Index, IndexPolicy};
pub use top_two::*;
