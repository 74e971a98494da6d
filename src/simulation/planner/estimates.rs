//! What the two front doors take in simulation.
//!
//! Both pull in growing batches, so a run's time depends on the arms and hardly on the pulls.

use super::Planner;
use crate::complexity::Gaps;
use crate::error::{MAX_PULLS, Result};
use crate::fixed_budget::with_budget;
use crate::fixed_confidence::with_confidence;
use crate::instance::Simulated;
use crate::simulation::{Estimate, MonteCarlo};

/// A run to a certificate takes about this many times as long as one on a fixed budget.
const CERTIFICATE_WORK: u64 = 40;

/// Enough runs to a certificate for a standard error near 1%.
const MOST_CERTIFICATES: u64 = 2_000;

/// The errors to expect in the search's first stage, and in its last.
const FIRST_ERRORS: f64 = 4.0;
const LAST_ERRORS: f64 = 4_096.0;

pub(super) struct Simulation<'a> {
    planner: &'a Planner,
    gaps: &'a Gaps,
    /// The error to reach, or delta.
    level: f64,
    lower_bound: f64,
}

impl<'a> Simulation<'a> {
    pub(super) fn new(planner: &'a Planner, gaps: &'a Gaps, level: f64, lower_bound: f64) -> Self {
        Self {
            planner,
            gaps,
            level,
            lower_bound,
        }
    }

    /// The mean pulls to a certificate.
    pub(super) fn pulls(
        &self,
        bandit: &(impl Simulated + Clone + Sync),
    ) -> Result<Option<Estimate>> {
        let runs = (self.runs() / CERTIFICATE_WORK).min(MOST_CERTIFICATES);
        if runs < 2 {
            return Ok(None);
        }
        let algorithm = with_confidence(self.level).epsilon(self.planner.epsilon);
        let results = self
            .experiment(0..runs)
            .run(&algorithm.max_pulls(MAX_PULLS), bandit)?;
        Ok((results.capped().hits() == 0).then(|| results.pulls()))
    }

    /// The budget at which the error is the level.
    ///
    /// The logarithm of a guess's error over the algorithm's grows about in proportion to the
    /// budget. Each stage rescales the budget accordingly, and once that settles, the stages grow.
    pub(super) fn budget(
        &self,
        bandit: &(impl Simulated + Clone + Sync),
    ) -> Result<Option<Estimate>> {
        let arms = self.gaps.arms() as f64;
        let guessing = 1.0 - self.gaps.within(self.planner.epsilon) as f64 / arms;
        let fewest = Estimate {
            mean: self.gaps.arms() as f64,
            standard_error: 0.0,
        };
        if guessing <= self.level {
            return Ok(Some(fewest));
        }
        let wanted = (guessing / self.level).ln();
        let (mut budget, mut estimate) = (self.lower_bound.max(arms), None);
        let (mut done, mut runs) = (0, (FIRST_ERRORS / self.level).max(20.0) as u64);
        while runs <= self.runs() - done && budget <= MAX_PULLS as f64 {
            let algorithm = with_budget(budget as u64);
            let errors = self
                .experiment(done..done + runs)
                .run(&algorithm, bandit)?
                .errors();
            done += runs;
            let factor = wanted / (guessing / errors.value()).ln().max(0.0);
            let is_enough = budget < arms + 1.0 && factor <= 1.0;
            budget = (budget * factor.clamp(0.5, 3.0)).max(arms);
            if !is_enough && !(0.7..1.4).contains(&factor) {
                // Too far off to count. A rough earlier estimate stands if the work runs out.
                continue;
            }
            // The error falls at least as fast as a normal tail, whose argument is a square root.
            let expected = runs as f64 * self.level;
            let spread = 2.0 * ((1.0 - self.level) / expected).sqrt() / wanted;
            let standard_error = budget * spread;
            estimate = Some(if is_enough {
                fewest
            } else {
                Estimate {
                    mean: budget,
                    standard_error,
                }
            });
            let left = self.runs() - done;
            if expected >= LAST_ERRORS || left < runs {
                break;
            }
            runs = if left / 8 < runs { left } else { 4 * runs };
        }
        Ok(estimate)
    }

    /// The fixed-budget runs that the work allows.
    fn runs(&self) -> u64 {
        let is_reachable = self.lower_bound <= MAX_PULLS as f64;
        let runs = self.planner.max_work / self.gaps.arms() as u64;
        if is_reachable {
            runs.min(crate::simulation::MAX_TRIALS)
        } else {
            0
        }
    }

    fn experiment(&self, runs: std::ops::Range<u64>) -> MonteCarlo {
        MonteCarlo::range(runs)
            .seed(self.planner.seed)
            .epsilon(self.planner.epsilon)
    }
}
