//! Margins on either side of a control, and arms that tie.

use crate::support::rng;
use bestarm::prelude::*;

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
