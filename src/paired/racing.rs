//! Paired racing, as users configure it.

use super::race::PairedRacingSearch;
use crate::algorithm::{Algorithm, DEFAULT_MAX_PULLS, FixedConfidenceAlgo, inherent_run};
use crate::error::Result;
use crate::instance::Setting;
use crate::outcome::Guarantee;
use crate::strategy::options;

/// Scores the arms side by side on shared examples, drops each as soon as it is beaten, and
/// certifies the last one.
///
/// Scores must be binary or bounded, and a tighter range saves evaluations. For a fixed number
/// of evaluations use [`PairedHalving`](super::PairedHalving), and for rewards that share nothing
/// [`with_confidence`](crate::with_confidence).
///
/// # Guarantee
/// With probability at least `1 - delta`, it certifies no arm whose mean over all the examples
/// is more than epsilon below the best. The scores may be any fixed table: the chance is over
/// the order of the examples alone. The claim is about these examples, not about others like
/// them. Of arms that tie exactly, any may be certified.
///
/// [Retiring](crate::Study::retire) an arm that is still in the race, after the first example is
/// complete, ends the run without a certificate: that arm may have knocked out the best of the
/// rest.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// // Prompt `arm` solves the problems that are easy enough for it.
/// let solves = |arm: usize, problem: usize| problem % 100 < [60, 70, 40][arm];
/// let mut prompts = from_examples(3, 5_000, solves).binary();
/// let outcome = PairedRacing::new(1e-6).epsilon(0.01).run(&mut prompts, &mut rand::rng())?;
/// assert_eq!(outcome.certified(), Some(1));
/// assert!(outcome.pulls() < 1_500);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// At most `arms * examples` evaluations, in constant time each. Memory is about 300 bytes an
/// arm and 4 bytes an example, and no scores are stored.
///
/// # Source
/// This crate's own rule, proved in `docs/reference/shared-examples.md`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PairedRacing {
    goal: Guarantee,
    max_pulls: u64,
}

impl PairedRacing {
    /// The most arms in one race.
    pub const MAX_ARMS: usize = 1 << 20;

    /// Certifies the very best arm, and errs with a chance of at most `delta`.
    pub fn new(delta: f64) -> Self {
        Self {
            goal: Guarantee::best_arm(delta),
            max_pulls: DEFAULT_MAX_PULLS,
        }
    }

    options!(epsilon);

    /// Gives up, without a certificate, when one more example for every arm in the race would
    /// exceed this many evaluations. It has to cover the first example.
    #[must_use]
    pub fn max_pulls(self, max_pulls: u64) -> Self {
        Self { max_pulls, ..self }
    }

    inherent_run!(Modelled);
}

impl Algorithm for PairedRacing {
    type Search = PairedRacingSearch;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        PairedRacingSearch::start(self.goal, self.max_pulls, setting, seed)
    }
}

impl FixedConfidenceAlgo for PairedRacing {
    fn guarantee(&self) -> Guarantee {
        self.goal
    }
}
