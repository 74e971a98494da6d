//! What the two front doors take in simulation.
//!
//! Both pull in growing batches, so on coins and normal arms a run's time depends on the arms and
//! hardly on the pulls.

use super::Planner;
use super::guess::GuessedArms;
use crate::error::{Error, MAX_PULLS, Result};
use crate::fixed_budget::with_budget;
use crate::fixed_confidence::with_confidence;
use crate::outcome::Question;
use crate::simulation::{Estimate, MAX_TRIALS, MonteCarlo, Results};
use std::ops::Range;

/// A run to a certificate takes about this many times as long as one on a fixed budget.
const CERTIFICATE_WORK: f64 = 40.0;

/// This many rewards, drawn one by one, take a unit of work.
const PULLS_PER_WORK: f64 = 30.0;

/// Enough runs to a certificate for a standard error near 1%.
const MOST_CERTIFICATES: u64 = 2_000;

/// The runs that show how long a certificate takes, and the fewest that have a standard error.
const PILOT_RUNS: u64 = 2;

/// The errors to expect in the search's first stage.
const FIRST_ERRORS: f64 = 4.0;

/// It ends once the budget's standard error is this part of it. A guess at the means is never as close.
const PRECISION: f64 = 0.025;

/// Puts the planner's question and costs to either door.
macro_rules! asked {
    ($door:expr, $planner:expr) => {{
        let door = $door.top($planner.goal.top).costs(&$planner.costs[..]);
        match $planner.goal.question {
            Question::Best | Question::CheapestWithin { .. } => door,
            Question::BetterThan { value } => door.better_than(value),
            Question::BetterThanArm { control, margin } => door.better_than_arm_by(control, margin),
        }
    }};
}

pub(super) struct Simulation<'a> {
    planner: &'a Planner,
    arms: &'a GuessedArms,
    /// The error to reach, or delta.
    level: f64,
    least_pulls: f64,
    /// What the cheapest pull costs.
    cheapest: f64,
}

impl<'a> Simulation<'a> {
    pub(super) fn new(
        planner: &'a Planner,
        arms: &'a GuessedArms,
        level: f64,
        least_pulls: f64,
    ) -> Self {
        Self {
            planner,
            arms,
            level,
            least_pulls,
            cheapest: planner
                .costs
                .iter()
                .copied()
                .reduce(f64::min)
                .unwrap_or(1.0),
        }
    }

    /// The mean cost of a certificate.
    pub(super) fn pulls(&self) -> Result<Option<Estimate>> {
        let work = self.planner.max_work as f64;
        if self.runs(work, CERTIFICATE_WORK, self.least_pulls) < PILOT_RUNS {
            return Ok(None);
        }
        let most_pulls = if self.planner.is_parametric() {
            f64::INFINITY
        } else {
            work * PULLS_PER_WORK / PILOT_RUNS as f64
        };
        let cap = ((most_pulls * self.cheapest) as u64).min(MAX_PULLS);
        let door = with_confidence(self.level).epsilon(self.planner.goal.epsilon);
        let door = asked!(door.max_pulls(cap), self.planner);
        let certify = |runs: Range<u64>| -> Result<Option<Results>> {
            match self.experiment(runs).run(&door, self.arms) {
                Err(Error::BudgetTooSmall { .. }) => Ok(None),
                results => results.map(|results| {
                    (results.certified().hits() == results.trials()).then_some(results)
                }),
            }
        };
        let Some(mut results) = certify(0..PILOT_RUNS)? else {
            return Ok(None);
        };
        let runs = self.runs(work, CERTIFICATE_WORK, results.pulls().mean);
        if runs > PILOT_RUNS {
            let Some(rest) = certify(PILOT_RUNS..runs.min(MOST_CERTIFICATES))? else {
                return Ok(None);
            };
            results.merge(&rest)?;
        }
        Ok(Some(results.cost()))
    }

    /// The budget at which the error is the level, where a guess's error is `guessing`.
    ///
    /// The logarithm of a guess's error over the algorithm's grows about in proportion to the
    /// budget. Each stage rescales the budget accordingly, and once that settles, the stages grow.
    pub(super) fn budget(&self, guessing: f64) -> Result<Option<Estimate>> {
        let one_each = match &self.planner.costs[..] {
            [] => self.planner.guess.arms() as f64,
            costs => costs.iter().sum::<f64>().ceil(),
        };
        let fewest = Estimate {
            mean: one_each,
            standard_error: 0.0,
        };
        if guessing <= self.level {
            return Ok(Some(fewest));
        }
        let wanted = (guessing / self.level).ln();
        let (mut budget, mut estimate) = ((self.least_pulls * self.cheapest).max(one_each), None);
        let (mut done, mut runs) = (0, (FIRST_ERRORS / self.level).max(20.0) as u64);
        let mut work = self.planner.max_work as f64;
        while runs
            <= self
                .runs(work, 1.0, budget / self.cheapest)
                .min(MAX_TRIALS - done)
            && budget <= MAX_PULLS as f64
        {
            let door = asked!(with_budget(budget as u64), self.planner);
            let errors = self
                .experiment(done..done + runs)
                .run(&door, self.arms)?
                .errors();
            done += runs;
            work -= runs as f64 * self.work_of_a_run(1.0, budget / self.cheapest);
            let factor = wanted / (guessing / errors.value()).ln().max(0.0);
            let is_enough = budget < one_each + 1.0 && factor <= 1.0;
            budget = (budget * factor.clamp(0.5, 3.0)).max(one_each);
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
            let left = self.runs(work, 1.0, budget / self.cheapest);
            if spread <= PRECISION || left < runs {
                break;
            }
            let last = left.min((runs as f64 * (spread / PRECISION).powi(2)).ceil() as u64 + 1);
            runs = if last / 16 < runs { last } else { 4 * runs };
        }
        Ok(estimate)
    }

    /// The runs of this many `pulls` that `work` allows.
    fn runs(&self, work: f64, for_each_arm: f64, pulls: f64) -> u64 {
        if pulls > MAX_PULLS as f64 {
            return 0;
        }
        (work / self.work_of_a_run(for_each_arm, pulls)) as u64
    }

    fn work_of_a_run(&self, for_each_arm: f64, pulls: f64) -> f64 {
        let single_pulls = if self.planner.is_parametric() {
            0.0
        } else {
            pulls
        };
        for_each_arm * self.planner.guess.arms() as f64 + single_pulls / PULLS_PER_WORK
    }

    fn experiment(&self, runs: Range<u64>) -> MonteCarlo {
        MonteCarlo::range(runs)
            .seed(self.planner.seed)
            .epsilon(self.planner.goal.epsilon)
            .costs(&self.planner.costs)
    }
}
