//! How often something happened, with an exact interval.

use crate::confidence::Interval;
use crate::error::{Result, check_delta};
use crate::numeric::{increasing_root, ln_binomial_tail};

/// The number of trials in which something happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    hits: u64,
    trials: u64,
}

impl Rate {
    pub(super) fn new(hits: u64, trials: u64) -> Self {
        Self { hits, trials }
    }

    /// The trials in which it happened.
    pub fn hits(&self) -> u64 {
        self.hits
    }

    /// All trials, of which there is at least one.
    pub fn trials(&self) -> u64 {
        self.trials
    }

    /// The share of the trials in which it happened.
    pub fn value(&self) -> f64 {
        self.hits as f64 / self.trials as f64
    }

    /// The Clopper-Pearson interval, which misses the true rate with probability at most `delta`.
    ///
    /// # Errors
    /// If `delta` is not strictly between 0 and 1.
    pub fn interval(&self, delta: f64) -> Result<Interval> {
        let ln_tail = check_delta(delta)?.ln() - std::f64::consts::LN_2;
        let least_rate = |hits: u64| -> f64 {
            let excess = |p: f64| -> f64 { ln_binomial_tail(self.trials, p.ln(), hits) - ln_tail };
            if hits == 0 {
                0.0
            } else {
                increasing_root(0.0, 1.0, excess)
            }
        };
        Ok(Interval {
            low: least_rate(self.hits),
            high: 1.0 - least_rate(self.trials - self.hits),
        })
    }
}
