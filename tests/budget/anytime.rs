//! Stopping the anytime algorithms, and the passes and brackets that they run.

use crate::errors;
use crate::support::{assert_rate_at_most, rng};
use bestarm::prelude::*;
use bestarm::theory::families::two_level;
use std::time::Duration;

fn assert_stops_anywhere(algorithm: impl AnytimeAlgo, reliable_from: u64) {
    let mut arms = from_fn(9, |arm| arm == 4).binary();
    for stop in (0..100).chain([reliable_from, 2 * reliable_from + 1]) {
        let outcome = algorithm
            .run_until(&mut arms, &mut rng(stop), |pulls| pulls == stop)
            .unwrap();
        assert_eq!(
            (outcome.pulls(), outcome.stop_reason()),
            (stop, StopReason::Interrupted)
        );
        assert!(stop == 0 || outcome.counts()[outcome.best()] > 0);
        assert!(stop < reliable_from || outcome.best() == 4, "{stop}");
    }
    for time in [Duration::ZERO, Duration::from_millis(1)] {
        let outcome = algorithm.run_for(&mut arms, &mut rng(1), time).unwrap();
        assert_eq!(outcome.stop_reason(), StopReason::Deadline);
        assert!(outcome.pulls() == 0 || !time.is_zero());
    }
}

#[test]
fn each_has_a_recommendation_whenever_it_is_stopped() {
    assert_stops_anywhere(AnytimeHalving::new(), 9);
    assert_stops_anywhere(BracketedHalving::new(), 9);
    assert_stops_anywhere(BracketingUcb::new(0.1), 1_000);
}

#[test]
fn left_alone_halving_ends_at_the_default_cap() {
    let mut coins = Bandit::bernoulli(&[0.5; 3]).unwrap();
    for algorithm in [
        AnytimeHalving::new().boxed(),
        BracketedHalving::new().boxed(),
    ] {
        let pulls = algorithm.run(&mut coins, &mut rng(1)).unwrap().pulls();
        assert!(bestarm::DEFAULT_MAX_PULLS - pulls <= 1);
    }
}

#[test]
fn anytime_halving_recommends_the_winner_of_the_last_finished_pass() {
    // On 8 arms the passes take 24, 48 and 96 pulls. Each is rigged for its own arm.
    for (stop, winner) in [(24, 1), (71, 1), (72, 2), (167, 2), (168, 3)] {
        let mut calls = 0;
        let mut rigged = from_fn(8, |arm| {
            calls += 1;
            arm == 1 + usize::from(calls > 24) + usize::from(calls > 72)
        });
        let algorithm = AnytimeHalving::new().max_pulls(stop);
        assert_eq!(
            algorithm.run(&mut rigged, &mut rng(1)).unwrap().best(),
            winner
        );
        let schedule = algorithm.schedule_after(8, stop).unwrap();
        assert_eq!(schedule.total_pulls(), 12 << winner);
    }
    assert!(AnytimeHalving::new().schedule_after(8, 23).is_err());
}

#[test]
fn brackets_grow_with_the_budget_and_the_last_fits_the_cap() {
    let mut arms = from_fn(100_000, |arm| arm);
    for (cap, size) in [(2, 2), (64, 16), (191, 32), (192, 25), (10_000, 597)] {
        let algorithm = BracketedHalving::new().max_pulls(cap);
        let outcome = algorithm.run(&mut arms, &mut rng(1)).unwrap();
        let pulled: Vec<usize> = (0..100_000)
            .filter(|&arm| outcome.mean(arm).is_some())
            .collect();
        assert_eq!(algorithm.schedule_after(100_000, cap).unwrap().arms(), size);
        assert_eq!((pulled.len(), pulled.last()), (size, Some(&outcome.best())));
    }
}

#[test]
fn brackets_find_a_good_arm_with_fewer_pulls_than_arms() {
    let coins = Bandit::bernoulli(&two_level(5_000, 500, 0.7, 0.4).unwrap()).unwrap();
    assert_rate_at_most(
        errors(BracketedHalving::new().max_pulls(2_500), &coins, 300),
        300,
        0.02,
    );
    assert_rate_at_most(
        errors(BracketingUcb::new(0.1).max_pulls(2_500), &coins, 300),
        300,
        0.05,
    );
}

#[test]
fn bracketing_ucb_opens_its_brackets_on_time() {
    // Among so many arms the brackets do not overlap. They open at pulls 1, 2, 8 and 24.
    let mut arms = from_fn(100_000, |_| true).binary();
    for (cap, seen) in [(1, 1), (7, 2 + 3), (23, 2 + 4 + 5), (63, 2 + 4 + 8 + 10)] {
        let outcome = BracketingUcb::new(0.1)
            .max_pulls(cap)
            .run(&mut arms, &mut rng(1))
            .unwrap();
        assert_eq!(
            outcome.counts().iter().filter(|&&count| count > 0).count(),
            seen
        );
    }
}

#[test]
fn a_study_carries_on_when_whole_brackets_are_retired() {
    for (name, algorithm) in &crate::algorithms(600)[3..] {
        let mut study = Study::new(algorithm, Problem::binary(40), 1).unwrap();
        let mut retired = Vec::new();
        while let Ask::Pull(ticket) = study.ask() {
            assert!(!retired.contains(&ticket.arm()), "{name}");
            study.tell(ticket, ticket.arm() == 39).unwrap();
            if retired.len() < 36 && ticket.arm() != 39 {
                study.retire(ticket.arm()).unwrap();
                retired.push(ticket.arm());
            }
        }
        assert!(study.is_done(), "{name}");
        assert_eq!(study.outcome().best(), 39, "{name}");
    }
}
