//! Gaps, lifts and the certified epsilon are in quantiles, and hold under drift.

use crate::support::{assert_rate_at_most, significantly_above};
use crate::{Noise, cauchy, median, run};
use bestarm::confidence::Interval;
use bestarm::prelude::*;
use rand::RngExt;

#[test]
fn a_gap_holds_its_truth_and_a_narrower_one_would_not() {
    const RUNS: u64 = 400;
    let door = with_budget(200).boxed();
    for (problem, swing) in [(median(2).stationary(), 0.0), (median(2).minimize(), 1.0)] {
        let mut rewards = |arm: usize, time: u64, noise: &mut Noise| {
            3.0 * arm as f64 + swing * (time as f64 / 9.0).sin() + cauchy(noise)
        };
        let gaps = Vec::from_iter((0..RUNS).map(|seed| {
            run(&door, problem, seed, &mut rewards)
                .gap(1, 0, 0.05)
                .unwrap()
        }));
        let misses = |part: f64| -> u64 {
            let is_missed = |gap: &&Interval| {
                (gap.low.midpoint(gap.high) - 3.0).abs() > part * gap.width() / 2.0
            };
            gaps.iter().filter(is_missed).count() as u64
        };
        assert_rate_at_most(misses(1.0), RUNS, 0.05);
        assert!(significantly_above(misses(0.25), RUNS, 0.05));
    }
}

#[test]
fn a_lift_is_of_the_users_own_rewards_whatever_multiplies_them() {
    for (problem, sign) in [
        (median(2), 1.0),
        (median(2).minimize(), 1.0),
        (median(2), -1.0),
    ] {
        let mut timed = |arm: usize, time: u64, noise: &mut Noise| {
            let load = if time % 200 < 50 { 3.0 } else { 1.0 };
            sign * load * [10.0, 12.0][arm] * noise.random_range(0.9..1.1)
        };
        let lift = run(&with_budget(4_000).boxed(), problem, 0, &mut timed)
            .lift(1, 0, 1e-6)
            .unwrap();
        assert!(lift.contains(sign * 0.2) && lift.width() < 0.1, "{lift:?}");
    }
    let door = with_budget(400).boxed();
    let zeros = run(&door, median(2), 0, &mut |_, _, _| 0.0)
        .lift(1, 0, 0.05)
        .unwrap();
    assert_eq!((zeros.low, zeros.high), (-1.0, f64::INFINITY));
    let mixed = run(&door, median(2), 0, &mut |_, _, noise| cauchy(noise));
    assert!(
        mixed
            .lift(1, 0, 0.05)
            .unwrap_err()
            .to_string()
            .contains("one sign")
    );
}

#[test]
fn constant_arms_are_pinned_down_once_there_are_enough_rounds() {
    let mut constant = |arm: usize, _: u64, _: &mut Noise| [2.0, 7.0][arm];
    let [few, enough] = [4, 80].map(|budget| {
        run(
            &with_budget(budget).boxed(),
            median(2).minimize(),
            0,
            &mut constant,
        )
    });
    assert_eq!(few.gap(1, 0, 0.05).unwrap().width(), f64::INFINITY);
    assert_eq!(few.certified_epsilon(0.05).unwrap(), f64::INFINITY);
    let gap = enough.gap(1, 0, 0.05).unwrap();
    assert!(gap.contains(5.0) && gap.width() < 1e-12, "{gap:?}");
    assert_eq!(enough.certified_epsilon(0.05).unwrap(), 0.0);
}

#[test]
fn the_certified_epsilon_covers_the_shortfall_and_shrinks() {
    let mut rewards = |arm: usize, _: u64, noise: &mut Noise| 0.01 * arm as f64 + cauchy(noise);
    let [small, large] = [600, 60_000].map(|budget| {
        let outcome = run(&with_budget(budget).boxed(), median(3), 0, &mut rewards);
        let epsilon = outcome.certified_epsilon(1e-6).unwrap();
        assert!(epsilon >= 0.01 * (2 - outcome.best()) as f64);
        epsilon
    });
    assert!(
        0.0 < large && large < small / 5.0 && small < 2.0,
        "{small} {large}"
    );
}
