//! The elimination engine and its fixed-budget presets.

#[path = "../support/mod.rs"]
mod support;

mod accuracy;
mod allocation;
mod arms;
mod bounds;
mod fairness;
mod interleaving;
mod root_search;
mod schedules;

use bestarm::algorithm::AnyAlgorithm;
use bestarm::prelude::*;

/// Every preset that needs nothing but a budget.
fn presets(budget: u64) -> [AnyAlgorithm; 5] {
    let halving = SequentialHalving::new(budget);
    [
        halving.boxed(),
        halving.reuse_samples().boxed(),
        halving.cut(3).boxed(),
        SuccessiveRejects::new(budget).boxed(),
        UniformSampling::new(budget).boxed(),
    ]
}
