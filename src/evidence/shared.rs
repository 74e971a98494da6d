//! A list that its copies share until one of them changes.

use std::ops::Deref;
use std::sync::Arc;

/// Unlike a bare `Arc`, it allocates nothing while it is empty.
#[derive(Clone, Debug)]
pub(super) struct Shared<T>(Option<Arc<Vec<T>>>);

impl<T: Clone> Shared<T> {
    #[inline]
    pub(super) fn to_mut(&mut self) -> &mut Vec<T> {
        Arc::make_mut(self.0.get_or_insert_default())
    }

    /// Keeps the buffer unless a copy has it too.
    #[inline]
    pub(super) fn clear(&mut self) {
        match self.0.as_mut().and_then(Arc::get_mut) {
            Some(items) => items.clear(),
            None => self.0 = None,
        }
    }
}

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Deref for Shared<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }
}

impl<T: PartialEq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

#[cfg(feature = "serde")]
impl<T: serde::Serialize> serde::Serialize for Shared<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de, T: serde::Deserialize<'de>> serde::Deserialize<'de> for Shared<T> {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Vec::deserialize(from).map(|items| Self(Some(Arc::new(items))))
    }
}
