use super::{Fate, RUNG_SPREAD, RUNG_WEIGHT, Seating};
use crate::algorithm::Goal;
use crate::instance::Problem;
use crate::race::fairness::{best_arm, block, books, cases, expected};
use crate::race::pace::Pace;
use crate::record::Dealing;
use crate::stats::Summary;

#[test]
fn the_parts_of_a_pair_make_a_fair_bet() {
    for (problem, blocks, slack, _) in cases() {
        let mean = |slack: f64| {
            expected(problem, best_arm(), &blocks, |wager| {
                let mut seating = Seating::default();
                seating.reset(wager.books, -99.0);
                seating.settle(wager, &mut Pace::default());
                let half = 0.5 * wager.estimates.scaled(slack);
                let part = |arm: usize, stake: f64| {
                    seating.winnings(arm, stake, half, wager.model, wager.estimates)
                };
                part(0, 0.02) + part(1, -0.02)
            })
        };
        assert!(
            mean(slack) < 1.0 + 1e-9 && mean(slack + 0.5) > 1.0,
            "{problem:?}"
        );
    }
}

#[test]
fn every_pair_across_the_boundary_and_every_rung_has_its_own_capital() {
    let (mut seating, goal) = (
        Seating::default(),
        Goal {
            top: 2,
            ..best_arm()
        },
    );
    seating.reset(&books(Problem::binary(5), goal), 0.0);
    assert!((2.0 * 3.0 * seating.capital.exp() - 1.0).abs() < 1e-12);
    let weight = |rung: i32| RUNG_WEIGHT / (RUNG_SPREAD + f64::from(rung * rung));
    assert!((-10_000..10_000).map(weight).sum::<f64>() < 1.0);
}

/// With sigma 1 and `n` pulls each, no stake wins more on equal arms than `n epsilon^2 / 4`.
#[test]
fn equal_arms_are_seated_no_sooner_than_the_best_stake_allows() {
    let (goal, capital) = (
        Goal {
            epsilon: 0.1,
            ..best_arm()
        },
        -5.0,
    );
    let is_decided = |count: u64| {
        let blocks = [(
            1.0,
            block(
                [Summary::repeated(0.0, count); 3],
                [1.0 / 3.0; 3],
                Dealing::Rounds,
            ),
        )];
        let open = expected(Problem::subgaussian(3, 1.0), goal, &blocks, |wager| {
            let mut seating = Seating::default();
            seating.reset(wager.books, capital);
            seating.settle(wager, &mut Pace::default());
            seating.having(Fate::Open).count() as f64
        });
        open == 1.0
    };
    let needed = -capital + (2.0 * RUNG_SPREAD / RUNG_WEIGHT).ln();
    let least = (4.0 * needed / 0.01) as u64;
    assert!(!is_decided(least) && is_decided(3 * least / 2));
}
