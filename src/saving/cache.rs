//! For `#[serde(with = "crate::saving::cache")]`: a field that only the release which saved it
//! reads back. Any other release finds the field's default, and rebuilds it from the facts.
//!
//! So the field's type may change freely between releases. It is written with `postcard`.

use serde::de::{self, DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

const REVISION: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
struct Stamped {
    revision: String,
    bytes: Bytes,
}

pub(crate) fn serialize<S: Serializer>(
    cache: &impl Serialize,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let stamped = Stamped {
        revision: REVISION.to_owned(),
        bytes: Bytes(postcard::to_allocvec(cache).map_err(ser::Error::custom)?),
    };
    stamped.serialize(serializer)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    let stamped = Stamped::deserialize(deserializer)?;
    if stamped.revision != REVISION {
        return Ok(T::default());
    }
    postcard::from_bytes(&stamped.bytes.0).map_err(|_| de::Error::custom("a cache is unreadable"))
}

/// Serde would write a `Vec<u8>` as a list of numbers, at twice the size.
struct Bytes(Vec<u8>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_byte_buf(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Bytes {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("bytes")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(bytes.to_vec()))
    }

    /// JSON has no bytes, and a user may write one of our parts straight to it.
    fn visit_seq<Q: de::SeqAccess<'de>>(self, list: Q) -> Result<Self, Q::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Self)
    }
}
