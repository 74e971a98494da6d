//! LUCB.

mod bounds;
mod parts;

use crate::algorithm::{Algorithm, DEFAULT_MAX_PULLS, FixedConfidenceAlgo, inherent_run};
use crate::error::Result;
use crate::instance::Setting;
use crate::outcome::Guarantee;
use crate::strategy::{Engine, options};
pub(super) use parts::LucbParts;

/// Pulls the leader with the lowest lower bound and the other arm with the highest upper bound,
/// until those bounds part.
///
/// It is the standard method for the top k, and half of its pulls go to the leaders.
/// [`with_confidence`](crate::with_confidence) needs fewer pulls.
///
/// Rewards in a range get Kullback-Leibler bounds: the means x with t kl(mean, x) at most
/// ln(2 √t / w) after t rewards. Subgaussian rewards get the
/// [`iterated_log_radius`](crate::concentration::iterated_log_radius) at w. The level w is
/// delta / 2(n - k) for a lower bound, and delta / 2k for an upper one.
///
/// # Guarantee
/// On rewards that do not drift, and are in a range or subgaussian, the chance of certifying an arm
/// more than `epsilon` below the k-th best is at most `delta`.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut coins = Bandit::bernoulli(&[0.2, 0.9, 0.3, 0.6])?;
/// let outcome = Lucb::new(1e-9).top(2).run(&mut coins, &mut rand::rng())?;
/// assert!(outcome.is_certified());
/// assert!(outcome.selected().contains(&1) && outcome.selected().contains(&3));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// log n a pull, amortised. To choose the arms, and when to test for a stop, a Kullback-Leibler
/// bound is worked out to 0.02% of its width. The test itself uses the full precision.
///
/// # Source
/// The sampling and stopping rules are those of Kalyanakrishnan, Tewari, Auer and Stone (2012).
/// The default bounds are **not** that paper's, which grow with the total of pulls: these depend
/// on an arm's own count alone, and are narrower.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Lucb {
    goal: Guarantee,
    max_pulls: u64,
    is_heuristic: bool,
}

impl Lucb {
    /// Certifies the best arm, and errs with a chance of at most `delta`.
    pub fn new(delta: f64) -> Self {
        Self {
            goal: Guarantee::best_arm(delta),
            max_pulls: DEFAULT_MAX_PULLS,
            is_heuristic: false,
        }
    }

    options!(epsilon, top, max_pulls);
    inherent_run!(Modelled);

    /// The KL-LUCB of Garivier and Kaufmann's (2016) experiments, which has **no guarantee**.
    ///
    /// Each bound allows a divergence of ln((1 + ln T) / delta) / t, where T is the total of
    /// pulls. So that a pull does not move every bound, T is rounded up, by an eighth at most.
    #[must_use]
    pub fn heuristic(self) -> Self {
        Self {
            is_heuristic: true,
            ..self
        }
    }
}

impl Algorithm for Lucb {
    type Search = Engine<LucbParts>;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        let parts = LucbParts::new(self.goal, self.is_heuristic);
        Engine::new(parts, self.max_pulls, setting, seed)
    }
}

impl FixedConfidenceAlgo for Lucb {
    fn guarantee(&self) -> Guarantee {
        self.goal
    }
}
