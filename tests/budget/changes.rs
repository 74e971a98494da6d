//! A study on a budget that grows, pauses, and is saved on the way.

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
fn a_finished_study_is_extended_and_takes_a_better_arm() {
    let means = [0.0, 0.2, -2.0, 0.6];
    let mut study = Study::new(with_budget(900), Problem::new(3), 1).unwrap();
    assert_eq!(pull(&mut study, 9_999, noisy(&means, 1)).len(), 900);
    assert_eq!(study.outcome().best(), 1);
    study.add_arms(1).unwrap();
    study.extend(600).unwrap();
    let arms = pull(&mut study, 9_999, noisy(&means, 2));
    assert_eq!((arms.len(), study.outcome().best()), (600, 3));
    assert!(arms.iter().filter(|&&arm| arm == 2).count() < 60);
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
fn a_paused_leader_is_not_pulled_and_still_wins_and_a_retired_one_does_not() {
    let means = [1.0, 0.4, 0.0];
    let mut study = Study::new(with_budget(1_200), Problem::new(3), 1).unwrap();
    pull(&mut study, 400, noisy(&means, 1));
    study.pause(0).unwrap();
    assert!(!pull(&mut study, 400, noisy(&means, 2)).contains(&0));
    assert_eq!(study.outcome().best(), 0);
    study.resume(0).unwrap();
    assert!(pull(&mut study, 200, noisy(&means, 3)).contains(&0));
    study.retire(0).unwrap();
    let arms = pull(&mut study, 999, noisy(&means, 4));
    assert!(arms.len() == 200 && !arms.contains(&0));
    assert_eq!(study.outcome().best(), 1);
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
