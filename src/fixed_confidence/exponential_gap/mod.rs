//! Exponential-Gap Elimination.

mod search;

use crate::algorithm::{Algorithm, DEFAULT_MAX_PULLS, FixedConfidenceAlgo, inherent_run};
use crate::error::Result;
use crate::instance::Setting;
use crate::outcome::Guarantee;
use crate::strategy::options;
use search::ExponentialGapSearch;

/// Drops the arms that trail a nearly best one, by a margin that halves in each round.
///
/// It is of theoretical interest, as a method whose cost has ln ln(1/gap) in place of
/// ln(n/gap). Its constants are enormous: the first round alone takes tens of thousands of pulls
/// an arm. [`LilUcb`](crate::LilUcb) has the same order of cost.
///
/// Round r has epsilon_r = sigma / 2^(r + 1) and delta_r = delta / 50r³. It pulls each survivor
/// ⌈8 sigma² ln(2 / delta_r) / epsilon_r²⌉ times, and finds a reference arm by
/// [`MedianElimination`](crate::MedianElimination) at (epsilon_r / 2, delta_r), on fresh pulls.
/// If epsilon_r / 2 is within `epsilon` it certifies that arm. Otherwise it drops the arms whose
/// means in this round trail the reference's by more than epsilon_r.
///
/// # Guarantee
/// On `sigma`-subgaussian rewards, the chance of certifying an arm more than `epsilon` below the
/// best is at most `delta`. If a survivor is retired during a run, nothing is certified.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut coins = Bandit::bernoulli(&[0.3, 0.7, 0.4])?;
/// let outcome = ExponentialGapElimination::new(0.05).run(&mut coins, &mut rand::rng())?;
/// assert_eq!(outcome.certified(), Some(1));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// Each round takes about four times the pulls of the last. They are asked for in batches, so a
/// simulated run takes time in proportion to the arms, not the pulls.
///
/// # Source
/// Karnin, Koren and Somekh (2013); Stephens (2022), Section 3.1.2.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ExponentialGapElimination {
    goal: Guarantee,
    max_pulls: u64,
}

impl ExponentialGapElimination {
    /// Certifies the best arm, and errs with a chance of at most `delta`.
    pub fn new(delta: f64) -> Self {
        Self {
            goal: Guarantee::best_arm(delta),
            max_pulls: DEFAULT_MAX_PULLS,
        }
    }

    options!(epsilon, max_pulls);
    inherent_run!(Modelled);
}

impl Algorithm for ExponentialGapElimination {
    type Search = ExponentialGapSearch;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        ExponentialGapSearch::start(*self, setting, seed)
    }
}

impl FixedConfidenceAlgo for ExponentialGapElimination {
    fn guarantee(&self) -> Guarantee {
        self.goal
    }
}
