//! Saving a door's search, and reading those of format version 1.
//!
//! Version 1 kept no shares, so its studies go on as stationary ones. One of `with_confidence`
//! keeps its stopping rule too, since a second rule would cost a second delta.

use super::search::{DoorSearch, Route};
use crate::algorithm::Goal;
use crate::blocks::{BlockSearch, Method};
use crate::error::{Result, require_intact};
use crate::saving::version_1::or_facts;
use crate::strategy::TotalsSearch;
use crate::strategy::version_1::BudgetRun;
use rand::Rng;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

impl<M: Serialize> Serialize for DoorSearch<M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de, M: Method + Deserialize<'de>> Deserialize<'de> for DoorSearch<M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if M::CERTIFIES {
            or_facts(deserializer, Self::with_released_rule, Self::deserialize)
        } else {
            or_facts(deserializer, Self::on_released_budget, Self::deserialize)
        }
    }
}

impl<M: Method> DoorSearch<M> {
    fn with_released_rule(search: TotalsSearch) -> Result<Self> {
        let promise = search.goal();
        require_intact(promise.is_some(), "there is nothing to certify")?;
        let goal = Goal {
            top: promise.map_or(1, |promise| promise.rank),
            epsilon: promise.map_or(0.0, |promise| promise.epsilon),
            ..Goal::new(promise.map(|promise| promise.delta), search.limit())
        };
        Ok(Self {
            goal,
            costs: Vec::new(),
            seed: 0,
            route: Route::Totals(search),
        })
    }

    fn on_released_budget(mut run: BudgetRun) -> Result<Self> {
        let (goal, seed) = (Goal::new(None, run.budget), run.rng.next_u64());
        let setting = run.setting.problem().stationary().setting()?;
        let mut search = BlockSearch::start(goal, &[], setting, seed)?;
        search.take_over(&run.arms, &run.outstanding);
        Ok(Self {
            goal,
            costs: Vec::new(),
            seed,
            route: Route::Blocks(search),
        })
    }
}
