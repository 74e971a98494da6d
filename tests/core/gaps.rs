//! Gaps, lifts and intervals from totals.

use crate::support::{assert_rate_at_most, rng, significantly_above};
use bestarm::prelude::*;
use rand::RngExt;

const DELTA: f64 = 0.2;

/// The normal quantile that leaves [`DELTA`] in its two tails.
const FIXED_SAMPLE_QUANTILE: f64 = 1.2816;

/// Whether the usual interval for one look misses `gap`.
fn a_fixed_sample_interval_misses(outcome: &Outcome, gap: f64) -> bool {
    let [a, b] = [0, 1].map(|arm| outcome.summary(arm).unwrap());
    let variance = a.variance() / a.count() as f64 + b.variance() / b.count() as f64;
    (a.mean() - b.mean() - gap).abs() > FIXED_SAMPLE_QUANTILE * variance.sqrt()
}

#[test]
fn a_gap_and_a_lift_hold_at_every_look_where_a_fixed_sample_interval_does_not() {
    const RUNS: u64 = 120;
    let rates = [0.45, 0.3];
    for problem in [Problem::binary(2), Problem::bounded(2, 0.0, 1.0).minimize()] {
        let mut misses = [0; 3];
        for seed in 0..RUNS {
            let (mut study, mut rng) = (
                Study::new(Moss::new(2_048), problem, seed).unwrap(),
                rng(seed),
            );
            let mut missed = [false; 3];
            for pulls in 1..=2_048_u32 {
                let ticket = study.ask_many(1)[0];
                study
                    .tell(ticket, rng.random_bool(rates[ticket.arm()]))
                    .unwrap();
                if pulls >= 16 && pulls.is_power_of_two() {
                    let outcome = study.outcome();
                    missed[0] |= !outcome.gap(0, 1, DELTA).unwrap().contains(0.15);
                    missed[1] |= !outcome.lift(0, 1, DELTA).unwrap().contains(0.5);
                    missed[2] |= a_fixed_sample_interval_misses(&outcome, 0.15);
                }
            }
            (0..3).for_each(|kind| misses[kind] += u64::from(missed[kind]));
        }
        assert_rate_at_most(misses[0], RUNS, DELTA);
        assert_rate_at_most(misses[1], RUNS, DELTA);
        assert!(significantly_above(misses[2], RUNS, DELTA), "{misses:?}");
    }
}

#[test]
fn a_gap_is_narrower_than_two_intervals_and_has_the_users_sign() {
    let normal = Bandit::gaussian(&[3.0, 5.0], 4.0).unwrap();
    let algorithm = UniformSampling::new(4_000);
    let outcomes = [
        algorithm.run(&mut normal.clone(), &mut rng(1)),
        algorithm.run(&mut normal.clone().minimize(), &mut rng(1)),
        algorithm.run(&mut normal.gaussian(), &mut rng(1)),
    ];
    for outcome in outcomes.map(Result::unwrap) {
        let (gap, intervals) = (
            outcome.gap(1, 0, 0.05).unwrap(),
            outcome.intervals(0.05).unwrap(),
        );
        assert!(gap.contains(2.0) && gap.low > 1.0, "{gap:?}");
        assert!(gap.width() < intervals[0].width() + intervals[1].width());
        let reversed = outcome.gap(0, 1, 0.05).unwrap();
        assert_eq!((reversed.low, reversed.high), (-gap.high, -gap.low));
        let lift = outcome.lift(1, 0, 0.05).unwrap();
        assert!(lift.contains(2.0 / 3.0) && lift.width() < 0.7, "{lift:?}");
        assert_eq!(outcome.gap(1, 1, 0.05).unwrap().width(), 0.0);
    }
}

#[test]
fn nothing_is_ruled_out_without_rewards_or_for_a_retired_arm() {
    let mut study = Study::new(Moss::new(900), Problem::bounded(3, 0.0, 5.0), 1).unwrap();
    assert_eq!(study.outcome().gap(0, 1, 0.05).unwrap().width(), 10.0);
    for ticket in study.ask_many(600) {
        study.tell(ticket, ticket.arm()).unwrap();
    }
    study.retire(2).unwrap();
    let outcome = study.outcome();
    assert!(outcome.gap(1, 0, 0.05).unwrap().width() < 2.0);
    assert_eq!(outcome.gap(2, 0, 0.05).unwrap().width(), 10.0);
    assert_eq!(outcome.lift(2, 1, 0.05).unwrap().high, f64::INFINITY);
}

#[test]
fn a_comparison_that_cannot_be_made_names_the_cause() {
    let outcome = UniformSampling::new(4)
        .run(&mut from_fn(2, |arm| arm), &mut rng(0))
        .unwrap();
    assert!(
        outcome
            .gap(0, 1, 0.05)
            .unwrap_err()
            .to_string()
            .contains("reward model")
    );
    let outcome = UniformSampling::new(4)
        .run(&mut from_fn(2, |arm| arm).binary(), &mut rng(0))
        .unwrap();
    assert!(
        outcome
            .gap(0, 2, 0.05)
            .unwrap_err()
            .to_string()
            .contains("no arm 2")
    );
    assert!(
        outcome
            .lift(0, 1, 1.0)
            .unwrap_err()
            .to_string()
            .contains("delta")
    );
}

#[test]
fn under_drift_an_interval_holds_the_average_mean_of_the_arms_own_pulls() {
    const RUNS: u64 = 200;
    let (mut own_misses, mut overall_misses) = (0, 0);
    for seed in 0..RUNS {
        let (mut noise, mut time, mut totals) = (rng(seed), 0.0, [0.0; 4]);
        let evaluate = |arm: usize| {
            let rate = 0.02 + 0.02 * arm as f64 + 0.9 * time / 4_000.0;
            (time, totals[arm]) = (time + 1.0, totals[arm] + rate);
            noise.random_bool(rate)
        };
        let mut arms = from_fn(4, evaluate).bounded(0.0, 1.0);
        let outcome = SequentialHalving::new(4_000)
            .run(&mut arms, &mut rng(!seed))
            .unwrap();
        let (intervals, counts) = (outcome.intervals(DELTA).unwrap(), outcome.counts());
        let holds_own = |arm: usize| intervals[arm].contains(totals[arm] / counts[arm] as f64);
        let holds_overall = |arm: usize| intervals[arm].contains(0.47 + 0.02 * arm as f64);
        own_misses += u64::from(!(0..4).all(holds_own));
        overall_misses += u64::from(!(0..4).all(holds_overall));
    }
    assert_rate_at_most(own_misses, RUNS, DELTA);
    assert!(significantly_above(overall_misses, RUNS, DELTA));
}
