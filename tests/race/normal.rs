//! Rewards that are declared normal, with unknown variances.

use crate::support::{assert_rate_at_most, rng};
use bestarm::arm::{Constant, Gaussian};
use bestarm::prelude::*;
use rand::RngExt;
use rand_distr::StandardNormal;

#[test]
fn a_constant_arm_blocks_nothing() {
    let normal = |mean: f64| Gaussian::new(mean, 1.0).unwrap().boxed();
    let mut arms = [
        normal(50.0),
        normal(40.0),
        Constant::new(0.0).unwrap().boxed(),
    ]
    .gaussian();
    let is_slow = |&seed: &u64| {
        let outcome = with_confidence(0.05)
            .run(&mut arms, &mut rng(seed))
            .unwrap();
        assert_eq!(outcome.certified(), Some(0));
        outcome.pulls() >= 100
    };
    // Now and then the first rewards look skewed, which holds a certificate up.
    assert!((0..200).filter(is_slow).count() < 10);
}

#[test]
fn two_low_and_close_first_rewards_do_not_starve_the_best_arm() {
    for seed in 0..50 {
        let (mut noise, mut unlucky) = (rng(seed), vec![-3.0, -3.0001]);
        let reward = |arm: usize| {
            let usual = f64::from(arm == 0) + noise.sample::<f64, _>(StandardNormal);
            if arm == 0 {
                unlucky.pop().unwrap_or(usual)
            } else {
                usual
            }
        };
        let race = with_confidence(1e-3).max_pulls(100_000);
        let outcome = race.run(&mut from_fn(4, reward).gaussian(), &mut rng(!seed));
        assert_eq!(outcome.unwrap().certified(), Some(0));
    }
}

#[test]
fn revenue_that_is_mostly_zero_refutes_the_model_and_names_the_fix() {
    let unnoticed = (0..500).filter(|&seed| {
        let mut orders = rng(seed);
        let revenue = |arm: usize| {
            let (rate, price) = [(0.01, 400.0), (0.1, 20.0), (0.3, 5.0)][arm];
            f64::from(orders.random_bool(rate)) * price * orders.random_range(0.5..1.5)
        };
        let outcome =
            with_confidence(0.05).run(&mut from_fn(3, revenue).gaussian(), &mut rng(!seed));
        let outcome = outcome.unwrap();
        outcome.stop_reason() != StopReason::ModelRefuted
            || !outcome.table().verdict().contains("clipped")
    });
    // A dozen orders in a row look like a normal arm beside constant ones.
    assert_rate_at_most(unnoticed.count() as u64, 500, 0.005);
}

#[test]
fn rounded_normal_rewards_are_not_refused() {
    let refuted = (0..500).filter(|&seed| {
        let mut noise = rng(seed);
        let time = |arm: usize| (0.2 * arm as f64 + noise.sample::<f64, _>(StandardNormal)).round();
        let outcome = with_confidence(0.05).run(&mut from_fn(3, time).gaussian(), &mut rng(!seed));
        !outcome.unwrap().is_certified()
    });
    assert_rate_at_most(refuted.count() as u64, 500, 1e-3);
}

#[test]
fn units_and_offsets_change_nothing() {
    let pulls = |scale: f64, offset: f64| {
        let mut noise = rng(1);
        let reward = |arm: usize| {
            offset + scale * (0.5 * arm as f64 + noise.sample::<f64, _>(StandardNormal))
        };
        let outcome = with_confidence(0.01).run(&mut from_fn(3, reward).gaussian(), &mut rng(2));
        outcome.unwrap().counts()
    };
    for (scale, offset) in [(1e-60, 0.0), (1e60, 0.0), (1.0, 1e6)] {
        assert_eq!(pulls(scale, offset), pulls(1.0, 0.0));
    }
}
