//! The search that suits a problem.

use crate::algorithm::{Change, Goal, Pull, Report, Search, Step};
use crate::blocks::{BlockSearch, Method};
use crate::confidence::RewardModel;
use crate::error::Result;
use crate::instance::Setting;
use crate::outcome::{Guarantee, Question, Scope};
use crate::paired::ExampleSearch;
use crate::quantile::QuantileSearch;
use crate::race::FEW_ARMS;
use crate::stats::Summary;
use crate::strategy::TotalsSearch;

/// One run of a front door, whose method on ordinary arms is `M`.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub struct DoorSearch<M> {
    /// As the user gave them, whatever has changed since.
    pub(super) goal: Goal,
    pub(super) costs: Vec<f64>,
    pub(super) seed: u64,
    pub(super) route: Route<M>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(
    clippy::large_enum_variant,
    reason = "a run has one, and a box would slow each pull"
)]
pub(super) enum Route<M> {
    Blocks(BlockSearch<M>),
    Totals(TotalsSearch),
    Examples(ExampleSearch),
    Quantiles(QuantileSearch),
}

/// Evaluates `$call` with `$search` bound to the search on the route.
macro_rules! on_route {
    ($route:expr, $search:ident => $call:expr) => {
        match $route {
            Route::Blocks($search) => $call,
            Route::Totals($search) => $call,
            Route::Examples($search) => $call,
            Route::Quantiles($search) => $call,
        }
    };
}

/// What the totals alone would certify, if they can serve this run.
fn promise_of_totals(goal: &Goal, costs: &[f64], setting: Setting) -> Option<Guarantee> {
    // Only a race notices rewards that refute a normal model.
    let is_plain = setting.is_stationary()
        && setting
            .model()
            .is_some_and(|model| model != RewardModel::Gaussian)
        && goal.question == Question::Best
        && goal.least_share == 0.0
        && costs.is_empty();
    goal.guarantee(Scope::Stationary).filter(|_| is_plain)
}

/// The searches behind a door.
enum Backend {
    Blocks,
    Totals(Guarantee),
    Examples,
    Quantiles,
}

impl Backend {
    fn of(goal: &Goal, costs: &[f64], setting: Setting) -> Self {
        let totals_are_cheaper = goal.top > 1 || (goal.epsilon > 0.0 && setting.arms() > FEW_ARMS);
        if setting.examples().is_some() {
            Self::Examples
        } else if setting.problem().quantile_level().is_some() {
            Self::Quantiles
        } else if let Some(promise) = promise_of_totals(goal, costs, setting)
            && totals_are_cheaper
        {
            Self::Totals(promise)
        } else {
            Self::Blocks
        }
    }

    fn start<M: Method>(
        self,
        goal: Goal,
        costs: &[f64],
        setting: Setting,
        seed: u64,
    ) -> Result<Route<M>> {
        Ok(match self {
            Self::Blocks => Route::Blocks(BlockSearch::start(goal, costs, setting, seed)?),
            Self::Totals(promise) => {
                Route::Totals(TotalsSearch::start(promise, goal.limit, setting, seed)?)
            }
            Self::Examples => Route::Examples(ExampleSearch::start(goal, costs, setting, seed)?),
            Self::Quantiles => Route::Quantiles(QuantileSearch::start(goal, costs, setting, seed)?),
        })
    }
}

impl<M: Method> DoorSearch<M> {
    pub(crate) fn start(goal: Goal, costs: &[f64], setting: Setting, seed: u64) -> Result<Self> {
        Ok(Self {
            route: Backend::of(&goal, costs, setting).start(goal, costs, setting, seed)?,
            goal,
            costs: costs.to_vec(),
            seed,
        })
    }
}

impl<M: Method> Search for DoorSearch<M> {
    #[inline]
    fn ask(&mut self, most: u64) -> Step {
        on_route!(&mut self.route, search => search.ask(most))
    }

    #[inline]
    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        on_route!(&mut self.route, search => search.tell(pull, rewards));
    }

    fn tell_predicted(&mut self, pull: Pull, rewards: &Summary, prediction: f64) {
        on_route!(&mut self.route, search => search.tell_predicted(pull, rewards, prediction));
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
        on_route!(&mut self.route, search => search.withdraw(pull))
    }

    fn is_next_pull_needed(&self) -> bool {
        on_route!(&self.route, search => search.is_next_pull_needed())
    }

    fn change(&mut self, change: Change<'_>) -> Result<()> {
        // A race can only steer by earlier totals, while the other rule counts them as evidence.
        if let (Change::EarlierTotals(_), Route::Blocks(search)) = (change, &self.route)
            && let books = search.books()
            && let Some(promise) = promise_of_totals(&books.goal, &self.costs, books.setting)
            && books.arms() == books.available().count()
        {
            let mut totals =
                TotalsSearch::start(promise, books.goal.limit, books.setting, self.seed)?;
            return totals
                .change(change)
                .map(|()| self.route = Route::Totals(totals));
        }
        on_route!(&mut self.route, search => search.change(change))
    }

    #[inline]
    fn shares_examples(&self) -> bool {
        on_route!(&self.route, search => search.shares_examples())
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
        self.seed = seed;
        match (
            Backend::of(&self.goal, &self.costs, setting),
            &mut self.route,
        ) {
            (Backend::Blocks, Route::Blocks(search)) => search.restart(setting, seed),
            (Backend::Totals(_), Route::Totals(search)) => search.restart(setting, seed),
            (Backend::Examples, Route::Examples(search)) => search.restart(setting, seed),
            (choice, route) => {
                (choice.start(self.goal, &self.costs, setting, seed)).map(|new| *route = new)
            }
        }
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        on_route!(&self.route, search => search.validate(setting, outstanding))
    }
}
