//! The results that an error carries.

use super::{BoxedError, Error};
use std::any::Any;

/// The results that were paid for before a run failed. Read them with [`Error::outcome`].
#[derive(Default)]
pub struct Paid(Option<Box<dyn Any + Send + Sync>>);

impl std::fmt::Debug for Paid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.0.is_some() { "Some(..)" } else { "None" })
    }
}

impl Error {
    /// An [`Error::Evaluator`], for an [`Instance`](crate::Instance) of your own to return.
    #[cold]
    pub fn evaluator(arm: usize, source: impl Into<BoxedError>) -> Self {
        Self::Evaluator {
            arm,
            name: None,
            example: None,
            source: source.into(),
            paid: Paid::default(),
        }
    }

    pub(crate) fn invalid_reward(arm: usize, value: f64, expected: String) -> Self {
        Self::InvalidReward {
            arm,
            value,
            expected,
            paid: Paid::default(),
        }
    }

    /// The same error, with the results that came before it, if it is one that a pull can cause.
    /// Their types belong to higher modules: a batch's summary, or a run's outcome.
    #[cold]
    pub(crate) fn after(mut self, results: impl Any + Send + Sync) -> Self {
        if let Self::Evaluator { paid, .. } | Self::InvalidReward { paid, .. } = &mut self {
            paid.0 = Some(Box::new(results));
        }
        self
    }

    /// What was given to [`Self::after`], if it is a `T`.
    pub(crate) fn paid<T: Any>(&self) -> Option<&T> {
        match self {
            Self::Evaluator { paid, .. } | Self::InvalidReward { paid, .. } => {
                paid.0.as_ref()?.downcast_ref()
            }
            _ => None,
        }
    }
}
