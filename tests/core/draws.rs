//! A batch's summary has the distribution of the rewards that it stands for.

use crate::support::{LEVEL, assert_rate, rng};
use bestarm::arm::{Arm, Bernoulli, Constant, Finite, Gaussian};
use bestarm::confidence::Domain;
use bestarm::{MAX_PULLS, Summary};
use statrs::distribution::{Binomial, ChiSquared, ContinuousCDF, DiscreteCDF, Normal, Poisson};

const DRAWS: usize = 100_000;

fn summaries(arm: &impl Arm, count: u64, draws: usize) -> Vec<Summary> {
    let mut rng = rng(count);
    let draw = |_| {
        arm.sample_summary(count, &Domain::of(None), &mut rng)
            .unwrap()
    };
    let summaries: Vec<_> = (0..draws).map(draw).collect();
    assert!(summaries.iter().all(|summary| summary.count() == count));
    summaries
}

/// The Dvoretzky-Kiefer-Wolfowitz test, which holds at every sample size.
fn fits(mut values: Vec<f64>, cdf: impl Fn(f64) -> f64) -> bool {
    values.sort_unstable_by(f64::total_cmp);
    let n = values.len() as f64;
    let band = ((2.0 / LEVEL).ln() / (2.0 * n)).sqrt();
    values.iter().step_by(97).all(|&x| {
        let empirical = values.partition_point(|&value| value <= x) as f64 / n;
        (empirical - cdf(x)).abs() <= band
    })
}

fn successes(p: f64, trials: u64) -> Vec<f64> {
    let draws = summaries(&Bernoulli::new(p).unwrap(), trials, DRAWS);
    draws.iter().map(Summary::sum).collect()
}

#[test]
fn binomial_draws_fit_on_both_sides_of_every_change_of_method() {
    for trials in [1, 20, 64, 65, 200, 320, 321, 1_000, 100_000] {
        for p in [0.004, 0.031, 0.032, 0.37, 0.5, 0.93] {
            let law = Binomial::new(p, trials).unwrap();
            let draws = successes(p, trials);
            // All the draws together are one large binomial, which tests the mean closely.
            let (total, all) = (draws.iter().sum::<f64>(), (trials * DRAWS as u64) as f64);
            let bernstein = 6.0 * (all * p * (1.0 - p)).sqrt() + 12.0;
            assert!(
                (total - all * p).abs() < bernstein,
                "{trials} trials at {p}"
            );
            let mut cache = std::collections::HashMap::new();
            draws
                .iter()
                .for_each(|&k| _ = cache.entry(k as u64).or_insert_with(|| law.cdf(k as u64)));
            assert!(
                fits(draws, |k| cache[&(k as u64)]),
                "{trials} trials at {p}"
            );
        }
    }
}

#[test]
fn the_test_of_fit_rejects_a_slightly_wrong_coin() {
    let law = Binomial::new(0.37, 1_000).unwrap();
    assert!(!fits(successes(0.3706, 1_000), |k| law.cdf(k as u64)));
}

#[test]
fn binomial_tails_have_their_weight() {
    for (p, trials, beyond) in [
        (0.3, 400, 148),
        (0.03, 400, 23),
        (0.001, 4_000, 11),
        (0.5, 100, 65),
    ] {
        let hits = successes(p, trials)
            .into_iter()
            .filter(|&k| k > beyond as f64)
            .count();
        assert_rate(
            hits as u64,
            DRAWS as u64,
            Binomial::new(p, trials).unwrap().sf(beyond),
        );
    }
}

#[test]
fn tiny_probabilities_are_not_biased() {
    for (p, mean) in [(1e-14, 5.0), (1.5e-16, 1.0), (1e-14, 40.0), (1e-9, 300.0)] {
        let law = Poisson::new(mean).unwrap();
        assert!(
            fits(successes(p, (mean / p) as u64), |k| law.cdf(k as u64)),
            "{p}"
        );
    }
    let (rare, trials) = (2f64.powi(-50), 1 << 52);
    let failures = successes(1.0 - rare, trials)
        .iter()
        .map(|k| trials as f64 - k)
        .collect();
    assert!(fits(failures, |k| Poisson::new(4.0).unwrap().cdf(k as u64)));
}

#[test]
fn huge_counts_are_normal() {
    for trials in [1_000_000_000_000, MAX_PULLS] {
        let n = trials as f64;
        let law = Normal::new(0.3 * n, (0.21 * n).sqrt()).unwrap();
        assert!(fits(successes(0.3, trials), |k| law.cdf(k)));
    }
}

#[test]
fn sure_coins_and_constants_have_no_noise() {
    for count in [2, 64, 1_000, MAX_PULLS] {
        for value in [0.0, 1.0] {
            let arms = [
                Bernoulli::new(value).unwrap().boxed(),
                Constant::new(value).unwrap().boxed(),
            ];
            for summary in arms.iter().flat_map(|arm| summaries(arm, count, 200)) {
                assert_eq!((summary.mean(), summary.variance()), (value, 0.0));
            }
        }
    }
}

#[test]
fn gaussian_batches_have_a_normal_mean_and_an_independent_chi_squared_spread() {
    for (count, offset) in [(5, 0.0), (80, 1e6), (1_000_000, -3.0)] {
        let draws = summaries(&Gaussian::new(offset, 2.0).unwrap(), count, DRAWS);
        let normal = Normal::new(offset, 2.0 / (count as f64).sqrt()).unwrap();
        assert!(fits(draws.iter().map(Summary::mean).collect(), |x| normal.cdf(x)));
        let chi_squared = ChiSquared::new(count as f64 - 1.0).unwrap();
        let far_out = draws.iter().filter(|draw| normal.cdf(draw.mean()) > 0.8);
        assert!(fits(
            far_out.map(|draw| draw.sum_of_squares() / 4.0).collect(),
            |x| chi_squared.cdf(x)
        ));
    }
}

#[test]
fn finite_batches_are_multinomial() {
    // With these values, the sum spells out how often each came up.
    let arm = Finite::from_counts([
        (0.0, 20),
        (1.0, 3),
        (1e4, 60),
        (1.0, 14),
        (1e8, 3),
        (7.0, 0),
    ])
    .unwrap();
    for count in [10, 500] {
        let draws = summaries(&arm, count, 50_000);
        for (unit, p) in [(1, 0.17), (10_000, 0.6), (100_000_000, 0.03)] {
            let hits = draws
                .iter()
                .map(|draw| (draw.sum() as u64 / unit % 10_000) as f64);
            let law = Binomial::new(p, count).unwrap();
            assert!(fits(hits.collect(), |k| law.cdf(k as u64)));
        }
        let sum = draws[0].sum() as u64;
        let mut rewards = [
            vec![1.0; (sum % 10_000) as usize],
            vec![1e4; (sum / 10_000 % 10_000) as usize],
            vec![1e8; (sum / 100_000_000) as usize],
        ]
        .concat();
        rewards.resize(count as usize, 0.0);
        let expected = Summary::of(&rewards).unwrap().variance();
        approx::assert_relative_eq!(draws[0].variance(), expected, max_relative = 1e-9);
    }
}

#[test]
fn single_pulls_have_their_rates() {
    let mut rng = rng(1);
    let finite = Finite::from_counts([(0.0, 6), (0.5, 3), (1.0, 1)])
        .unwrap()
        .boxed();
    let coin = |p| Bernoulli::new(p).unwrap().boxed();
    for (arm, value, rate) in [
        (finite.clone(), 0.5, 0.3),
        (finite, 1.0, 0.1),
        (coin(0.02), 1.0, 0.02),
        (coin(0.7), 1.0, 0.7),
    ] {
        let hits = (0..DRAWS).filter(|_| arm.sample(&mut rng) == value).count();
        assert_rate(hits as u64, DRAWS as u64, rate);
    }
}
