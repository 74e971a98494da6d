//! A verdict by quantile is true of the run's rewards, with the load that was in them.

use crate::harness::*;
use bestarm::prelude::*;
use rand::RngExt;

/// A usual time, a slow one, and the chance of that.
type Server = (usize, usize, f64);

/// Loads from 0 to 100 at each moment: one that climbs, one that comes and goes, and one that jumps.
const LOADS: [fn(u64) -> usize; 3] = [
    |time| (time / 20).min(100) as usize,
    |time| (time % 200).abs_diff(100) as usize,
    |time| (time * 37 % 101) as usize,
];

/// The quantile of a server's times, had it taken every one of so many `pulls`.
fn pooled((usual, slow, chance): Server, load: fn(u64) -> usize, pulls: u64, level: f64) -> usize {
    let mut mass = [0.0; 140];
    for time in 0..pulls {
        mass[usual + load(time)] += 1.0 - chance;
        mass[slow + load(time)] += chance;
    }
    let mut left = level * pulls as f64;
    let reaches = |mass: &f64| {
        left -= mass;
        left <= 0.0
    };
    mass.iter().position(reaches).unwrap()
}

#[track_caller]
fn assert_true_of_the_run(servers: [Server; 2], level: f64, epsilon: usize) {
    let problem = Problem::new(2).quantile(level).minimize();
    let sure = with_confidence(0.05)
        .epsilon(epsilon as f64)
        .max_pulls(2_000);
    for load in LOADS {
        assert_rare(10, 0.05, |seed| {
            let outcome = play(sure, problem, seed, |it, rng| {
                let (usual, slow, chance) = servers[it.arm()];
                load(it.number()) + if rng.random_bool(chance) { slow } else { usual }
            });
            let truth = servers.map(|it| pooled(it, load, outcome.pulls(), level));
            outcome.certified().is_some_and(|winner| {
                assert_says(&outcome, &["with any load in them"]);
                truth[winner] > truth[1 - winner] + epsilon
            })
        });
    }
}

#[test]
fn when_the_distributions_cross() {
    assert_true_of_the_run([(10, 30, 0.3), (12, 12, 0.0)], 0.5, 0);
}

#[test]
fn when_one_arm_is_ahead_everywhere_and_by_more_than_epsilon_in_the_tail() {
    assert_true_of_the_run([(10, 20, 0.1), (11, 25, 0.1)], 0.95, 4);
}

/// The pulls to certify the server that is usually the quicker, and stalls in one call in four.
fn pulls_to_certify_a_staller(problem: Problem, load: fn(u64) -> f64, seed: u64) -> u64 {
    let outcome = play(with_confidence(1e-6), problem, seed, |it, rng| {
        let stall = if rng.random_bool(0.25) { 60.0 } else { 0.0 };
        load(it.number()) + rng.random_range(0.0..10.0) + [stall, 3.0][it.arm()]
    });
    assert_eq!(outcome.certified(), Some(0));
    outcome.pulls()
}

#[test]
fn plain_drift_and_crossing_together_call_for_a_proof_about_the_pooled_rewards() {
    let problem = Problem::new(2).quantile(0.5).minimize();
    let pulls = |problem: Problem, load: fn(u64) -> f64| -> u64 {
        (0..6)
            .map(|seed| pulls_to_certify_a_staller(problem, load, seed))
            .sum()
    };
    let (calm, rising) = (|_| 0.0, |time| (time as f64 / 500.0).min(6.0));
    // A stationary problem runs the same test of ranks, and does not look for drift.
    let (unaware, aware) = (pulls(problem.stationary(), rising), pulls(problem, rising));
    assert!(aware > 2 * unaware, "{aware} against {unaware}");
    let (unaware, aware) = (pulls(problem.stationary(), calm), pulls(problem, calm));
    assert!(2 * aware < 3 * unaware, "{aware} against {unaware}");
}
