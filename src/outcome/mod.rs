//! What a run found.

mod certify;
mod columns;
#[cfg(feature = "serde")]
mod data;
mod gaps;
mod guarantee;
mod guardrail;
mod names;
mod report;
mod table;
mod verdict;

pub use guarantee::{Guarantee, Question, Scope};
pub(crate) use guardrail::GuardrailReport;
pub use guardrail::{Constraints, Guardrail, MaybeConstraints};
pub use report::{Report, Standing, StopReason};
pub use table::Table;

use crate::instance::Problem;
use crate::numeric::lot;
use crate::stats::Summary;
use std::cmp::Ordering;

/// The recommendation of a run, and the rewards behind it, in the user's own units and sign.
///
/// It prints as a table with a verdict; see [`Outcome::table`]. With the `serde` feature it
/// serialises as plain data, and loading checks that data.
#[derive(Clone, Debug)]
pub struct Outcome {
    problem: Problem,
    seed: u64,
    report: Report,
    best: usize,
    /// The names of the first arms, if a study has any.
    names: Vec<String>,
}

/// Outcomes are equal if they say the same.
impl PartialEq for Outcome {
    fn eq(&self, other: &Self) -> bool {
        let says = |outcome: &Self| -> _ {
            let report = &outcome.report;
            let arms = report
                .standings
                .iter()
                .map(|arm| (arm.rewards, arm.is_retired()));
            // Retired arms are in no order.
            let ranking = outcome.leading(outcome.problem.arms() - outcome.retired_count());
            (
                (outcome.problem, report.question, outcome.goal()),
                (
                    arms.collect::<Vec<_>>(),
                    outcome.estimates(),
                    ranking,
                    report.top,
                ),
                (
                    report.stop,
                    report.heuristic,
                    report.is_exact,
                    report.held_back,
                ),
            )
        };
        says(self) == says(other)
            && (&self.names, &self.report.record, &self.report.details)
                == (&other.names, &other.report.record, &other.report.details)
    }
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
            names: Vec::new(),
        }
    }

    /// The same outcome, with the names that its table prints.
    pub(crate) fn with_names(self, names: &[String]) -> Self {
        Self {
            names: names.iter().take(self.problem.arms()).cloned().collect(),
            ..self
        }
    }

    /// Lets go of what it shares with a search, which can then use that buffer again.
    #[inline]
    pub(crate) fn release_record(&mut self) {
        self.report.record.clear();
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

    /// The recommended arm: the first of the [ranking](Self::ranking).
    ///
    /// If no arm beats the control, it is the control. If none beats a value, it is the arm that
    /// comes nearest, so read [`selected`](Self::selected) for that question.
    pub fn best(&self) -> usize {
        self.best
    }

    /// Every arm, best first.
    ///
    /// The order is the algorithm's own, so an arm that was dropped early on a few lucky
    /// rewards does not outrank the recommendation. Only the [answer](Self::selected) is ever
    /// certified: below it, arms were pulled too little to be told apart.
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
        self.report.stop == StopReason::Certified && self.report.goal.is_some()
    }

    /// Whether the answer is known for certain, because every score that bears on it has been
    /// seen. It is then about these scores on these shared examples, and no others.
    pub fn is_exact(&self) -> bool {
        self.report.is_exact && !self.problem.has_fresh_examples()
    }

    /// The winner, if one arm was asked for and a stopping rule has certified it.
    ///
    /// A certificate for the top `k`, or for the arms that beat a value or a control, proves no
    /// arm the best, so this is then `None`. Use [`is_certified`](Self::is_certified) and
    /// [`selected`](Self::selected).
    pub fn certified(&self) -> Option<usize> {
        let is_one_arm = self.report.top == 1 && self.report.question.is_ranking();
        (is_one_arm && self.is_certified()).then_some(self.best)
    }

    /// What the certificate promises, if there is one. Retiring arms can raise its delta.
    pub fn guarantee(&self) -> Option<Guarantee> {
        self.is_certified().then(|| self.goal()).flatten()
    }

    /// The arms that a study has retired, in order.
    pub fn retired(&self) -> Vec<usize> {
        let standings = &self.report.standings;
        (0..standings.len())
            .filter(|&arm| standings[arm].is_retired())
            .collect()
    }

    /// The name that a study has for `arm`, if any.
    pub fn name(&self, arm: usize) -> Option<&str> {
        self.names.get(arm).map(String::as_str)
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

    /// What the pulls have cost in all, if the arms have [costs](crate::WithConfidence::costs).
    pub fn spent(&self) -> Option<f64> {
        let (costs, standings) = (&self.report.details.costs, &self.report.standings);
        (!costs.is_empty()).then(|| {
            costs
                .iter()
                .zip(standings)
                .map(|(cost, arm)| cost * arm.rewards.weight())
                .sum()
        })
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
    ///
    /// Arms are pulled at different times, or on different examples. If rewards drift, or
    /// examples differ in difficulty, these means are not comparable: a worse arm can have the
    /// better one. Compare arms by [`gap`](Self::gap) or [`estimates`](Self::estimates).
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

    /// The run's own estimate of what each arm is judged by; `None` for an arm without rewards.
    ///
    /// It is the quantile, for a problem that has one. After a front door it is the mean adjusted for
    /// when the arm was pulled or on which examples, and where arms are ranked, drawn towards the
    /// others as far as luck explains its lead. Otherwise it is the plain mean.
    pub fn estimates(&self) -> Vec<Option<f64>> {
        (0..self.report.standings.len())
            .map(|arm| self.estimate(arm))
            .collect()
    }

    /// One of the [`estimates`](Self::estimates).
    pub fn estimate(&self, arm: usize) -> Option<f64> {
        let Some(&value) = self.report.estimates.get(arm).filter(|it| it.is_finite()) else {
            return self.mean(arm);
        };
        // An adjustment can overshoot the range.
        let range = self.problem.model().and_then(|model| model.range());
        let (low, high) = range.unwrap_or((f64::MIN, f64::MAX));
        Some(self.problem.orient_value(value).max(low).min(high))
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

    /// What a certificate promises, whether or not there is one.
    fn goal(&self) -> Option<Guarantee> {
        self.report.goal.map(|goal| Guarantee {
            question: self.report.question,
            retired: self.retired_count(),
            ..goal
        })
    }

    /// Whether the estimates are more than the plain means.
    fn has_estimates(&self) -> bool {
        self.report.estimates.iter().any(|value| value.is_finite())
    }

    fn retired_count(&self) -> usize {
        let standings = self.report.standings.iter();
        standings.filter(|arm| arm.is_retired()).count()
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
