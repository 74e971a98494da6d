//! The envelope that all saved state travels in.
//!
//! It is a struct of four fields: `version`, `kind`, `checksum` (CRC-32 of the bytes) and `state`
//! (the bytes, which are `postcard`, in Base64). Floats never pass through the outer format, so
//! infinities and last digits survive any JSON library.

use crate::error::{Error, Result, require_intact};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

const VERSION: u64 = 1;

/// Writes `state` in an envelope. `kind` is a name for its type that never changes.
pub(crate) fn save<S: Serializer>(
    kind: &str,
    state: &impl Serialize,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let bytes = postcard::to_allocvec(state).map_err(ser::Error::custom)?;
    let envelope = Envelope {
        version: VERSION,
        kind: kind.to_owned(),
        checksum: crc32fast::hash(&bytes).into(),
        state: BASE64.encode(bytes),
    };
    envelope.serialize(serializer)
}

/// Reads what [`save`] wrote, and hands it to `restore`. A checksum only catches accidents, so
/// `restore` has to reject any state that could make a later call panic or hang.
pub(crate) fn load<'de, D: Deserializer<'de>, Saved: DeserializeOwned, T>(
    kind: &str,
    deserializer: D,
    restore: impl FnOnce(Saved) -> Result<T>,
) -> Result<T, D::Error> {
    let fields = &["version", "kind", "checksum", "state"];
    let envelope = deserializer.deserialize_struct("Envelope", fields, EnvelopeVisitor)?;
    if envelope.kind != kind {
        let message = format_args!("the saved state is of {:?}, not of {kind:?}", envelope.kind);
        return Err(de::Error::custom(message));
    }
    let restored = envelope
        .open()
        .and_then(restore)
        .map_err(|error| match error {
            Error::DamagedState { .. } => error,
            other => damaged(other),
        });
    restored.map_err(de::Error::custom)
}

fn damaged(reason: impl ToString) -> Error {
    Error::DamagedState {
        reason: reason.to_string(),
    }
}

fn check_version(version: Option<u64>) -> Result<u64> {
    match version {
        Some(VERSION) => Ok(VERSION),
        Some(found) if found > VERSION => Err(Error::NewerFormat {
            found,
            supported: VERSION,
        }),
        _ => Err(damaged("it has no valid format version")),
    }
}

#[derive(Serialize)]
struct Envelope {
    version: u64,
    kind: String,
    checksum: u64,
    state: String,
}

impl Envelope {
    fn open<Saved: DeserializeOwned>(&self) -> Result<Saved> {
        let bytes = BASE64
            .decode(&self.state)
            .map_err(|_| damaged("it is not valid Base64"))?;
        let matches = u64::from(crc32fast::hash(&bytes)) == self.checksum;
        require_intact(matches, "its checksum does not match")?;
        let (state, rest) = postcard::take_from_bytes(&bytes)
            .map_err(|_| damaged("its contents cannot be decoded"))?;
        require_intact(rest.is_empty(), "there are bytes after its end").map(|()| state)
    }
}

/// An envelope with fields of any type, so that a newer version is recognised whatever else
/// has changed, and wherever the version stands.
#[derive(Default, Deserialize)]
#[serde(default)]
struct AnyEnvelope {
    version: Field,
    kind: Field,
    checksum: Field,
    state: Field,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Field {
    Number(u64),
    Text(String),
    Other(IgnoredAny),
}

impl Default for Field {
    fn default() -> Self {
        Self::Other(IgnoredAny)
    }
}

impl AnyEnvelope {
    fn check(self) -> Result<Envelope> {
        let version = check_version(match self.version {
            Field::Number(version) => Some(version),
            _ => None,
        })?;
        match (self.kind, self.checksum, self.state) {
            (Field::Text(kind), Field::Number(checksum), Field::Text(state)) => Ok(Envelope {
                version,
                kind,
                checksum,
                state,
            }),
            _ => Err(damaged("its kind, checksum or state is missing")),
        }
    }
}

struct EnvelopeVisitor;

impl<'de> Visitor<'de> for EnvelopeVisitor {
    type Value = Envelope;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("state saved by bestarm")
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<Envelope, M::Error> {
        let envelope = AnyEnvelope::deserialize(MapAccessDeserializer::new(map))?;
        envelope.check().map_err(de::Error::custom)
    }

    /// Formats without field names have the version first.
    fn visit_seq<Q: SeqAccess<'de>>(self, mut fields: Q) -> Result<Envelope, Q::Error> {
        let version = check_version(fields.next_element()?).map_err(de::Error::custom)?;
        let envelope = AnyEnvelope {
            version: Field::Number(version),
            kind: fields.next_element()?.map(Field::Text).unwrap_or_default(),
            checksum: fields
                .next_element()?
                .map(Field::Number)
                .unwrap_or_default(),
            state: fields.next_element()?.map(Field::Text).unwrap_or_default(),
        };
        envelope.check().map_err(de::Error::custom)
    }
}
