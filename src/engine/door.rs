//! One run of a front door, on the assignment that suits its problem.

use super::Roster;
use super::blocks::BlockSearch;
use super::means::FEW_ARMS;
use super::table::TableSearch;
use crate::algorithm::{Change, Goal, Pull, Report, Search, Step};
use crate::confidence::RewardModel;
use crate::error::{Result, require_intact};
use crate::instance::Setting;
use crate::outcome::{Constraints, Guarantee, Guardrail, Question, Scope};
use crate::stats::Summary;
use crate::strategy::TotalsSearch;

/// One run of a front door.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub struct DoorSearch {
    /// As the user gave them, whatever has changed since.
    pub(super) goal: Goal,
    pub(super) costs: Vec<f64>,
    pub(super) constraints: Constraints,
    /// Whether all arms have to meet shared examples in one order.
    pub(super) keeps_one_order: bool,
    pub(super) seed: u64,
    pub(super) route: Route,
    /// The setting for which the route was chosen, unless it has changed since.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) routed_for: Option<Setting>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(
    clippy::large_enum_variant,
    reason = "a run has one, and a box would slow each pull"
)]
pub(super) enum Route {
    Blocks(BlockSearch),
    Table(TableSearch),
    /// Top-two sampling with the rule on totals, for some stationary problems.
    Totals(TotalsSearch),
}

/// Evaluates `$call` with `$search` bound to the search on the route.
macro_rules! on_route {
    ($route:expr, $search:ident => $call:expr) => {
        match $route {
            Route::Blocks($search) => $call,
            Route::Table($search) => $call,
            Route::Totals($search) => $call,
        }
    };
}

/// What the totals alone would certify, if they can serve this run.
fn promise_of_totals(roster: &Roster) -> Option<Guarantee> {
    let (goal, problem) = (roster.goal, roster.setting.problem());
    // Only blocks notice rewards that refute a normal model.
    let is_plain = problem.is_stationary()
        && problem
            .model()
            .is_some_and(|model| model != RewardModel::Gaussian)
        && (
            problem.quantile_level(),
            problem.examples(),
            problem.is_in_cycles(),
        ) == (None, None, false)
        && (goal.question, goal.least_share) == (Question::Best, 0.0)
        && roster.costs.is_empty()
        && roster.constraints.guardrails.is_empty();
    goal.guarantee(Scope::Stationary).filter(|_| is_plain)
}

/// The same, if they are also the cheaper way.
fn cheaper_promise(roster: &Roster) -> Option<Guarantee> {
    let (top, arms) = (roster.goal.top, roster.setting.arms());
    let is_cheaper = arms > FEW_ARMS && (top > 1 || roster.goal.epsilon > 0.0);
    promise_of_totals(roster).filter(|_| is_cheaper)
}

impl DoorSearch {
    pub(crate) fn start(
        goal: Goal,
        costs: &[f64],
        constraints: Constraints,
        keeps_one_order: bool,
        setting: Setting,
        seed: u64,
    ) -> Result<Self> {
        let mut roster = Roster::new(goal, costs, constraints.clone(), setting);
        roster.reset(setting, seed)?;
        let route = match cheaper_promise(&roster) {
            Some(promise) => {
                Route::Totals(TotalsSearch::start(promise, goal.limit, setting, seed)?)
            }
            None if setting.examples().is_some() || keeps_one_order => {
                Route::Table(TableSearch::new(roster, keeps_one_order)?)
            }
            None => Route::Blocks(BlockSearch::new(roster)?),
        };
        Ok(Self {
            goal,
            costs: costs.to_vec(),
            constraints,
            keeps_one_order,
            seed,
            route,
            routed_for: Some(setting),
        })
    }

    fn roster(&self) -> Option<&Roster> {
        match &self.route {
            Route::Blocks(search) => Some(&search.fold.roster),
            Route::Table(search) => Some(&search.roster),
            Route::Totals(_) => None,
        }
    }

    /// Leaves a table whose scores have turned out to be random.
    #[inline]
    fn follow_table(&mut self) {
        if let Route::Table(search) = &self.route
            && let Some(successor) = search.successor()
        {
            self.route = Route::Blocks(successor);
        }
    }
}

impl Search for DoorSearch {
    #[inline]
    fn ask(&mut self, most: u64) -> Step {
        on_route!(&mut self.route, search => search.ask(most))
    }

    #[inline]
    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        on_route!(&mut self.route, search => search.tell(pull, rewards));
        self.follow_table();
    }

    fn tell_predicted(&mut self, pull: Pull, rewards: &Summary, prediction: f64) {
        self.tell_guarded(pull, rewards, &[], Some(prediction));
    }

    #[inline(never)]
    fn tell_guarded(
        &mut self,
        pull: Pull,
        rewards: &Summary,
        guardrails: &[f64],
        prediction: Option<f64>,
    ) {
        on_route!(&mut self.route, search => search.tell_guarded(pull, rewards, guardrails, prediction));
        self.follow_table();
    }

    #[inline]
    fn guardrails(&self) -> &[Guardrail] {
        &self.constraints.guardrails
    }

    #[inline]
    fn pull_each(
        &mut self,
        most: u64,
        evaluate: impl FnMut(usize) -> Result<f64>,
    ) -> Result<Option<u64>> {
        on_route!(&mut self.route, search => search.pull_each(most, evaluate))
    }

    fn withdraw(&mut self, pull: Pull) -> bool {
        let is_withdrawn = on_route!(&mut self.route, search => search.withdraw(pull));
        self.follow_table();
        is_withdrawn
    }

    fn is_next_pull_needed(&self) -> bool {
        on_route!(&self.route, search => search.is_next_pull_needed())
    }

    fn change(&mut self, change: Change<'_>) -> Result<()> {
        self.routed_for = None;
        // Blocks can only steer by earlier totals, while the other rule counts them as evidence.
        if let (Change::EarlierTotals(_), Some(roster)) = (change, self.roster())
            && let Some(promise) = promise_of_totals(roster)
            && roster.arms() == roster.available().count()
        {
            let mut totals =
                TotalsSearch::start(promise, roster.goal.limit, roster.setting, self.seed)?;
            return totals
                .change(change)
                .map(|()| self.route = Route::Totals(totals));
        }
        on_route!(&mut self.route, search => search.change(change))
    }

    #[inline]
    fn shares_examples(&self) -> bool {
        self.roster()
            .is_some_and(|roster| roster.setting.examples().is_some())
    }

    fn judges_quantiles(&self) -> bool {
        true
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        on_route!(&mut self.route, search => search.retire(arms))
    }

    fn report(&self, report: &mut Report) {
        on_route!(&self.route, search => search.report(report));
    }

    #[inline]
    fn is_done(&self) -> bool {
        on_route!(&self.route, search => search.is_done())
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        let is_ordinary =
            |setting: Setting| -> bool { setting.examples().is_none() && !setting.is_stationary() };
        self.seed = seed;
        match &mut self.route {
            Route::Blocks(search)
                if is_ordinary(setting) && is_ordinary(search.fold.roster.setting) =>
            {
                search.restart(setting, seed)
            }
            Route::Totals(search) if self.routed_for == Some(setting) => {
                search.restart(setting, seed)
            }
            _ => Self::start(
                self.goal,
                &self.costs,
                self.constraints.clone(),
                self.keeps_one_order,
                setting,
                seed,
            )
            .map(|search| *self = search),
        }
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        // A run that version 1 saved goes on as a stationary one.
        let (own, stated) = (
            self.roster().map(|it| it.setting.problem()),
            setting.problem(),
        );
        let guardrails = self
            .roster()
            .map_or(0, |it| it.constraints.guardrails.len());
        let fits = own.is_none_or(|own| own == stated || own == stated.stationary())
            && guardrails == self.constraints.guardrails.len();
        require_intact(fits, "the search is of another problem")?;
        on_route!(&self.route, search => search.validate(setting, outstanding))
    }
}
