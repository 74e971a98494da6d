//! The naive PAC algorithm.

use super::pac::{check_cost, check_goal, schedule_methods};
use crate::algorithm::{Algorithm, DEFAULT_MAX_PULLS, FixedConfidenceAlgo, inherent_run};
use crate::elimination::{EliminationSearch, Round, Schedule, Scheduler};
use crate::error::Result;
use crate::instance::Setting;
use crate::outcome::Guarantee;
use crate::strategy::options;
use std::f64::consts::LN_2;

/// Pulls every arm a fixed number of times, and certifies the best sample mean.
///
/// Use it when all pulls have to be planned in advance: it is the classic sample size
/// calculation. [`with_confidence`](crate::with_confidence) adapts, and needs far fewer unless
/// most arms are within epsilon of the best. It needs a positive [`epsilon`](Self::epsilon).
///
/// # Guarantee
/// On `sigma`-subgaussian rewards that do not drift, the chance of certifying an arm more than
/// `epsilon` below the k-th best is at most `delta`.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let algorithm = NaivePac::new(0.05).epsilon(0.1);
/// assert_eq!(algorithm.schedule(10, 0.5)?.total_pulls(), 11_990);
/// let mut coins = Bandit::bernoulli(&[0.3, 0.7, 0.4])?;
/// assert_eq!(algorithm.run(&mut coins, &mut rand::rng())?.certified(), Some(1));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// ⌈8 sigma² ln(2n / delta) / epsilon²⌉ pulls of each arm, in one round.
///
/// # Source
/// Even-Dar, Mannor and Mansour (2002), as Theorem 3.1 of Stephens (2022).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NaivePac {
    goal: Guarantee,
    max_pulls: u64,
    is_pairwise: bool,
}

impl NaivePac {
    /// Errs with a chance of at most `delta`, once it has an [`epsilon`](Self::epsilon).
    pub fn new(delta: f64) -> Self {
        Self {
            goal: Guarantee::best_arm(delta),
            max_pulls: DEFAULT_MAX_PULLS,
            is_pairwise: false,
        }
    }

    options!(epsilon, top);
    schedule_methods!();
    inherent_run!(Modelled);

    /// Pulls each arm ⌈4 sigma² ln(k (n - k) / delta) / epsilon²⌉ times. That is proven too, by
    /// bounding the differences of pairs, and for the best arm it is under half as many.
    #[must_use]
    pub fn pairwise(self) -> Self {
        Self {
            is_pairwise: true,
            ..self
        }
    }
}

impl Scheduler for NaivePac {
    fn plan(&self, setting: Setting, schedule: &mut Schedule) -> Result<()> {
        let (arms, sigma) = (
            setting.arms(),
            check_goal(self.goal, setting, "the naive PAC algorithm")?,
        );
        let Guarantee {
            delta,
            epsilon,
            rank,
            ..
        } = self.goal;
        let rounds = schedule.reset(rank, false);
        if arms > rank {
            let nats = if self.is_pairwise {
                (rank as f64 * (arms - rank) as f64).ln() - delta.ln()
            } else {
                2.0 * (LN_2 + (arms as f64).ln() - delta.ln())
            };
            rounds.push(Round {
                survivors: arms,
                pulls: pulls_to_order(epsilon / sigma, nats),
            });
        }
        check_cost(schedule, self.max_pulls)
    }

    fn goal(&self) -> Option<Guarantee> {
        Some(self.goal)
    }
}

impl Algorithm for NaivePac {
    type Search = EliminationSearch<Self>;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        EliminationSearch::start(*self, setting, seed)
    }
}

impl FixedConfidenceAlgo for NaivePac {
    fn guarantee(&self) -> Guarantee {
        self.goal
    }
}

/// The pulls of each of two arms, `gap` sigmas apart, after which their sample means are out of
/// order with a chance of at most `exp(-nats)`. It saturates.
pub(super) fn pulls_to_order(gap: f64, nats: f64) -> u64 {
    ((4.0 * nats / (gap * gap)).ceil() as u64).max(1)
}
