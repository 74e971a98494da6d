//! What every algorithm promises about budgets, ties, signs and memory.

use crate::algorithms;
use crate::support::{assert_rate, cases, rng};
use bestarm::Error;
use bestarm::prelude::*;
use proptest::prelude::*;
use rand::RngExt;

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn the_budget_is_used_and_never_exceeded(arms in 2_usize..70, extra in 1_u64..900, seed: u64) {
        let budget = arms as u64 + extra;
        for (name, algorithm) in algorithms(budget) {
            let (mut calls, mut noise) = (0, rng(seed));
            let mut coins = from_fn(arms, |_| { calls += 1; noise.random_bool(0.4) }).binary();
            let outcome = algorithm.run(&mut coins, &mut rng(seed)).unwrap();
            // Halving cannot split its last pull between two finalists.
            let unspent = if name == "BracketedHalving" { 1 } else { 0 };
            prop_assert!((budget - unspent..=budget).contains(&calls), "{name}: {calls}");
            prop_assert_eq!(outcome.pulls(), calls);
            prop_assert_eq!(outcome.stop_reason(), StopReason::Completed);
            prop_assert_eq!(outcome.ranking()[0], outcome.best());
            prop_assert_eq!(outcome.certified(), None);
            prop_assert!(outcome.counts()[outcome.best()] > 0);
        }
    }

    #[test]
    fn minimising_mirrors_maximising(arms in 2_usize..20, seed: u64) {
        for (name, algorithm) in algorithms(500) {
            let scores = |sign: f64| {
                let mut noise = rng(seed);
                from_fn(arms, move |arm| sign * (arm as f64 / 20.0 + noise.random::<f64>())).subgaussian(0.5)
            };
            let gains = algorithm.run(&mut scores(1.0), &mut rng(seed)).unwrap();
            let costs = algorithm.run(&mut scores(-1.0).minimize(), &mut rng(seed)).unwrap();
            prop_assert_eq!((gains.counts(), gains.ranking()), (costs.counts(), costs.ranking()), "{}", name);
        }
    }

    #[test]
    fn a_reused_runner_carries_nothing_over(sizes in [1_usize..40, 1_usize..40], seed: u64) {
        for (name, algorithm) in algorithms(300) {
            let mut runner = Runner::new(&algorithm);
            for (arms, sigma) in sizes.into_iter().zip([1.0, 0.3]) {
                let mut arms = Bandit::gaussian(&vec![0.0; arms], sigma).unwrap();
                let fresh = algorithm.run(&mut arms, &mut rng(seed)).unwrap();
                prop_assert_eq!(runner.run(&mut arms, &mut rng(seed)).unwrap(), &fresh, "{}", name);
            }
        }
    }
}

#[test]
fn no_arm_is_dropped_unseen_on_a_small_budget() {
    for (arms, budget) in [(160, 161), (160, 1_050), (9_250, 100_000)] {
        let mut coins = Bandit::bernoulli(&vec![0.2; arms]).unwrap();
        for (name, algorithm) in &algorithms(budget)[..4] {
            let counts = algorithm.run(&mut coins, &mut rng(1)).unwrap().counts();
            assert!(counts.iter().all(|&count| count > 0), "{name}");
            assert_eq!(counts.iter().sum::<u64>(), budget, "{name}");
        }
    }
}

#[test]
fn too_small_a_budget_names_the_least_that_works() {
    let mut coins = Bandit::bernoulli(&[0.5; 10]).unwrap();
    for (index, expected) in [10, 11, 10, 10, 2, 1].into_iter().enumerate() {
        for budget in 0..=expected {
            let (name, algorithm) = &algorithms(budget)[index];
            match algorithm.run(&mut coins, &mut rng(1)) {
                Ok(outcome) => {
                    assert_eq!((budget, outcome.pulls()), (expected, expected), "{name}")
                }
                Err(Error::BudgetTooSmall { least, .. }) => {
                    assert!(least == expected && budget < least, "{name}")
                }
                Err(other) => panic!("{name}: {other}"),
            }
        }
    }
}

#[test]
fn one_arm_needs_no_pulls_and_none_is_an_error() {
    for (name, algorithm) in algorithms(0).into_iter().chain(algorithms(100)) {
        let run = |arms| algorithm.run(&mut from_fn(arms, |_| true).binary(), &mut rng(1));
        let outcome = run(1).unwrap();
        assert_eq!((outcome.best(), outcome.pulls()), (0, 0), "{name}");
        assert!(matches!(run(0), Err(Error::NoArms)), "{name}");
    }
}

#[test]
fn a_bad_reward_is_an_error_that_names_the_arm() {
    for (name, algorithm) in algorithms(500) {
        let mut arms = from_fn(4, |arm| if arm == 2 { f64::NAN } else { 1.0 }).binary();
        let error = algorithm.run(&mut arms, &mut rng(1)).unwrap_err();
        assert!(
            matches!(error, Error::InvalidReward { arm: 2, .. }),
            "{name}"
        );
    }
}

#[test]
fn equal_arms_win_equally_often() {
    const TRIALS: u64 = 3_000;
    for (rate, budget) in [(0.5, 40), (0.0, 40), (0.9, 130)] {
        let mut coins = Bandit::bernoulli(&[rate; 6]).unwrap();
        for (_, algorithm) in algorithms(budget) {
            let (mut runner, mut rng, mut wins) = (Runner::new(algorithm), rng(2), [0; 6]);
            for _ in 0..TRIALS {
                wins[runner.run(&mut coins, &mut rng).unwrap().best()] += 1;
            }
            wins.into_iter()
                .for_each(|wins| assert_rate(wins, TRIALS, 1.0 / 6.0));
        }
    }
}

#[test]
fn pulls_allocate_nothing_and_neither_does_a_second_run() {
    let mut coins = Bandit::bernoulli(&[0.5; 300]).unwrap();
    let mut allocations = |runner: &mut Runner<_>, pulls: u64| -> u64 {
        let run = || drop(runner.run_until(&mut coins, &mut rng(1), |spent| spent == pulls));
        allocation_counter::measure(run).count_total
    };
    for (name, algorithm) in algorithms(30_000) {
        let start_up = allocations(&mut Runner::new(algorithm.clone()), 0);
        let mut runner = Runner::new(algorithm);
        // An index is built once, when every arm has a reward. A history grows by doubling.
        let later = if name == "with_budget" { 60 } else { 1 };
        let first = allocations(&mut runner, u64::MAX);
        assert!(first <= start_up + later, "{name}: {first}");
        assert_eq!(allocations(&mut runner, u64::MAX), 0, "{name}");
    }
}
