//! Judging an outcome against the true means.

use super::results::Trial;
use crate::error::{Result, check_epsilon, require_condition};
use crate::instance::Simulated;
use crate::numeric::lot;
use crate::outcome::{Outcome, StopReason};

/// Compares recommendations with the true means, signed so that higher is better.
pub(super) struct Judge {
    means: Vec<f64>,
    best_first: Vec<f64>,
    epsilon: Option<f64>,
}

impl Judge {
    pub(super) fn new(instance: &impl Simulated, epsilon: Option<f64>) -> Result<Self> {
        let problem = instance.problem();
        let arms = problem.setting()?.arms();
        let mut means = instance.true_means()?;
        require_condition(
            "a simulation",
            means.len() == arms,
            "one true mean for each arm",
        )?;
        means
            .iter_mut()
            .for_each(|mean| *mean = problem.orient_value(*mean));
        let mut best_first = means.clone();
        best_first.sort_unstable_by(|a, b| b.total_cmp(a));
        Ok(Self {
            means,
            best_first,
            epsilon: epsilon.map(check_epsilon).transpose()?,
        })
    }

    #[inline]
    pub(super) fn assess(&self, outcome: &Outcome) -> Trial {
        let report = outcome.report();
        let worst_chosen = match report.top {
            1 => self.means[outcome.best()],
            _ => outcome
                .top()
                .iter()
                .fold(f64::MAX, |worst, &arm| worst.min(self.means[arm])),
        };
        let shortfall = |rank: usize| -> f64 {
            self.best_first[rank.clamp(1, self.means.len()) - 1] - worst_chosen
        };
        let (rank, epsilon) = report
            .goal
            .map_or((report.top, 0.0), |goal| (goal.rank, goal.epsilon));
        Trial {
            regret: shortfall(report.top).abs(),
            pulls: outcome.pulls(),
            is_wrong: shortfall(rank) > self.epsilon.unwrap_or(epsilon),
            is_certified: report.stop == StopReason::Certified,
            is_capped: report.stop == StopReason::PullCap,
        }
    }

    pub(super) fn fingerprint(&self, seed: u64) -> u64 {
        self.means
            .iter()
            .chain(&self.epsilon)
            .fold(seed, |hash, value| lot(hash, value.to_bits()))
    }
}
