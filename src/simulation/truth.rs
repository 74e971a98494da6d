//! Judging an outcome against the arms' true values.

use super::results::Trial;
use crate::error::{Result, check_epsilon, require_condition};
use crate::instance::{Problem, Simulated};
use crate::numeric::lot;
use crate::outcome::{Outcome, Question, StopReason};

/// The true means, clipped means or quantiles, signed so that higher is better.
pub(super) struct Truth {
    problem: Problem,
    values: Vec<f64>,
    best_first: Vec<f64>,
    epsilon: Option<f64>,
}

impl Truth {
    pub(super) fn new(instance: &impl Simulated, epsilon: Option<f64>) -> Result<Self> {
        let problem = instance.problem();
        let arms = problem.setting()?.arms();
        let mut values = instance.true_values(&problem)?;
        require_condition(
            "a simulation",
            values.len() == arms,
            "one true mean for each arm",
        )?;
        values
            .iter_mut()
            .for_each(|value| *value = problem.orient_value(*value));
        let mut best_first = values.clone();
        best_first.sort_unstable_by(|a, b| b.total_cmp(a));
        Ok(Self {
            problem,
            values,
            best_first,
            epsilon: epsilon.map(check_epsilon).transpose()?,
        })
    }

    /// The trial, but for what its pulls cost.
    #[inline]
    pub(super) fn assess(&self, outcome: &Outcome) -> Trial {
        let report = outcome.report();
        let (rank, epsilon) = report
            .goal
            .map_or((report.top, 0.0), |goal| (goal.rank, goal.epsilon));
        let epsilon = self.epsilon.unwrap_or(epsilon);
        let (regret, is_wrong) = match report.question {
            Question::Best => self.judge_best(outcome, rank, epsilon),
            Question::CheapestWithin { margin } => self.judge_cheapest(outcome, margin, epsilon),
            Question::BetterThan { value } => {
                let bar = self.problem.orient_value(value);
                self.judge_selection(outcome, epsilon, |arm| Some(self.values[arm] - bar))
            }
            Question::BetterThanArm { control, margin } => {
                let lead = |arm: usize| -> Option<f64> {
                    let level = self.values.get(control).filter(|_| arm != control)?;
                    Some(self.values[arm] - level - margin)
                };
                self.judge_selection(outcome, epsilon, lead)
            }
        };
        Trial {
            regret,
            pulls: outcome.pulls(),
            is_wrong,
            is_certified: report.stop == StopReason::Certified,
            is_capped: report.stop == StopReason::PullCap,
        }
    }

    /// The regret of the best arm or the top few, and whether the answer is wrong.
    #[inline]
    fn judge_best(&self, outcome: &Outcome, rank: usize, epsilon: f64) -> (f64, bool) {
        let top = outcome.report().top;
        let worst_chosen = match top {
            1 => self.values[outcome.best()],
            _ => (outcome.selected().iter())
                .fold(f64::MAX, |worst, &arm| worst.min(self.values[arm])),
        };
        let shortfall = |rank: usize| -> f64 {
            self.best_first[rank.clamp(1, self.values.len()) - 1] - worst_chosen
        };
        (shortfall(top).abs(), shortfall(rank) > epsilon)
    }

    /// The same for the cheapest arm within `margin` of the best. Its regret is beyond that margin.
    fn judge_cheapest(&self, outcome: &Outcome, margin: f64, epsilon: f64) -> (f64, bool) {
        let (chosen, prices) = (outcome.best(), &outcome.report().details.prices);
        let beyond = |arm: usize| -> f64 { self.best_first[0] - self.values[arm] - margin };
        let is_undercut =
            (0..prices.len()).any(|arm| prices[arm] < prices[chosen] && beyond(arm) <= 0.0);
        (
            beyond(chosen).max(0.0),
            is_undercut || beyond(chosen) > epsilon,
        )
    }

    /// The same for the arms that clear a bar. `lead` is how far above it an arm is, and `None`
    /// for the control.
    fn judge_selection(
        &self,
        outcome: &Outcome,
        epsilon: f64,
        lead: impl Fn(usize) -> Option<f64>,
    ) -> (f64, bool) {
        let mut is_selected = vec![false; self.values.len()];
        (outcome.selected().into_iter()).for_each(|arm| is_selected[arm] = true);
        let (mut regret, mut is_wrong) = (0.0_f64, false);
        for (arm, is_selected) in is_selected.into_iter().enumerate() {
            let Some(lead) = lead(arm) else { continue };
            if is_selected != (lead > 0.0) {
                regret = regret.max(lead.abs());
                is_wrong |= is_selected || lead > epsilon;
            }
        }
        (regret, is_wrong)
    }

    /// Tells experiments apart.
    pub(super) fn fingerprint(&self, seed: u64, costs: &[f64]) -> u64 {
        (self.values.iter().chain(&self.epsilon).chain(costs))
            .fold(seed, |hash, value| lot(hash, value.to_bits()))
    }
}
