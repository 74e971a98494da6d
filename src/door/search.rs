//! The search that suits a problem.

use crate::algorithm::{Change, Goal, Pull, Report, Search, Step};
use crate::blocks::{BlockSearch, Method};
use crate::error::Result;
use crate::instance::Setting;
use crate::quantile::QuantileSearch;
use crate::stats::Summary;

/// One run of a front door, whose method on ordinary arms is `M`.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DoorSearch<M> {
    /// As the user gave them, whatever has changed since.
    goal: Goal,
    costs: Vec<f64>,
    route: Route<M>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[expect(clippy::large_enum_variant, reason = "a box would slow every pull")]
enum Route<M> {
    Blocks(BlockSearch<M>),
    Quantiles(QuantileSearch),
}

/// Evaluates `$call` with `$search` bound to the search on the route.
macro_rules! on_route {
    ($route:expr, $search:ident => $call:expr) => {
        match $route {
            Route::Blocks($search) => $call,
            Route::Quantiles($search) => $call,
        }
    };
}

impl<M: Method> Route<M> {
    fn start(goal: Goal, costs: &[f64], setting: Setting, seed: u64) -> Result<Self> {
        if setting.problem().quantile_level().is_some() {
            return QuantileSearch::start(goal, costs, setting, seed).map(Self::Quantiles);
        }
        BlockSearch::start(goal, costs, setting, seed).map(Self::Blocks)
    }
}

impl<M: Method> DoorSearch<M> {
    pub(crate) fn start(goal: Goal, costs: &[f64], setting: Setting, seed: u64) -> Result<Self> {
        Ok(Self {
            route: Route::start(goal, costs, setting, seed)?,
            goal,
            costs: costs.to_vec(),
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
        if let (Route::Blocks(search), None, None) = (
            &mut self.route,
            setting.examples(),
            setting.problem().quantile_level(),
        ) {
            return search.restart(setting, seed);
        }
        Route::start(self.goal, &self.costs, setting, seed).map(|route| self.route = route)
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        on_route!(&self.route, search => search.validate(setting, outstanding))
    }
}
