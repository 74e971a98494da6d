//! On shared examples, no arm gains or loses by when it is scored.

use crate::harness::*;
use bestarm::algorithm::AnyAlgorithm;
use bestarm::prelude::*;

/// Checks that the solver which is 5% quicker on every problem wins, whichever arm it is.
/// `slowdown` is told the number of the call, and whether the problem has been run before.
#[track_caller]
fn assert_quickest_wins(
    algorithm: AnyAlgorithm,
    problems: usize,
    bound: f64,
    slowdown: impl Fn(u64, bool) -> f64,
) {
    let problem = Problem::bounded(3, 0.0, 3.0)
        .minimize()
        .shared_examples(problems);
    assert_rare(18, bound, |seed| {
        let (quickest, mut is_warm) = (seed as usize % 3, vec![false; problems]);
        let outcome = play(&algorithm, problem, seed, |it, _| {
            let example = it.example().unwrap();
            let size = 1.0 + (example % 10) as f64 / 10.0;
            let was_warm = std::mem::replace(&mut is_warm[example], true);
            let speed = if it.arm() == quickest { 0.95 } else { 1.0 };
            size * speed * slowdown(it.number() + 37 * seed, was_warm)
        });
        outcome.best() != quickest
    });
}

/// A load between 1 and 1.5, which comes and goes.
fn load(call: u64, _: bool) -> f64 {
    1.25 + 0.25 * (call as f64 / 40.0).sin()
}

fn cold_start(_: u64, is_warm: bool) -> f64 {
    if is_warm { 1.0 } else { 1.15 }
}

#[test]
fn a_load_does_not_pick_the_winner_of_a_certificate() {
    assert_quickest_wins(with_confidence(0.01).boxed(), 120, 0.02, load);
    assert_quickest_wins(PairedRacing::new(0.01).boxed(), 120, 0.02, load);
}

#[test]
fn a_load_does_not_pick_the_winner_on_a_budget() {
    assert_quickest_wins(with_budget(300).boxed(), 120, 0.02, load);
    assert_quickest_wins(PairedHalving::new(300).boxed(), 120, 0.02, load);
}

#[test]
fn a_slow_first_run_does_not_pick_the_winner_of_a_certificate() {
    assert_quickest_wins(with_confidence(0.01).boxed(), 1_000, 0.02, cold_start);
    assert_quickest_wins(PairedRacing::new(0.01).boxed(), 1_000, 0.02, cold_start);
}

#[test]
fn a_slow_first_run_does_not_pick_the_winner_on_a_budget() {
    assert_quickest_wins(with_budget(900).boxed(), 1_000, 0.02, cold_start);
    assert_quickest_wins(PairedHalving::new(900).boxed(), 1_000, 0.02, cold_start);
}
