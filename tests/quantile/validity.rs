//! False certificates stay within delta where they are likeliest.

use crate::support::{assert_rate_at_most, significantly_above};
use crate::{Noise, Rewards, cauchy, median, run};
use bestarm::algorithm::AnyAlgorithm;
use bestarm::prelude::*;
use rand::RngExt;

const DELTA: f64 = 0.005;
const RUNS: u64 = 1_000;

/// Checks the certificates that are `wrong` at [`DELTA`], and that a door which spends 100 times
/// as much is caught.
#[track_caller]
fn assert_valid(
    door: impl Fn(f64) -> AnyAlgorithm,
    problem: Problem,
    rewards: Rewards<'_>,
    wrong: impl Fn(&[usize]) -> bool,
) {
    let [honest, reckless] = [DELTA, 100.0 * DELTA].map(|delta| {
        let door = door(delta);
        let outcomes = (0..RUNS).map(|seed| run(&door, problem, seed, rewards));
        outcomes
            .filter(|outcome| outcome.is_certified() && wrong(&outcome.selected()))
            .count() as u64
    });
    assert_rate_at_most(honest, RUNS, DELTA);
    assert!(significantly_above(reckless, RUNS, DELTA), "{reckless}");
}

/// A reward of `high` with this chance, and otherwise `low`.
fn either(noise: &mut Noise, chance: f64, low: f64, high: f64) -> f64 {
    if noise.random_bool(chance) { high } else { low }
}

#[test]
fn an_arm_barely_worse_than_epsilon_is_not_certified() {
    let door = |delta: f64| with_confidence(delta).epsilon(1.0).max_pulls(400).boxed();
    // All the doubt is about arm 0, which leaves the test the least slack.
    let mut rewards = |arm: usize, _: u64, noise: &mut Noise| {
        [0.0, 1.001][arm] + [100.0, 0.001][arm] * cauchy(noise)
    };
    assert_valid(door, median(2).stationary(), &mut rewards, |answer| {
        answer == [0]
    });
}

#[test]
fn an_arm_that_wins_most_rounds_need_not_have_the_better_median() {
    // Arm 0 is above arm 1 in three rounds of four, yet its median is the lower by a hair.
    let mut rewards = |arm: usize, _: u64, noise: &mut Noise| match arm {
        0 => either(noise, 0.499, 1.0, 9.0),
        _ => either(noise, 0.501, 0.0, 2.0),
    };
    let door = |delta: f64| with_confidence(delta).max_pulls(300).boxed();
    assert_valid(door, median(2), &mut rewards, |answer| answer == [0]);
}

#[test]
fn a_tail_of_discrete_costs_is_barely_past_the_bar() {
    let problem = Problem::new(1).quantile(0.9).minimize();
    let door = |delta: f64| {
        with_confidence(delta)
            .better_than(5.0)
            .max_pulls(300)
            .boxed()
    };
    let mut at_the_bar = |_: usize, _: u64, noise: &mut Noise| either(noise, 0.101, 4.0, 5.0);
    assert_valid(door, problem, &mut at_the_bar, |answer| answer == [0]);
    let mut below_it = |_: usize, _: u64, noise: &mut Noise| either(noise, 0.099, 4.0, 5.0);
    assert_valid(door, problem, &mut below_it, <[usize]>::is_empty);
}

#[test]
fn an_arm_that_ties_with_the_control_and_its_margin_does_not_beat_it() {
    let door = |delta: f64| {
        with_confidence(delta)
            .better_than_arm_by(0, 2.0)
            .max_pulls(1_500)
            .costs([1.0, 4.0])
            .boxed()
    };
    let mut rewards = |arm: usize, _: u64, noise: &mut Noise| 2.0 * arm as f64 + cauchy(noise);
    assert_valid(door, median(2).stationary(), &mut rewards, |answer| {
        answer == [1]
    });
}

#[test]
fn drift_that_lifts_both_arms_certifies_neither() {
    let door = with_confidence(DELTA).max_pulls(200).boxed();
    let curves: [fn(u64) -> f64; 3] = [
        |time| time as f64,
        |time| 9.0 * (time % 2) as f64,
        |time| 9.0 * f64::from(time < 31),
    ];
    for curve in curves {
        let mut rewards =
            |_: usize, time: u64, noise: &mut Noise| curve(time) + noise.random::<f64>();
        let certified =
            (0..300).filter(|&seed| run(&door, median(2), seed, &mut rewards).is_certified());
        assert_rate_at_most(certified.count() as u64, 300, 2.0 * DELTA);
    }
}

/// Either arm would get the same reward, but the rewards close in on a point that has all of arm
/// 0's above it, and all of arm 1's below.
fn drift_that_chases_luck() -> impl FnMut(usize, u64, &mut Noise) -> f64 {
    let mut ends = [1.0, 0.0];
    move |arm, _, _| {
        ends[arm] = f64::midpoint(ends[0], ends[1]);
        ends[arm]
    }
}

#[test]
fn the_bet_withstands_drift_that_the_ranks_alone_do_not() {
    let door = with_confidence(DELTA).max_pulls(50).boxed();
    let [with_bet, without] = [median(2), median(2).stationary()].map(|problem| {
        let outcomes =
            (0..RUNS).map(|seed| run(&door, problem, seed, &mut drift_that_chases_luck()));
        outcomes
            .filter(|outcome| outcome.certified() == Some(0))
            .count() as u64
    });
    assert_rate_at_most(with_bet, RUNS, DELTA);
    assert!(without > RUNS / 3, "{without}");
}
