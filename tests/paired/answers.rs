//! Answers on any table, with ties, few examples and a least share.

use crate::support::{cases, rng};
use crate::tables::{Table, skills};
use bestarm::prelude::*;
use bestarm::{Question, Scope};
use proptest::prelude::*;

/// `$door` asking the `$kind`-th question of `$arms` arms, with that question and its `top`.
macro_rules! asking {
    ($door:expr, $kind:expr, $arms:expr) => {{
        let (value, control, margin) = (0.5, $arms / 2, -0.03);
        match $kind {
            0 => ($door, 1, Question::Best),
            1 => ($door.top(2), 2, Question::Best),
            2 => ($door.better_than(value), 1, Question::BetterThan { value }),
            _ => {
                let question = Question::BetterThanArm { control, margin };
                ($door.better_than_arm_by(control, margin), 1, question)
            }
        }
    }};
}
pub(crate) use asking;

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn every_question_gets_a_true_certificate_or_an_exact_answer(
        arms in 2..7_usize, examples in 1..400_usize, spread in 0.0..0.7, kind in 0..4_u8,
        epsilon in prop_oneof![Just(0.0), 0.0..0.3], seed: u64,
    ) {
        let table = Table::graded(&skills(arms, spread), examples, 0.5, seed);
        let (door, top, question) = asking!(with_confidence(1e-9).epsilon(epsilon), kind, arms);
        let outcome = table.run(door, seed);
        prop_assert!(outcome.is_certified() && table.is_right(&outcome, top, question, epsilon));
        prop_assert!(!outcome.is_exact() || table.is_right(&outcome, top, question, 0.0));
        prop_assert!(outcome.counts().iter().all(|&count| count <= examples as u64));

        let (door, ..) = asking!(with_budget((arms * examples) as u64), kind, arms);
        let outcome = table.run(door, seed);
        prop_assert!(table.is_right(&outcome, top, question, 0.0));
        prop_assert!(outcome.is_exact() || top == arms);
    }
}

#[test]
fn a_tie_keeps_the_control() {
    let table = Table::new(2, 70, |arm, example| 0.1 * ((example + 3 * arm) % 7) as f64);
    for seed in 0..50 {
        for table in [&table, &table.repeated(3)] {
            let outcome = table.run(with_confidence(1e-6).better_than_arm(0), seed);
            assert!(outcome.is_certified() && outcome.selected().is_empty());
            assert_eq!(outcome.best(), 0);
        }
    }
}

#[test]
fn a_verdict_says_which_examples_it_is_about() {
    let table = Table::new(2, 30, |arm, example| {
        f64::from((example + 9 * arm) % 30 < 21 - arm)
    });
    let outcome = table.run(with_confidence(0.05), 1);
    assert_eq!(outcome.guarantee().unwrap().scope, Scope::TheseExamples);
    assert!(outcome.is_exact());
    assert!(outcome.to_string().contains("these"), "{outcome}");

    let on_fresh = |table: &Table| -> Outcome {
        let mut instance = table.instance().fresh_examples();
        with_confidence(0.05)
            .run(&mut instance, &mut rng(1))
            .unwrap()
    };
    let outcome = on_fresh(&table);
    assert!(!outcome.is_certified() && !outcome.is_exact());
    assert_eq!(outcome.pulls(), 60);
    let outcome = on_fresh(&Table::graded(&[0.4, 0.7], 1_000, 0.3, 1));
    assert_eq!(outcome.guarantee().unwrap().scope, Scope::Population);

    // A bar may lie at the very bottom of the range.
    let rare = Table::new(1, 500, |_, example| f64::from(example % 10 == 0));
    let door = with_confidence(0.05).better_than(0.0);
    let outcome = door.run(&mut rare.instance().fresh_examples(), &mut rng(1));
    assert!(outcome.is_ok_and(|it| it.is_certified() && it.selected() == [0]));
}

#[test]
fn a_limit_counts_costs_and_a_least_share_is_kept() {
    let table = Table::graded(&[0.7, 0.69, 0.68, 0.1], 2_000, 0.5, 1);
    let costs = [1.0, 0.3, 5.0, 1.0];
    let spend = |outcome: Outcome| -> f64 {
        let counts = outcome.counts().into_iter();
        counts
            .zip(costs)
            .map(|(count, cost)| count as f64 * cost)
            .sum()
    };
    let on_budget = spend(table.run(with_budget(500).costs(costs), 1));
    let capped = spend(table.run(with_confidence(1e-6).max_pulls(500).costs(costs), 1));
    assert!((499.0..=500.001).contains(&on_budget), "{on_budget}");
    assert!((495.0..=500.001).contains(&capped), "{capped}");

    let share = |outcome: Outcome| outcome.counts()[3] as f64 / outcome.pulls() as f64;
    assert!(share(table.run(with_budget(2_000), 1)) < 0.05);
    assert!(share(table.run(with_budget(2_000).least_share(0.2), 1)) > 0.19);
    assert!(share(table.run(with_confidence(0.05).least_share(0.2), 1)) > 0.19);
}
