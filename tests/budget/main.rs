//! `with_budget`, the index policies and the anytime algorithms.

#[path = "../support/mod.rs"]
mod support;

mod accuracy;
mod anytime;
mod bars;
mod bounds;
mod contract;
mod drift;
mod index_policies;
mod spending;
mod studies;
mod with_budget;

use bestarm::algorithm::AnyAlgorithm;
use bestarm::instance::Simulated;
use bestarm::prelude::*;
use bestarm::simulation::MonteCarlo;

/// Every algorithm under test, stopped at `budget` pulls.
fn algorithms(budget: u64) -> [(&'static str, AnyAlgorithm); 6] {
    [
        ("with_budget", bestarm::with_budget(budget).boxed()),
        ("UcbE", UcbE::new(budget, 50.0).boxed()),
        ("Moss", Moss::new(budget).boxed()),
        (
            "AnytimeHalving",
            AnytimeHalving::new().max_pulls(budget).boxed(),
        ),
        (
            "BracketedHalving",
            BracketedHalving::new().max_pulls(budget).boxed(),
        ),
        (
            "BracketingUcb",
            BracketingUcb::new(0.1).max_pulls(budget).boxed(),
        ),
    ]
}

/// The number of `trials` that miss the best arm.
fn errors<A, I>(algorithm: A, instance: &I, trials: u64) -> u64
where
    A: Algorithm + Sync,
    I: Simulated + Clone + Sync,
{
    let results = MonteCarlo::new(trials).run(&algorithm, instance).unwrap();
    results.errors().hits()
}
