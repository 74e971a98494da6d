//! The rate of false certificates, at boundaries that leave it almost no slack.
//!
//! Each case is also run at too large a delta, mostly twice its own, where the check has to fail.
//! Tied arms stand for arms a hair apart, so one of their two answers counts as wrong.

use crate::harness::*;
use crate::support::rng;
use bestarm::instance::Modelled;
use bestarm::prelude::*;
use rand::RngExt;

/// The largest delta that a run takes.
const MOST: f64 = 0.5;

/// Checks that a mistake keeps to its `share` of delta, and that the check fails within as many
/// `runs` if they are given delta times this `excess`.
#[track_caller]
fn assert_notices(excess: f64, runs: u64, share: f64, errs: impl Fn(f64, u64) -> bool) {
    let delta = MOST / excess;
    assert_rare(runs, share * delta, |seed| errs(delta, seed));
    assert_common(runs, share * delta, |seed| errs(MOST, seed));
}

#[track_caller]
fn assert_tight(runs: u64, errs: impl Fn(f64, u64) -> bool) {
    assert_notices(2.0, runs, 1.0, errs);
}

fn certifies(outcome: &Outcome, arm: usize) -> bool {
    outcome.is_certified() && outcome.selected().contains(&arm)
}

/// Whether `door` certifies the last of these simulated `arms`, which are pulled in batches.
fn certifies_last(door: impl Algorithm, mut arms: impl Modelled, seed: u64) -> bool {
    let outcome = door.run(&mut arms, &mut rng(seed)).unwrap();
    certifies(&outcome, arms.problem().arms() - 1)
}

fn sure(delta: f64) -> WithConfidence {
    with_confidence(delta).max_pulls(300_000)
}

fn coins(rates: &[f64]) -> impl Modelled + use<> {
    Bandit::bernoulli(rates).unwrap()
}

fn normal_arms(arms: usize) -> impl Modelled {
    Bandit::gaussian(&vec![0.0; arms], 1.0).unwrap()
}

#[test]
fn a_coin_just_over_epsilon_behind() {
    assert_tight(750, |delta, seed| {
        certifies_last(sure(delta).epsilon(0.002), coins(&[0.9, 0.897_999]), seed)
    });
}

#[test]
fn a_coin_at_a_value() {
    assert_tight(350, |delta, seed| {
        certifies_last(sure(delta).better_than(0.9), coins(&[0.9]), seed)
    });
}

#[test]
fn a_coin_that_equals_the_control() {
    assert_tight(750, |delta, seed| {
        certifies_last(sure(delta).better_than_arm(0), coins(&[0.9; 2]), seed)
    });
}

/// Either arm of the answer may be the wrong one, and each has half of delta.
#[test]
fn a_coin_at_the_edge_of_the_top() {
    assert_notices(2.0, 1_000, 0.5, |delta, seed| {
        certifies_last(sure(delta).top(2), coins(&[1.0, 0.9, 0.9]), seed)
    });
}

/// A cheap arm may be wrongly taken or wrongly passed over, and each has half of delta.
#[test]
fn a_cheap_coin_at_the_margin() {
    assert_notices(2.0, 2_000, 0.5, |delta, seed| {
        certifies_last(
            sure(delta).cheapest_within(0.1, [9.0, 1.0]),
            coins(&[0.9, 0.8]),
            seed,
        )
    });
}

#[test]
fn a_coin_at_a_guardrail() {
    let safe = Guardrail::new("safety", Problem::binary(1)).better_than(0.8);
    assert_tight(900, |delta, seed| {
        let door = sure(delta)
            .max_pulls(400)
            .better_than(0.1)
            .subject_to(safe.clone());
        certifies(
            &play(door, Problem::binary(1), seed, |_, rng| {
                (true, rng.random_bool(0.8))
            }),
            0,
        )
    });
}

#[test]
fn the_best_subgaussian_arm() {
    assert_tight(1_000, |delta, seed| {
        certifies_last(sure(delta), normal_arms(2), seed)
    });
}

#[test]
fn the_best_normal_arm() {
    assert_tight(900, |delta, seed| {
        certifies_last(
            sure(delta).max_pulls(50_000),
            normal_arms(2).gaussian(),
            seed,
        )
    });
}

#[test]
fn a_quantile_at_a_value() {
    assert_tight(1_000, |delta, seed| {
        let mut draws = rng(!seed);
        let arm = from_fn(1, |_| draws.random::<f64>()).quantile(0.1);
        certifies_last(sure(delta).max_pulls(100).better_than(0.1), arm, seed)
    });
}

/// Arm 0 is constant, and a hair ahead of arm 1, which scores 1 but for a few zeros.
#[test]
fn the_best_on_a_table() {
    let problem = Problem::bounded(2, 0.0, 1.0)
        .shared_examples(120)
        .repeatable();
    assert_tight(600, |delta, seed| {
        let score =
            |it: Ticket, _: &mut Rng| [0.950_001, f64::from(it.example() >= Some(6))][it.arm()];
        certifies(&play(sure(delta), problem, seed, score), 1)
    });
}

#[test]
fn a_table_just_under_a_value() {
    let problem = Problem::binary(1).shared_examples(40).repeatable();
    assert_tight(1_000, |delta, seed| {
        let door = sure(delta).better_than(0.950_001);
        certifies(
            &play(door, problem, seed, |it, _| it.example() >= Some(2)),
            0,
        )
    });
}

#[test]
fn the_best_on_fresh_examples() {
    let problem = Problem::bounded(2, 0.0, 1.0)
        .shared_examples(100)
        .fresh_examples()
        .repeatable();
    assert_tight(1_000, |delta, seed| {
        let score = |it: Ticket, rng: &mut Rng| [0.9, f64::from(rng.random_bool(0.9))][it.arm()];
        certifies(&play(sure(delta), problem, seed, score), 1)
    });
}

/// Runs that end on the table, before any score has differed, leave more slack here.
#[test]
fn random_scores_at_a_value() {
    let problem = Problem::binary(1).shared_examples(50);
    assert_notices(3.0, 400, 1.0, |delta, seed| {
        let door = sure(delta).max_pulls(600).better_than(0.8);
        let outcome = play(door, problem, seed, |_, rng| rng.random_bool(0.8));
        certifies(&outcome, 0)
            && outcome.guarantee().unwrap().scope == bestarm::Scope::ExpectedScores
    });
}

/// Stakes are spread over a block of unknown length, which leaves more slack here and in a monitor.
#[test]
fn cycles_whose_average_is_at_a_value() {
    assert_notices(4.0, 500, 1.0, |delta, seed| {
        let problem = Problem::binary(1).in_cycles();
        let mut study = Study::new(sure(delta).better_than(0.95), problem, seed).unwrap();
        let mut rng = rng(!seed);
        for half in 1..30 {
            for rate in [1.0, 0.9] {
                serve(&mut study, half, |_| rng.random_bool(rate));
            }
            study.end_cycle().unwrap();
        }
        certifies(&study.outcome(), 0)
    });
}

#[test]
fn a_monitor_at_a_value() {
    assert_notices(3.0, 600, 1.0, |delta, seed| {
        let monitor = Monitor::new(Problem::binary(1), delta).better_than(0.9);
        let (mut periods, mut rng) = (Vec::new(), rng(seed));
        let mut reviews = (0..22).map(|period| {
            let visitors = (3.0 * 1.4_f64.powi(period)) as u64;
            periods.push(PeriodTotals::new([1.0], [tosses(visitors, 0.9, &mut rng)]));
            monitor.review_periods(&periods).unwrap()
        });
        reviews
            .find(Review::is_certified)
            .is_some_and(|it| it.selected() == [0])
    });
}
