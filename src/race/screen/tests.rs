use super::{Screen, payouts};
use crate::algorithm::Goal;
use crate::instance::Problem;
use crate::outcome::Question;
use crate::race::fairness::{assert_just_fair, best_arm, books, cases, expected};

const EPSILON: f64 = 0.125;

fn asking(question: Question) -> Goal {
    Goal {
        question,
        epsilon: EPSILON,
        ..best_arm()
    }
}

#[test]
fn the_judged_arms_share_the_capital_and_win_at_one() {
    let goal = asking(Question::BetterThanArm {
        control: 0,
        margin: 0.0,
    });
    let (books, mut screen) = (books(Problem::binary(5), goal), Screen::default());
    screen.reset(&books, 0.1_f64.ln());
    let first = screen.accounts[1];
    assert!((4.0 * first.above.exp() - 0.1).abs() < 1e-12 && first.below == first.above);
    (screen.accounts[1].above, screen.accounts[2].above) = (-1e-9, 0.0);
    assert!(screen.is_open(1, &books) && screen.is_above(2));
}

#[test]
fn each_account_is_just_fair_at_its_end_of_the_zone_of_indifference() {
    for (problem, blocks, slack, mean) in cases() {
        // These put the bar so far below arm 0.
        let value = |below: f64| Question::BetterThan {
            value: mean - below,
        };
        let control = |below: f64| Question::BetterThanArm {
            control: 1,
            margin: -slack - below,
        };
        for question in [&value as &dyn Fn(f64) -> Question, &control] {
            let won = |side: usize, below: f64| {
                expected(problem, asking(question(below)), &blocks, |wager| {
                    payouts(0, wager).unwrap()[side].helped
                })
            };
            assert_just_fair(|extra| won(0, extra));
            assert_just_fair(|extra| won(1, EPSILON - extra));
        }
    }
}
