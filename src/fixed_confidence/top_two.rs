//! Top-two sampling with a published threshold.

use super::preset::{Certifying, OwnVerdict, strategy_preset};
use crate::algorithm::DEFAULT_MAX_PULLS;
use crate::confidence::check_pairs;
use crate::outcome::Guarantee;
use crate::strategy::contest::Standard;
use crate::strategy::sampling::TopTwoSampling;
use crate::strategy::stopping::Threshold;
use crate::strategy::{BestMean, options};

/// Top-two sampling that stops when the likelihood ratios reach a published threshold.
///
/// It is the baseline to compare with. [`with_confidence`](crate::with_confidence) samples the
/// same way, gives the same guarantee, and stops sooner.
///
/// # Guarantee
/// That of [`with_confidence`](crate::with_confidence), for two-valued, bounded or subgaussian
/// rewards. With [`heuristic`](Self::heuristic) there is none.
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
/// As for [`with_confidence`](crate::with_confidence).
///
/// # Source
/// The stopping rule is that of Garivier and Kaufmann 2016. It departs from the usual top-two
/// algorithms in two ways: [`TopTwoSampling`] picks the challenger by a normal approximation, and
/// a challenger that has reached the threshold is pulled again only if the data cast doubt on it.
#[derive(Clone, Copy, Debug, PartialEq)]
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

    options!(epsilon, top, threshold);

    fn parts(&self) -> (TopTwoSampling, OwnVerdict, BestMean) {
        let Self {
            goal, threshold, ..
        } = *self;
        let policy = TopTwoSampling::judged(Standard::Ratio {
            delta: goal.delta,
            threshold,
        });
        (
            policy,
            OwnVerdict {
                goal,
                is_heuristic: threshold == Threshold::Heuristic,
            },
            BestMean,
        )
    }
}

strategy_preset!(TopTwo: TopTwoSampling, OwnVerdict, BestMean; check_pairs);

impl Certifying for TopTwoSampling {
    #[inline]
    fn verdict(&self) -> Option<&[usize]> {
        self.leaders_if_certified()
    }
}
