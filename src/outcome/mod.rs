//! What a run found.

mod certify;
mod display;
mod gaps;
mod guarantee;
mod report;

pub use display::Table;
pub use guarantee::{Guarantee, Question, Scope};
pub use report::{Report, Standing, StopReason};

use crate::instance::Problem;
use crate::numeric::lot;
use crate::stats::Summary;
use std::cmp::Ordering;

/// The recommendation of a run, and the rewards behind it, in the user's own units and sign.
///
/// It prints as a table with a verdict; see [`Outcome::table`].
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    problem: Problem,
    seed: u64,
    report: Report,
    best: usize,
}

impl Outcome {
    /// The outcome of the report that `fill` writes. `seed` breaks ties in the ranking.
    pub(crate) fn new(problem: Problem, seed: u64, fill: impl FnOnce(&mut Report)) -> Self {
        let mut outcome = Self::blank();
        outcome.refill(problem, seed, fill);
        outcome
    }

    /// Buffers to [`refill`](Self::refill).
    pub(crate) fn blank() -> Self {
        Self {
            problem: Problem::new(0),
            seed: 0,
            report: Report::default(),
            best: 0,
        }
    }

    #[inline]
    pub(crate) fn refill(&mut self, problem: Problem, seed: u64, fill: impl FnOnce(&mut Report)) {
        (self.problem, self.seed) = (problem, seed);
        self.report.clear();
        fill(&mut self.report);
        // A user's own search may report on too few arms, or too many.
        self.report
            .standings
            .resize(problem.arms(), Standing::default());
        let standings = &self.report.standings;
        let merit = standings.iter().fold(f64::NEG_INFINITY, |most, arm| {
            if arm.merit > most { arm.merit } else { most }
        });
        let leaders = (0..standings.len()).filter(|&arm| standings[arm].merit_or_least() == merit);
        self.best = leaders.min_by(|&a, &b| self.rank_order(a, b)).unwrap_or(0);
    }

    /// The recommended arm.
    pub fn best(&self) -> usize {
        self.best
    }

    /// The recommended arms, best first: as many as the algorithm's `top` asked for.
    pub fn top(&self) -> Vec<usize> {
        self.leading(self.report.top)
    }

    /// Every arm, best first.
    ///
    /// The order is the algorithm's own, so an arm that was dropped early on a few lucky
    /// rewards does not outrank the recommendation.
    pub fn ranking(&self) -> Vec<usize> {
        self.leading(usize::MAX)
    }

    /// The arms of the answer, best first: the best one, the top `k`, or all that beat the value
    /// or the control, which may be none.
    pub fn selected(&self) -> Vec<usize> {
        self.leading(self.report.top)
    }

    /// Whether a stopping rule has certified the [answer](Self::selected).
    pub fn is_certified(&self) -> bool {
        self.guarantee().is_some()
    }

    /// The winner, if one arm was asked for and a stopping rule has certified it.
    ///
    /// A certificate for the top `k`, or for the arms that beat a value or a control, proves no
    /// arm the best, so this is then `None`. Use [`is_certified`](Self::is_certified) and
    /// [`selected`](Self::selected).
    pub fn certified(&self) -> Option<usize> {
        let is_one_arm = self.report.top == 1 && self.report.question == Question::Best;
        (is_one_arm && self.is_certified()).then_some(self.best)
    }

    /// What the certificate promises, if there is one.
    pub fn guarantee(&self) -> Option<Guarantee> {
        self.report
            .goal
            .filter(|_| self.report.stop == StopReason::Certified)
    }

    /// Whether the run used parameters that have no proof.
    pub fn is_heuristic(&self) -> bool {
        self.report.heuristic
    }

    /// Why the run stopped, if it has.
    pub fn stop_reason(&self) -> StopReason {
        self.report.stop
    }

    /// The problem that was solved.
    pub fn problem(&self) -> Problem {
        self.problem
    }

    /// The pulls spent in all.
    pub fn pulls(&self) -> u64 {
        self.report
            .standings
            .iter()
            .fold(0, |pulls, arm| pulls.saturating_add(arm.rewards.count()))
    }

    /// The pulls spent on each arm.
    pub fn counts(&self) -> Vec<u64> {
        self.report
            .standings
            .iter()
            .map(|arm| arm.rewards.count())
            .collect()
    }

    /// The mean of all the rewards of each arm; `None` for an arm that has none.
    pub fn means(&self) -> Vec<Option<f64>> {
        (0..self.report.standings.len())
            .map(|arm| self.mean(arm))
            .collect()
    }

    /// The mean of all the rewards of `arm`, if it has any.
    pub fn mean(&self, arm: usize) -> Option<f64> {
        self.summary(arm)
            .filter(|rewards| rewards.count() > 0)
            .map(|rewards| rewards.mean())
    }

    /// The count, mean and variance of the rewards of `arm`, if there is such an arm.
    pub fn summary(&self, arm: usize) -> Option<Summary> {
        self.report
            .standings
            .get(arm)
            .map(|arm| self.problem.orient(arm.rewards))
    }

    /// The state machine's own report, in which higher is better.
    pub(crate) fn report(&self) -> &Report {
        &self.report
    }

    /// The first `count` arms of the ranking.
    fn leading(&self, count: usize) -> Vec<usize> {
        if count == 1 {
            return vec![self.best];
        }
        let mut arms: Vec<usize> = (0..self.report.standings.len()).collect();
        if count < arms.len() {
            arms.select_nth_unstable_by(count, |&a, &b| self.rank_order(a, b));
            arms.truncate(count);
        }
        arms.sort_unstable_by(|&a, &b| self.rank_order(a, b));
        arms
    }

    /// By merit, then by mean, then by lot.
    fn rank_order(&self, a: usize, b: usize) -> Ordering {
        let standings = &self.report.standings;
        // Adding zero turns -0 into 0, which `total_cmp` would tell apart.
        let merit = |arm: usize| -> f64 { standings[arm].merit_or_least() + 0.0 };
        let mean = |arm: usize| -> f64 { standings[arm].mean_or_least() + 0.0 };
        merit(b)
            .total_cmp(&merit(a))
            .then_with(|| mean(b).total_cmp(&mean(a)))
            .then_with(|| lot(self.seed, a as u64).cmp(&lot(self.seed, b as u64)))
    }
}
