//! Uniform exploration with adaptive stopping.

use super::pull_bound::deciding_gap;
use super::rounds::{RoundRule, Rounds};
use crate::algorithm::{Algorithm, DEFAULT_MAX_PULLS, FixedConfidenceAlgo, inherent_run};
use crate::complexity::Gaps;
use crate::error::Result;
use crate::instance::Setting;
use crate::outcome::Guarantee;
use crate::strategy::{Engine, options};

/// Pulls all arms equally until the leader's confidence interval is clear of every other.
///
/// This is an A/B/n test with an even split and valid peeking. Use it when the split has to stay
/// even; [`with_confidence`](crate::with_confidence) needs far fewer pulls. After t rounds it
/// stops if the best sample mean leads the **second** best by more than 2u - epsilon, where u is
/// the [`iterated_log_radius`](crate::concentration::iterated_log_radius) at delta / 2n.
///
/// # Guarantee
/// On `sigma`-subgaussian rewards, with probability at least `1 - delta`, it certifies no arm
/// more than `epsilon` below the k-th best, and stops within [`pull_bound`](Self::pull_bound).
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut coins = Bandit::bernoulli(&[0.3, 0.7, 0.4])?;
/// let outcome = UniformExploration::new(1e-9).run(&mut coins, &mut rand::rng())?;
/// assert_eq!(outcome.certified(), Some(1));
/// assert_eq!(outcome.counts(), [outcome.pulls() / 3; 3]);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// Every arm pays for the smallest gap. A pull takes constant time, amortised.
///
/// # Source
/// Stephens (2022), Algorithm 2 and Theorem 3.8. As printed it compares the best arm with the
/// worst, which is not valid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct UniformExploration {
    goal: Guarantee,
    max_pulls: u64,
}

impl UniformExploration {
    /// Certifies the best arm, and errs with a chance of at most `delta`.
    pub fn new(delta: f64) -> Self {
        Self {
            goal: Guarantee::best_arm(delta),
            max_pulls: DEFAULT_MAX_PULLS,
        }
    }

    options!(epsilon, top, max_pulls);
    inherent_run!(Modelled);

    /// The pulls within which it stops, with probability at least `1 - delta`: n times the first
    /// t with 4u < gap + epsilon or 2u < epsilon. It saturates at `u64::MAX`.
    ///
    /// # Errors
    /// If a parameter makes no sense, or epsilon is 0 and the k-th best arm ties with the next.
    pub fn pull_bound(&self, gaps: &Gaps, sigma: f64) -> Result<u64> {
        let Some(gap) = deciding_gap(self.goal, gaps, sigma)? else {
            return Ok(0);
        };
        let radius = RoundRule::Uniform.radius(self.goal.delta, gaps.arms(), sigma);
        let rounds = radius.rounds_to_part(gap, self.goal.epsilon);
        Ok(rounds.saturating_mul(gaps.arms() as u64))
    }
}

impl Algorithm for UniformExploration {
    type Search = Engine<Rounds>;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        let parts = Rounds::new(RoundRule::Uniform, self.goal);
        Engine::new(parts, self.max_pulls, setting, seed)
    }
}

impl FixedConfidenceAlgo for UniformExploration {
    fn guarantee(&self) -> Guarantee {
        self.goal
    }
}
