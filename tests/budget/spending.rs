//! Where a budget goes: to the arms in doubt, by their costs, and to a least share.

use crate::support::{cases, rng, significantly_below};
use bestarm::prelude::*;
use bestarm::simulation::MonteCarlo;
use proptest::prelude::*;

proptest! {
    #![proptest_config(cases(150))]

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
