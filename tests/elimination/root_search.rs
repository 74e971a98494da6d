//! Halving with the caller's own score.

use crate::support::{assert_rate, assert_rate_at_most, rng};
use allocation_counter::measure;
use bestarm::complexity::Gaps;
use bestarm::prelude::*;
use bestarm::{Error, Result};
use rand::RngExt;

/// The playout of a move is `value(move)`, and its score adds `prior(move)` to their mean.
fn search(
    searcher: &mut RootSearch,
    moves: &[u8],
    value: fn(u8) -> f64,
    prior: fn(u8) -> f64,
) -> Result<u8> {
    searcher.search(
        &mut (),
        moves,
        &mut rng(0),
        |_, m, _| value(m),
        |_, m, rewards| prior(m) + rewards.mean(),
    )
}

fn counts(searcher: &RootSearch) -> Vec<u64> {
    searcher.rewards().iter().map(Summary::count).collect()
}

#[test]
fn moves_map_back_and_nothing_carries_over() {
    let mut searcher = RootSearch::new(60);
    assert_eq!(
        search(&mut searcher, &[3, 17, 80, 5, 6], f64::from, |_| 0.0).unwrap(),
        80
    );
    let allocations = measure(|| {
        assert_eq!(
            search(&mut searcher, &[3, 17, 80], |m| -f64::from(m), |_| 0.0).unwrap(),
            3
        );
    });
    assert_eq!(
        (counts(&searcher), allocations.count_total),
        (vec![25, 25, 10], 0)
    );
    assert_eq!(
        search(&mut searcher, &[17], |_| f64::NAN, |_| 0.0).unwrap(),
        17
    );
}

#[test]
fn the_callers_score_decides_when_every_playout_is_zero() {
    let prior = |m| if m == 17 { -1e9 } else { f64::NEG_INFINITY };
    assert_eq!(
        search(&mut RootSearch::new(9), &[3, 17, 80], |_| 0.0, prior).unwrap(),
        17
    );
}

#[test]
fn preselection_plays_out_only_the_most_promising_moves() {
    let moves: Vec<u8> = (0..50).collect();
    let mut searcher = RootSearch::new(16).preselect(4);
    let value = |m| if m % 47 == 0 { 100.0 } else { 0.0 };
    assert_eq!(search(&mut searcher, &moves, value, f64::from).unwrap(), 47);
    assert_eq!(counts(&searcher)[45..], [0, 2, 6, 2, 6]);
    for (budget, best) in [(0, 49), (1, 49), (2, 49), (3, 47)] {
        searcher.set_budget(budget);
        assert_eq!(
            search(&mut searcher, &moves, value, f64::from).unwrap(),
            best
        );
        assert!(counts(&searcher).iter().sum::<u64>() <= budget);
    }
}

#[test]
fn bad_searches_name_the_cause_and_leave_the_searcher_usable() {
    let mut searcher = RootSearch::new(3);
    let zero = |_| 0.0;
    assert!(matches!(
        search(&mut searcher, &[], zero, zero),
        Err(Error::NoArms)
    ));
    assert!(matches!(
        search(&mut searcher, &[1, 2, 3, 4], zero, zero),
        Err(Error::BudgetTooSmall { least: 4, .. })
    ));
    let nan_at_2 = |m| if m == 2 { f64::NAN } else { 0.0 };
    assert!(matches!(
        search(&mut searcher, &[1, 2], nan_at_2, zero),
        Err(Error::InvalidReward { arm: 1, .. })
    ));
    assert!(matches!(
        search(&mut searcher, &[1, 2], zero, nan_at_2),
        Err(Error::InvalidScore { arm: 1 })
    ));
    assert_eq!(search(&mut searcher, &[1, 2], f64::from, zero).unwrap(), 2);
    assert!(search(&mut searcher.preselect(0), &[1, 2], zero, zero).is_err());
}

#[test]
fn with_the_mean_as_score_it_is_fair_and_within_the_bound_of_halving() {
    let wins = |means: [f64; 3]| {
        let (mut searcher, mut rng, mut wins) = (RootSearch::new(150), rng(1), [0; 3]);
        for _ in 0..10_000 {
            let best = searcher.search(
                &mut (),
                &[0, 1, 2],
                &mut rng,
                |_, m: usize, rng| rng.random_bool(means[m]),
                |_, _, rewards| rewards.mean(),
            );
            wins[best.unwrap()] += 1;
        }
        wins
    };
    wins([0.02; 3])
        .into_iter()
        .for_each(|hits| assert_rate(hits, 10_000, 1.0 / 3.0));
    let means = [0.3, 0.3, 0.65];
    let bound = SequentialHalving::new(150)
        .reuse_samples()
        .error_bound(&Gaps::new(&means).unwrap(), 0.5)
        .unwrap();
    assert_rate_at_most(10_000 - wins(means)[2], 10_000, bound.value());
}
