//! The three numbers of a plan.

use super::estimates::Simulation;
use super::guess::{Guess, GuessedArms};
use super::lower_bounds::Doubt;
use super::{MAX_PLANNED_ARMS, Plan, Planner, ProvenPulls, guarantees};
use crate::algorithm::Goal;
use crate::complexity::Gaps;
use crate::concentration::RewardFamily;
use crate::error::{MAX_PULLS, Result, check_delta, check_size};
use crate::instance::{Instance, Simulated};
use crate::outcome::Question;
use crate::simulation::Estimate;
use crate::theory::on_instance;

impl Planner {
    /// The budget on which the answer is wrong with probability `error`.
    ///
    /// The lower bound is [`on_instance::least_budget`]. It and the proven budget are for the
    /// best arm alone. The estimate's standard error is rough.
    ///
    /// # Errors
    /// If `error` is outside `(0, 1)`, there are no arms or over [`MAX_PLANNED_ARMS`], a mean is
    /// impossible, or a run would refuse the question or the facts.
    pub fn budget_for(&self, error: f64) -> Result<Plan> {
        let (arms, values) = self.arms()?;
        let (epsilon, error) = (self.goal.epsilon, check_delta(error)?);
        let (mut least_pulls, mut proven) = (0.0, None);
        if let Some((gaps, family)) = self.gaps()?.filter(|_| self.asks_for_the_best()) {
            least_pulls = on_instance::least_budget(&gaps, family, epsilon, error)?;
            proven = guarantees::budget(&gaps, epsilon, error, sigma(family));
        }
        let simulation = Simulation::new(self, &arms, error, least_pulls);
        let estimate = simulation.budget(self.guessing_error(&values))?;
        Ok(self.plan(least_pulls, estimate, proven))
    }

    /// The pulls that certify the answer with confidence `1 - delta`.
    ///
    /// The lower bound and the estimate are means, and the proven number holds with probability
    /// `1 - delta`. Above [`DEFAULT_MAX_PULLS`](crate::DEFAULT_MAX_PULLS), raise the run's
    /// `max_pulls` to match.
    ///
    /// # Errors
    /// If `delta` is outside `(0, 1/2)`, or the best arms tie and `epsilon` is 0; otherwise as
    /// [`Self::budget_for`].
    pub fn pulls_for(&self, delta: f64) -> Result<Plan> {
        let (arms, _) = self.arms()?;
        let Goal { epsilon, top, .. } = self.goal;
        let (mut least_pulls, mut proven) = (0.0, None);
        if let Some((gaps, family)) = self.gaps()? {
            least_pulls = self.least_pulls(&gaps, family, delta)?;
            if self.goal.question == Question::Best {
                proven = guarantees::pulls(&gaps, top, epsilon, delta, sigma(family));
            }
        }
        let estimate = Simulation::new(self, &arms, check_delta(delta)?, least_pulls).pulls()?;
        Ok(self.plan(least_pulls, estimate, proven))
    }

    /// The checked arms, and their true values with higher better.
    fn arms(&self) -> Result<(GuessedArms, Vec<f64>)> {
        let count = self.guess.arms() as u64;
        check_size("arms to plan for", count, MAX_PLANNED_ARMS as u64)?;
        let arms = self.guess.instance(self.problem)?;
        let problem = arms.problem();
        self.goal.validate(problem.setting()?, &self.costs)?;
        let values = arms.true_values(&problem)?.into_iter();
        Ok((
            arms,
            values.map(|value| problem.orient_value(value)).collect(),
        ))
    }

    fn asks_for_the_best(&self) -> bool {
        self.goal.question == Question::Best && self.goal.top == 1
    }

    /// Whether arms are judged by the means of a family, which the bounds are about.
    pub(super) fn is_parametric(&self) -> bool {
        let is_plain = !self.problem.is_clipped() && self.problem.quantile_level().is_none();
        is_plain && matches!(self.guess, Guess::Means(..))
    }

    /// The means as the bounds take them, with higher better.
    fn gaps(&self) -> Result<Option<(Gaps, RewardFamily)>> {
        let (Guess::Means(means, family), true) = (&self.guess, self.is_parametric()) else {
            return Ok(None);
        };
        let mirrored: Vec<f64> = (means.iter().map(|&mean| self.mirror(mean, *family))).collect();
        Ok(Some((Gaps::new(&mirrored)?, *family)))
    }

    /// A mean of the same family, for which higher is better.
    fn mirror(&self, mean: f64, family: RewardFamily) -> f64 {
        match family {
            RewardFamily::Bernoulli if self.problem.is_minimizing() => 1.0 - mean,
            _ => self.problem.orient_value(mean),
        }
    }

    fn least_pulls(&self, gaps: &Gaps, family: RewardFamily, delta: f64) -> Result<f64> {
        let Goal { epsilon, top, .. } = self.goal;
        let (doubt, means) = (Doubt::new(family, epsilon, delta)?, gaps.means_by_arm());
        Ok(match self.goal.question {
            Question::Best if top > 1 => doubt.top_pulls(gaps, top),
            Question::Best if epsilon == 0.0 => on_instance::best_arm_pulls(gaps, family, delta)?,
            Question::Best | Question::CheapestWithin { .. } => {
                on_instance::good_arm_pulls(gaps, family, epsilon, delta)?
            }
            Question::BetterThan { value } => {
                let bar = self.mirror(value, family);
                means.iter().map(|&mean| doubt.bar_pulls(mean, bar)).sum()
            }
            Question::BetterThanArm { control, margin } => {
                doubt.control_pulls(means, control, margin)
            }
        })
    }

    /// The chance that an answer drawn by lot is wrong.
    fn guessing_error(&self, values: &[f64]) -> f64 {
        let Goal { epsilon, top, .. } = self.goal;
        let (bar, control) = match self.goal.question {
            Question::BetterThan { value } => (self.problem.orient_value(value), None),
            Question::BetterThanArm { control, margin } => {
                (values[control] + margin, Some(control))
            }
            Question::Best | Question::CheapestWithin { .. } => {
                let mut ranked = values.to_vec();
                let last = *ranked
                    .select_nth_unstable_by(top - 1, |a, b| b.total_cmp(a))
                    .1;
                let good = values
                    .iter()
                    .filter(|&&value| last - value <= epsilon)
                    .count();
                let stays_good =
                    |drawn: usize| -> f64 { (good - drawn) as f64 / (values.len() - drawn) as f64 };
                return 1.0 - (0..top).map(stays_good).product::<f64>();
            }
        };
        let is_forced = |&(arm, &value): &(usize, &f64)| -> bool {
            Some(arm) != control && (value <= bar || value - bar > epsilon)
        };
        1.0 - 0.5_f64.powi(values.iter().enumerate().filter(is_forced).count() as i32)
    }

    /// The bounds count pulls, so they are priced at the cheapest arm and at the dearest.
    fn plan(
        &self,
        least_pulls: f64,
        estimate: Option<Estimate>,
        proven: Option<ProvenPulls>,
    ) -> Plan {
        let cheapest = self.costs.iter().copied().reduce(f64::min).unwrap_or(1.0);
        let dearest = self.costs.iter().copied().reduce(f64::max).unwrap_or(1.0);
        let priced = |proven: ProvenPulls| -> ProvenPulls {
            let pulls = (proven.pulls as f64 * dearest).ceil() as u64;
            ProvenPulls { pulls, ..proven }
        };
        Plan {
            lower_bound: least_pulls * cheapest,
            estimate,
            proven: proven
                .map(priced)
                .filter(|proven| proven.pulls <= MAX_PULLS),
        }
    }
}

fn sigma(family: RewardFamily) -> f64 {
    match family {
        RewardFamily::Bernoulli => 0.5,
        RewardFamily::Gaussian { sigma } => sigma,
    }
}
