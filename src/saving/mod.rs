//! Saved state: the envelope that it travels in, caches, and the readers of older versions.
//!
//! From version 2 on, the state is *facts*, in structs with named fields, so a later field can default.
//! Whatever can be rebuilt from the facts is left out, or kept as a [`cache`].

pub(crate) mod cache;
mod envelope;
mod pages;
pub(crate) mod version_1;
pub(crate) mod version_2;

pub use envelope::Saved;

use crate::error::Error;

fn damaged(reason: impl ToString) -> Error {
    Error::DamagedState {
        reason: reason.to_string(),
    }
}
