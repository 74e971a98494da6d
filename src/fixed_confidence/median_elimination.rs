//! Median Elimination.

use super::naive::pulls_to_order;
use super::pac::{check_cost, check_goal, schedule_methods};
use crate::algorithm::{Algorithm, DEFAULT_MAX_PULLS, FixedConfidenceAlgo, inherent_run};
use crate::elimination::{EliminationSearch, Round, Schedule, Scheduler, shrink};
use crate::error::Result;
use crate::instance::Setting;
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
/// On `sigma`-subgaussian rewards that do not drift, the chance of certifying an arm more than
/// `epsilon` below the k-th best is at most `delta`.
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

    options!(epsilon, top);
    schedule_methods!();
    inherent_run!(Modelled);
}

impl Scheduler for MedianElimination {
    fn plan(&self, setting: Setting, schedule: &mut Schedule) -> Result<()> {
        let (arms, sigma) = (
            setting.arms(),
            check_goal(self.goal, setting, "Median Elimination")?,
        );
        let Guarantee {
            delta,
            epsilon,
            rank,
            ..
        } = self.goal;
        plan_halves((arms, rank), epsilon / sigma, -delta.ln(), schedule);
        check_cost(schedule, self.max_pulls)
    }

    fn goal(&self) -> Option<Guarantee> {
        Some(self.goal)
    }
}

impl Algorithm for MedianElimination {
    type Search = EliminationSearch<Self>;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        EliminationSearch::start(*self, setting, seed)
    }
}

impl FixedConfidenceAlgo for MedianElimination {
    fn guarantee(&self) -> Guarantee {
        self.goal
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
