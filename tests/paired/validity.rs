//! Wrong certificates on shared examples, on tables that are built to mislead it.

use crate::support::{assert_rate_at_least, assert_rate_at_most, significantly_above};
use crate::tables::Table;
use bestarm::Question;
use bestarm::prelude::*;
use rand::RngExt;

const DELTA: f64 = 0.2;
const RUNS: u64 = 150;

fn errors(table: &Table, epsilon: f64, certify: impl Fn(u64) -> usize) -> u64 {
    let is_bad: Vec<bool> = (0..table.arms())
        .map(|arm| table.gap(arm) > epsilon)
        .collect();
    assert!(is_bad.contains(&true));
    (0..RUNS).filter(|&seed| is_bad[certify(seed)]).count() as u64
}

fn racing_errors(table: &Table, delta: f64, epsilon: f64) -> u64 {
    let racing = PairedRacing::new(delta).epsilon(epsilon);
    errors(table, epsilon, |seed| {
        table.run(racing, seed).certified().unwrap()
    })
}

/// Arm 0 trails on most examples and wins a few outright. The others end just over `gap` behind.
fn late_bloomer(arms: usize, gap: f64) -> Table {
    let (examples, share) = (400, 0.05);
    let usual = (share - gap) / (1.0 - share) - 1e-6;
    Table::new(arms, examples, |arm, example| match (arm, example % 20) {
        (0, 0) => 1.0,
        (0, _) | (_, 0) => 0.0,
        _ => usual,
    })
}

/// Each arm is a noisy coin, and all but arm 0 end one success more than `gap` behind it.
fn coins(arms: usize, gap: f64) -> Table {
    let mut rng = crate::support::rng(1);
    let behind = (gap * 200.0) as usize + 1;
    let mut table = Table::new(arms, 200, |arm, example| {
        f64::from(example + behind * arm.min(1) < 100)
    });
    for row in &mut table.0 {
        rand::seq::SliceRandom::shuffle(row.as_mut_slice(), &mut rng);
    }
    table
}

/// Each arm is a tenth of `epsilon` behind the one before, with a little noise.
fn staircase(arms: usize, epsilon: f64) -> Table {
    Table::new(arms, 400, |arm, example| {
        let noise = 0.2 * epsilon * f64::from((example + arm) % 4 == 0);
        0.5 - 0.1 * epsilon * arm as f64 + noise
    })
}

/// The wrong answers of `with_confidence`, which bounds arms apart on few examples for each.
fn door_errors(table: &Table, delta: f64, epsilon: f64) -> u64 {
    let door = with_confidence(delta).epsilon(epsilon);
    errors(table, epsilon, |seed| {
        table.run(door, seed).certified().unwrap()
    })
}

#[test]
fn near_ties_and_barely_bad_arms_are_rarely_certified() {
    for (arms, epsilon) in [(2, 0.0), (2, 0.02), (10, 0.0), (10, 0.02)] {
        let table = late_bloomer(arms, epsilon);
        assert_rate_at_most(racing_errors(&table, DELTA, epsilon), RUNS, DELTA);
    }
    for epsilon in [0.0, 0.02] {
        assert_rate_at_most(
            door_errors(&late_bloomer(10, epsilon), DELTA, epsilon),
            RUNS,
            DELTA,
        );
    }
    for (arms, epsilon) in [(2, 0.0), (2, 0.1), (8, 0.0), (8, 0.1)] {
        let table = coins(arms, epsilon);
        assert_rate_at_most(racing_errors(&table, DELTA, epsilon), RUNS, DELTA);
        assert_rate_at_most(door_errors(&table, DELTA, epsilon), RUNS, DELTA);
    }
}

/// Arm 0 is constant. Each other arm scores 1 but for 8 zeros, and ends a hair below it.
fn rare_failures() -> Table {
    let fails = |arm: usize, example: usize| example / 8 == arm;
    Table::new(10, 400, |arm, example| match arm {
        0 => 0.98 + 1e-6,
        _ => f64::from(!fails(arm, example)),
    })
}

#[test]
fn the_rules_hold_where_they_have_little_to_spare() {
    const STRICT: f64 = 0.02;
    let rules: [fn(&Table, f64, f64) -> u64; 2] = [racing_errors, door_errors];
    for errors in rules {
        assert_rate_at_most(errors(&rare_failures(), DELTA, 0.0), RUNS, DELTA);
        // A rule that is too lax shows on this table.
        let table = late_bloomer(10, 0.0);
        assert_rate_at_most(errors(&table, STRICT, 0.0), RUNS, STRICT);
        let lax = errors(&table, 0.5, 0.0);
        assert!(significantly_above(lax, RUNS, STRICT), "{lax}");
    }
    assert_rate_at_least(door_errors(&late_bloomer(10, 0.0), 0.5, 0.0), RUNS, 0.35);
}

/// The runs in which `door` gives a wrong answer, where `top` and `question` are the door's own.
fn wrong_answers(
    table: &Table,
    door: impl Algorithm + Copy,
    top: usize,
    question: Question,
) -> u64 {
    let is_wrong = |&seed: &u64| !table.is_right(&table.run(door, seed), top, question, 0.0);
    (0..RUNS).filter(is_wrong).count() as u64
}

#[test]
fn every_question_holds_at_its_boundary() {
    // Each arm leads on nearly every example, and ties in the end with the bar and the control.
    let value = 0.9;
    let small = Table::new(4, 160, |arm, at| match arm {
        0 => value,
        _ => f64::from((at + arm) % 10 != 0),
    });
    let (control, margin) = (0, 0.0);
    for table in [small.repeated(2), small] {
        let door = with_confidence(DELTA);
        let questions = [
            (door.better_than(value), Question::BetterThan { value }),
            (
                door.better_than_arm(control),
                Question::BetterThanArm { control, margin },
            ),
        ];
        for (door, question) in questions {
            assert_rate_at_most(wrong_answers(&table, door, 1, question), RUNS, DELTA);
        }
        let mut ahead = table.clone();
        ahead.0[0].fill(value + 1e-6);
        ahead.0[1].fill(value + 1e-6);
        assert_rate_at_most(
            wrong_answers(&ahead, door.top(2), 2, Question::Best),
            RUNS,
            DELTA,
        );

        // The broken rule tests each arm alone at the whole of delta, and so errs more often.
        let alone = |seed: u64| {
            let pair = |arm: usize| Table(vec![table.0[0].clone(), table.0[arm % 3 + 1].clone()]);
            let selects =
                |arm: usize| pair(arm).run(door.better_than_arm(0), 99 * seed + arm as u64);
            (0..9).any(|arm| !selects(arm).selected().is_empty())
        };
        let wrong = (0..RUNS * 2 / 3).filter(|&seed| alone(seed)).count() as u64;
        assert!(significantly_above(wrong, RUNS * 2 / 3, DELTA), "{wrong}");
    }
}

#[test]
fn a_certificate_about_a_population_is_not_one_about_its_sample() {
    // Two coins that all but tie. The one that is ahead on these examples is wrong half the time.
    let wrong = |is_fresh: bool| -> u64 {
        let is_wrong = |&seed: &u64| {
            let mut rng = crate::support::rng(!seed);
            let table = Table::new(2, 300, |arm, _| {
                f64::from(rng.random_bool([0.501, 0.5][arm]))
            });
            let problem = table.problem();
            let problem = if is_fresh {
                problem.fresh_examples()
            } else {
                problem
            };
            let mut study = Study::new(with_confidence(0.1), problem, seed).unwrap();
            table.finish(&mut study);
            study.outcome().certified() == Some(1)
        };
        (0..RUNS).filter(is_wrong).count() as u64
    };
    assert_rate_at_most(wrong(true), RUNS, 0.1);
    assert!(significantly_above(wrong(false), RUNS, 0.1));
}

#[test]
fn tolerances_do_not_add_up() {
    let (epsilon, arms) = (0.1, 16);
    let table = staircase(arms, epsilon);
    assert_rate_at_most(racing_errors(&table, DELTA, epsilon), RUNS, DELTA);

    // The broken rule lets any survivor drop an arm that it matches to within epsilon.
    let knockout = |seed: u64| -> usize {
        (1..arms).fold(0, |holder, next| {
            let pair = Table(vec![table.0[holder].clone(), table.0[next].clone()]);
            let door = with_confidence(DELTA).better_than_arm_by(0, -epsilon);
            [holder, next][pair.run(door, seed * 100 + next as u64).selected().len()]
        })
    };
    let wrong = errors(&table, epsilon, knockout);
    assert!(significantly_above(wrong, RUNS, DELTA), "{wrong}");
}
