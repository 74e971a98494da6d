//! `with_budget` on arms that drift together, and with results that come late.

use crate::support::{assert_rate_at_most, rng, significantly_above};
use bestarm::complexity::Gaps;
use bestarm::prelude::*;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::StandardNormal;
use std::collections::VecDeque;
use std::f64::consts::TAU;

/// Serves visitors to the end, with the results of `window` of them outstanding. `reward` takes
/// the arm and the visitor's number.
fn serve<A: Algorithm>(
    mut study: Study<A>,
    window: usize,
    mut reward: impl FnMut(usize, u64) -> f64,
) -> Outcome {
    let mut waiting = VecDeque::new();
    for visitor in 0.. {
        let Ask::Pull(ticket) = study.ask() else {
            break;
        };
        waiting.push_back((ticket, reward(ticket.arm(), visitor)));
        if waiting.len() > window {
            let (ticket, reward) = waiting.pop_front().unwrap();
            study.tell(ticket, reward).unwrap();
        }
    }
    study.tell_many(waiting).unwrap();
    assert!(study.is_done());
    study.outcome()
}

fn normal(noise: &mut Xoshiro256PlusPlus) -> f64 {
    noise.sample(StandardNormal)
}

#[test]
fn common_drift_does_not_pick_the_winner() {
    const TRIALS: u64 = 150;
    const BUDGET: u64 = 5_600;
    let curves: [fn(f64) -> f64; 4] = [
        |time| 1.0 + 0.7 * (4.0 * TAU * time).sin(),
        |time| 0.5 + 1.5 * (-9.0 * time).exp(),
        |time| if time < 0.5 { 1.5 } else { 0.6 },
        |time| 1.7 - 1.3 * time,
    ];
    let mut pooled_misses = 0;
    for curve in curves {
        let misses = |algorithm: bestarm::algorithm::AnyAlgorithm| -> u64 {
            let missed = (0..TRIALS).filter(|&seed| {
                let mut noise = rng(seed);
                let study = Study::new(&algorithm, Problem::binary(6), seed).unwrap();
                let outcome = serve(study, 600, |arm, visitor| {
                    let rate = if arm == 0 { 0.39 } else { 0.3 };
                    let rate = rate * curve(visitor as f64 / BUDGET as f64);
                    noise.random_bool(rate).into()
                });
                outcome.best() != 0
            });
            missed.count() as u64
        };
        assert_rate_at_most(misses(with_budget(BUDGET).boxed()), TRIALS, 0.01);
        pooled_misses += misses(UcbE::new(BUDGET, 2_000.0).boxed());
    }
    // An adaptive method that pools its rewards fails in the same harness.
    assert!(significantly_above(pooled_misses, 4 * TRIALS, 0.01));
}

/// A false promise of no drift switches the levels off, and leaves only what the proof uses.
#[test]
fn the_bound_holds_under_drift_even_if_the_estimates_are_fooled() {
    const TRIALS: u64 = 200;
    const BUDGET: u64 = 2_000;
    let (means, fall) = ([0.0, 0.0, -1.0, -1.0], 12.0);
    // The level falls in the last quarter, and a block is a 32nd of the run.
    let movement = fall / 8.0_f64;
    let sigma = (1.0 + movement * movement / 2.0).sqrt();
    let bound = with_budget(BUDGET).epsilon_error_bound(&Gaps::new(&means).unwrap(), 0.0, sigma);
    let bound = bound.unwrap().value().max(1e-4);
    let mut fooled_means = 0;
    for problem in [Problem::new(4), Problem::new(4).stationary()] {
        let mut misses = 0;
        for seed in 0..TRIALS {
            let mut noise = rng(seed);
            let study = Study::new(with_budget(BUDGET), problem, seed).unwrap();
            let outcome = serve(study, 0, |arm, visitor| {
                let lateness = (4.0 * visitor as f64 / BUDGET as f64 - 3.0).max(0.0);
                means[arm] - fall * lateness + normal(&mut noise)
            });
            misses += u64::from(outcome.best() > 1);
            fooled_means += u64::from(outcome.mean(2) > outcome.mean(outcome.best()));
        }
        assert_rate_at_most(misses, TRIALS, bound);
    }
    // Recommending the best sample mean would break it.
    assert!(significantly_above(fooled_means, 2 * TRIALS, bound));
}

#[test]
fn a_machine_that_slows_steadily_does_not_hide_the_quickest_command() {
    for (budget, seed) in [100, 400, 4_000]
        .into_iter()
        .flat_map(|it| (0..20).map(move |seed| (it, seed)))
    {
        let mut slowdown = 0.0;
        let milliseconds = |command: usize| -> f64 {
            slowdown += 40.0 / budget as f64;
            100.0 + slowdown - if command == 2 { 2.0 } else { 0.0 }
        };
        let mut commands = from_fn(4, milliseconds).minimize();
        let outcome = with_budget(budget).run(&mut commands, &mut rng(seed));
        assert_eq!(outcome.unwrap().best(), 2, "{budget} runs, seed {seed}");
    }
}

#[test]
fn estimates_have_the_drift_taken_out() {
    let mut noise = rng(1);
    let study = Study::new(with_budget(20_000), Problem::new(5), 1).unwrap();
    let outcome = serve(study, 0, |arm, visitor| {
        let level = if visitor < 10_000 { 10.0 } else { 0.0 };
        level - arm as f64 + normal(&mut noise)
    });
    let gap = |of: &dyn Fn(usize) -> Option<f64>| -> f64 { of(0).unwrap() - of(4).unwrap() };
    assert!((gap(&|arm| outcome.estimate(arm)) - 4.0).abs() < 0.3);
    assert!((gap(&|arm| outcome.mean(arm)) - 4.0).abs() > 2.0);
    // They are at the average level of the run.
    assert!((outcome.estimate(0).unwrap() - 5.0).abs() < 0.3);
}

#[test]
fn no_arm_is_shown_to_thousands_in_a_row() {
    for (arms, window) in [(2, 0), (10, 28_800)] {
        let (mut noise, mut last, mut streak, mut longest) = (rng(1), 0, 0, 0);
        let study = Study::new(with_budget(268_800), Problem::new(arms), 1).unwrap();
        serve(study, window, |arm, _| {
            streak = if arm == last { streak + 1 } else { 1 };
            (last, longest) = (arm, longest.max(streak));
            normal(&mut noise) * if arm == 0 { 1_000.0 } else { 1.0 }
        });
        assert!(longest < 200, "{longest}");
    }
}

#[test]
fn one_slow_ticket_commits_nothing_that_the_evidence_does_not_support() {
    const TRIALS: u64 = 150;
    for slow in [30, 700] {
        let misses = (0..TRIALS).filter(|&seed| {
            let mut study = Study::new(with_budget(3_000), Problem::new(5), seed).unwrap();
            let (mut noise, mut held) = (rng(seed), None);
            let mut flip = |arm: usize| noise.random_bool(if arm == 0 { 0.15 } else { 0.1 });
            while let Ask::Pull(ticket) = study.ask() {
                if ticket.number() == slow {
                    held = Some(ticket);
                } else {
                    study.tell(ticket, flip(ticket.arm())).unwrap();
                }
            }
            let held = held.unwrap();
            study.tell(held, flip(held.arm())).unwrap();
            let outcome = study.outcome();
            assert!(
                slow > 30
                    || outcome
                        .counts()
                        .iter()
                        .all(|count| count.abs_diff(600) < 60)
            );
            outcome.best() != 0
        });
        // An even split misses in 1.5% of runs.
        assert_rate_at_most(misses.count() as u64, TRIALS, 0.02);
    }
}

#[test]
fn predictions_cut_the_noise() {
    const TRIALS: u64 = 100;
    let misses = |is_predicted: bool| -> u64 {
        let missed = (0..TRIALS).filter(|&seed| {
            let mut study = Study::new(with_budget(600), Problem::new(4), seed).unwrap();
            let mut noise = rng(seed);
            while !study.is_done() {
                let habit = 50.0 + 10.0 * normal(&mut noise);
                let ask = match is_predicted {
                    true => study.ask_with_prediction(habit).unwrap(),
                    false => study.ask(),
                };
                let Ask::Pull(ticket) = ask else { break };
                let lift = if ticket.arm() == 0 { 0.5 } else { 0.0 };
                (study.tell(ticket, habit + lift + normal(&mut noise))).unwrap();
            }
            study.outcome().best() != 0
        });
        missed.count() as u64
    };
    assert_rate_at_most(misses(true), TRIALS, 0.01);
    assert!(significantly_above(misses(false), TRIALS, 0.01));
}
