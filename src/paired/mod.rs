//! Arms that are scored on the same examples, such as prompts or models on one test set.
//!
//! Some examples are hard for every arm. Comparing arms on the same ones cancels that noise, and
//! a finite set can only be used up. The best arm here is the one with the best mean over the
//! whole set, or over the population if the examples are [fresh](crate::Problem::fresh_examples).
//! Examples come in a random order. Unless the scores are promised to be
//! [repeatable](crate::Problem::repeatable), a run scores a few cells again to find out. If they are
//! random, its answer is about expected scores, and it may draw an example more than once.
//!
//! | You have | Call |
//! |---|---|
//! | a number of evaluations to spend | [`with_budget`](crate::with_budget) |
//! | a chance of error to stay below | [`with_confidence`](crate::with_confidence) |
//! | a budget, and need its schedule in advance | [`PairedHalving`] |
//! | a chance of error, and need one order for all arms | [`PairedRacing`] |
//!
//! Each runs on the closure of [`from_examples`], or in a [`Study`](crate::Study) of a problem
//! with [`shared_examples`](crate::Problem::shared_examples), whose tickets name the example.

mod closure;
mod halving;
mod racing;
#[cfg(feature = "serde")]
mod version_1;

pub use closure::{Examples, from_examples, try_from_examples};
pub use halving::PairedHalving;
pub use racing::PairedRacing;
