//! How a study began, by which a program knows its own checkpoint.

use crate::error::{Error, Result};

/// What cannot be read from a study once it has changed.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
pub(super) struct Origin {
    pub added_arms: usize,
    pub has_earlier_results: bool,
    pub label: Option<String>,
    /// Known if the study was started by `open`.
    #[cfg(feature = "serde")]
    pub settings: Option<Settings>,
}

/// An algorithm as it was configured.
#[cfg(feature = "serde")]
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Settings {
    /// The algorithm's `Debug` text.
    pub text: String,
    /// The release that wrote it. Another may print the same settings differently.
    pub release: String,
}

/// Compares what was saved with what is now given, each in words.
pub(super) fn require_same(saved: String, given: String) -> Result<()> {
    if saved == given {
        Ok(())
    } else {
        let remedy = "give what it was saved with, or use another file for a new study";
        Err(Error::OtherStudy {
            saved,
            given,
            remedy,
        })
    }
}
