//! A service on arms that do not drift: peeking, the split, and late results.

use crate::support::{assert_rate_at_most, rng, significantly_above};
use crate::traffic::{Feed, Service};
use bestarm::prelude::*;
use rand::RngExt;
use rand_distr::Binomial;

#[test]
fn peeking_every_period_keeps_the_guarantees() {
    let (delta, runs) = (0.2, 120);
    for (rates, epsilon, visitors) in [
        ([0.5, 0.4999, 0.4999], 0.0, 60),
        ([0.003, 0.00199, 0.00199], 0.001, 6_000),
    ] {
        let service = Service::new(&rates, visitors, 25);
        let monitor = |problem: Problem| Monitor::new(problem, delta).epsilon(epsilon);
        let stationary = monitor(Problem::binary(3).stationary());
        for (monitor, feed) in [
            (monitor(Problem::binary(3)), Feed::Periods),
            (monitor(Problem::binary(3)), Feed::Cumulative),
            (stationary, Feed::Cumulative),
            (stationary.common_cutoff(), Feed::Cumulative),
        ] {
            let (mut wrong, mut missed) = (0, 0);
            for seed in 0..runs {
                let mut has_missed = false;
                let (review, _) = service.watch(monitor, feed, seed, |review| {
                    let mut intervals = review.intervals().iter().zip(rates);
                    has_missed |= intervals.any(|(interval, rate)| !interval.contains(rate));
                });
                wrong += u64::from(review.certified().is_some_and(|arm| arm > 0));
                missed += u64::from(has_missed);
            }
            assert_rate_at_most(wrong, runs, delta);
            assert_rate_at_most(missed, runs, delta);
        }
    }
}

#[test]
fn the_split_needs_fewer_pulls_than_an_even_one() {
    let rates = [0.004, 0.003, 0.0025, 0.002, 0.002, 0.0015, 0.001, 0.001];
    let pulls = |problem: Problem, feed: Feed| -> u64 {
        let run = |seed: u64| -> u64 {
            let service = Service::new(&rates, 30_000, 1_000);
            let (review, pulls) = service.run(Monitor::new(problem, 0.05), feed, seed);
            assert!(review.is_certified());
            pulls
        };
        (0..30).map(run).sum()
    };
    let problem = Problem::binary(8);
    let even = pulls(problem, Feed::Cumulative);
    assert!(2 * pulls(problem, Feed::Periods) < even);
    assert!(3 * pulls(problem.stationary(), Feed::Cumulative) < 2 * even);
}

/// Arm 0 is the better, but its successes come three periods late. `row` makes totals from the
/// successes, the failures and the pulls that are still unknown.
fn errors_with_late_successes(problem: Problem, row: impl Fn(u64, u64, u64) -> Totals) -> u64 {
    let monitor = Monitor::new(problem, 0.2);
    let errs = |&seed: &u64| -> bool {
        let mut rng = rng(seed);
        let [late, prompt] =
            [0.51, 0.5].map(|rate| [(); 8].map(|()| rng.sample(Binomial::new(100, rate).unwrap())));
        (1..=8_usize).any(|period| {
            let sum = |successes: &[u64], periods: usize| successes[..periods].iter().sum::<u64>();
            let (pulls, all) = (100 * period as u64, sum(&late, period));
            let known = sum(&late, period.saturating_sub(3));
            let rows = [
                row(known, pulls - all, all - known),
                Totals::binary(sum(&prompt, period), pulls),
            ];
            monitor
                .review(&rows)
                .is_ok_and(|review| review.certified() == Some(1))
        })
    };
    (0..200).filter(errs).count() as u64
}

#[test]
fn pending_pulls_make_any_order_of_arrival_safe() {
    let arrived = |successes: u64, failures: u64| Totals::binary(successes, successes + failures);
    for problem in [Problem::binary(2), Problem::binary(2).stationary()] {
        let safe = errors_with_late_successes(problem, |k, f, late| arrived(k, f).pending(late));
        assert_rate_at_most(safe, 200, 0.2);
        let broken = errors_with_late_successes(problem, |k, f, _| arrived(k, f));
        assert!(significantly_above(broken, 200, 0.2));
    }
}

#[test]
fn a_common_cutoff_sharpens_the_stationary_test() {
    let least = |monitor: Monitor| {
        (1_000..2_000).find(|&successes| {
            let rows = [
                Totals::binary(successes, 2_000),
                Totals::binary(1_000, 2_000),
            ];
            monitor.review(&rows).unwrap().certified().is_some()
        })
    };
    let monitor = Monitor::new(Problem::binary(2).stationary(), 0.05);
    assert!(least(monitor.common_cutoff()).unwrap() < least(monitor).unwrap());
}
