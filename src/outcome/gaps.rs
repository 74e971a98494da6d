//! By how much one arm beats another.

use super::stationary::{stationary_gap, stationary_lift};
use super::{Outcome, Question, Scope};
use crate::confidence::{Interval, RewardModel};
use crate::error::{Result, check_arm, check_delta, require_condition};
use crate::record::widest_gap;

/// Below this, a share of delta could round to 0.
pub(super) const LEAST_DELTA: f64 = f64::MIN_POSITIVE;

pub(super) const EVERYTHING: Interval = Interval {
    low: f64::NEG_INFINITY,
    high: f64::INFINITY,
};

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
        let (setting, standings) = (self.problem.setting()?, &self.report.standings);
        let gap = match self.basis_for(a, b, delta, "`gap`")? {
            _ if a == b => NO_DIFFERENCE,
            Basis::Record => self.report.record.gap(setting, a, b, delta)?,
            Basis::Totals => {
                let model = self.model_of_totals("`gap`")?;
                stationary_gap(model, &standings[a].rewards, &standings[b].rewards, delta)
            }
            Basis::Nothing => {
                let high = self.widest_gap();
                Interval { low: -high, high }
            }
        };
        Ok(self.problem.orient_interval(gap))
    }

    /// An interval for the relative lift of arm `a` over arm `b`: 0.03 is 3% more, whichever
    /// direction is better. It holds as [`gap`](Self::gap) does, and an end is infinite while the
    /// level of `b` may be 0.
    ///
    /// # Errors
    /// As for `gap`. Also if rewards that may drift came with predictions, which hide their level,
    /// or if those of a quantile have both signs.
    pub fn lift(&self, a: usize, b: usize, delta: f64) -> Result<Interval> {
        let (setting, standings) = (self.problem.setting()?, &self.report.standings);
        let basis = self.basis_for(a, b, delta, "`lift`")?;
        Ok(match basis {
            _ if a == b => NO_DIFFERENCE,
            Basis::Nothing => EVERYTHING,
            Basis::Record if !self.do_totals_hold() => {
                self.report.record.lift(setting, a, b, delta)?
            }
            Basis::Record | Basis::Totals => {
                let model = self.model_of_totals("`lift`")?;
                stationary_lift(model, &standings[a].rewards, &standings[b].rewards, delta)
            }
        })
    }

    pub(super) fn basis(&self) -> Basis {
        let record = &self.report.record;
        if record.is_empty() {
            // A run that allows drift, or is not about plain means, has yet to record anything.
            let allows_drift = (self.report.goal).is_some_and(|goal| goal.scope == Scope::Drifting);
            return match allows_drift || self.pulls() == 0 {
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
            Some(_) => Scope::TheseExamples,
            None if problem.is_stationary() || self.basis() == Basis::Totals => Scope::Stationary,
            None => Scope::Drifting,
        }
    }

    /// Whether arms that may drift are ranked by quantile, which takes comparing them within rounds.
    pub(super) fn compares_quantiles_in_rounds(&self) -> bool {
        let has_bar = matches!(self.report.question, Question::BetterThan { .. });
        self.problem.quantile_level().is_some() && !self.problem.is_stationary() && !has_bar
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
