//! A budget in a live study: a newcomer under drift, earlier totals, and saving many arms.

use crate::support::{assert_rate_at_most, rng};
use bestarm::prelude::*;
use bestarm::{Summary, WithBudget};
use rand::RngExt;

/// Makes up to `pulls` pulls, and returns their arms.
fn pull(
    study: &mut Study<WithBudget>,
    pulls: usize,
    mut reward: impl FnMut(usize) -> f64,
) -> Vec<usize> {
    let next = |_| match study.ask() {
        Ask::Pull(ticket) => {
            study.tell(ticket, reward(ticket.arm())).unwrap();
            Some(ticket.arm())
        }
        _ => None,
    };
    (0..pulls).map_while(next).collect()
}

fn noisy(means: &[f64], seed: u64) -> impl FnMut(usize) -> f64 {
    let mut noise = rng(seed);
    move |arm| means[arm] + noise.random_range(-1.0..1.0)
}

#[test]
fn a_worse_arm_that_joins_as_all_rates_rise_does_not_win() {
    const TRIALS: u64 = 150;
    let wins = (0..TRIALS).filter(|&seed| {
        let mut study = Study::new(with_budget(2_000), Problem::new(3), seed).unwrap();
        pull(&mut study, 1_000, noisy(&[0.0, 0.0, 0.0], seed));
        study.add_arms(1).unwrap();
        pull(&mut study, 1_000, noisy(&[0.5, 0.5, 0.5, 0.3], !seed));
        let outcome = study.outcome();
        assert!(outcome.counts()[3] >= 100);
        outcome.best() == 3
    });
    assert_rate_at_most(wins.count() as u64, TRIALS, 0.01);
}

#[test]
fn earlier_totals_are_not_paid_for_again() {
    let means = [0.0, 0.01, -1.0, -1.0];
    let mut study = Study::new(with_budget(2_000), Problem::new(4).stationary(), 1).unwrap();
    let totals = means.map(|mean| Summary::new(500, mean, 1.0 / 3.0).unwrap());
    study.start_from_totals(&totals).unwrap();
    let arms = pull(&mut study, 9_999, noisy(&means, 1));
    assert_eq!(arms.len(), 2_000);
    assert!(arms.iter().all(|&arm| arm < 2));
}

/// The sizes have objectors and a shortlist, and the fall in level brings levels in.
#[cfg(feature = "serde")]
#[test]
fn saving_on_the_way_changes_nothing() {
    for (arms, budget) in [(12, 1_500), (300, 2_400)] {
        let trace = |saves: bool| -> (Vec<usize>, Outcome) {
            let mut study = Study::new(with_budget(budget), Problem::new(arms), 1).unwrap();
            let mut trace = Vec::new();
            for step in 0..40 {
                let means = vec![if step < 25 { 0.0 } else { -2.0 }; arms];
                trace.extend(pull(
                    &mut study,
                    budget as usize / 40 + 1,
                    noisy(&means, step),
                ));
                if saves {
                    study = serde_json::from_str(&serde_json::to_string(&study).unwrap()).unwrap();
                }
            }
            (trace, study.outcome())
        };
        assert!(trace(true) == trace(false));
    }
}
