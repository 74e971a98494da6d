//! Rankings, printing, and runs that are stopped early.

use crate::support::{assert_rate, rng};
use bestarm::prelude::*;
use std::time::Duration;

#[test]
fn the_recommendation_ranks_first_although_a_dropped_arm_has_a_higher_mean() {
    let mut pulls = 0;
    let mut fading = from_fn(4, |arm| {
        pulls += 1;
        if pulls <= 4 { 10 + arm } else { arm }
    });
    let outcome = SequentialHalving::new(8)
        .run(&mut fading, &mut rng(0))
        .unwrap();
    assert!(outcome.mean(1) > outcome.mean(3));
    assert_eq!((outcome.best(), outcome.ranking()), (3, vec![3, 2, 1, 0]));
    assert_eq!(outcome.counts(), [1, 1, 3, 3]);
    assert_eq!(
        (outcome.certified(), outcome.stop_reason()),
        (None, StopReason::Completed)
    );
    assert_eq!((outcome.mean(4), outcome.summary(4)), (None, None));
}

#[test]
fn ties_lower_in_the_ranking_go_by_lot() {
    let (mut rng, mut last) = (rng(0), [0; 5]);
    for _ in 0..10_000 {
        let outcome = UniformSampling::new(5)
            .run(&mut from_fn(5, |_| 1), &mut rng)
            .unwrap();
        last[outcome.ranking()[4]] += 1;
    }
    last.into_iter()
        .for_each(|hits| assert_rate(hits, 10_000, 0.2));
}

#[test]
fn the_caller_can_stop_a_run() {
    let mut runner = Runner::new(SequentialHalving::new(1_000));
    let outcome = runner
        .run_until(&mut from_fn(4, |arm| arm), &mut rng(0), |pulls| pulls == 8)
        .unwrap();
    assert_eq!((outcome.counts(), outcome.best()), (vec![2; 4], 3));
    assert_eq!(outcome.stop_reason(), StopReason::Interrupted);
}

#[test]
fn a_deadline_stops_slow_pulls_at_once_and_lets_a_quick_run_finish() {
    let mut runner = Runner::new(SequentialHalving::new(1_000));
    let mut slow = from_fn(4, |_| {
        std::thread::sleep(Duration::from_millis(5));
        0
    });
    let outcome = runner
        .run_for(&mut slow, &mut rng(0), Duration::from_millis(20))
        .unwrap();
    assert!(outcome.pulls() <= 4 && outcome.stop_reason() == StopReason::Deadline);
    let outcome = runner
        .run_for(&mut from_fn(4, |arm| arm), &mut rng(0), Duration::MAX)
        .unwrap();
    assert_eq!(
        (outcome.pulls(), outcome.stop_reason()),
        (1_000, StopReason::Completed)
    );
}
