//! Exact expectations of each bet, over every draw and reward of a short block.

mod accounts;
mod bets;

use super::bet::{Guess, Staking, Wager};
use crate::evidence::{Cell, Dealing, Period};
use crate::instance::Problem;
use crate::stats::Summary;

const PULLS: u32 = 4;
const LEAD: f64 = -0.125;

/// An arm's two rewards at a pull, and the chance of the second.
type Coin = ([f64; 2], f64);

const GUESS: Guess = Guess {
    difference: 0.2,
    expected: 0.0,
    help: 0.1,
    baseline: 0.3,
    variances: [0.2, 0.25],
    count: 50.0,
    error: 0.04,
};

#[derive(Clone, Copy)]
struct Block {
    problem: Problem,
    /// Of the arm that is backed, its rival, and a bystander.
    shares: [f64; 3],
    is_planned: bool,
}

impl Block {
    /// The mean factor of `bet`, where `coin` maps a pull and an arm to its rewards.
    fn expected(self, coin: impl Fn(u32, usize) -> Coin, bet: impl Fn(&Wager<'_>) -> f64) -> f64 {
        let outcome = |code: usize| -> f64 {
            let mut cells = [0, 1, 2].map(|arm| Cell {
                arm,
                share: self.shares[arm],
                rewards: Summary::EMPTY,
            });
            let mut chance = 1.0;
            for pull in 0..PULLS {
                let digit = code / 6_usize.pow(pull) % 6;
                let (arm, side) = (digit / 2, digit % 2);
                let (rewards, second) = coin(pull, arm);
                chance *= self.shares[arm] * [1.0 - second, second][side];
                cells[arm].rewards.push(rewards[side]);
            }
            let wager = Wager {
                period: Period {
                    cells: &cells,
                    pulls: PULLS.into(),
                    dealing: Dealing::Independent,
                    ..Period::default()
                },
                setting: self.problem.setting().unwrap(),
                model: self.problem.model().unwrap(),
                is_planned: self.is_planned,
                staking: &Staking::default(),
            };
            chance * bet(&wager).exp()
        };
        (0..6_usize.pow(PULLS)).map(outcome).sum()
    }
}

/// Checks a bet at the edge of its claim, and that it gains once the claim is true by `enough`.
#[track_caller]
fn assert_just_fair(least: f64, enough: f64, expected: impl Fn(f64) -> f64) {
    let (fair, winning) = (expected(0.0), expected(enough));
    assert!(
        (least..=1.0 + 1e-12).contains(&fair) && winning > 1.0 + 1e-9,
        "{fair} {winning}"
    );
}

fn on_pair(wager: &Wager<'_>) -> f64 {
    wager.between([0, 1], &GUESS, [0.0, LEAD])[1]
}

#[test]
fn in_a_range_a_pair_is_fair_under_any_drift() {
    for (problem, is_planned) in [
        (Problem::binary(3), true),
        (Problem::bounded(3, 0.0, 1.0), true),
        (Problem::binary(3), false),
    ] {
        let block = Block {
            problem,
            shares: [0.5, 0.2, 0.3],
            is_planned,
        };
        assert_just_fair(1.0 - 1e-5, 0.001, |extra| {
            let rate = |pull: u32, arm: usize| {
                [0.2, 0.9, 0.4, 0.7][pull as usize] + [LEAD + extra, 0.0, 0.05][arm]
            };
            block.expected(|pull, arm| ([0.0, 1.0], rate(pull, arm)), on_pair)
        });
    }
}

#[test]
fn a_subgaussian_contrast_is_fair_at_any_level() {
    let block = Block {
        problem: Problem::subgaussian(3, 0.5),
        shares: [0.5, 0.2, 0.3],
        is_planned: true,
    };
    assert_just_fair(0.999, 0.005, |extra| {
        block.expected(
            |_, arm| {
                (
                    [-0.5, 0.5].map(|noise| 40.0 + noise + [LEAD + extra, 0.0, 9.0][arm]),
                    0.5,
                )
            },
            on_pair,
        )
    });
}

#[test]
fn a_normal_contrast_is_fair_for_one_shape_under_drift_and_for_any_symmetric_shapes() {
    let block = Block {
        problem: Problem::gaussian(3),
        shares: [0.4, 0.4, 0.2],
        is_planned: true,
    };
    let mean = |arm: usize, extra: f64| [LEAD + extra, 0.0, 9.0][arm];
    assert_just_fair(1.0 - 1e-9, 0.001, |extra| {
        block.expected(
            |pull, arm| {
                (
                    [0.0, 5.0].map(|noise| noise + f64::from(pull) + mean(arm, extra)),
                    0.1,
                )
            },
            on_pair,
        )
    });
    assert_just_fair(1.0 - 1e-9, 0.001, |extra| {
        block.expected(
            |_, arm| {
                (
                    [-1.0, 1.0].map(|noise| noise * [0.1, 2.0, 1.0][arm] + mean(arm, extra)),
                    0.5,
                )
            },
            on_pair,
        )
    });
}

#[test]
fn without_a_range_a_bet_on_each_pull_is_fair_under_drift() {
    for problem in [Problem::subgaussian(3, 0.5), Problem::gaussian(3)] {
        let block = Block {
            problem,
            shares: [0.5, 0.2, 0.3],
            is_planned: false,
        };
        assert_just_fair(0.95, 0.25, |extra| {
            let mean =
                |pull: u32, arm: usize| 0.3 + 0.1 * f64::from(pull) + [LEAD + extra, 0.0, 9.0][arm];
            block.expected(
                |pull, arm| ([-0.5, 0.5].map(|noise| noise + mean(pull, arm)), 0.5),
                on_pair,
            )
        });
    }
}

#[test]
fn a_bet_against_a_value_is_fair_on_either_side() {
    for problem in [
        Problem::binary(3),
        Problem::subgaussian(3, 0.5),
        Problem::gaussian(3),
    ] {
        for (sign, guess, is_planned) in [
            (1.0, Some(&GUESS), true),
            (-1.0, Some(&GUESS), true),
            (1.0, None, false),
        ] {
            let block = Block {
                problem,
                shares: [0.5, 0.2, 0.3],
                is_planned,
            };
            if guess.is_some() || problem == Problem::binary(3) {
                assert_just_fair(0.99, 0.01, |extra| {
                    block.expected(
                        |_, _| ([0.0, 1.0], 0.5 + sign * extra),
                        |wager| wager.against_value(0, sign, guess, sign * 0.5),
                    )
                });
            }
        }
    }
}

#[test]
fn a_blind_bet_is_fair() {
    let block = Block {
        problem: Problem::binary(3),
        shares: [0.5, 0.2, 0.3],
        is_planned: false,
    };
    let expected = |rates: [f64; 3]| {
        block.expected(
            |_, arm| ([0.0, 1.0], rates[arm]),
            |wager| wager.blind([0, 1], 1, [LEAD; 2])[0],
        )
    };
    assert!(
        expected([0.5 + LEAD, 0.5, 0.1]) <= 1.0
            && expected([1.0, 0.0, 0.1]) > expected([0.5, 0.5, 0.1])
    );
}
