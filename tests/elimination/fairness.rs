//! The order of the arms never changes the odds.

use crate::presets;
use crate::support::{assert_rate, cases, rng, significantly_above};
use bestarm::prelude::*;
use proptest::prelude::*;
use rand::RngExt;

fn wins(algorithm: impl Algorithm, means: &[f64], runs: u64, seed: u64) -> Vec<u64> {
    let (mut runner, mut rng) = (Runner::new(algorithm), rng(seed));
    let mut bandit = Bandit::bernoulli(means).unwrap();
    let mut wins = vec![0; means.len()];
    for _ in 0..runs {
        wins[runner.run(&mut bandit, &mut rng).unwrap().best()] += 1;
    }
    wins
}

#[test]
fn equal_arms_win_equally_often() {
    for (arms, budget, mean) in [(16, 64, 0.5), (7, 30, 0.0), (40, 100, 0.3)] {
        for algorithm in presets(budget) {
            for hits in wins(algorithm, &vec![mean; arms], 20_000, 0) {
                assert_rate(hits, 20_000, 1.0 / arms as f64);
            }
        }
    }
}

#[test]
fn ties_broken_by_index_would_be_noticed() {
    let (mut noise, mut rng) = (rng(1), rng(2));
    let mut tilted = from_fn(16, |arm| {
        f64::from(noise.random_bool(0.5)) - 1e-9 * arm as f64
    });
    let first_wins = (0..20_000).filter(|_| {
        SequentialHalving::new(64)
            .run(&mut tilted, &mut rng)
            .unwrap()
            .best()
            == 0
    });
    assert!(significantly_above(
        first_wins.count() as u64,
        20_000,
        1.0 / 16.0
    ));
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn reordering_the_arms_leaves_the_odds_alone(
        means in prop::collection::vec(0.2..0.6_f64, 3..45),
        pulls_each in 1..8_u64,
    ) {
        const RUNS: u64 = 3_000;
        let best_first = [&[0.8], &means[..]].concat();
        let best_last: Vec<f64> = best_first.iter().rev().copied().collect();
        for algorithm in presets(pulls_each * best_first.len() as u64) {
            // McNemar's test: where only one of a pair of runs is right, it is either one.
            let (mut rng, mut only_first, mut only_one) = (rng(pulls_each), 0, 0);
            let mut bandits = [&best_first, &best_last].map(|means| Bandit::bernoulli(means).unwrap());
            let mut runner = Runner::new(algorithm);
            for _ in 0..RUNS {
                let first = runner.run(&mut bandits[0], &mut rng)?.best() == 0;
                let last = runner.run(&mut bandits[1], &mut rng)?.best() == means.len();
                only_first += u64::from(first && !last);
                only_one += u64::from(first != last);
            }
            assert_rate(only_first, only_one, 0.5);
        }
    }
}
