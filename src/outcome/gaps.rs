//! By how much one arm beats another.

use super::{Outcome, Question, Scope};
use crate::confidence::{Interval, RewardModel};
use crate::error::{Result, check_arm, check_delta, require_condition};
use crate::evidence::examples::{PairedDraws, Range};
use crate::evidence::means::Reading;
use crate::evidence::ranks::RankedSamples;
use crate::evidence::{Bounds, EVERYTHING, StationaryTotals, widest_gap};

/// Below this, a share of delta could round to 0.
pub(super) const LEAST_DELTA: f64 = f64::MIN_POSITIVE;

const NO_DIFFERENCE: Interval = Interval {
    low: 0.0,
    high: 0.0,
};

/// What the arms of a run are compared by.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Basis {
    /// Like with like: within periods, on shared examples, or by samples' quantiles.
    Record,
    /// Each arm's totals, which assumes no drift.
    Totals,
    /// Nothing yet.
    Nothing,
}

impl Outcome {
    /// An interval for arm `a` minus arm `b`, in the user's units and sign.
    ///
    /// The chance that it ever misses is at most `delta`, however often you ask. That is for one
    /// pair, named beforehand: for several, or for whichever arm leads, divide `delta` by the
    /// number of pairs that you might ask about.
    ///
    /// | The run | What is measured |
    /// |---|---|
    /// | either front door | the gap; if it drifts, a weighted average of it over the time that both arms were being pulled |
    /// | on shared examples | the gap on all the examples, or with `fresh_examples` in their population |
    /// | by a quantile | the gap between the two quantiles; unless the problem is stationary, it assumes one gap at all quantiles and times, and otherwise lies neither above nor below them all |
    /// | a published algorithm, or a stationary problem | the gap, assuming no drift |
    ///
    /// After a certificate at this `delta` or a smaller one, the interval agrees with it: its low end
    /// is at least the margin for a selected arm against the control, and at least minus epsilon for
    /// the best arm against any other. That is a second claim, so the chance of a miss is then the
    /// sum of the two deltas.
    ///
    /// A [retired](crate::Study::retire) arm's slow results may be missing, so no gap to it is
    /// ruled out.
    ///
    /// ```
    /// use bestarm::prelude::*;
    ///
    /// let mut pages = Bandit::bernoulli(&[0.10, 0.14])?;
    /// let outcome = with_budget(100_000).run(&mut pages, &mut rand::rng())?;
    /// let gap = outcome.gap(1, 0, 1e-9)?;
    /// assert!(gap.low > 0.0 && gap.contains(0.04));
    /// assert!(outcome.lift(1, 0, 1e-9)?.contains(0.4));
    /// # Ok::<(), bestarm::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such arm, the means have no reward model, or `delta` is not strictly
    /// between 0 and 1.
    pub fn gap(&self, a: usize, b: usize, delta: f64) -> Result<Interval> {
        let gap = match self.basis_for(a, b, delta, "`gap`")? {
            _ if a == b => NO_DIFFERENCE,
            Basis::Nothing => {
                let high = self.widest_gap();
                Interval { low: -high, high }
            }
            basis => self.with_bounds(basis, [a, b].into_iter(), "`gap`", |bounds| {
                Ok(bounds.gap(a, b, delta))
            })?,
        };
        Ok(self
            .problem
            .orient_interval(gap.within(self.certified_gap(a, b, delta))))
    }

    /// An interval for the relative lift of arm `a` over arm `b`: their [`gap`](Self::gap) over the
    /// size of `b`, so 0.03 is 3% more, whichever direction is better. It holds as the gap does and
    /// has its sign, and an end is infinite while `b` may be 0.
    ///
    /// # Errors
    /// As for `gap`, and if the rewards of a quantile have both signs.
    pub fn lift(&self, a: usize, b: usize, delta: f64) -> Result<Interval> {
        let lift = match self.basis_for(a, b, delta, "`lift`")? {
            _ if a == b => NO_DIFFERENCE,
            Basis::Nothing => EVERYTHING,
            basis => self.with_bounds(basis, [a, b].into_iter(), "`lift`", |bounds| {
                bounds.lift(a, b, delta, self.certified_gap(a, b, delta))
            })?,
        };
        Ok(self.problem.orient_interval(lift))
    }

    /// What the certificate says of `a` less `b`, if there is one at this `delta` or a smaller one.
    pub(crate) fn certified_gap(&self, a: usize, b: usize, delta: f64) -> Interval {
        let Some(promise) = self
            .guarantee()
            .filter(|it| it.delta <= delta && !self.is_heuristic() && a != b)
        else {
            return EVERYTHING;
        };
        let (details, selected) = (&self.report.details, self.selected());
        // An arm that is left out may have failed a guardrail, whatever its main metric.
        let is_plain = details.guardrails.is_empty();
        let least = |a: usize, b: usize| -> f64 {
            let is_ahead = is_plain && selected.contains(&a) && !selected.contains(&b);
            match promise.question {
                _ if [a, b]
                    .iter()
                    .any(|&arm| self.report.standings[arm].is_retired()) =>
                {
                    f64::NEG_INFINITY
                }
                Question::Best if is_ahead && (promise.rank == 1 || details.proves_pairs) => {
                    0.0 - promise.epsilon
                }
                Question::CheapestWithin { margin } if is_ahead => 0.0 - margin - promise.epsilon,
                Question::BetterThanArm { control, margin }
                    if b == control && selected.contains(&a) =>
                {
                    margin
                }
                Question::BetterThanArm { control, margin }
                    if a == control && is_plain && !selected.contains(&b) =>
                {
                    0.0 - margin - promise.epsilon
                }
                _ => f64::NEG_INFINITY,
            }
        };
        Interval {
            low: least(a, b),
            high: 0.0 - least(b, a),
        }
    }

    /// Reads the confidence sequences of the run, for a call named `user` about some `arms`.
    pub(super) fn with_bounds<T>(
        &self,
        basis: Basis,
        arms: impl Iterator<Item = usize>,
        user: &'static str,
        read: impl FnOnce(&dyn Bounds) -> Result<T>,
    ) -> Result<T> {
        let (setting, record) = (self.problem.setting()?, &self.report.record);
        let (history, totals) = (&record.history, &|arm: usize| {
            [self.report.standings[arm].rewards; 2]
        });
        if basis == Basis::Totals {
            read(&StationaryTotals {
                model: self.model_of_totals(user)?,
                rewards: totals,
                per_arm_order: false,
            })
        } else if !record.scores.is_empty() {
            record.scores.check(setting, arms)?;
            read(&(&record.scores, setting))
        } else if history.is_paired() {
            let range = Range::required(setting)?;
            read(&PairedDraws { history, range })
        } else if self.problem.quantile_level().is_some() {
            read(&RankedSamples { history, setting })
        } else {
            read(&Reading {
                totals,
                is_planned: !self.problem.is_in_cycles(),
                ..Reading::of(history, setting, setting.require_model(user)?)
            })
        }
    }

    pub(super) fn basis(&self) -> Basis {
        let record = &self.report.record;
        if record.is_empty() {
            // The engine, which always has estimates, has yet to record anything.
            let is_early = !self.report.estimates.is_empty() && !self.do_totals_hold();
            return match is_early || self.pulls() == 0 {
                true => Basis::Nothing,
                false => Basis::Totals,
            };
        }
        // Totals use every pull, but know nothing of predictions.
        if self.do_totals_hold() && !record.history.periods().any(|period| period.is_predicted) {
            Basis::Totals
        } else {
            Basis::Record
        }
    }

    /// What the gaps are about.
    pub(super) fn scope_of_gaps(&self) -> Scope {
        let problem = self.problem;
        match problem.examples() {
            Some(_) if problem.has_fresh_examples() => Scope::Population,
            Some(_) if self.report.record.scores.is_empty() => Scope::ExpectedScores,
            Some(_) => Scope::TheseExamples,
            None if problem.is_stationary() || self.basis() == Basis::Totals => Scope::Stationary,
            None => Scope::Drifting,
        }
    }

    /// Whether arms that may drift are ranked by quantile, which takes comparing them within blocks.
    pub(super) fn compares_quantiles_in_blocks(&self) -> bool {
        let guardrails = self.report.details.guardrails.iter();
        let mut metrics = (guardrails.map(|it| (it.guardrail.problem, it.guardrail.bar)))
            .chain([(self.problem, self.report.question)]);
        metrics.any(|(problem, question)| {
            let has_value = matches!(question, Question::BetterThan { .. });
            problem.quantile_level().is_some() && !problem.is_stationary() && !has_value
        })
    }

    /// The furthest apart that the model lets two arms be.
    pub(super) fn widest_gap(&self) -> f64 {
        self.problem.model().map_or(f64::INFINITY, widest_gap)
    }

    /// The model of the rewards in the report, for a call named `user` that reads their totals.
    pub(super) fn model_of_totals(&self, user: &'static str) -> Result<RewardModel> {
        let condition = "independent rewards, which scores on shared examples are not";
        require_condition(user, self.problem.examples().is_none(), condition)?;
        let is_by_means = self.problem.quantile_level().is_none();
        require_condition(user, is_by_means, "arms that are judged by their means")?;
        self.problem.setting()?.require_model(user)
    }

    /// Checks that the arms have a reward model or need none.
    pub(super) fn require_scale(&self, user: &'static str) -> Result<()> {
        if self.problem.quantile_level().is_some() || self.problem.examples().is_some() {
            return Ok(());
        }
        self.problem.setting()?.require_model(user).map(drop)
    }

    /// Whether the problem itself makes each arm's totals comparable with the others'.
    fn do_totals_hold(&self) -> bool {
        let problem = self.problem;
        problem.is_stationary()
            && problem.examples().is_none()
            && problem.quantile_level().is_none()
            && !problem.is_in_cycles()
    }

    fn basis_for(&self, a: usize, b: usize, delta: f64, user: &'static str) -> Result<Basis> {
        check_delta(delta)?;
        self.require_scale(user)?;
        let standings = &self.report.standings;
        let [a, b] = [
            check_arm(a, standings.len())?,
            check_arm(b, standings.len())?,
        ];
        let is_void = standings[a].is_retired() || standings[b].is_retired() || delta < LEAST_DELTA;
        Ok(if is_void {
            Basis::Nothing
        } else {
            self.basis()
        })
    }
}
