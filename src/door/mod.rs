//! What the two front doors share: their questions, and the choice of a search for a problem.

mod questions;
#[cfg(feature = "serde")]
mod saved;
mod search;

pub(crate) use questions::{NoCosts, question_methods};
pub(crate) use search::DoorSearch;
