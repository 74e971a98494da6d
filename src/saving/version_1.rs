//! The reader of version 1, which is the private fields of release 0.1 in `postcard`.
//!
//! That format is positional, so a tuple reads as a struct of the same fields, and nesting leaves
//! no trace. A type whose fields are still those of 0.1 needs nothing. One that has gained a field
//! marks it as [`added`], and any other reads itself through [`or_facts`].
//!
//! A user's own parts may hold ours at any depth, and derived code passes no version down. So the
//! thread remembers that it is reading version 1.

use super::damaged;
use crate::error::{Error, Result, require_intact};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};
use std::any::Any;
use std::cell::RefCell;

/// Values, each of another type, that the old layout of a part may lack.
type Context = Vec<Box<dyn Any>>;

thread_local! {
    /// While version 1 is being read, what is known so far about the whole.
    static READING: RefCell<Option<Context>> = const { RefCell::new(None) };
}

/// Puts back what the thread was doing before, even if a user's code panics.
struct Resume(Option<Context>);

impl Drop for Resume {
    fn drop(&mut self) {
        READING.set(self.0.take());
    }
}

fn is_reading() -> bool {
    READING.with_borrow(Option::is_some)
}

/// Reads a value from the front of `bytes`, and returns it with the bytes after it.
pub(crate) fn read_front<T: DeserializeOwned>(
    bytes: &[u8],
    context: Context,
) -> Result<(T, &[u8])> {
    let _resume = Resume(READING.replace(Some(context)));
    postcard::take_from_bytes(bytes).map_err(|_| damaged("its contents cannot be decoded"))
}

/// Reads a value that takes up all of `bytes`.
pub(crate) fn read<T: DeserializeOwned>(bytes: &[u8], context: Context) -> Result<T> {
    let (value, rest) = read_front(bytes, context)?;
    require_intact(rest.is_empty(), "there are bytes after its end").map(|()| value)
}

/// A value that was given to [`read`]. A study gives its `Setting`, and a `Vec<Pull>` of its
/// outstanding pulls, oldest first.
pub(crate) fn context<T: Any + Clone>() -> Option<T> {
    READING.with_borrow(|context| {
        context
            .iter()
            .flatten()
            .find_map(|value| value.downcast_ref().cloned())
    })
}

/// Version 1 did not name the parts of a strategy.
pub(super) fn kind(kind: &str) -> &str {
    match kind.split_once('<') {
        Some((outer @ ("Strategy" | "BudgetStrategy"), _)) => outer,
        _ => kind,
    }
}

/// For `#[serde(default, deserialize_with = "crate::saving::version_1::added")]`: a field that
/// version 1 lacks, and for which it gives the default.
pub(crate) fn added<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    if is_reading() {
        Ok(T::default())
    } else {
        T::deserialize(deserializer)
    }
}

/// The body of `deserialize` for a type that has changed: `convert` its `Old` layout while
/// version 1 is being read, and otherwise `read_facts`.
pub(crate) fn or_facts<'de, D: Deserializer<'de>, Old: Deserialize<'de>, T>(
    deserializer: D,
    convert: impl FnOnce(Old) -> Result<T, Error>,
    read_facts: impl FnOnce(D) -> Result<T, D::Error>,
) -> Result<T, D::Error> {
    if is_reading() {
        convert(Old::deserialize(deserializer)?).map_err(de::Error::custom)
    } else {
        read_facts(deserializer)
    }
}

/// Implements both serde traits for a type that derives them with `#[serde(remote = "Self")]`,
/// and whose layout in version 1 is the argument of `$convert`.
macro_rules! converted_by {
    ($convert:expr => $name:ty) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(
                &self,
                to: S,
            ) -> std::result::Result<S::Ok, S::Error> {
                Self::serialize(self, to)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(
                from: D,
            ) -> std::result::Result<Self, D::Error> {
                $crate::saving::version_1::or_facts(from, $convert, Self::deserialize)
            }
        }
    };
}
pub(crate) use converted_by;
