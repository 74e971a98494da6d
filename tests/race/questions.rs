//! Each question gets the right answer, in the user's own direction.

use crate::support::rng;
use bestarm::prelude::*;
use rand::RngExt;

const MEANS: [f64; 5] = [0.5, 0.2, 0.8, 0.65, 0.35];

fn answer(race: WithConfidence, minimizes: bool) -> Vec<usize> {
    let mut coins = Bandit::bernoulli(&MEANS).unwrap();
    let outcome = match minimizes {
        true => race.run(&mut coins.minimize(), &mut rng(1)).unwrap(),
        false => race.run(&mut coins, &mut rng(1)).unwrap(),
    };
    assert!(outcome.is_certified(), "{outcome}");
    let mut selected = outcome.selected();
    selected.sort_unstable();
    selected
}

#[test]
fn answers_follow_the_direction() {
    let race = with_confidence(1e-6);
    for (question, highest, lowest) in [
        (race, &[2][..], &[1][..]),
        (race.top(2), &[2, 3], &[1, 4]),
        (race.better_than(0.7), &[2], &[0, 1, 3, 4]),
        (race.better_than_arm(0), &[2, 3], &[1, 4]),
        (race.better_than_arm(2), &[], &[0, 1, 3, 4]),
        (race.better_than_arm_by(0, 0.2), &[2], &[1]),
        (race.better_than_arm_by(0, -0.2), &[2, 3, 4], &[1, 3, 4]),
    ] {
        assert_eq!(answer(question, false), highest, "{question:?}");
        assert_eq!(answer(question, true), lowest, "{question:?}");
    }
}

#[test]
fn a_tie_keeps_the_control() {
    let race = with_confidence(1e-6).better_than_arm(1).epsilon(0.05);
    let outcome = race
        .run(&mut Bandit::bernoulli(&[0.3; 3]).unwrap(), &mut rng(1))
        .unwrap();
    assert!(outcome.is_certified() && outcome.selected().is_empty());
    assert_eq!(outcome.best(), 1);
}

#[test]
fn constant_equal_arms_reach_the_cap_unless_there_is_an_epsilon() {
    for epsilon in [0.0, 0.01] {
        let race = with_confidence(0.05).epsilon(epsilon).max_pulls(50_000);
        let bounded = race.run(&mut from_fn(2, |_| 0.5).bounded(0.0, 1.0), &mut rng(1));
        let normal = race.run(&mut from_fn(2, |_| 0.5).gaussian(), &mut rng(1));
        for outcome in [bounded.unwrap(), normal.unwrap()] {
            assert_eq!(outcome.is_certified(), epsilon > 0.0);
            assert_eq!(outcome.pulls() == 50_000, epsilon == 0.0);
        }
    }
}

#[test]
fn costs_move_pulls_to_the_cheap_arm_and_bind_the_cap() {
    const COSTS: [f64; 2] = [1.0, 100.0];
    let spend = |outcome: &Outcome| {
        (outcome.counts().iter().zip(COSTS))
            .map(|(&n, cost)| n as f64 * cost)
            .sum::<f64>()
    };
    let (mut coins, mut rng) = (Bandit::bernoulli(&[0.5, 0.45]).unwrap(), rng(1));
    let (race, mut aware, mut blind) = (with_confidence(0.01), 0.0, 0.0);
    for _ in 0..200 {
        aware += spend(&race.costs(COSTS).run(&mut coins, &mut rng).unwrap());
        blind += spend(&race.run(&mut coins, &mut rng).unwrap());
        let capped = race
            .costs(COSTS)
            .max_pulls(1_000)
            .run(&mut coins, &mut rng)
            .unwrap();
        assert!((900.0..=1_000.0).contains(&spend(&capped)));
    }
    assert!(aware < 0.8 * blind, "{aware} {blind}");
}

#[test]
fn every_arm_keeps_its_least_share() {
    let race = with_confidence(1e-6).least_share(0.1);
    let outcome = race
        .run(
            &mut Bandit::bernoulli(&[0.5, 0.48, 0.0]).unwrap(),
            &mut rng(1),
        )
        .unwrap();
    let share = outcome.counts()[2] as f64 / outcome.pulls() as f64;
    assert!((0.095..0.2).contains(&share), "{share}");
}

#[test]
fn a_prediction_saves_pulls() {
    let pulls = |predicts: bool| -> u64 {
        let run = |seed: u64| {
            let problem = Problem::bounded(2, 0.0, 1.0);
            let mut study = Study::new(with_confidence(1e-3), problem, seed).unwrap();
            let mut rng = rng(!seed);
            loop {
                let usual = rng.random_range(0.1..0.8);
                let ask = if predicts {
                    study.ask_with_prediction(usual).unwrap()
                } else {
                    study.ask()
                };
                let Ask::Pull(ticket) = ask else { break };
                let spend = usual + rng.random_range(-0.1..0.1) + 0.01 * ticket.arm() as f64;
                study.tell(ticket, spend).unwrap();
            }
            let outcome = study.outcome();
            assert_eq!(outcome.certified(), Some(1));
            assert!((0.4..0.5).contains(&outcome.mean(0).unwrap()));
            outcome.pulls()
        };
        (0..20).map(run).sum()
    };
    let (with, without) = (pulls(true), pulls(false));
    assert!(3 * with < without, "{with} {without}");
}
