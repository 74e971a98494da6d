//! Each bet under any guess, good or wild, and on rewards that are missing or blurred.

use super::super::bet::{Guess, Staking, Wager};
use super::GUESS;
use crate::evidence::{Cell, Dealing, Period};
use crate::instance::Problem;
use crate::stats::Summary;
use approx::assert_abs_diff_eq;
use std::f64::consts::TAU;

const LOW: f64 = -2.0;
const HIGH: f64 = 3.0;
const SIGMA: f64 = 1.25;
const LEAD: f64 = -0.6;

const fn bold(baseline: f64) -> Guess {
    Guess {
        difference: 2.5,
        baseline,
        count: 1e6,
        ..GUESS
    }
}

const GUESSES: [Guess; 4] = [GUESS, bold(-9.0), bold(-0.5), bold(9.0)];

#[derive(Clone, Copy)]
struct Block<'a> {
    problem: Problem,
    /// Of the arm that is backed, its rival, and a bystander.
    shares: [f64; 3],
    is_planned: bool,
    /// All but its cells and its pulls.
    period: Period<'a>,
}

impl Block<'_> {
    fn of(problem: Problem, is_planned: bool, is_predicted: bool) -> Self {
        let period = Period {
            is_predicted,
            ..Period::default()
        };
        Self {
            problem,
            shares: [0.5, 0.2, 0.3],
            is_planned,
            period,
        }
    }

    /// What `bet` makes of some `pulls`, each an arm and its reward.
    fn play<T>(&self, pulls: &[(usize, f64)], bet: impl Fn(&Wager<'_>) -> T) -> T {
        let mut cells = [0, 1, 2].map(|arm| Cell {
            arm,
            share: self.shares[arm],
            rewards: Summary::EMPTY,
        });
        (pulls.iter()).for_each(|&(arm, reward)| cells[arm].rewards.push(reward));
        bet(&Wager {
            period: Period {
                cells: &cells,
                pulls: pulls.len() as u64 + u64::from(self.period.missing.is_some()),
                ..self.period
            },
            setting: self.problem.setting().unwrap(),
            model: self.problem.model().unwrap(),
            is_planned: self.is_planned,
            staking: &Staking::default(),
        })
    }

    /// The mean factor on two pulls, whose rewards are at the two `ends` and have these `means`.
    fn expected(&self, ends: [f64; 2], means: [f64; 3], bet: impl Fn(&Wager<'_>) -> f64) -> f64 {
        let outcome = |code: usize| -> f64 {
            let pulls = [code % 6, code / 6].map(|it| (it / 2, ends[it % 2]));
            let chances = pulls.map(|(arm, reward)| {
                self.shares[arm] * (1.0 - (reward - means[arm]).abs() / (ends[1] - ends[0]))
            });
            chances[0] * chances[1] * self.play(&pulls, &bet).exp()
        };
        (0..36).map(outcome).sum()
    }
}

/// The mean of `exp(won(z))` for a standard normal `z`.
fn on_normal(won: impl Fn(f64) -> f64) -> f64 {
    let points = (-60..=60).map(|step| 0.2 * f64::from(step));
    points.map(|z| (won(z) - 0.5 * z * z).exp()).sum::<f64>() * 0.2 / TAU.sqrt()
}

fn on_pair(guess: &Guess, lead: f64) -> impl Fn(&Wager<'_>) -> f64 {
    move |wager| wager.between([0, 1], guess, [0.25, lead])[1]
}

fn on_value(guess: Option<&Guess>, sign: f64, value: f64) -> impl Fn(&Wager<'_>) -> f64 {
    move |wager| wager.against_value(0, sign, guess, sign * value)
}

fn models() -> [Problem; 3] {
    [
        Problem::bounded(3, LOW, HIGH),
        Problem::subgaussian(3, SIGMA),
        Problem::gaussian(3),
    ]
}

#[track_caller]
fn assert_just_fair(expected: impl Fn(f64) -> f64) {
    super::assert_just_fair(1.0 - 1e-5, 0.05, expected);
}

#[test]
fn in_a_range_a_pair_is_fair_and_never_loses_over_nine_tenths() {
    let two_valued = crate::confidence::RewardModel::TwoValued {
        low: LOW,
        high: HIGH,
    };
    for (problem, is_planned, is_predicted, shares) in [
        (models()[0], true, true, [0.5, 0.2, 0.3]),
        (models()[0], false, false, [0.1, 0.7, 0.2]),
        (
            Problem::new(3).with_model(two_valued),
            true,
            false,
            [0.1, 0.7, 0.2],
        ),
    ] {
        let block = Block {
            shares,
            ..Block::of(problem, is_planned, is_predicted)
        };
        let ends = [[LOW, HIGH], [LOW - HIGH, HIGH - LOW]][usize::from(is_predicted)];
        for guess in &GUESSES {
            for lead in [LEAD, 0.0, 1.5] {
                let means = |extra: f64| [0.5 + lead + extra, 0.5, 2.0];
                assert_just_fair(|extra| block.expected(ends, means(extra), on_pair(guess, lead)));
            }
            for pull in [(0, ends[0]), (1, ends[1])] {
                assert!(block.play(&[pull], on_pair(guess, 0.0)).exp() > 0.1 - 1e-12);
            }
            // No gap is wider than the range, and a lead beyond it must not divide by 0.
            let [at, beyond] = [ends[0] - ends[1], -99.0]
                .map(|lead| block.play(&[(2, 0.0)], on_pair(guess, lead)).exp());
            assert!(at == beyond && at < 10.0 + 1e-9, "{at} {beyond}");
        }
    }
}

#[test]
fn in_a_range_a_value_is_fair_and_never_loses_over_nine_tenths() {
    let guesses = [
        (Some(&GUESS), true),
        (Some(&GUESSES[1]), true),
        (None, false),
    ];
    for (guess, is_planned) in guesses {
        let block = Block::of(models()[0], is_planned, false);
        for (sign, value) in [(1.0, -1.5), (1.0, 2.5), (-1.0, -1.5), (-1.0, 2.5)] {
            let (bet, worst) = (
                on_value(guess, sign, value),
                (sign * -9.0_f64).clamp(LOW, HIGH),
            );
            assert_just_fair(|extra| block.expected([LOW, HIGH], [value + sign * extra; 3], &bet));
            assert!(block.play(&[(0, worst)], &bet).exp() > 0.1 - 1e-12);
        }
    }
}

#[test]
fn a_subgaussian_bet_is_exactly_fair_on_normal_rewards() {
    let block = Block::of(models()[1], true, false);
    for guess in &GUESSES[..2] {
        // Two rewards against three, whose difference of means has this deviation.
        let deviation = SIGMA * (1.0_f64 / 2.0 + 1.0 / 3.0).sqrt();
        assert_just_fair(|extra| {
            on_normal(|z| {
                let ahead = (0, 7.0 + LEAD + extra + deviation * z);
                let pulls = [ahead, ahead, (1, 7.0), (1, 7.0), (1, 7.0)];
                block.play(&pulls, on_pair(guess, LEAD))
            })
        });
        for (sign, is_planned) in [(1.0, true), (-1.0, true), (-1.0, false)] {
            let block = Block {
                is_planned,
                ..block
            };
            assert_just_fair(|extra| {
                on_normal(|z| {
                    let pull = (0, 7.0 + sign * extra + SIGMA / 3.0_f64.sqrt() * z);
                    block.play(&[pull; 3], on_value(Some(guess), sign, 7.0))
                })
            });
        }
    }
}

#[test]
fn a_normal_bet_on_a_value_stays_just_below_an_odd_function() {
    let block = Block::of(models()[2], true, false);
    for (sign, noise) in [(1.0, 0.01), (-1.0, 0.01), (1.0, 3.0), (-1.0, 3.0)] {
        let bet = on_value(Some(&GUESSES[1]), sign, 7.0);
        let [up, down] = [sign, -sign].map(|it| block.play(&[(0, 7.0 + it * noise)], &bet).exp());
        let least = if noise < 1.0 { 2.0 - 1e-8 } else { 0.0 };
        assert!(
            up > down && (least..=2.0).contains(&(up + down)),
            "{up} {down}"
        );
    }
}

#[test]
fn a_bet_on_each_pull_is_that_of_lemma_5() {
    for (problem, penalty, price) in [(models()[1], 0.5, 0.77), (models()[2], 0.75, 0.0)] {
        let (block, bet) = (Block::of(problem, true, true), on_pair(&GUESSES[2], LEAD));
        // A reward's winnings are a parabola in it. Its bend gives the stake, and its top the rest.
        let [ahead, behind] = [(0, 0.4), (1, 1.0)].map(|(arm, thinning)| {
            let [left, middle, right] = [-1.0, 0.0, 1.0].map(|x| block.play(&[(arm, x)], &bet));
            let (slope, bend) = (0.5 * (right - left), middle - left.midpoint(right));
            let (stake, top) = ((bend / (thinning * penalty)).sqrt(), 0.5 * slope / bend);
            let paid = thinning / (4.0 * penalty) - block.play(&[(arm, top)], &bet);
            let due = price * (0.2 / 0.7) * (stake * SIGMA).powi(2);
            assert_abs_diff_eq!(paid, due, epsilon = 1e-9);
            (stake, top)
        });
        assert_abs_diff_eq!(ahead.0, behind.0, epsilon = 1e-9);
        assert_abs_diff_eq!(
            ahead.1 - behind.1,
            LEAD + 1.0 / (penalty * ahead.0),
            epsilon = 1e-9
        );
        let pulls = [(0, 1.0), (1, -2.0), (0, 4.0), (2, 1.0), (1, 0.5), (0, 0.0)];
        let one_by_one: f64 = pulls.iter().map(|&pull| block.play(&[pull], &bet)).sum();
        assert_abs_diff_eq!(block.play(&pulls, &bet), one_by_one, epsilon = 1e-9);
    }
}

#[test]
fn no_bet_is_made_where_its_lemma_does_not_hold() {
    let normal = Block::of(models()[2], true, false);
    assert_eq!(
        normal.play(&[(0, 5.0), (1, 0.0)], on_pair(&GUESS, LEAD)),
        0.0
    );
    for (mut block, reads_shuffled) in [
        (normal, true),
        (Block::of(models()[2], false, false), false),
        (Block::of(models()[2], true, true), false),
        (Block::of(models()[0], true, false), false),
    ] {
        for (dealing, is_fair) in [
            (Dealing::Independent, true),
            (Dealing::Shuffled, reads_shuffled),
            (Dealing::Rounds, false),
            (Dealing::InheritedRounds, false),
        ] {
            block.period.dealing = dealing;
            assert_eq!(block.play(&[], |wager| wager.is_fair()), is_fair);
        }
    }
}

#[test]
fn a_missing_reward_is_the_worst_or_three_deviations_on_the_losing_side() {
    for problem in &models()[..2] {
        let whole = Block::of(*problem, false, false);
        let check = |arm: usize, middle: f64, sign: f64, bet: &dyn Fn(&Wager<'_>) -> f64| {
            let worst = match problem.model().unwrap().range() {
                Some((low, high)) => (sign * -9.0).clamp(low, high),
                None => middle - sign * 3.0 * SIGMA,
            };
            let (mut short, pulls) = (whole, [(0, 1.0), (1, 0.5), (arm, worst)]);
            short.period.missing = Some(arm);
            assert_eq!(short.play(&pulls[..2], bet), whole.play(&pulls, bet));
        };
        for (arm, sign) in [(0, 1.0), (1, -1.0)] {
            check(arm, GUESS.baseline, sign, &on_pair(&GUESS, LEAD));
            check(0, 0.75, sign, &on_value(Some(&GUESS), sign, 0.75));
        }
    }
}

#[test]
fn blurred_rewards_win_no_more_than_any_that_they_stand_for() {
    let blur = [[1.0, 1.5], [-0.5, 0.25]].map(|ends| ends.map(|it| Summary::repeated(it, 9)));
    let pulls = |a: f64, b: f64| [[(0, a); 9], [(1, b); 9]].concat();
    let bets: [&dyn Fn(&Wager<'_>) -> f64; 4] = [
        &on_pair(&GUESS, LEAD),
        &on_value(Some(&GUESS), 1.0, 0.5),
        &on_value(Some(&GUESS), -1.0, 2.0),
        &|wager| wager.blind([0, 1], 1, [LEAD; 2])[0],
    ];
    for (problem, bet) in models().iter().flat_map(|&it| bets.map(|bet| (it, bet))) {
        let exact = Block::of(problem, false, false);
        let mut blurred = exact;
        blurred.period.blur = &blur;
        let won = blurred.play(&pulls(1.25, 0.0), bet);
        for (a, b) in [(1.0, -0.5), (1.0, 0.25), (1.5, -0.5), (1.5, 0.25)] {
            assert!(
                won <= exact.play(&pulls(a, b), bet) + 1e-12,
                "{problem:?} {a} {b}"
            );
        }
    }
}

#[test]
fn a_pair_that_is_picked_in_hindsight_pays_for_the_choice() {
    let block = Block::of(models()[0], false, false);
    let pulls = [[(0, HIGH); 60], [(1, LOW); 60]].concat();
    let won = |choices| block.play(&pulls, |wager| wager.blind([0, 1], choices, [LEAD; 2])[0]);
    assert_abs_diff_eq!(won(1) - won(5), 5.0_f64.ln(), epsilon = 1e-3);
}

#[test]
fn a_range_below_zero_wins_what_one_about_zero_does() {
    let won = |shift: f64| -> Vec<f64> {
        let block = Block::of(Problem::bounded(3, LOW + shift, HIGH + shift), true, false);
        let (guess, pulls) = (bold(shift), [(0, 2.0 + shift), (1, shift - 1.0)]);
        let values = [(1.0, LOW), (1.0, 0.5), (-1.0, 2.5), (-1.0, HIGH)];
        let mut won = vec![block.play(&pulls, on_pair(&guess, LEAD))];
        won.extend(
            values.map(|(sign, it)| block.play(&pulls, on_value(Some(&guess), sign, it + shift))),
        );
        won
    };
    for (near, far) in won(0.0).into_iter().zip(won(-16.0)) {
        assert!(near > 0.0);
        assert_abs_diff_eq!(near, far, epsilon = 1e-9);
    }
}

#[test]
fn a_contrast_backs_the_arm_that_is_said_to_be_ahead_however_long_the_block() {
    for (&problem, guess) in models()[1..]
        .iter()
        .flat_map(|it| [(it, &GUESSES[0]), (it, &GUESSES[1])])
    {
        let mut block = Block::of(problem, true, false);
        block.shares = [0.4, 0.4, 0.2];
        for rounds in [1, 30, 1_000] {
            let won =
                |gap: f64| block.play(&[(0, gap), (1, 0.0)].repeat(rounds), on_pair(guess, 0.0));
            assert!(
                won(-0.1) < won(0.0) && won(0.0) < won(0.1),
                "{problem:?} {rounds}"
            );
        }
    }
}

#[test]
fn a_contrast_pays_for_a_variance_that_is_plainly_above_the_stated_one() {
    let block = Block::of(models()[1], true, false);
    // On 64 rewards, a variance is plainly above another once it is half as much again.
    for (variance, due) in [(1.4, 1.0), (6.0, 4.0)] {
        let noise = SIGMA * f64::sqrt(variance);
        let pulls = [(0, noise), (0, -noise), (1, noise), (1, -noise)].repeat(16);
        let [level, helped] = [0.0, -1.0].map(|lead| block.play(&pulls, on_pair(&GUESS, lead)));
        let (weight, stake) = (16.0, (helped - level) / 16.0);
        let paid = -level / (0.5 * stake * stake * weight);
        assert_abs_diff_eq!(paid, due * SIGMA * SIGMA, epsilon = 1e-9);
    }
}

#[test]
fn a_blind_bet_backs_the_first_of_its_slots_whichever_arm_that_is() {
    for problem in models() {
        let mut block = Block::of(problem, false, false);
        block.shares = [1.0 / 3.0; 3];
        let won = |slots: [usize; 2]| -> f64 {
            let pulls = [
                (slots[0], HIGH),
                (slots[0], 2.0),
                (slots[1], LOW),
                (slots[1], -1.0),
            ];
            block.play(&pulls.repeat(30), |wager| {
                wager.blind(slots, 1, [LEAD; 2])[0]
            })
        };
        assert!(won([0, 1]) > 0.0);
        assert_eq!([won([1, 0]), won([2, 1])], [won([0, 1]); 2]);
    }
}
