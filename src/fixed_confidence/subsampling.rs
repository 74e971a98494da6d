//! Subsampling Median Elimination.

use super::median_elimination::plan_halves;
use super::pac::{check_cost, check_goal, schedule_methods};
use crate::algorithm::{Algorithm, DEFAULT_MAX_PULLS, FixedConfidenceAlgo, inherent_run};
use crate::elimination::{EliminationSearch, Schedule, Scheduler};
use crate::error::Result;
use crate::instance::Setting;
use crate::outcome::Guarantee;
use crate::strategy::options;
use std::f64::consts::LN_2;

/// Finds one arm about as good as the m-th best, at a cost that depends on n/m and not on n.
///
/// It draws ⌈(n/m) ln(2 / delta)⌉ arms with replacement, and runs
/// [`MedianElimination`](crate::MedianElimination) on the draws at `delta / 2`. Use it when good
/// arms are plentiful and there are too many arms to try them all. It needs a positive
/// [`epsilon`](Self::epsilon).
///
/// # Guarantee
/// On `sigma`-subgaussian rewards, the chance of certifying an arm more than `epsilon` below the
/// m-th best is at most `delta`. The outcome's guarantee has m as its rank.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// // One of the best tenth of 1,000 arms, to within 0.1.
/// let algorithm = SubsamplingMedianElimination::new(0.05, 100).epsilon(0.1);
/// let means: Vec<f64> = (0..1_000).map(|arm| f64::from(arm) / 1_000.0).collect();
/// let outcome = algorithm.run(&mut Bandit::bernoulli(&means)?, &mut rand::rng())?;
/// assert_eq!(outcome.pulls(), 2_249_304);
/// assert!(outcome.counts().iter().filter(|&&count| count > 0).count() <= 37);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// That of Median Elimination on the draws, which are the arms of its
/// [`schedule`](Self::schedule).
///
/// # Source
/// Chaudhuri and Kalyanakrishnan (2017), as Algorithm 5 and Theorem 3.12 of Stephens (2022).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SubsamplingMedianElimination {
    goal: Guarantee,
    max_pulls: u64,
}

impl SubsamplingMedianElimination {
    /// Any of the `top` best arms will do; that is m.
    pub fn new(delta: f64, top: usize) -> Self {
        Self {
            goal: Guarantee {
                rank: top,
                ..Guarantee::best_arm(delta)
            },
            max_pulls: DEFAULT_MAX_PULLS,
        }
    }

    options!(epsilon);
    schedule_methods!();
    inherent_run!(Modelled);
}

impl Scheduler for SubsamplingMedianElimination {
    const SUBSAMPLES: bool = true;

    fn plan(&self, setting: Setting, schedule: &mut Schedule) -> Result<()> {
        let (arms, sigma) = (
            setting.arms(),
            check_goal(self.goal, setting, "Subsampling Median Elimination")?,
        );
        let Guarantee {
            delta,
            epsilon,
            rank,
            ..
        } = self.goal;
        let nats = LN_2 - delta.ln();
        let draws = (arms as f64 / rank as f64 * nats).ceil() as usize;
        plan_halves(
            (if arms > 1 { draws } else { 1 }, 1),
            epsilon / sigma,
            nats,
            schedule,
        );
        check_cost(schedule, self.max_pulls)
    }

    fn goal(&self) -> Option<Guarantee> {
        Some(self.goal)
    }
}

impl Algorithm for SubsamplingMedianElimination {
    type Search = EliminationSearch<Self>;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        EliminationSearch::start(*self, setting, seed)
    }
}

impl FixedConfidenceAlgo for SubsamplingMedianElimination {
    fn guarantee(&self) -> Guarantee {
        self.goal
    }
}
