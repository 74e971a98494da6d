//! The checkpoints that a study grew from, which are the only ones that it may replace.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A study's *age* grows with every ticket and result, so it orders the states of one study.
#[derive(Debug, Default)]
pub(in crate::study) struct Ancestors {
    own: Arc<Files>,
    /// Those of the study that this was cloned from, and the age of both at the time. A program
    /// may save each checkpoint from a new clone, and then they have to know of each other's.
    original: Option<(Arc<Files>, u64)>,
}

/// What was last read or written at each path.
type Files = Mutex<BTreeMap<PathBuf, Checkpoint>>;

#[derive(Clone, Copy, Debug)]
struct Checkpoint {
    digest: u64,
    age: u64,
}

impl Ancestors {
    pub fn for_clone(&self, age: u64) -> Self {
        Self {
            own: Arc::new(Mutex::new(lock(&self.own).clone())),
            original: Some((Arc::clone(&self.own), age)),
        }
    }

    /// Notes that the study, at this `age`, is what the file at `path` holds.
    pub(super) fn note(&self, path: &Path, bytes: &[u8], age: u64) {
        let digest = digest(bytes);
        let original = (self.original.iter()).filter(|(_, parted)| *parted == age);
        for files in original.map(|(files, _)| files).chain([&self.own]) {
            lock(files).insert(path.to_owned(), Checkpoint { digest, age });
        }
    }

    pub(super) fn contains(&self, bytes: &[u8]) -> bool {
        let digest = digest(bytes);
        let has = |files: &Files, oldest: u64| -> bool {
            (lock(files).values()).any(|file| file.digest == digest && file.age <= oldest)
        };
        has(&self.own, u64::MAX)
            || (self.original.as_ref()).is_some_and(|(files, parted)| has(files, *parted))
    }
}

fn lock(files: &Files) -> MutexGuard<'_, BTreeMap<PathBuf, Checkpoint>> {
    files.lock().unwrap_or_else(PoisonError::into_inner)
}

fn digest(bytes: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes)
}
