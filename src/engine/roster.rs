//! The arms of a run, what they cost, what has been spent, and every change to these.

use super::error_budget::{Cohort, ErrorBudget};
use crate::algorithm::{Change, Goal, Report, Standing};
use crate::error::{
    MAX_PULLS, Result, check_budget, check_size, require_condition, require_intact,
};
use crate::instance::Setting;
use crate::numeric::lot;
use crate::outcome::{Constraints, Question, Scope, StopReason};
use crate::stats::Summary;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Status {
    #[default]
    Available,
    Paused,
    Retired,
    /// Retired before anything was known, so that the choice cannot rest on any reward.
    NeverRan,
}

/// The facts of a run that no kind of evidence owns. Higher rewards are better.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Roster {
    pub(crate) setting: Setting,
    pub(crate) goal: Goal,
    pub(crate) constraints: Constraints,
    pub(super) seed: u64,
    /// Empty if every pull costs 1.
    pub(super) costs: Vec<f64>,
    pub(super) statuses: Vec<Status>,
    /// Each arm's rewards that have been counted, and any from before the run.
    pub(crate) totals: Vec<Summary>,
    pub(super) errors: ErrorBudget,
    /// The pulls dealt, less those taken back, and what they cost.
    pub(super) asked: u64,
    pub(super) spent: f64,
    /// Whether anything has been asked for or learnt since the last cohort joined.
    pub(super) has_begun_cohort: bool,
    pub(super) has_earlier_results: bool,
}

impl Roster {
    /// A roster of no arms, to [`reset`](Self::reset).
    pub(crate) fn new(
        goal: Goal,
        costs: &[f64],
        constraints: Constraints,
        setting: Setting,
    ) -> Self {
        Self {
            setting,
            goal,
            constraints,
            seed: 0,
            costs: costs.to_vec(),
            statuses: Vec::new(),
            totals: Vec::new(),
            errors: ErrorBudget::default(),
            asked: 0,
            spent: 0.0,
            has_begun_cohort: false,
            has_earlier_results: false,
        }
    }

    /// Begins a run, in the buffers of any earlier one.
    pub(crate) fn reset(&mut self, setting: Setting, seed: u64) -> Result<()> {
        let arms = setting.arms();
        self.goal.check(setting, &self.costs)?;
        self.goal.check_constraints(&self.constraints, setting)?;
        (self.setting, self.seed, self.asked, self.spent) = (setting, seed, 0, 0.0);
        (self.has_begun_cohort, self.has_earlier_results) = (false, false);
        self.errors.reset(self.goal.delta, arms);
        // Before any memory is taken.
        check_budget(self.goal.limit, 0)?;
        self.statuses.clear();
        self.totals.clear();
        self.grow();
        let one_each = match self.goal.question == Question::Best && !self.has_choice() {
            true => 0.0,
            false => (0..arms).map(|arm| self.cost(arm)).sum::<f64>().ceil(),
        };
        check_budget(self.goal.limit, one_each as u64).map(drop)
    }

    fn grow(&mut self) {
        self.statuses.resize(self.setting.arms(), Status::Available);
        self.totals.resize(self.setting.arms(), Summary::EMPTY);
    }

    /// The number of arms, retired ones included.
    #[inline]
    pub(crate) fn arms(&self) -> usize {
        self.statuses.len()
    }

    /// The setting of each metric: the main one, and then each guardrail's.
    pub(crate) fn settings(&self) -> impl Iterator<Item = Setting> {
        let guardrails = self.constraints.guardrails.iter();
        let guarded =
            guardrails.filter_map(|guardrail| guardrail.setting(self.setting.problem()).ok());
        [self.setting].into_iter().chain(guarded)
    }

    /// Whether `arm` exists and is not retired.
    #[inline]
    pub(super) fn is_in_play(&self, arm: usize) -> bool {
        matches!(
            self.statuses.get(arm),
            Some(Status::Available | Status::Paused)
        )
    }

    /// Whether `arm` is in play and not paused.
    #[inline]
    pub(super) fn is_available(&self, arm: usize) -> bool {
        self.statuses.get(arm) == Some(&Status::Available)
    }

    #[inline]
    pub(super) fn in_play(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.arms()).filter(|&arm| self.is_in_play(arm))
    }

    #[inline]
    pub(super) fn available(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.arms()).filter(|&arm| self.is_available(arm))
    }

    /// The arms whose retirement may have depended on the rewards.
    pub(super) fn retired(&self) -> impl Iterator<Item = usize> + Clone {
        // Usually there are none, and counting is far quicker than searching.
        let count = (self.statuses.iter())
            .fold(0_u32, |count, &it| count + u32::from(it == Status::Retired));
        let arms = (0..self.arms()).filter(|&arm| self.statuses[arm] == Status::Retired);
        arms.take(count as usize)
    }

    /// Whether pulls could change the answer.
    pub(super) fn has_choice(&self) -> bool {
        let settled = match self.goal.question {
            Question::BetterThanArm { .. } => 1,
            Question::BetterThan { .. } => 0,
            _ if !self.constraints.guardrails.is_empty() => 0,
            _ => self.goal.top,
        };
        self.in_play().nth(settled).is_some()
    }

    #[inline]
    pub(super) fn cost(&self, arm: usize) -> f64 {
        self.costs.get(arm).copied().unwrap_or(1.0)
    }

    /// The cost of a pull, averaged over the arms.
    pub(super) fn mean_cost(&self) -> f64 {
        match self.costs.len() {
            0 => 1.0,
            arms => self.costs.iter().sum::<f64>() / arms as f64,
        }
    }

    /// What is left of the limit: in pulls, or in what they cost.
    #[inline]
    pub(super) fn left(&self) -> f64 {
        self.goal.limit as f64 - self.spent
    }

    #[inline]
    pub(super) fn can_afford(&self, arm: usize) -> bool {
        self.cost(arm) <= self.left() && self.asked < MAX_PULLS
    }

    #[inline]
    pub(super) fn pay(&mut self, arm: usize, pulls: u64) {
        self.asked += pulls;
        self.spent += self.cost(arm) * pulls as i64 as f64;
        self.has_begun_cohort = true;
    }

    /// Takes back a pull of `arm` that will have no reward. One of a retired arm may still be made
    /// and paid for, so it stays spent.
    pub(super) fn refund(&mut self, arm: usize) {
        if self.is_in_play(arm) {
            self.asked = self.asked.saturating_sub(1);
            self.spent = (self.spent - self.cost(arm)).max(0.0);
        }
    }

    /// A random number of `arm`'s own, which breaks ties fairly.
    #[inline]
    pub(super) fn lot(&self, arm: usize) -> u64 {
        lot(self.seed, arm as u64)
    }

    /// Makes a change to the limit or the arms. `check` may refuse the roster that it makes.
    pub(super) fn change(
        &mut self,
        change: Change<'_>,
        check: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<()> {
        match change {
            Change::Extend(more) => {
                let limit = check_size("pulls", self.goal.limit.saturating_add(more), MAX_PULLS)?;
                check(&Self::new(
                    Goal { limit, ..self.goal },
                    &self.costs,
                    self.constraints.clone(),
                    self.setting,
                ))?;
                self.goal.limit = limit;
            }
            Change::AddArms(count) => self.add_arms(count, &[], &[], check)?,
            Change::AddPricedArms { costs, prices } => {
                self.add_arms(costs.len().max(prices.len()), costs, prices, check)?;
            }
            Change::Pause(arm) | Change::Resume(arm) => {
                require_condition("a pause", self.is_in_play(arm), "an arm that is in play")?;
                self.statuses[arm] = match change {
                    Change::Pause(_) => Status::Paused,
                    _ => Status::Available,
                };
            }
            Change::EarlierTotals(_) | Change::EarlierScores(_) => {
                (self.has_begun_cohort, self.has_earlier_results) = (true, true);
            }
            Change::EndCycle => {
                let condition = "a problem that is declared `in_cycles`";
                require_condition(
                    "`end_cycle`",
                    self.setting.problem().is_in_cycles(),
                    condition,
                )?;
            }
        }
        Ok(())
    }

    fn add_arms(
        &mut self,
        count: usize,
        costs: &[f64],
        prices: &[f64],
        check: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<()> {
        let fits = |own: &[f64], new: &[f64]| -> bool {
            new.len() == if own.is_empty() { 0 } else { count }
        };
        let condition = "a cost for each if the study has costs, and a price for each if it has \
                         prices: use `add_priced_arms`";
        let is_priced = fits(&self.costs, costs) && fits(&self.constraints.prices, prices);
        require_condition("adding arms", is_priced, condition)?;
        let setting = self
            .setting
            .problem()
            .with_arms(self.arms().saturating_add(count))
            .setting()?;
        let (costs, constraints) = (
            [&self.costs, costs].concat(),
            self.constraints.grown(setting.arms(), prices),
        );
        self.goal.validate(setting, &costs)?;
        self.goal.check_constraints(&constraints, setting)?;
        let grown = Self::new(self.goal, &costs, constraints, setting);
        check(&grown)?;
        (self.setting, self.costs, self.constraints) = (setting, costs, grown.constraints);
        self.grow();
        // Arms that join one straight after another share a grant.
        let arms = self.arms();
        match self.errors.cohorts.last_mut() {
            Some(last) if !self.has_begun_cohort || count == 0 => last.arms = arms,
            _ => {
                let grant = self.errors.grant();
                self.errors.cohorts.push(Cohort { arms, grant });
                self.has_begun_cohort = false;
            }
        }
        Ok(())
    }

    /// Retires as many of `arms`, from the first on, as leave the question an answer.
    pub(super) fn retire(&mut self, arms: &[usize]) -> usize {
        let in_play = self.in_play().take(self.goal.top + arms.len()).count();
        let room = in_play.saturating_sub(self.goal.top);
        let is_blind = !self.has_begun_cohort && self.errors.cohorts.len() == 1;
        for (taken, &arm) in arms.iter().take(room).enumerate() {
            let mut questions = self
                .constraints
                .guardrails
                .iter()
                .map(|it| it.bar)
                .chain([self.goal.question]);
            if !self.is_in_play(arm) || questions.any(|question| question.control() == Some(arm)) {
                return taken;
            }
            self.statuses[arm] = if is_blind {
                Status::NeverRan
            } else {
                Status::Retired
            };
        }
        arms.len().min(room)
    }

    /// Reports the totals and the goal, for a run that is about `scope` and has stopped for `stop`.
    pub(crate) fn report(&self, scope: Scope, stop: StopReason, report: &mut Report) {
        (report.standings).extend(self.totals.iter().map(|&rewards| Standing {
            rewards,
            merit: Standing::RETIRED,
        }));
        (report.question, report.goal, report.stop) =
            (self.goal.question, self.goal.guarantee(scope), stop);
        report.details.costs.clone_from(&self.costs);
        report.details.prices.clone_from(&self.constraints.prices);
    }

    /// Why a run stops that has used up its limit.
    pub(super) fn exhausted(&self) -> StopReason {
        self.goal
            .delta
            .map_or(StopReason::Completed, |_| StopReason::PullCap)
    }

    /// Checks a roster that was just loaded.
    pub(super) fn validate(&self) -> Result<()> {
        let arms = self.setting.arms();
        self.goal.validate(self.setting, &self.costs)?;
        self.goal
            .check_constraints(&self.constraints, self.setting)?;
        let control = self.goal.question.control();
        let possible = (self.arms(), self.totals.len()) == (arms, arms)
            && self.totals.iter().all(Summary::is_intact)
            && self.in_play().count() >= self.goal.top
            && control.is_none_or(|control| self.is_in_play(control))
            && self.errors.is_intact(arms);
        require_intact(possible, "the list of arms is impossible")?;
        let adds_up =
            self.asked.max(self.goal.limit) <= MAX_PULLS && (0.0..=f64::MAX).contains(&self.spent);
        require_intact(adds_up, "the pulls do not add up")
    }
}
