//! The envelope that all saved state travels in.

use super::pages::Pages;
use super::{damaged, version_1, version_2};
use crate::error::{Error, Result, require_intact};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

const VERSION: u64 = 3;

/// A saved [`Study`](crate::Study) or saved [`Results`](crate::simulation::Results), not yet
/// opened.
///
/// Serde turns every error into text. To act on the cause, deserialise this first, and then
/// convert it.
///
/// ```
/// use bestarm::prelude::*;
/// use bestarm::{Error, study::Saved};
///
/// let saved: Saved = serde_json::from_str(r#"{"version": 9}"#)?;
/// let study = Study::<WithConfidence>::try_from(saved);
/// assert!(matches!(study, Err(Error::NewerFormat { found: 9, .. })));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Saved(Fields);

/// What is written. No float passes through the outer format, so infinities and last digits
/// survive any JSON library.
#[derive(Serialize)]
struct Envelope<'a> {
    version: u64,
    kind: &'a str,
    /// The CRC-32 of the state's bytes.
    checksum: u64,
    /// CBOR, in Base64.
    #[serde(serialize_with = "as_base64")]
    state: &'a Pages,
}

/// Writes the text piece by piece, where the format can, and so keeps no copy of it.
fn as_base64<S: Serializer>(pages: &Pages, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(pages)
}

/// What is read. The fields may have any type, so that a newer version is recognised whatever
/// else has changed.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Fields {
    version: Field,
    kind: Field,
    checksum: Field,
    state: Field,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
enum Field {
    /// It is tried first, since a variant that fails quotes the whole state in its error.
    Text(String),
    Number(u64),
    /// XML has no types: a field is an element with text inside.
    Element {
        #[serde(rename = "$text")]
        text: String,
    },
    Other(IgnoredAny),
}

impl Default for Field {
    fn default() -> Self {
        Self::Other(IgnoredAny)
    }
}

impl Field {
    fn number(&self) -> Option<u64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Element { text } => text.parse().ok(),
            _ => None,
        }
    }

    fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Element { text } => Some(text),
            _ => None,
        }
    }
}

impl Saved {
    /// Writes `facts` in an envelope. `kind` is a name for their type that never changes.
    pub(crate) fn write<S: Serializer>(
        kind: &str,
        facts: &impl Serialize,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let mut pages = Pages::default();
        ciborium::into_writer(facts, &mut pages).map_err(ser::Error::custom)?;
        let envelope = Envelope {
            version: VERSION,
            kind,
            checksum: pages.checksum().into(),
            state: &pages,
        };
        envelope.serialize(serializer)
    }

    /// Reads the facts of `kind`, by `read_version_1` if they are that old, and hands them to
    /// `restore`. A checksum only catches accidents, so `restore` has to reject any state that
    /// could make a later call panic or hang.
    pub(crate) fn open<Facts: DeserializeOwned, T>(
        self,
        kind: &str,
        read_version_1: impl FnOnce(&[u8]) -> Result<Facts>,
        restore: impl FnOnce(Facts) -> Result<T>,
    ) -> Result<T> {
        let (version, bytes) = self.unseal(kind)?;
        let facts = match version {
            1 => read_version_1(&bytes),
            _ => version_2::reading(version == 2, || decode(&bytes)),
        };
        drop(bytes);
        facts.and_then(restore).map_err(|error| match error {
            Error::DamagedState { .. } => error,
            other => damaged(other),
        })
    }

    /// Checks the version, the kind and the checksum. Returns the version and the state.
    fn unseal(self, expected: &str) -> Result<(u64, Vec<u8>)> {
        let fields = &self.0;
        let version = match fields.version.number() {
            Some(version @ 1..=VERSION) => version,
            Some(0) | None => return Err(damaged("it has no valid format version")),
            Some(found) => {
                let supported = VERSION;
                return Err(Error::NewerFormat { found, supported });
            }
        };
        let rest = (fields.kind.text(), fields.checksum.number());
        let ((Some(found), Some(checksum)), Some(state)) = (rest, fields.state.text()) else {
            return Err(damaged("its kind, checksum or state is missing"));
        };
        let expected = match version {
            1 => version_1::kind(expected),
            _ => expected,
        };
        if found != expected {
            let (found, expected) = (found.to_owned(), expected.to_owned());
            return Err(Error::WrongKind { found, expected });
        }
        let bytes = (BASE64.decode(state)).map_err(|_| damaged("it is not valid Base64"))?;
        let matches = u64::from(crc32fast::hash(&bytes)) == checksum;
        require_intact(matches, "its checksum does not match").map(|()| (version, bytes))
    }
}

fn decode<Facts: DeserializeOwned>(mut bytes: &[u8]) -> Result<Facts> {
    let facts = ciborium::from_reader(&mut bytes).map_err(|error| match error {
        // Serde has turned a part's own error into text, which may say "damaged" already.
        ciborium::de::Error::Semantic(_, reason) => {
            damaged(reason.trim_start_matches(&damaged("").to_string()))
        }
        _ => damaged("its contents cannot be decoded"),
    })?;
    require_intact(bytes.is_empty(), "there are bytes after its end").map(|()| facts)
}

impl<'de> Deserialize<'de> for Saved {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let names = &["version", "kind", "checksum", "state"];
        (deserializer.deserialize_struct("Envelope", names, FieldsVisitor)).map(Self)
    }
}

struct FieldsVisitor;

impl<'de> Visitor<'de> for FieldsVisitor {
    type Value = Fields;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("state saved by bestarm")
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<Fields, M::Error> {
        Fields::deserialize(MapAccessDeserializer::new(map))
    }

    /// Formats without field names have the version first.
    fn visit_seq<Q: SeqAccess<'de>>(self, mut list: Q) -> Result<Fields, Q::Error> {
        let version = list.next_element()?.unwrap_or(0);
        let mut fields = Fields {
            version: Field::Number(version),
            ..Fields::default()
        };
        if version > VERSION {
            // Nothing is known about the rest, and some formats cannot even skip it.
            while let Ok(Some(IgnoredAny)) = list.next_element() {}
        } else {
            fields.kind = list.next_element()?.map(Field::Text).unwrap_or_default();
            fields.checksum = list.next_element()?.map(Field::Number).unwrap_or_default();
            fields.state = list.next_element()?.map(Field::Text).unwrap_or_default();
        }
        Ok(fields)
    }
}
