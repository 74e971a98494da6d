//! Top-two sampling with a published threshold.

use crate::algorithm::DEFAULT_MAX_PULLS;
use crate::outcome::Guarantee;
use crate::strategy::contest::Standard;
use crate::strategy::stopping::Threshold;

/// Top-two sampling that stops when the likelihood ratios reach a published threshold.
///
/// It is the baseline to compare with. [`with_confidence`](crate::with_confidence) samples the
/// same way, gives the same guarantee, and stops sooner.
///
/// # Guarantee
/// That of [`with_confidence`](crate::with_confidence), for two-valued, bounded or subgaussian
/// rewards. With [`heuristic`](Self::heuristic) there is none.
///
/// ```
/// use bestarm::prelude::*;
///
/// let mut coins = Bandit::bernoulli(&[0.2, 0.8, 0.3])?;
/// let outcome = TopTwo::new(1e-6).run(&mut coins, &mut rand::rng())?;
/// assert_eq!(outcome.certified(), Some(1));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// As for [`with_confidence`](crate::with_confidence).
///
/// # Source
/// The stopping rule is that of Garivier and Kaufmann 2016. It departs from the usual top-two
/// algorithms in two ways: [`TopTwoSampling`](crate::strategy::sampling::TopTwoSampling) picks
/// the challenger by a normal approximation, and a challenger whose likelihood ratio has once
/// reached the threshold is pulled no more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TopTwo {
    guarantee: Guarantee,
    standard: Standard,
    max_pulls: u64,
}

impl TopTwo {
    /// Errs with probability at most `delta`.
    pub fn new(delta: f64) -> Self {
        Self {
            guarantee: Guarantee::best_arm(delta),
            standard: Standard::Ratio(Threshold::Published),
            max_pulls: DEFAULT_MAX_PULLS,
        }
    }

    /// Uses the threshold `log((1 + log t) / delta)`, which is common and has no proof.
    #[must_use]
    pub fn heuristic(self) -> Self {
        self.threshold(Threshold::Heuristic)
    }

    /// Uses `threshold` in place of [`Threshold::Published`].
    #[must_use]
    pub fn threshold(self, threshold: Threshold) -> Self {
        Self {
            standard: Standard::Ratio(threshold),
            ..self
        }
    }
}

/// The options and traits of a top-two race, for a struct with the fields of [`TopTwo`].
macro_rules! race_preset {
    ($preset:ident) => {
        impl $preset {
            /// Accepts an arm whose mean is within `epsilon` of the best, in the rewards' units.
            #[must_use]
            pub fn epsilon(self, epsilon: f64) -> Self {
                let guarantee = Guarantee {
                    epsilon,
                    ..self.guarantee
                };
                Self { guarantee, ..self }
            }

            /// Certifies the best `top` arms, which [`Outcome::top`](crate::Outcome::top) lists.
            #[must_use]
            pub fn top(self, top: usize) -> Self {
                let guarantee = Guarantee {
                    rank: top,
                    ..self.guarantee
                };
                Self { guarantee, ..self }
            }

            /// Gives up, without a certificate, after this many pulls in place of
            /// [`DEFAULT_MAX_PULLS`].
            #[must_use]
            pub fn max_pulls(self, max_pulls: u64) -> Self {
                Self { max_pulls, ..self }
            }

            $crate::algorithm::inherent_run!(Modelled);
        }

        impl $crate::Algorithm for $preset {
            type Search = $crate::strategy::sampling::Race;

            fn start(&self, setting: $crate::Setting, seed: u64) -> $crate::Result<Self::Search> {
                let race =
                    $crate::strategy::sampling::TopTwoSampling::race(self.guarantee, self.standard);
                race.max_pulls(self.max_pulls).start(setting, seed)
            }
        }

        impl $crate::FixedConfidenceAlgo for $preset {
            fn guarantee(&self) -> Guarantee {
                self.guarantee
            }
        }
    };
}
pub(super) use race_preset;

race_preset!(TopTwo);
