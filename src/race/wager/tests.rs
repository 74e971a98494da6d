//! Every bet is exactly fair at the edge of its claim.

use crate::instance::Problem;
use crate::race::fairness::{SLACK, assert_just_fair, best_arm, cases, expected, normal_blocks};

#[test]
fn a_bet_on_a_pair_is_just_fair() {
    for (problem, blocks, slack, _) in cases() {
        for aim in [0.05, 0.4] {
            assert_just_fair(|extra| {
                expected(problem, best_arm(), &blocks, |wager| {
                    wager.between(0, 1, aim, slack + extra).helped
                })
            });
            assert_just_fair(|extra| {
                expected(problem, best_arm(), &blocks, |wager| {
                    wager.between(1, 0, aim, extra - slack).helped
                })
            });
        }
        let plain = expected(problem, best_arm(), &blocks, |wager| {
            wager.between(0, 1, 0.4, slack).plain
        });
        assert_eq!(
            plain,
            expected(problem, best_arm(), &blocks, |wager| wager
                .between(0, 1, 0.4, 0.0)
                .helped)
        );
    }
}

#[test]
fn a_bet_against_a_value_is_just_fair() {
    for (problem, blocks, _, mean) in cases() {
        for sign in [1.0, -1.0] {
            assert_just_fair(|extra| {
                expected(problem, best_arm(), &blocks, |wager| {
                    wager.against(0, mean - sign * extra, sign, 0.2).helped
                })
            });
        }
    }
}

#[test]
fn normal_arms_with_unequal_shares_are_not_bet_on() {
    let blocks = [(1.0, normal_blocks([5, 2, 3]).swap_remove(6_000).1)];
    assert_eq!(
        expected(Problem::gaussian(3), best_arm(), &blocks, |wager| wager
            .between(0, 1, 0.4, SLACK)
            .helped),
        1.0
    );
}

#[test]
fn a_round_that_was_cut_short_is_not_bet_on() {
    let mut block = normal_blocks([5, 2, 3]).swap_remove(6_000).1;
    let won = |block: &crate::blocks::Block| {
        let blocks = [(1.0, block.clone())];
        expected(Problem::subgaussian(3, 2.0), best_arm(), &blocks, |wager| {
            wager.between(0, 1, 0.4, SLACK).helped
        })
    };
    assert_ne!(won(&block), 1.0);
    (block.round, block.told) = (10, 7);
    assert_eq!(won(&block), 1.0);
}
