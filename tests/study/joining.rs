//! Arms that join a study which is under way.

use crate::algorithms::*;
use crate::support::{assert_rate_at_most, rng, significantly_above};
use bestarm::prelude::*;
use rand::RngExt;

/// Pulls one at a time, `most` times or until the study is done.
pub fn pull<A: Algorithm>(study: &mut Study<A>, most: u64, mut reward: impl FnMut(Ticket) -> bool) {
    for _ in 0..most {
        let Ask::Pull(ticket) = study.ask() else {
            break;
        };
        study.tell(ticket, reward(ticket)).unwrap();
    }
}

#[test]
fn a_better_arm_that_joins_after_the_verdict_wins() {
    for_every_door(|case| {
        let mut study = case.start(3);
        study.retire(BEST).unwrap();
        let before = finish(&mut *study).counts();
        // The last of them pays what the best did.
        assert_eq!(study.add_arms(3).unwrap(), ARMS..ARMS + 3);
        study.extend(5_000).unwrap();
        assert_eq!(study.outcome().counts(), [&before[..], &[0; 3]].concat());
        assert!(!study.is_done() && !study.outcome().is_certified());
        assert!(finish(&mut *study).selected().contains(&(ARMS + BEST)));
    });
}

#[test]
fn a_worse_arm_that_joins_as_all_rates_rise_is_not_certified() {
    let (delta, trials, problem) = (0.05, 100, Problem::binary(2));
    let (mut errors, mut errors_of_pooling) = (0, 0);
    for seed in 0..trials {
        let algorithm = with_confidence(delta).epsilon(0.005).max_pulls(4_000);
        let (mut study, mut rng) = (Study::new(algorithm, problem, seed).unwrap(), rng(!seed));
        pull(&mut study, 3_000, |_| rng.random_bool(0.2));
        study.add_arms(1).unwrap();
        pull(&mut study, u64::MAX, |ticket| {
            rng.random_bool([0.6, 0.6, 0.58][ticket.arm()])
        });
        errors += u64::from(study.outcome().certified() == Some(2));

        let pooled = |arm: &Summary| Totals::binary(arm.sum().round() as u64, arm.count());
        let totals: Vec<Totals> = study.received().iter().map(pooled).collect();
        let review = Monitor::new(Problem::binary(3).stationary(), delta).review(&totals);
        errors_of_pooling += u64::from(review.unwrap().certified() == Some(2));
    }
    assert_rate_at_most(errors, trials, delta);
    assert!(significantly_above(errors_of_pooling, trials, delta));
}

/// Each newcomer is a hair worse than arm 0, and gets its turn to be lucky.
#[test]
fn arms_that_keep_joining_until_one_wins_bring_no_more_false_certificates() {
    let (delta, trials, newcomers, turn) = (0.2, 200, 30, 300);
    let algorithm = with_confidence(delta).max_pulls(turn);
    let errors = |starts_afresh: bool| -> u64 {
        let is_fooled = |&seed: &u64| -> bool {
            let start = |seed: u64| Study::new(algorithm, Problem::binary(2), seed).unwrap();
            let (mut study, mut rng) = (start(seed), rng(!seed));
            (0..newcomers).any(|_| {
                let mean = |arm: usize| if arm == 0 { 0.5 } else { 0.499 };
                pull(&mut study, turn, |ticket| {
                    rng.random_bool(mean(ticket.arm()))
                });
                let is_fooled = study.outcome().certified().is_some_and(|arm| arm > 0);
                if starts_afresh {
                    study = start(rng.random());
                } else {
                    study.add_arms(1).and_then(|_| study.extend(turn)).unwrap();
                }
                is_fooled
            })
        };
        (0..trials).filter(is_fooled).count() as u64
    };
    assert_rate_at_most(errors(false), trials, delta);
    assert!(significantly_above(errors(true), trials, delta));
}

#[cfg(feature = "serde")]
#[test]
fn a_save_grows_in_step_with_arms_that_join_or_leave_one_at_a_time() {
    let bytes = |arms: usize, is_joining: bool| -> usize {
        let problem = Problem::binary(if is_joining { 2 } else { arms });
        let (mut study, mut rng) = (
            Study::new(with_confidence(0.05), problem, 1).unwrap(),
            rng(1),
        );
        for arm in 2..arms {
            pull(&mut study, 5, |_| rng.random_bool(0.5));
            match is_joining {
                true => drop(study.add_arms(1).unwrap()),
                false => study.retire(arm).unwrap(),
            }
        }
        serde_json::to_vec(&study).unwrap().len()
    };
    for is_joining in [true, false] {
        assert!(bytes(600, is_joining) < 6 * bytes(150, is_joining));
    }
}
