//! The top few, a bar, a control, a least share and costs, on a budget.

use crate::support::{assert_rate_at_most, cases, rng, significantly_below};
use bestarm::Error;
use bestarm::complexity::Gaps;
use bestarm::prelude::*;
use bestarm::simulation::MonteCarlo;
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

    #[test]
    fn money_is_spent_and_never_exceeded(
        costs in prop::collection::vec(0.05..30.0, 2..12),
        extra in prop::sample::select(vec![0_u64, 3, 100, 5_000]),
        seed: u64,
    ) {
        let budget = costs.iter().sum::<f64>().ceil() as u64 + extra;
        let mut coins = Bandit::bernoulli(&vec![0.5; costs.len()]).unwrap();
        let counts = with_budget(budget).costs(&costs).run(&mut coins, &mut rng(seed)).unwrap().counts();
        let spent: f64 = counts.iter().zip(&costs).map(|(&count, cost)| count as f64 * cost).sum();
        let left = budget as f64 - spent;
        prop_assert!(counts.iter().all(|&count| count > 0));
        prop_assert!(left > -1e-6 && costs.iter().all(|&cost| left < cost + 1e-6), "{left}");
    }
}

/// Three arms of thirty are in doubt, so an even split wastes most of its pulls.
#[test]
fn each_question_beats_an_even_split_on_half_the_budget() {
    const TRIALS: u64 = 800;
    let means = [vec![0.0, 0.15, -0.15], vec![2.0; 7], vec![-2.0; 20]].concat();
    let arms = Bandit::gaussian(&means, 1.0).unwrap();
    let questions: [fn(u64) -> bestarm::WithBudget; 3] = [
        |budget| with_budget(budget).top(8),
        |budget| with_budget(budget).better_than(0.075),
        |budget| with_budget(budget).better_than_arm(0),
    ];
    for ask in questions {
        let errors = |door: bestarm::WithBudget| -> u64 {
            let results = MonteCarlo::new(TRIALS).run(&door, &arms).unwrap();
            results.errors().hits()
        };
        let (ours, even) = (
            errors(ask(3_000)),
            errors(ask(6_000).least_share(1.0 / 30.0)),
        );
        assert!(significantly_below(ours, ours + even, 0.5), "{ours} {even}");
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

#[test]
fn a_dear_arm_gets_fewer_pulls() {
    let mut arms = Bandit::gaussian(&[0.0, 0.0], 1.0).unwrap();
    let door = with_budget(200_000).costs([1.0, 25.0]);
    let counts = door.run(&mut arms, &mut rng(1)).unwrap().counts();
    // The best ratio is 5, and the screening is even.
    assert!(
        (2 * counts[1]..10 * counts[1]).contains(&counts[0]),
        "{counts:?}"
    );
}

#[test]
fn a_least_share_reaches_hopeless_arms() {
    let mut arms = Bandit::gaussian(&[1.0, 1.0, -9.0, -9.0], 1.0).unwrap();
    let mut fewest = |share: f64| -> u64 {
        let door = with_budget(10_000).least_share(share);
        let outcome = door.run(&mut arms, &mut rng(1)).unwrap();
        assert_eq!(outcome.pulls(), 10_000);
        outcome.counts().into_iter().min().unwrap()
    };
    assert!(fewest(0.0) < 1_000 && fewest(0.15) >= 1_500);
}

#[test]
fn the_bound_is_for_the_plain_question_only() {
    let (door, gaps) = (with_budget(9_000), Gaps::new(&[0.3, 0.2, 0.1]).unwrap());
    for other in [door.top(2), door.better_than(0.0), door.least_share(0.1)] {
        let bound = other.error_bound(&gaps, 1.0);
        assert!(matches!(bound, Err(Error::ConditionNotMet { .. })));
    }
}
