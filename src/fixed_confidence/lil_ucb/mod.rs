//! lil'UCB.

mod dominance;
mod index;

use super::lil_radius::LilRadius;
use super::pull_bound::{deciding_gap, pulls_until_below};
use crate::algorithm::{Algorithm, DEFAULT_MAX_PULLS, FixedConfidenceAlgo, inherent_run};
use crate::complexity::Gaps;
use crate::error::{Result, require_condition};
use crate::instance::Setting;
use crate::outcome::Guarantee;
use crate::strategy::sampling::IndexPolicy;
use crate::strategy::{MostPulled, Strategy, StrategySearch, options};
use dominance::Dominance;
use index::{LilIndex, Tuning};

/// Pulls the arm with the highest upper confidence bound, until one arm has most of the pulls.
///
/// Its cost has no factor ln n, but with proven constants the best arm alone takes 16 times the
/// pulls of the rest, so [`with_confidence`](crate::with_confidence) needs far fewer. It has no
/// tolerance and no top k; [`Lucb`](crate::Lucb) has both.
///
/// The index of an arm with t rewards is its mean plus B(t). The run stops when some arm has at
/// least 1 + lambda times the pulls of all others.
///
/// | Constants | B(t) | w | lambda |
/// |---|---|---|---|
/// | proven | twice the [radius](crate::concentration::iterated_log_radius) at w | min(delta, 0.2) / 4 | 16 |
/// | [heuristic](Self::heuristic) | 1.5 sigma √(2 ln(ln(t + 2) / w) / t) | delta / 5 | 1 + 10/n |
/// | [original](Self::unproven_original) | 2.2 sigma √(2.02 ln(ln(1.01 t + 2) / w) / t) | (delta / 1005)^(1/1.01) | 9 |
///
/// # Guarantee
/// On `sigma`-subgaussian rewards with a unique best arm, with probability at least `1 - delta`,
/// it certifies that arm within [`pull_bound`](Self::pull_bound). If arms are retired from a
/// study, `delta` still bounds the chance of certifying any but the best that remains.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut coins = Bandit::bernoulli(&[0.3, 0.7, 0.4])?;
/// let outcome = LilUcb::new(1e-9).run(&mut coins, &mut rand::rng())?;
/// assert_eq!(outcome.certified(), Some(1));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// log n a pull. Past 127 pulls of an arm, B(t) comes from a table, and is rounded up by at most
/// 3 parts in a million.
///
/// # Source
/// Jamieson, Malloy, Nowak and Bubeck (2014), as Algorithm 3 of Stephens (2022). The default
/// constants are not the paper's, but ones for which the guarantee could be proved.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LilUcb {
    goal: Guarantee,
    max_pulls: u64,
    constants: Tuning,
}

impl LilUcb {
    /// Certifies the best arm, and errs with a chance of at most `delta`.
    pub fn new(delta: f64) -> Self {
        Self {
            goal: Guarantee::best_arm(delta),
            max_pulls: DEFAULT_MAX_PULLS,
            constants: Tuning::Proven,
        }
    }

    options!(max_pulls);
    inherent_run!(Modelled);

    /// The constants that are usual in practice. They have **no guarantee**, and on two close
    /// arms they do err more often than a small `delta`.
    #[must_use]
    pub fn heuristic(self) -> Self {
        Self {
            constants: Tuning::Heuristic,
            ..self
        }
    }

    /// The constants of Algorithm 3 in Stephens (2022). Its lambda of 9 is too small for the
    /// proof, so the outcome counts as heuristic.
    #[must_use]
    pub fn unproven_original(self) -> Self {
        Self {
            constants: Tuning::Original,
            ..self
        }
    }

    /// The pulls within which it stops, with probability at least `1 - delta`. It saturates at
    /// `u64::MAX`.
    ///
    /// With U the radius, that is 1 + 17 times the sum, over the arms of rank i > 1, of the first
    /// t with 2 U(t, w) + U(t, w / (i - 1)²) below the arm's gap.
    ///
    /// # Errors
    /// If a parameter makes no sense, the constants are not the proven ones, or the best arms tie.
    pub fn pull_bound(&self, gaps: &Gaps, sigma: f64) -> Result<u64> {
        let is_proven = self.constants == Tuning::Proven;
        require_condition("the bound of lil'UCB", is_proven, "the proven constants")?;
        gaps.require_unique_best("the bound of lil'UCB")?;
        if deciding_gap(self.goal, gaps, sigma)?.is_none() {
            return Ok(0);
        }
        let (delta, bonus) = (
            self.goal.delta,
            self.constants.bonus(self.goal.delta, sigma),
        );
        let pulls = |(better, &gap): (usize, &f64)| -> u64 {
            let own = LilRadius::proven(delta.min(0.2), 4.0 * (better as f64).powi(2), sigma);
            pulls_until_below(gap, |pulls| bonus.at(pulls) + own.at(pulls))
        };
        let others = gaps.gaps().iter().enumerate().skip(1).map(pulls);
        Ok(others
            .fold(0, u64::saturating_add)
            .saturating_mul(17)
            .saturating_add(1))
    }
}

impl Algorithm for LilUcb {
    type Search = StrategySearch<IndexPolicy<LilIndex>, Dominance, MostPulled>;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        let policy = IndexPolicy::new(LilIndex::new(self.goal.delta, self.constants));
        Strategy::new(policy, Dominance::new(self.goal.delta, self.constants))
            .recommend(MostPulled)
            .max_pulls(self.max_pulls)
            .start(setting, seed)
    }
}

impl FixedConfidenceAlgo for LilUcb {
    fn guarantee(&self) -> Guarantee {
        self.goal
    }
}
