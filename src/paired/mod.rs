//! Arms that are scored on the same examples, such as prompts or models on one test set.
//!
//! Some examples are hard for every arm. Comparing arms on the same ones cancels that noise, and
//! a finite set can only be used up. The best arm here is the one with the best mean over the
//! whole set. Examples come in one random order, and no arm is scored twice on any.
//!
//! | You have | Call |
//! |---|---|
//! | a number of evaluations to spend | [`PairedHalving`] |
//! | a chance of error to stay below | [`PairedRacing`] |
//!
//! Either runs on the closure of [`from_examples`], or in a [`Study`](crate::Study) of a problem
//! with [`shared_examples`](crate::Problem::shared_examples), whose tickets name the example.

mod closure;
mod contest;
mod halving;
mod order;
mod race;
mod racing;
mod wealth;

pub use closure::{Examples, from_examples, try_from_examples};
pub use halving::PairedHalving;
pub use racing::PairedRacing;
