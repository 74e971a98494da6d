//! The standard ways to rank arms.

use super::{Recommendation, Tally};
use crate::algorithm::SearchRng;
use crate::outcome::Standing;
use rand::RngExt;

/// Recommends the arm with the best sample mean.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BestMean;

impl Recommendation for BestMean {
    fn rank(&self, _: &Tally, _: &mut SearchRng, standings: &mut [Standing]) {
        for arm in standings {
            arm.merit = arm.mean_or_least();
        }
    }
}

/// Recommends the arm with the most rewards.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MostPulled;

impl Recommendation for MostPulled {
    fn rank(&self, _: &Tally, _: &mut SearchRng, standings: &mut [Standing]) {
        for arm in standings {
            arm.merit = arm.rewards.weight();
        }
    }
}

/// Recommends an arm at random, in proportion to its pulls. The simple regret is then the
/// policy's cumulative regret divided by the budget.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Proportional;

impl Recommendation for Proportional {
    fn rank(&self, _: &Tally, rng: &mut SearchRng, standings: &mut [Standing]) {
        // Of exponential clocks whose rates are the counts, each rings first in proportion.
        for arm in standings {
            let clock: f64 = rng.sample(rand_distr::Exp1);
            arm.merit = arm.rewards.weight() / clock.max(1e-200);
        }
    }
}
