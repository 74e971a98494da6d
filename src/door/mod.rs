//! What the two front doors share: their questions, and the choice of a search for a problem.

mod questions;
mod search;

pub(crate) use questions::{NoCosts, question_methods};
pub(crate) use search::DoorSearch;
