//! Checkpoint files.

use super::origin::{Settings, require_same};
use super::{Saved, Study};
use crate::algorithm::Algorithm;
use crate::error::{BoxedError, Error, Result};
use crate::instance::Problem;
use serde::Serialize;
use std::fmt::Debug;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

impl<A: Algorithm> Study<A> {
    /// Writes the study to a file in one step, so that a crash leaves the old checkpoint or the
    /// new. The draft is `path` with `.partial` added. Run one process for each file.
    ///
    /// # Errors
    /// [`Error::File`], and then the old checkpoint is as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()>
    where
        Self: Serialize,
    {
        let path = path.as_ref();
        write_atomically(path, self).map_err(|source| about(path, source))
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
        Self::try_from(saved.map_err(|_| Error::DamagedState {
            reason: format!("{} is not a whole checkpoint file", path.display()),
        })?)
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
        if !path.try_exists().map_err(|error| about(path, error))? {
            fresh.origin.settings = Some(settings);
            return Ok(fresh);
        }
        let saved = Self::load(path)?;
        if !saved.counts_of_arms().contains(&problem.arms()) {
            let arms = |problem: Problem| -> String { format!("{} arms", problem.arms()) };
            require_same(arms(saved.problem), arms(problem))?;
        }
        let saved_problem = saved.problem.with_arms(problem.arms());
        require_same(format!("{saved_problem:?}"), format!("{problem:?}"))?;
        match &saved.origin.settings {
            Some(known) if known.release == RELEASE => {
                require_same(known.text.clone(), settings.text)?;
            }
            _ => require_same(saved.aim(&saved), fresh.aim(&saved))?,
        }
        Ok(saved)
    }

    /// The settings that every algorithm reports, but for delta if the changes to `saved` have
    /// moved it.
    fn aim(&self, saved: &Self) -> String {
        let outcome = self.outcome();
        let is_unchanged = saved.retired.is_empty() && saved.origin.added_arms == 0;
        let question = outcome.report().question;
        match outcome.report().goal {
            None => format!("the question {question:?} on a budget"),
            Some(goal) => {
                let delta = is_unchanged.then(|| format!(" and delta {}", goal.delta));
                let (rank, epsilon, delta) = (goal.rank, goal.epsilon, delta.unwrap_or_default());
                format!("the question {question:?} with top {rank}, epsilon {epsilon}{delta}")
            }
        }
    }
}

fn about(path: &Path, source: impl Into<BoxedError>) -> Error {
    Error::File {
        path: path.to_owned(),
        source: source.into(),
    }
}

fn write_atomically(path: &Path, study: &impl Serialize) -> Result<(), BoxedError> {
    let mut bytes = Vec::new();
    ciborium::into_writer(study, &mut bytes)?;
    let mut draft = path.as_os_str().to_owned();
    draft.push(".partial");
    let mut file = File::create(&draft)?;
    if let Ok(old) = fs::metadata(path) {
        file.set_permissions(old.permissions())?;
    }
    file.write_all(&bytes)?;
    file.sync_all()?;
    Ok(fs::rename(&draft, path)?)
}
