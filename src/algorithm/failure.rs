//! What a failed run leaves.

use crate::error::Error;
use crate::outcome::Outcome;

impl Error {
    /// Every pull that was paid for before the evaluator failed, or gave an invalid reward, in a
    /// `run` or under a [`Driver`](crate::Driver).
    ///
    /// ```
    /// use bestarm::prelude::*;
    ///
    /// let mut calls = 0;
    /// let mut prompts = try_from_fn(3, |arm| {
    ///     calls += 1;
    ///     if calls < 99 { Ok(arm) } else { Err("out of credit") }
    /// });
    /// let error = with_budget(100).run(&mut prompts, &mut rand::rng()).unwrap_err();
    /// let so_far = error.outcome().unwrap();
    /// assert_eq!((so_far.pulls(), so_far.best()), (98, 2));
    /// ```
    pub fn outcome(&self) -> Option<&Outcome> {
        self.paid()
    }
}
