//! Median Elimination.

use super::naive::pulls_to_order;
use super::preset::pac_preset;
use crate::algorithm::DEFAULT_MAX_PULLS;
use crate::elimination::{Round, Schedule, shrink};
use crate::outcome::Guarantee;
use crate::strategy::options;
use std::f64::consts::LN_2;

/// Halves the arms in rounds, on a schedule whose cost has no factor ln n.
///
/// It is of theoretical interest. Its constants are so large that [`NaivePac`](crate::NaivePac)
/// costs less at any number of arms that fits in memory. It needs a positive
/// [`epsilon`](Self::epsilon).
///
/// # Guarantee
/// On `sigma`-subgaussian rewards, the chance of certifying an arm more than `epsilon` below the
/// k-th best is at most `delta`.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let algorithm = MedianElimination::new(0.05).epsilon(0.1);
/// assert_eq!(algorithm.schedule(8, 0.5)?.total_pulls(), 186_080);
/// let mut coins = Bandit::bernoulli(&[0.3, 0.7, 0.4])?;
/// assert_eq!(algorithm.run(&mut coins, &mut rand::rng())?.certified(), Some(1));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// Round r, from 0, pulls each survivor ⌈4 sigma² ln(3 / delta_r) / epsilon_r²⌉ times, where
/// epsilon_r = (epsilon / 4)(3/4)^r and delta_r = delta / 2^(r + 1). For the top k, a round that
/// cuts s arms to s' has k (s - k) / (s' - k + 1) in place of the 3, if that is larger.
///
/// # Source
/// Even-Dar, Mannor and Mansour (2002), as Algorithm 1 and Theorem 3.3 of Stephens (2022). Each
/// round keeps exactly the better half, and the last survivor is returned.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MedianElimination {
    goal: Guarantee,
    max_pulls: u64,
}

impl MedianElimination {
    /// Errs with a chance of at most `delta`, once it has an [`epsilon`](Self::epsilon).
    pub fn new(delta: f64) -> Self {
        Self {
            goal: Guarantee::best_arm(delta),
            max_pulls: DEFAULT_MAX_PULLS,
        }
    }

    options!(top);

    fn fill(&self, arms: usize, sigma: f64, schedule: &mut Schedule) {
        let Guarantee {
            delta,
            epsilon,
            rank,
            ..
        } = self.goal;
        plan_halves((arms, rank), epsilon / sigma, -delta.ln(), schedule);
    }
}

/// The schedule that finds the `top` of `arms` to within `tolerance` sigmas, and errs with a
/// chance of at most `exp(-nats)`.
pub(super) fn plan_halves(
    (arms, top): (usize, usize),
    tolerance: f64,
    mut nats: f64,
    schedule: &mut Schedule,
) {
    let rounds = schedule.reset(top, false);
    let mut gap = tolerance / 4.0;
    for survivors in shrink(arms, top, 2) {
        let upsets = survivors.div_ceil(2).max(top) - top + 1;
        let shares = top as f64 * (survivors - top) as f64 / upsets as f64;
        nats += LN_2;
        let pulls = pulls_to_order(gap, nats + shares.max(3.0).ln());
        rounds.push(Round { survivors, pulls });
        gap *= 0.75;
    }
}

pac_preset!(MedianElimination, "Median Elimination", subsamples: false);
