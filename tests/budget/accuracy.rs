//! Measured accuracy, against the elimination algorithms.

use crate::errors;
use crate::support::{rng, significantly_above, significantly_below};
use bestarm::arm::{Finite, Gaussian};
use bestarm::instance::Simulated;
use bestarm::prelude::*;
use bestarm::theory::families::two_level;
use rand::RngExt;

/// Of two equally long experiments, each error is the first's with chance 1/2 if neither is
/// better, and the test is conservative because binomial counts vary less than Poisson ones.
fn significantly_fewer(errors: u64, other: u64) -> bool {
    significantly_below(errors, errors + other, 0.5)
}

#[track_caller]
fn assert_beats_halving<I: Simulated + Clone + Sync>(instance: &I, budget: u64, share: f64) {
    let ours = errors(with_budget((share * budget as f64) as u64), instance, 4_000);
    let halving = errors(SequentialHalving::new(budget), instance, 4_000);
    assert!(
        significantly_fewer(ours, halving),
        "{ours} against {halving}"
    );
    let uniform = errors(
        UniformSampling::new((share * budget as f64) as u64),
        instance,
        4_000,
    );
    assert!(
        !significantly_fewer(uniform, halving),
        "the test is too easy"
    );
}

#[test]
fn it_beats_halving_on_less_budget_among_equal_rivals() {
    let coins = Bandit::bernoulli(&two_level(20, 1, 0.5, 0.1).unwrap()).unwrap();
    assert_beats_halving(&coins, 2_000, 0.75);
}

#[test]
fn it_beats_halving_on_less_budget_at_tiny_rates() {
    let coins = Bandit::bernoulli(&two_level(16, 1, 0.004, 0.0015).unwrap()).unwrap();
    assert_beats_halving(&coins, 100_000, 0.8);
}

#[test]
fn it_beats_halving_on_less_budget_with_heavy_skew() {
    let lottery = |jackpots: u64| {
        Finite::from_counts([(0.0, 900 - jackpots), (1.0, 100), (50.0, jackpots)]).unwrap()
    };
    let arms = (0..16).map(|arm| lottery(if arm == 5 { 20 } else { 13 }));
    assert_beats_halving(&Bandit::replay(arms.collect()).unwrap(), 24_000, 0.8);
}

#[test]
fn it_beats_halving_on_less_budget_with_unequal_variances() {
    let arm = |arm: u32| {
        Gaussian::new(
            -0.2 * f64::from(arm).sqrt(),
            if arm.is_multiple_of(4) { 3.0 } else { 0.3 },
        )
        .unwrap()
    };
    let arms: Vec<Gaussian> = (0..20).map(arm).collect();
    let ours = errors(with_budget(1_250), &arms, 4_000);
    assert!(significantly_fewer(
        ours,
        errors(SequentialHalving::new(2_500), &arms, 4_000)
    ));
}

#[test]
fn on_a_few_pulls_an_arm_it_settles_on_a_good_one() {
    let coins = Bandit::bernoulli(&two_level(1_024, 64, 0.6, 0.2).unwrap()).unwrap();
    let halving = errors(SequentialHalving::new(2_700), &coins, 1_000);
    assert!(significantly_fewer(
        errors(with_budget(2_700), &coins, 1_000),
        halving
    ));
}

#[track_caller]
fn assert_no_worse_than<A, I>(rival: impl Fn(u64) -> A, instance: &I, budget: u64)
where
    A: Algorithm + Sync,
    I: Simulated + Clone + Sync,
{
    const TRIALS: u64 = 1_500;
    let ours = errors(with_budget(budget * 5 / 4), instance, TRIALS);
    let [theirs, starved] = [budget, budget / 6].map(|it| errors(rival(it), instance, TRIALS));
    assert!(!significantly_fewer(theirs, ours), "{ours}, {theirs}");
    assert!(significantly_fewer(theirs, starved), "the test is too easy");
}

#[test]
fn a_rare_large_payoff_is_waited_for() {
    let lottery = |percent: u64, prize: f64| {
        Finite::from_counts([(0.0, 100 - percent), (prize, percent)]).unwrap()
    };
    let prices = vec![lottery(2, 100.0), lottery(20, 7.0), lottery(50, 2.5)];
    assert_no_worse_than(UniformSampling::new, &prices, 600);
    let constants = vec![Finite::from_counts([(1.0, 1)]).unwrap(); 9];
    let jackpot = [vec![lottery(1, 200.0)], constants].concat();
    let ours = errors(with_budget(16_000), &jackpot, 8_000);
    let uniform = errors(UniformSampling::new(16_000), &jackpot, 8_000);
    assert!(
        significantly_fewer(ours, uniform),
        "{ours} against {uniform}"
    );
}

#[test]
fn a_best_arm_of_high_variance_is_kept() {
    let normal = |mean: f64, sigma: f64| Gaussian::new(mean, sigma).unwrap();
    let arms = [vec![normal(1.0, 5.0)], vec![normal(0.0, 1e-9); 9]].concat();
    assert_no_worse_than(UniformSampling::new, &arms, 800);
}

#[test]
fn one_unlucky_pull_does_not_lose_the_best_arm() {
    let coins = Bandit::bernoulli(&two_level(100, 1, 0.9, 0.6).unwrap()).unwrap();
    assert_no_worse_than(SuccessiveRejects::new, &coins, 700);
}

#[test]
fn one_pull_at_a_time_with_late_results_is_as_accurate() {
    const TRIALS: u64 = 400;
    let rates = two_level(20, 1, 0.5, 0.1).unwrap();
    let in_batches = errors(
        with_budget(2_000),
        &Bandit::bernoulli(&rates).unwrap(),
        4_000,
    );
    for in_flight in [1, 32] {
        let misses = (0..TRIALS).filter(|&seed| {
            let mut study = Study::new(with_budget(2_000), Problem::new(20), seed).unwrap();
            let mut noise = rng(!seed);
            while !study.is_done() {
                for ticket in study.ask_many(in_flight) {
                    study
                        .tell(ticket, noise.random_bool(rates[ticket.arm()]))
                        .unwrap();
                }
            }
            study.outcome().best() != 0
        });
        assert!(!significantly_above(
            misses.count() as u64,
            TRIALS,
            in_batches as f64 / 4e3 + 0.02
        ));
    }
}

/// Sixteen times the good arms, on an eighth of the budget, is no harder.
#[test]
fn the_budget_needed_falls_with_the_number_of_good_arms() {
    const TRIALS: u64 = 400;
    for (index, budget) in [(4, 40_000), (5, 16_000)]
        .into_iter()
        .chain([(usize::MAX, 20_000)])
    {
        let misses = |good: usize, budget: u64| -> u64 {
            let coins = Bandit::bernoulli(&two_level(256, good, 0.7, 0.3).unwrap()).unwrap();
            match crate::algorithms(budget).get(index) {
                Some((_, algorithm)) => errors(algorithm, &coins, TRIALS),
                None => errors(SequentialHalving::new(budget), &coins, TRIALS),
            }
        };
        let [few, many, starved] = [
            misses(2, budget),
            misses(32, budget / 8),
            misses(2, budget / 8),
        ];
        assert!(
            many <= few && significantly_fewer(few, starved),
            "{few} {many} {starved}"
        );
    }
}
