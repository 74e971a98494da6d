//! Checkpoint files.

mod ancestors;
mod disk;
mod likeness;

pub(super) use ancestors::Ancestors;

use super::origin::Settings;
use super::{Saved, Study};
use crate::algorithm::Algorithm;
use crate::error::{BoxedError, Error, Result};
use crate::instance::Problem;
use disk::Locked;
use serde::Serialize;
use std::fmt::Debug;
use std::fs;
use std::io;
use std::path::Path;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

impl<A: Algorithm> Study<A> {
    /// Writes the study to a file in one step, so that a crash leaves the old checkpoint or the
    /// new. It follows a symbolic link. Writers take turns by a lock, which is the file's name with
    /// `.lock` added, and the draft has `.partial` added.
    ///
    /// It replaces only a checkpoint that this study was loaded from or has saved. Any other may
    /// hold results that the study lacks.
    ///
    /// # Errors
    /// [`Error::WouldOverwrite`] if the file holds anything else, or [`Error::File`]. Either way
    /// the file keeps its results, and so does the study.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()>
    where
        Self: Serialize,
    {
        let path = path.as_ref();
        let failed = |error: io::Error| about(path, error);
        let mut bytes = Vec::new();
        ciborium::into_writer(self, &mut bytes).map_err(|error| about(path, error))?;

        let file = Locked::acquire(path).map_err(failed)?;
        let old = file.read().map_err(failed)?;
        if !(old.is_empty() || old == bytes || self.ancestors.contains(&old)) {
            let path = path.to_owned();
            return Err(Error::WouldOverwrite { path });
        }
        file.replace(&bytes).map_err(failed)?;
        self.ancestors.note(path, &bytes, self.age());
        file.sync_folder().map_err(failed)
    }

    /// Reads a file that [`save`](Self::save) wrote.
    ///
    /// # Errors
    /// [`Error::File`], [`Error::DamagedState`], [`Error::WrongKind`] or [`Error::NewerFormat`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self>
    where
        Self: TryFrom<Saved, Error = Error>,
    {
        let path = path.as_ref();
        let bytes = fs::read(path).map_err(|error| about(path, error))?;
        let saved = ciborium::from_reader::<Saved, _>(bytes.as_slice());
        let study = Self::try_from(saved.map_err(|_| Error::DamagedState {
            reason: format!("{} is not a whole checkpoint file", path.display()),
        })?)?;
        study.ancestors.note(path, &bytes, study.age());
        Ok(study)
    }

    /// Loads the study at `path`, or starts a [new](Self::new) one if there is no such file. It
    /// writes nothing.
    ///
    /// ```
    /// use bestarm::prelude::*;
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("pages.study");
    /// let open = |budget| Study::open(&path, with_budget(budget), Problem::binary(2), 7);
    /// let mut study = open(100)?.named(["old", "new"])?;
    /// let evaluate = |ticket: Ticket| Ok::<_, String>(ticket.arm() == 1);
    /// study.driver().checkpoint_file(10, &path).run(evaluate)?;
    ///
    /// assert_eq!(open(100)?.outcome().pulls(), 100);
    /// assert!(open(200).is_err());
    /// # Ok::<(), bestarm::BoxedError>(())
    /// ```
    ///
    /// Give the algorithm and the problem that the study began with, however it has been
    /// [extended](Self::extend) since. Only a new study uses `seed`. If the study began in
    /// [`new`](Self::new) or in another release, its budget or cap is not compared.
    ///
    /// # Errors
    /// As for [`Self::new`] and [`Self::load`], and [`Error::OtherStudy`] if the file is of another
    /// problem or other settings.
    pub fn open(path: impl AsRef<Path>, algorithm: A, problem: Problem, seed: u64) -> Result<Self>
    where
        Self: TryFrom<Saved, Error = Error>,
        A: Debug,
    {
        let path = path.as_ref();
        let settings = Settings {
            text: format!("{algorithm:?}"),
            release: RELEASE.to_owned(),
        };
        let mut fresh = Self::new(algorithm, problem, seed)?;
        fresh.origin.settings = Some(settings);
        if !path.try_exists().map_err(|error| about(path, error))? {
            return Ok(fresh);
        }
        let saved = Self::load(path)?;
        saved.require_like(&fresh).map(|()| saved)
    }

    /// It grows with every ticket and result.
    pub(super) fn age(&self) -> u64 {
        let progress = self.progress();
        progress.issued + progress.told + u64::from(self.origin.has_earlier_results)
    }
}

fn about(path: &Path, source: impl Into<BoxedError>) -> Error {
    Error::File {
        path: path.to_owned(),
        source: source.into(),
    }
}
