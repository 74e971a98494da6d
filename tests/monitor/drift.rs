//! Services whose rates drift, and the stationary rule on the same traffic.

use crate::support::{assert_rate_at_most, rng, significantly_above};
use crate::traffic::{CHASE, FALL, FLAT, Feed, RISE, SPIKE, STEP, Service, WEEK, deal};
use bestarm::prelude::*;
use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};

const DELTA: f64 = 0.05;
const RUNS: u64 = 150;

#[test]
fn drift_brings_no_false_certificates_and_costs_few_pulls() {
    let (problem, rates) = (Problem::binary(4), [0.051, 0.05, 0.05, 0.05]);
    let run = |service: Service, problem: Problem, feed: Feed| {
        let monitor = Monitor::new(problem, DELTA).epsilon(0.0004);
        let runs = (0..RUNS).map(|seed| service.run(monitor, feed, seed));
        runs.fold((0, 0), |(wrong, total), (review, pulls)| {
            (
                wrong + u64::from(review.certified().is_some_and(|arm| arm > 0)),
                total + pulls,
            )
        })
    };
    let flat = Service {
        lag: 3,
        curve: FLAT,
        ..Service::new(&rates, 960_000, 28)
    };
    let (_, flat_pulls) = run(flat, problem, Feed::Periods);
    for (curve, is_a_trap) in [
        (SPIKE, true),
        (WEEK, true),
        (STEP, true),
        (FALL, true),
        (RISE, false),
        (CHASE, false),
    ] {
        let service = Service { curve, ..flat };
        let (wrong, pulls) = run(service, problem, Feed::Periods);
        assert_rate_at_most(wrong, RUNS, DELTA);
        assert!(pulls < flat_pulls * 5 / 4, "{pulls} against {flat_pulls}");
        assert_rate_at_most(run(service, problem, Feed::Cumulative).0, RUNS, DELTA);
        let (broken, _) = run(service, problem.stationary(), Feed::Cumulative);
        assert!(!is_a_trap || significantly_above(broken, RUNS, DELTA));
    }
}

#[test]
fn drift_that_chases_the_shares_cannot_break_a_near_tie() {
    let service = Service {
        curve: CHASE,
        ..Service::new(&[0.40001, 0.4, 0.4, 0.4, 0.4, 0.4], 2_000_000, 20)
    };
    let wrong = |problem: Problem| {
        let run = |seed: u64| {
            service
                .run(Monitor::new(problem, DELTA), Feed::Periods, seed)
                .0
        };
        (0..RUNS)
            .filter(|&seed| run(seed).certified().is_some_and(|arm| arm > 0))
            .count() as u64
    };
    assert_rate_at_most(wrong(Problem::binary(6)), RUNS, DELTA);
    assert!(significantly_above(
        wrong(Problem::binary(6).stationary()),
        RUNS,
        DELTA
    ));
}

/// Arm 0 leads by 0.01, and its noise is the greater. The level is high when its share is low.
fn unbounded_errors(problem: Problem) -> u64 {
    let errs = |&seed: &u64| {
        let (mut rng, mut periods) = (rng(seed), vec![]);
        (0..8).any(|period| {
            let (share, level) = [(0.7, 100.0), (0.3, 101.0)][period % 2];
            let counts = deal(400, &[share, 1.0 - share], &mut rng);
            let rows = [(0, 0.01, 1.0), (1, 0.0, 0.2)].map(|(arm, lead, deviation)| {
                let count = counts[arm] as f64;
                let noise = deviation * rng.sample::<f64, _>(StandardNormal) / count.sqrt();
                let scatter = rng.sample(ChiSquared::new(count - 1.0).unwrap()) / (count - 1.0);
                Totals::new(
                    counts[arm],
                    level + lead + noise,
                    deviation * deviation * scatter,
                )
            });
            periods.push(PeriodTotals::new([share, 1.0 - share], rows));
            let review = Monitor::new(problem, DELTA)
                .review_periods(&periods)
                .unwrap();
            review.certified() == Some(1) || !review.gap(0, 1, DELTA).unwrap().contains(0.01)
        })
    };
    (0..RUNS).filter(errs).count() as u64
}

#[test]
fn rewards_without_a_range_may_drift_too() {
    for problem in [Problem::subgaussian(2, 1.0), Problem::gaussian(2)] {
        assert_rate_at_most(unbounded_errors(problem), RUNS, 2.0 * DELTA);
        assert!(significantly_above(
            unbounded_errors(problem.stationary()),
            RUNS,
            2.0 * DELTA
        ));
    }
}
