//! Top-two sampling with a published threshold.

use crate::algorithm::{Algorithm, DEFAULT_MAX_PULLS, FixedConfidenceAlgo, inherent_run};
use crate::confidence::check_pairs;
use crate::error::Result;
use crate::instance::Setting;
use crate::outcome::Guarantee;
use crate::strategy::stopping::Threshold;
use crate::strategy::{Engine, TopTwoParts, options};

/// Top-two sampling that stops when the likelihood ratios reach a published threshold.
///
/// It is the baseline to compare with. [`with_confidence`](crate::with_confidence) allows for
/// drift, and stops sooner than any threshold here that has a proof.
///
/// # Guarantee
/// On two-valued, bounded or subgaussian rewards that do not drift, the chance of certifying an arm
/// more than `epsilon` below the k-th best is at most `delta`. With
/// [`heuristic`](Self::heuristic) there is no guarantee.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut coins = Bandit::bernoulli(&[0.2, 0.8, 0.3])?;
/// let outcome = TopTwo::new(1e-9).run(&mut coins, &mut rand::rng())?;
/// assert_eq!(outcome.certified(), Some(1));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// A pull takes `k + log n` time, amortised, and allocates nothing. It refuses a `k (n - k)` above
/// 2^26. For a `k` in the thousands use [`Lucb`](crate::Lucb).
///
/// # Source
/// The stopping rule is that of Garivier and Kaufmann 2016. It departs from the usual top-two
/// algorithms in two ways: [`TopTwoSampling`](crate::strategy::sampling::TopTwoSampling)
/// picks the challenger by a normal approximation, and
/// a challenger that has reached the threshold is pulled again only if the data cast doubt on it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TopTwo {
    goal: Guarantee,
    threshold: Threshold,
    max_pulls: u64,
}

impl TopTwo {
    /// Certifies the best arm, and errs with a chance of at most `delta`.
    pub fn new(delta: f64) -> Self {
        Self {
            goal: Guarantee::best_arm(delta),
            threshold: Threshold::Published,
            max_pulls: DEFAULT_MAX_PULLS,
        }
    }

    /// Uses the threshold `log((1 + log t) / delta)`, which is common and has no proof.
    #[must_use]
    pub fn heuristic(self) -> Self {
        self.threshold(Threshold::Heuristic)
    }

    options!(epsilon, top, threshold, max_pulls);
    inherent_run!(Modelled);
}

impl Algorithm for TopTwo {
    type Search = Engine<TopTwoParts<false>>;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        check_pairs(self.goal.rank, setting.arms())?;
        let parts = TopTwoParts::with(self.goal, Some(self.threshold));
        Engine::new(parts, self.max_pulls, setting, seed)
    }
}

impl FixedConfidenceAlgo for TopTwo {
    fn guarantee(&self) -> Guarantee {
        self.goal
    }
}
