//! Track-and-Stop.

use crate::algorithm::{Algorithm, DEFAULT_MAX_PULLS, FixedConfidenceAlgo, inherent_run};
use crate::error::Result;
use crate::instance::Setting;
use crate::outcome::Guarantee;
use crate::strategy::sampling::Tracking;
use crate::strategy::stopping::{LikelihoodRatio, Threshold};
use crate::strategy::{BestMean, Strategy, StrategySearch, options};

/// Follows the optimal allocation for the sample means, and stops on a likelihood ratio.
///
/// It is the classic asymptotically optimal method, and suits a handful of arms: it splits the
/// pulls evenly until there have been n² of them. [`with_confidence`](crate::with_confidence)
/// needs fewer at practical values of `delta`. It is [`Tracking`] with [`LikelihoodRatio`].
///
/// # Guarantee
/// On rewards that do not drift, and are in a range or subgaussian, the chance of certifying an arm
/// more than `epsilon` below the best is at most `delta`. On Bernoulli or normal rewards, the paper
/// shows that the mean pulls divided by ln(1/delta) tend to the [characteristic
/// time](crate::complexity::Allocation) as `delta` tends to 0. That says nothing at a fixed
/// `delta`.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut coins = Bandit::bernoulli(&[0.3, 0.7, 0.4])?;
/// let outcome = TrackAndStop::new(1e-9).run(&mut coins, &mut rand::rng())?;
/// assert_eq!(outcome.certified(), Some(1));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// log n a pull, amortised, because one solution of the allocation serves for 1 + n/8 + t/256
/// pulls. That has no effect on the chance of an error; see
/// [`solve_every_pull`](Self::solve_every_pull).
///
/// # Source
/// Garivier and Kaufmann (2016), with D-tracking. The forced exploration is that of Stephens
/// (2022), Algorithm 4, whose own threshold is [`Threshold::LattimoreSzepesvari`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TrackAndStop {
    goal: Guarantee,
    max_pulls: u64,
    threshold: Threshold,
    solves_every_pull: bool,
}

impl TrackAndStop {
    /// Certifies the best arm at [`Threshold::Published`], and errs with a chance of at most
    /// `delta`.
    pub fn new(delta: f64) -> Self {
        Self {
            goal: Guarantee::best_arm(delta),
            max_pulls: DEFAULT_MAX_PULLS,
            threshold: Threshold::Published,
            solves_every_pull: false,
        }
    }

    options!(epsilon, threshold, max_pulls);
    inherent_run!(Modelled);

    /// Stops at [`Threshold::Heuristic`], as the paper's experiments do. That takes far fewer
    /// pulls, and has **no guarantee**.
    #[must_use]
    pub fn heuristic(self) -> Self {
        self.threshold(Threshold::Heuristic)
    }

    /// Solves the allocation before every pull, as the paper does. A pull then takes linear time.
    #[must_use]
    pub fn solve_every_pull(self) -> Self {
        Self {
            solves_every_pull: true,
            ..self
        }
    }
}

impl Algorithm for TrackAndStop {
    type Search = StrategySearch<Tracking, LikelihoodRatio, BestMean>;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        let Guarantee { delta, epsilon, .. } = self.goal;
        let mut policy = Tracking::new();
        if self.solves_every_pull {
            policy = policy.solve_every_pull();
        }
        let rule = LikelihoodRatio::new(delta)
            .epsilon(epsilon)
            .threshold(self.threshold);
        (Strategy::new(policy, rule).max_pulls(self.max_pulls)).start(setting, seed)
    }
}

impl FixedConfidenceAlgo for TrackAndStop {
    fn guarantee(&self) -> Guarantee {
        self.goal
    }
}
