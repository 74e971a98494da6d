//! Intervals and certified tolerances from the outcome of any run.

use crate::support::{assert_rate_at_most, rng};
use bestarm::Error;
use bestarm::prelude::*;

#[test]
fn a_fixed_budget_outcome_is_covered() {
    let means = [0.5, 0.45, 0.4, 0.4, 0.3, 0.49];
    let (mut coins, mut rng) = (Bandit::bernoulli(&means).unwrap(), rng(1));
    let (mut misses, mut understated, mut total) = (0, 0, 0.0);
    for _ in 0..1_000 {
        let outcome = SequentialHalving::new(3_000)
            .run(&mut coins, &mut rng)
            .unwrap();
        let intervals = outcome.intervals(0.2).unwrap();
        misses += u64::from(
            intervals
                .iter()
                .zip(means)
                .any(|(interval, mean)| !interval.contains(mean)),
        );
        let epsilon = outcome.certified_epsilon(0.2).unwrap();
        understated += u64::from(0.5 - means[outcome.best()] > epsilon);
        total += epsilon;
    }
    assert_rate_at_most(misses, 1_000, 0.2);
    assert_rate_at_most(understated, 1_000, 0.2);
    assert!((20.0..80.0).contains(&total), "{total}");
}

#[test]
fn minimising_mirrors_the_intervals_and_keeps_the_tolerance() {
    let rewards = |sign: f64| {
        let mut pulls = 0;
        from_fn(3, move |arm| {
            pulls += 1;
            sign * f64::from(10 + pulls % 7 + arm as u32 / 2)
        })
    };
    let algorithm = UniformSampling::new(90);
    let gains = algorithm
        .run(&mut rewards(1.0).bounded(5.0, 20.0), &mut rng(1))
        .unwrap();
    let costs = algorithm
        .run(
            &mut rewards(-1.0).bounded(-20.0, -5.0).minimize(),
            &mut rng(1),
        )
        .unwrap();
    for (gain, cost) in gains
        .intervals(0.1)
        .unwrap()
        .iter()
        .zip(costs.intervals(0.1).unwrap())
    {
        assert_eq!((gain.low, gain.high), (-cost.high, -cost.low));
        assert!(gain.low > 5.0 && gain.high < 20.0);
    }
    let epsilon = gains.certified_epsilon(0.1).unwrap();
    assert!(epsilon > 0.0 && epsilon == costs.certified_epsilon(0.1).unwrap());
}

#[test]
fn a_certificate_bounds_the_tolerance_at_its_own_delta_only() {
    let (mut coins, mut rng) = (Bandit::bernoulli(&[0.5, 0.48, 0.4, 0.45]).unwrap(), rng(1));
    for _ in 0..50 {
        let outcome = with_confidence(0.1)
            .epsilon(0.03)
            .run(&mut coins, &mut rng)
            .unwrap();
        assert!(outcome.certified_epsilon(0.1).unwrap() <= 0.03);
        assert!(outcome.certified_epsilon(1e-9).unwrap() > 0.03);
    }
    let mut unproven = || {
        TopTwo::new(1e-3)
            .heuristic()
            .run(&mut coins, &mut rng)
            .unwrap()
    };
    assert!((0..20).any(|_| unproven().certified_epsilon(1e-3).unwrap() > 0.0));
}

#[test]
fn without_rewards_only_the_model_bounds_anything() {
    let fresh = |problem| {
        Study::new(SequentialHalving::new(100), problem, 1)
            .unwrap()
            .outcome()
    };
    let bounded = fresh(Problem::bounded(3, 1.0, 5.0));
    assert!((4.0..4.001).contains(&bounded.certified_epsilon(0.1).unwrap()));
    assert!(
        bounded
            .intervals(0.1)
            .unwrap()
            .iter()
            .all(|arm| (arm.low, arm.high) == (1.0, 5.0))
    );
    assert_eq!(
        fresh(Problem::gaussian(3)).certified_epsilon(0.1).unwrap(),
        f64::INFINITY
    );
    assert_eq!(
        fresh(Problem::gaussian(1)).certified_epsilon(0.1).unwrap(),
        0.0
    );
    assert!(matches!(
        fresh(Problem::new(3)).intervals(0.1),
        Err(Error::ModelRequired { .. })
    ));
    assert!(bounded.certified_epsilon(0.0).is_err() && bounded.intervals(f64::NAN).is_err());
}

#[test]
fn a_retired_arm_is_left_out() {
    let mut study = Study::new(with_confidence(1e-3), Problem::binary(3), 1).unwrap();
    study.retire(0).unwrap();
    while let Ask::Pull(ticket) = study.ask() {
        study.tell(ticket, ticket.arm() == 2).unwrap();
    }
    assert_eq!(study.outcome().certified(), Some(2));
    assert!(study.outcome().certified_epsilon(9e-4).unwrap() < 0.1);
}

#[test]
fn a_retired_arms_quick_results_do_not_mislead_its_interval() {
    let mut study = Study::new(with_confidence(0.05), Problem::binary(3), 1).unwrap();
    // Every arm is a fair coin, but the failures of arm 0 are slow and never told.
    let mut rng = rng(2);
    for ticket in study.ask_many(900) {
        let success = rand::RngExt::random_bool(&mut rng, 0.5);
        if success || ticket.arm() != 0 {
            study.tell(ticket, success).unwrap();
        }
    }
    study.retire(0).unwrap();
    let outcome = study.outcome();
    assert!(outcome.counts()[0] > 100 && outcome.mean(0) == Some(1.0));
    let intervals = outcome.intervals(1e-6).unwrap();
    assert!(intervals.iter().all(|it| it.contains(0.5)), "{intervals:?}");
    assert!(intervals[1].width() < 0.5);
}
