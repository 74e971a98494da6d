//! Ties and drift at a bar or a control, on a budget.

use crate::support::{assert_rate_at_most, cases, rng};
use bestarm::prelude::*;
use proptest::prelude::*;
use rand::RngExt;

fn sorted(mut arms: Vec<usize>) -> Vec<usize> {
    arms.sort_unstable();
    arms
}

proptest! {
    #![proptest_config(cases(150))]

    /// Scores repeat, so that arms tie with the bar and with the control.
    #[test]
    fn exact_scores_give_exact_answers(
        scores in prop::collection::vec(-4..4, 2..20),
        (bar, margin) in (-4_i32..4, -2_i32..3),
        extra in 0_u64..300,
        is_minimizing: bool,
    ) {
        let door = with_budget(scores.len() as u64 + extra);
        let sign: i32 = if is_minimizing { -1 } else { 1 };
        let run = |door: bestarm::WithBudget| -> Outcome {
            let mut arms = from_fn(scores.len(), |arm| sign * scores[arm]);
            match is_minimizing {
                true => door.run(&mut arms.minimize(), &mut rng(extra)).unwrap(),
                false => door.run(&mut arms, &mut rng(extra)).unwrap(),
            }
        };
        let above = |from: usize, bar: i32| -> Vec<usize> {
            (from..scores.len()).filter(|&arm| scores[arm] > bar).collect()
        };
        prop_assert_eq!(sorted(run(door.better_than((sign * bar).into())).selected()), above(0, bar));

        let outcome = run(door.better_than_arm_by(0, margin.into()));
        prop_assert_eq!(sorted(outcome.selected()), above(1, scores[0] + margin));
        prop_assert_eq!(outcome.best() == 0, outcome.selected().is_empty());

        let chosen = run(door.top(scores.len() / 2)).selected();
        let cut = chosen.iter().map(|&arm| scores[arm]).min().unwrap();
        prop_assert_eq!(chosen.len(), scores.len() / 2);
        prop_assert!(above(0, cut).iter().all(|arm| chosen.contains(arm)));
    }
}

#[test]
fn a_bar_and_a_control_are_judged_at_the_average_level() {
    const TRIALS: u64 = 60;
    let door = with_budget(4_000);
    for (door, right) in [
        (door.better_than(5.0), vec![2, 3]),
        (door.better_than_arm(2), vec![3]),
    ] {
        let wrong = (0..TRIALS).filter(|&seed| {
            let (mut noise, mut level) = (rng(seed), 10.0);
            let reward = |arm: usize| -> f64 {
                level -= 10.0 / 4_000.0;
                level + [-2.0, -0.4, 0.4, 2.0][arm] + noise.random_range(-1.0..1.0)
            };
            let outcome = door.run(&mut from_fn(4, reward), &mut rng(seed)).unwrap();
            sorted(outcome.selected()) != right
        });
        assert_rate_at_most(wrong.count() as u64, TRIALS, 0.001);
    }
}
