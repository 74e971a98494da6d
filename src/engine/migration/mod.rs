//! Carrying on the studies that releases 0.1 and 0.2 saved.
//!
//! The structs here are those releases' layouts, less any field that is of no use now. They are
//! only data: each is turned into the present engine's state, and checked as any loaded state is.
//! `docs/reference/saving.md` says what becomes of each kind of study.

mod blocks;
mod quantiles;

use super::blocks::{BlockSearch, PendingBlock};
use super::door::{DoorSearch, Route};
use super::roster::Status;
use super::table::ExampleSearch;
use super::{Metric, Roster};
use crate::algorithm::Goal;
use crate::error::{Result, require_intact};
use crate::evidence::{Cell, Dealing};
use crate::instance::Setting;
use crate::outcome::Constraints;
use crate::stats::Summary;
use crate::strategy::TotalsSearch;
use crate::strategy::version_1::BudgetRun;
use rand::Rng;
use serde::Deserialize;

/// The part of delta that 0.2 kept for changes to a study.
const OLD_RESERVE: f64 = 0.05;

/// Which door version 1 is being read as, since its state does not say.
#[derive(Clone, Copy)]
pub(crate) struct OnBudget(pub bool);

/// A door's search in version 2.
#[derive(Deserialize)]
pub(super) struct Door {
    goal: Goal,
    costs: Vec<f64>,
    seed: u64,
    route: OldRoute,
}

#[derive(Deserialize)]
enum OldRoute {
    Blocks(Box<blocks::Search>),
    Totals(Box<TotalsSearch>),
    Examples(Box<ExampleSearch>),
    Quantiles(Box<quantiles::Search>),
}

impl Door {
    pub(super) fn around(search: Box<ExampleSearch>) -> Self {
        let (goal, seed) = search.beginning();
        Self {
            goal,
            costs: Vec::new(),
            seed,
            route: OldRoute::Examples(search),
        }
    }

    pub(super) fn migrate(self) -> Result<DoorSearch> {
        let keeps_one_order = matches!(&self.route, OldRoute::Examples(it) if it.keeps_one_order);
        let route = match self.route {
            OldRoute::Blocks(search) => Route::Blocks(search.migrate()?),
            OldRoute::Totals(search) => Route::Totals(*search),
            OldRoute::Examples(search) => Route::Table(search.migrate()?),
            OldRoute::Quantiles(search) => Route::Blocks(search.migrate()?),
        };
        Ok(DoorSearch {
            costs: self.costs,
            keeps_one_order,
            ..door(self.goal, self.seed, route)
        })
    }
}

fn door(goal: Goal, seed: u64, route: Route) -> DoorSearch {
    DoorSearch {
        goal,
        costs: Vec::new(),
        constraints: Constraints::default(),
        keeps_one_order: false,
        seed,
        route,
        routed_for: None,
    }
}

/// A roster of one cohort, whose `arms` have had pulls at a cost of `spent`, and of which some are
/// still `outstanding`.
pub(super) fn roster(
    (goal, costs, setting, seed): (Goal, &[f64], Setting, u64),
    arms: impl Iterator<Item = (Summary, Status)>,
    outstanding: u64,
    spent: f64,
) -> Result<Roster> {
    let mut roster = Roster::new(goal, costs, Constraints::default(), setting);
    (roster.totals, roster.statuses) = arms.unzip();
    let counts = roster.totals.iter().map(Summary::count);
    let pulls = counts.fold(outstanding, u64::saturating_add);
    // Results from before the run are in the totals, and were never asked for.
    roster.asked = if costs.is_empty() || spent == 0.0 {
        spent as u64
    } else {
        pulls
    };
    (roster.seed, roster.spent, roster.has_begun_cohort) = (seed, spent, pulls > 0);
    roster.errors.reset(goal.delta, setting.arms());
    roster.validate().map(|()| roster)
}

/// Accounts that bet only from now on owe nothing to why an arm has left.
fn as_of_now(status: Status) -> Status {
    match status {
        Status::Retired => Status::NeverRan,
        other => other,
    }
}

/// `with_confidence` in version 1 keeps its stopping rule, since a second would cost a second delta.
pub(super) fn with_released_rule(search: TotalsSearch) -> Result<DoorSearch> {
    let promise = search.goal();
    require_intact(promise.is_some(), "there is nothing to certify")?;
    let goal = Goal {
        top: promise.map_or(1, |promise| promise.rank),
        epsilon: promise.map_or(0.0, |promise| promise.epsilon),
        ..Goal::new(promise.map(|promise| promise.delta), search.limit())
    };
    Ok(door(goal, 0, Route::Totals(search)))
}

/// `with_budget` in version 1 kept no shares, so it goes on from its totals as a stationary study.
pub(super) fn on_released_budget(mut run: BudgetRun) -> Result<DoorSearch> {
    let (goal, seed) = (Goal::new(None, run.budget), run.rng.next_u64());
    let setting = run.setting.problem().stationary().setting()?;
    let arms = run
        .arms
        .iter()
        .map(|&(rewards, is_retired)| match is_retired {
            true => (rewards, Status::NeverRan),
            false => (rewards, Status::Available),
        });
    let outstanding = run.outstanding.len() as u64;
    let spent = run.arms.iter().map(|it| it.0.weight()).sum::<f64>() + outstanding as f64;
    let roster = roster((goal, &[], setting, seed), arms, outstanding, spent)?;
    let earlier = earlier_cells(roster.totals.iter().copied());
    // These pulls were not dealt at random, so each arm's are a block that compares nothing.
    let open = (run.outstanding.chunk_by(|a, b| a.arm == b.arm)).map(|pulls| {
        let cell = Cell {
            arm: pulls[0].arm,
            share: 1.0,
            rewards: Summary::EMPTY,
        };
        PendingBlock::untold(vec![cell], Dealing::Rounds, pulls.len() as u64)
    });
    let mut search = BlockSearch::resumed(roster, open, 0, false)?;
    if let Metric::Means(means) = &mut search.fold.metrics[0] {
        means.earlier = earlier;
    }
    Ok(door(goal, seed, Route::Blocks(search)))
}

/// Each arm's rewards from before the history, or nothing if there are none.
fn earlier_cells(totals: impl Iterator<Item = Summary>) -> Vec<Cell> {
    let cell = |(arm, rewards): (usize, Summary)| -> Cell {
        let share = 1.0;
        Cell {
            arm,
            share,
            rewards,
        }
    };
    let cells = totals.enumerate().map(cell);
    cells.filter(|cell| cell.rewards.count() > 0).collect()
}
