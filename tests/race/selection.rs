//! Arms that are added, retired or paused because of the results cost no more than they must.

use crate::support::{assert_rate_at_most, rng, significantly_above};
use bestarm::prelude::*;
use rand::RngExt;

/// Pulls until the study stops asking, or for `most` pulls.
fn play(study: &mut Study<WithConfidence>, most: u64, mut reward: impl FnMut(usize) -> bool) {
    for _ in 0..most {
        let Ask::Pull(ticket) = study.ask() else {
            return;
        };
        study.tell(ticket, reward(ticket.arm())).unwrap();
    }
}

/// Each newcomer is a hair better than all before it, so any other certificate is false.
#[test]
fn arms_may_keep_joining_until_the_result_pleases() {
    const RUNS: u64 = 200;
    const DELTA: f64 = 0.2;
    let (mut joined, mut restarted) = (0, 0);
    for seed in 0..RUNS {
        let mut rng = rng(!seed);
        // Only the newest arm and the first are contenders, which keeps each stage a near tie.
        let mut is_wrong = |study: &mut Study<WithConfidence>| {
            let newest = study.problem().arms() - 1;
            play(study, 1_500, |arm| {
                (arm == 0 || arm == newest) && rng.random_bool(0.5)
            });
            study.outcome().certified() == Some(0)
        };
        let start =
            |seed: u64| Study::new(with_confidence(DELTA), Problem::binary(2), seed).unwrap();
        let mut study = start(seed);
        joined += u64::from((0..8).any(|_| is_wrong(&mut study) || study.add_arms(1).is_err()));
        restarted += u64::from((0..8).any(|stage| is_wrong(&mut start(RUNS * stage + seed))));
    }
    assert_rate_at_most(joined, RUNS, DELTA);
    assert!(significantly_above(restarted, RUNS, DELTA), "{restarted}");
}

#[test]
fn retiring_all_but_the_luckiest_and_unluckiest_proves_nothing() {
    const ARMS: usize = 200;
    let wrong = (0..150).filter(|&seed| {
        let race = with_confidence(0.1).max_pulls(9_000);
        let (mut study, mut rng) = (
            Study::new(race, Problem::binary(ARMS), seed).unwrap(),
            rng(!seed),
        );
        play(&mut study, 8_000, |_| rng.random_bool(0.5));
        study
            .retire_many(study.outcome().ranking()[1..ARMS - 1].iter().copied())
            .unwrap();
        play(&mut study, u64::MAX, |_| rng.random_bool(0.5));
        study.outcome().is_certified()
    });
    assert_rate_at_most(wrong.count() as u64, 150, 0.1);
}

#[test]
fn a_beaten_arm_retires_for_free() {
    let (mut study, mut rng) = (
        Study::new(with_confidence(1e-4), Problem::binary(3), 1).unwrap(),
        rng(2),
    );
    play(&mut study, u64::MAX, |arm| {
        rng.random_bool([0.8, 0.5, 0.2][arm])
    });
    study.retire(2).unwrap();
    assert_eq!(study.outcome().certified(), Some(0));
}

#[test]
fn nothing_is_spent_while_only_a_paused_arm_is_in_doubt() {
    for paused in 0..3 {
        let race = with_confidence(0.05).epsilon(0.1);
        let (mut study, mut rng) = (Study::new(race, Problem::binary(3), 1).unwrap(), rng(2));
        let mut reward = |arm: usize| rng.random_bool([0.7, 0.5, 0.5][arm]);
        play(&mut study, 40, &mut reward);
        study.pause(paused).unwrap();
        let before = study.outcome().counts()[paused];
        play(&mut study, 20_000, &mut reward);
        assert_eq!(
            (study.ask(), study.outcome().counts()[paused]),
            (Ask::Wait, before)
        );
        study.resume(paused).unwrap();
        play(&mut study, u64::MAX, &mut reward);
        assert_eq!(study.outcome().certified(), Some(0));
    }
}
