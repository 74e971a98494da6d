//! Saved state: the envelope that it travels in, caches, and the reader of version 1.
//!
//! The state of version 2 is *facts*, in structs with named fields, so a later field can default.
//! Whatever can be rebuilt from the facts is left out, or kept as a [`cache`].

pub(crate) mod cache;
mod envelope;
pub(crate) mod version_1;

pub use envelope::Saved;

use crate::error::Error;

fn damaged(reason: impl ToString) -> Error {
    Error::DamagedState {
        reason: reason.to_string(),
    }
}

pub(crate) fn save<S: serde::Serializer>(
    kind: &str,
    facts: &impl serde::Serialize,
    to: S,
) -> Result<S::Ok, S::Error> {
    Saved::write(kind, facts, to)
}

pub(crate) fn load<'de, D: serde::Deserializer<'de>, F: serde::de::DeserializeOwned, T>(
    kind: &str,
    from: D,
    restore: impl FnOnce(F) -> Result<T, Error>,
) -> Result<T, D::Error> {
    let saved = <Saved as serde::Deserialize>::deserialize(from)?;
    (saved.open(kind, |bytes| version_1::read(bytes, vec![]), restore))
        .map_err(serde::de::Error::custom)
}
