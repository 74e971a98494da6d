//! The state machine of a run that judges arms by a quantile.

use super::budget;
use super::claims::Claims;
use super::dealer::Dealer;
use super::field::Field;
use crate::algorithm::{Change, Goal, Pull, Report, Search, Standing, Step};
use crate::blocks::Status;
use crate::error::{
    Error, MAX_PULLS, Result, check_budget, check_size, require_condition, require_intact,
};
use crate::instance::Setting;
use crate::outcome::{Question, Scope, StopReason};
use crate::record::{MOST_REWARDS, check_pairs};
use crate::stats::Summary;

const KEPT: &str = "rewards to keep for a quantile";

/// A review reads every reward, so the next waits until they have grown by this part.
const REVIEW_GROWTH: u64 = 16;

/// One run of either front door on a problem that has a quantile.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct QuantileSearch {
    field: Field,
    dealer: Dealer,
    claims: Claims,
    /// The limit before any extension.
    first_limit: u64,
    /// The results so far, and at the last review.
    told: u64,
    reviewed: u64,
}

impl QuantileSearch {
    pub(crate) fn start(goal: Goal, costs: &[f64], setting: Setting, seed: u64) -> Result<Self> {
        let is_independent = setting.examples().is_none();
        require_condition(
            "a quantile",
            is_independent,
            "independent rewards, not shared examples",
        )?;
        goal.check(setting, costs)?;
        check_sizes(goal, costs, setting)?;
        let mut search = Self {
            field: Field::new(goal, costs, setting, seed),
            dealer: Dealer::default(),
            claims: Claims::new(setting.arms()),
            first_limit: goal.limit,
            told: 0,
            reviewed: 0,
        };
        let one_each: f64 = (0..setting.arms()).map(|arm| search.field.cost(arm)).sum();
        check_budget(
            goal.limit,
            if search.has_choice() {
                one_each.ceil() as u64
            } else {
                0
            },
        )?;
        search.review();
        Ok(search)
    }

    fn has_choice(&self) -> bool {
        self.field.in_play().nth(self.field.fewest_arms()).is_some()
    }

    fn is_certified(&self) -> bool {
        self.claims.answer().is_some()
    }

    fn review(&mut self) {
        self.reviewed = self.told;
        self.dealer.wanted = match self.field.goal.delta {
            Some(delta) if !self.is_certified() => self.claims.review(&self.field, delta),
            None if self.has_choice() => {
                budget::due_more(&self.field, self.dealer.left(&self.field))
            }
            _ => Vec::new(),
        };
    }

    /// Follows any change to the arms or the limit.
    fn adapt(&mut self) {
        self.dealer.cancel_unavailable(&mut self.field);
        self.review();
    }

    fn add_arms(&mut self, count: usize) -> Result<()> {
        let Field {
            setting,
            goal,
            costs,
            ..
        } = &self.field;
        let condition = "arms without costs, since those of the new ones are unknown";
        require_condition("adding arms", costs.is_empty(), condition)?;
        let arms = setting.arms().saturating_add(count);
        let setting = setting.problem().with_arms(arms).setting()?;
        goal.validate(setting, costs)?;
        check_sizes(*goal, costs, setting)?;
        if count > 0 {
            self.field.grow(setting);
            self.claims.reopen();
        }
        Ok(())
    }

    fn extend(&mut self, more: u64) -> Result<()> {
        let limit = self.field.goal.limit.saturating_add(more);
        let goal = Goal {
            limit,
            ..self.field.goal
        };
        check_sizes(goal, &self.field.costs, self.field.setting)?;
        check_size(KEPT, self.dealer.pulls + 1, MOST_REWARDS)?;
        self.field.goal = goal;
        Ok(())
    }
}

/// A budget has to fit in memory. A cap need not: the run ends when the memory is full.
fn check_sizes(goal: Goal, costs: &[f64], setting: Setting) -> Result<()> {
    check_size("pulls", goal.limit, MAX_PULLS)?;
    if goal.delta.is_some() {
        return check_pairs(goal.top, setting.arms());
    }
    let cheapest = costs.iter().copied().reduce(f64::min).unwrap_or(1.0);
    check_size(KEPT, (goal.limit as f64 / cheapest) as u64, MOST_REWARDS).map(drop)
}

impl Search for QuantileSearch {
    #[inline]
    fn ask(&mut self, _: u64) -> Step {
        if self.is_certified() {
            return Step::Done;
        }
        match self.dealer.deal(&mut self.field) {
            Some(pull) => Step::Pull(pull),
            None if self.is_done() => Step::Done,
            None => Step::Wait,
        }
    }

    #[inline]
    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        let finished = self.field.samples.finished;
        let reward = (rewards.count() == 1).then(|| rewards.mean());
        self.told += u64::from(self.dealer.collect(&mut self.field, pull, reward));
        if self.field.samples.finished == finished {
            return;
        }
        let is_last = self.dealer.open_rounds() == 0
            && (self.dealer.wanted.is_empty() || self.dealer.is_spent(&self.field));
        if is_last || self.told > self.reviewed + self.reviewed / REVIEW_GROWTH {
            self.review();
        }
    }

    fn withdraw(&mut self, pull: Pull) -> bool {
        self.tell(pull, &Summary::EMPTY);
        true
    }

    fn is_next_pull_needed(&self) -> bool {
        // No verdict comes before the end of a round.
        self.dealer.is_dealing() && self.dealer.open_rounds() == 1
    }

    fn judges_quantiles(&self) -> bool {
        true
    }

    fn change(&mut self, change: Change<'_>) -> Result<()> {
        match change {
            Change::Extend(more) => self.extend(more)?,
            Change::AddArms(count) => self.add_arms(count)?,
            Change::Pause(arm) | Change::Resume(arm) => {
                require_condition(
                    "a pause",
                    self.field.is_in_play(arm),
                    "an arm that is in play",
                )?;
                self.field.entries[arm].status = match change {
                    Change::Pause(_) => Status::Paused,
                    _ => Status::Available,
                };
            }
            Change::EarlierTotals(_) | Change::EarlierScores(_) => {
                let (user, what) = ("a problem with a quantile", "earlier results");
                return Err(Error::Unsupported { user, what });
            }
        }
        self.adapt();
        Ok(())
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        let field = &mut self.field;
        let spare = field.in_play().count().saturating_sub(field.goal.top);
        let mut taken = 0;
        for &arm in arms.iter().take(spare) {
            if !field.is_in_play(arm) || field.control() == Some(arm) {
                break;
            }
            field.entries[arm].status = Status::Retired;
            taken += 1;
        }
        if taken > 0 {
            self.claims.retire(&arms[..taken]);
            self.adapt();
        }
        taken
    }

    fn report(&self, report: &mut Report) {
        let Self { field, claims, .. } = self;
        let estimates = field.estimates();
        let (mut ranking, bar) = (field.ranking(&estimates), field.bar(&estimates));
        let is_selected = |arm: usize| -> bool {
            match claims.answer() {
                Some(answer) => answer.contains(&arm),
                None if field.control() == Some(arm) => false,
                None => claims
                    .beats_bar(arm)
                    .unwrap_or(bar.is_some_and(|bar| estimates[arm].quantile > bar)),
            }
        };
        ranking.sort_by_key(|&arm| (!is_selected(arm), field.control() != Some(arm)));
        (report.standings).extend(field.entries.iter().map(|entry| Standing {
            rewards: entry.totals,
            merit: Standing::RETIRED,
        }));
        for (place, &arm) in ranking.iter().enumerate() {
            report.standings[arm].merit = (ranking.len() - place) as f64;
        }
        report.question = field.goal.question;
        report.top = match report.question {
            Question::Best => field.goal.top,
            _ => ranking.partition_point(|&arm| is_selected(arm)),
        };
        let scope = if field.setting.is_stationary() {
            Scope::Stationary
        } else {
            Scope::Drifting
        };
        report.goal = field.goal.guarantee(scope);
        report.stop = match field.goal.delta {
            _ if self.is_certified() => StopReason::Certified,
            _ if !self.is_done() => StopReason::Running,
            Some(_) => StopReason::PullCap,
            None => StopReason::Completed,
        };
        report
            .estimates
            .extend(estimates.iter().map(|estimate| estimate.quantile));
        report.record.samples.clone_from(&field.samples);
    }

    fn is_done(&self) -> bool {
        let is_spent = || -> bool {
            self.dealer.is_spent(&self.field) || self.dealer.wanted.is_empty() && !self.has_choice()
        };
        self.is_certified() || self.dealer.open_rounds() == 0 && is_spent()
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        let goal = Goal {
            limit: self.first_limit,
            ..self.field.goal
        };
        Self::start(goal, &self.field.costs, setting, seed).map(|search| *self = search)
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        self.field.validate(setting)?;
        check_sizes(self.field.goal, &self.field.costs, setting)?;
        self.dealer.validate(&self.field, outstanding)?;
        let adds_up =
            self.reviewed <= self.told && self.told <= self.dealer.pulls - outstanding.len() as u64;
        require_intact(adds_up, "the results do not add up")?;
        self.claims.validate(&self.field)
    }
}
