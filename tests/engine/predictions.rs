//! A prediction may save pulls, and never voids a claim.

use crate::harness::*;
use crate::support::rng;
use bestarm::prelude::*;
use rand::RngExt;

/// Runs to its end a study whose every prediction is the previous reward.
fn echo(algorithm: impl Algorithm, problem: Problem, noise: f64, seed: u64) -> Outcome {
    let (mut study, mut rng) = (Study::new(algorithm, problem, seed).unwrap(), rng(!seed));
    let mut previous = 0.0;
    while let Ask::Pull(ticket) = study.ask_with_prediction(previous).unwrap() {
        previous = ticket.arm() as f64 + noise * normal(&mut rng);
        study.tell(ticket, previous).unwrap();
    }
    study.outcome()
}

#[test]
fn predicting_the_previous_reward_voids_nothing() {
    for noise in [0.1, 1.0] {
        for problem in [
            Problem::gaussian(2),
            Problem::subgaussian(2, noise),
            Problem::bounded(2, -8.0, 8.0),
        ] {
            // The arms are 1 apart.
            let sure = with_confidence(0.05)
                .better_than_arm_by(0, 1.1)
                .max_pulls(600);
            assert_rare(25, 0.05, |seed| {
                let outcome = echo(sure, problem, noise, seed);
                outcome.is_certified() && outcome.selected() == [1]
            });
            assert_rare(25, 0.05, |seed| {
                let outcome = echo(with_budget(600), problem, noise, seed);
                !outcome.gap(1, 0, 0.05).unwrap().contains(1.0)
            });
        }
    }
}

/// Visitors differ much, in a way that is known beforehand, and arm 1 adds 3% to each.
fn spend(algorithm: impl Algorithm, problem: Problem, predicts: bool, seed: u64) -> Outcome {
    let (mut study, mut rng) = (Study::new(algorithm, problem, seed).unwrap(), rng(!seed));
    loop {
        let usual = rng.random_range(0.1..0.8);
        let ask = match predicts {
            true => study.ask_with_prediction(usual).unwrap(),
            false => study.ask(),
        };
        let Ask::Pull(ticket) = ask else {
            return study.outcome();
        };
        let noise = rng.random_range(-0.1..0.1);
        study
            .tell(ticket, usual + noise + 0.03 * ticket.arm() as f64)
            .unwrap();
    }
}

#[test]
fn a_good_prediction_saves_pulls_and_leaves_the_means_alone() {
    for problem in [Problem::bounded(2, 0.0, 1.0), Problem::gaussian(2)] {
        let pulls = |predicts: bool| -> u64 {
            let one = |seed: u64| {
                let outcome = spend(with_confidence(1e-4), problem, predicts, seed);
                assert_eq!(outcome.certified(), Some(1));
                assert!((0.35..0.55).contains(&outcome.mean(0).unwrap()));
                outcome.pulls()
            };
            (0..10).map(one).sum()
        };
        let (with, without) = (pulls(true), pulls(false));
        assert!(2 * with < without, "{problem:?}: {with} against {without}");
    }
}

#[test]
fn a_lift_is_of_the_rewards_and_not_of_what_the_predictions_leave() {
    let problem = Problem::bounded(2, 0.0, 1.0);
    let lift = |predicts| {
        spend(with_budget(8_000), problem, predicts, 1)
            .lift(1, 0, 1e-6)
            .unwrap()
    };
    let (with, without) = (lift(true), lift(false));
    assert!(with.contains(0.03 / 0.45) && with.low > 0.0, "{with:?}");
    assert!(with.width() < without.width(), "{with:?} {without:?}");
}

#[test]
fn where_a_prediction_would_not_be_used_it_is_refused() {
    let table = Problem::binary(2).shared_examples(100);
    let median = Problem::binary(2).quantile(0.5);
    for problem in [table, table.repeatable(), table.fresh_examples(), median] {
        for door in [with_confidence(0.05).boxed(), with_budget(100).boxed()] {
            let mut study = Study::new(door, problem, 1).unwrap();
            assert_refused(study.ask_with_prediction(0.5), &["predictions"]);
            assert!(study.is_fresh());
        }
    }
    for paired in [
        PairedRacing::new(0.05).boxed(),
        PairedHalving::new(100).boxed(),
    ] {
        let mut study = Study::new(paired, table, 1).unwrap();
        assert_refused(study.ask_with_prediction(0.5), &["predictions"]);
    }
}
