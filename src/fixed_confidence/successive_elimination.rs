//! Successive elimination.

use super::pull_bound::deciding_gap;
use super::rounds::{RoundRule, Rounds};
use crate::algorithm::{Algorithm, DEFAULT_MAX_PULLS, FixedConfidenceAlgo, inherent_run};
use crate::complexity::Gaps;
use crate::error::Result;
use crate::instance::Setting;
use crate::outcome::Guarantee;
use crate::strategy::{Engine, options};

/// Pulls the surviving arms in turn, and drops each once its confidence interval is below the
/// leader's.
///
/// It is the simplest adaptive method, and a dropped arm is never needed again.
/// [`with_confidence`](crate::with_confidence) needs several times fewer pulls. The intervals have
/// the [`hoeffding_radius`](crate::concentration::hoeffding_radius) at delta / n. For the top k,
/// arms are dropped against the k-th best sample mean, and the leaders are pulled to the end.
/// Epsilon never drops an arm: it ends the run once all overlaps are smaller.
///
/// # Guarantee
/// On `sigma`-subgaussian rewards that do not drift, with probability at least `1 - delta`, it
/// certifies no arm more than `epsilon` below the k-th best, and stops within
/// [`pull_bound`](Self::pull_bound).
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut coins = Bandit::bernoulli(&[0.1, 0.7, 0.6])?;
/// let outcome = SuccessiveElimination::new(1e-9).run(&mut coins, &mut rand::rng())?;
/// assert_eq!(outcome.certified(), Some(1));
/// assert!(outcome.counts()[0] < outcome.counts()[2]);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// An arm with the gap Δ takes of the order of (sigma/Δ)² ln(n sigma / (delta Δ)) pulls. A pull
/// takes constant time, amortised.
///
/// # Source
/// Even-Dar, Mannor and Mansour (2002), with the radius of Stephens (2022), Lemma 3.6.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SuccessiveElimination {
    goal: Guarantee,
    max_pulls: u64,
}

impl SuccessiveElimination {
    /// Certifies the best arm, and errs with a chance of at most `delta`.
    pub fn new(delta: f64) -> Self {
        Self {
            goal: Guarantee::best_arm(delta),
            max_pulls: DEFAULT_MAX_PULLS,
        }
    }

    options!(epsilon, top, max_pulls);
    inherent_run!(Modelled);

    /// The pulls within which it stops, with probability at least `1 - delta`. An arm is gone
    /// once four radii are less than its distance below the k-th best. It saturates at `u64::MAX`.
    ///
    /// # Errors
    /// If a parameter makes no sense, or epsilon is 0 and the k-th best arm ties with the next.
    pub fn pull_bound(&self, gaps: &Gaps, sigma: f64) -> Result<u64> {
        let Some(gap) = deciding_gap(self.goal, gaps, sigma)? else {
            return Ok(0);
        };
        let radius = RoundRule::Elimination.radius(self.goal.delta, gaps.arms(), sigma);
        let rounds = radius.rounds_to_part(gap, self.goal.epsilon);
        let boundary = gaps.means()[self.goal.rank - 1];
        let pulls = |mean: &f64| -> u64 {
            rounds.min(radius.rounds_to_part((boundary - mean).max(0.0), 0.0))
        };
        Ok(gaps.means().iter().map(pulls).fold(0, u64::saturating_add))
    }
}

impl Algorithm for SuccessiveElimination {
    type Search = Engine<Rounds>;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        let parts = Rounds::new(RoundRule::Elimination, self.goal);
        Engine::new(parts, self.max_pulls, setting, seed)
    }
}

impl FixedConfidenceAlgo for SuccessiveElimination {
    fn guarantee(&self) -> Guarantee {
        self.goal
    }
}
