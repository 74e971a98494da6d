//! The pulls of a round come in random order, so that drift favours no arm.

use crate::presets;
use crate::support::{assert_rate, cases, rng};
use bestarm::algorithm::AnyAlgorithm;
use bestarm::prelude::*;
use proptest::prelude::*;
use rand::Rng;
use std::collections::BTreeMap;

fn in_rounds(budget: u64) -> Vec<AnyAlgorithm> {
    let anytime = AnytimeHalving::new().max_pulls(budget).boxed();
    let bracketed = BracketedHalving::new().max_pulls(budget).boxed();
    presets(budget)
        .into_iter()
        .chain([anytime, bracketed])
        .collect()
}

/// The outcome of a study, in which `reward` takes the arm and the number of the pull.
fn study(
    algorithm: &AnyAlgorithm,
    problem: Problem,
    seed: u64,
    mut reward: impl FnMut(usize, usize) -> f64,
) -> Outcome {
    let (mut study, mut time) = (Study::new(algorithm, problem, seed).unwrap(), 0);
    while let Ask::Pull(ticket) = study.ask() {
        study.tell(ticket, reward(ticket.arm(), time)).unwrap();
        time += 1;
    }
    study.outcome()
}

/// Command 2 is always 2 ms quicker, and every pull slows the machine by 0.5 ms.
fn milliseconds(arm: usize, time: usize) -> f64 {
    100.0 + 0.5 * time as f64 - 2.0 * f64::from(arm == 2)
}

#[test]
fn a_machine_that_slows_steadily_hides_nothing() {
    let known = KnownGapElimination::new(400, &[2.0; 3]).boxed();
    for algorithm in in_rounds(400).into_iter().chain([known]) {
        for seed in 0..50 {
            let mut clock = 0..;
            let timed = from_fn(4, |arm| milliseconds(arm, clock.next().unwrap()));
            assert_eq!(
                algorithm
                    .run(&mut timed.minimize(), &mut rng(seed))
                    .unwrap()
                    .best(),
                2
            );
            let problem = Problem::new(4).minimize();
            assert_eq!(study(&algorithm, problem, seed, milliseconds).best(), 2);
        }
    }
}

#[test]
fn a_slowing_machine_does_not_fool_the_certifying_algorithms_that_work_in_rounds() {
    for algorithm in [
        UniformExploration::new(0.05).boxed(),
        SuccessiveElimination::new(0.05).boxed(),
        NaivePac::new(0.05).epsilon(1.0).boxed(),
        MedianElimination::new(0.05).epsilon(1.0).boxed(),
        ExponentialGapElimination::new(0.05).boxed(),
    ] {
        for seed in 0..20 {
            let mut clock = 0..;
            let timed = from_fn(4, |arm| milliseconds(arm, clock.next().unwrap()));
            let outcome = algorithm.run(&mut timed.subgaussian(2.0).minimize(), &mut rng(seed));
            assert_eq!(outcome.unwrap().certified(), Some(2));
        }
    }
}

#[test]
fn batches_would_be_fooled_by_that_machine() {
    let wrong = (0..50).filter(|&seed| {
        let mut clock = 0..;
        let timed = from_fn(4, |arm| milliseconds(arm, clock.next().unwrap()));
        let outcome =
            SequentialHalving::new(400).run(&mut timed.minimize().stationary(), &mut rng(seed));
        outcome.unwrap().best() != 2
    });
    assert!(wrong.count() > 25);
}

#[test]
fn visitors_who_alternate_favour_no_arm() {
    const RUNS: u64 = 1_000;
    for algorithm in in_rounds(42) {
        let visitor = |_: usize, time: usize| -> f64 { (time % 2) as f64 };
        let mut wins = [0; 4];
        for seed in 0..RUNS {
            wins[study(&algorithm, Problem::binary(4), seed, visitor).best()] += 1;
        }
        wins.into_iter()
            .for_each(|wins| assert_rate(wins, RUNS, 0.25));
    }
    let even = UniformSampling::new(4_000).boxed();
    let outcome = study(&even, Problem::binary(4), 0, |_, time| (time % 2) as f64);
    assert!((0..4).all(|arm| outcome.mean(arm) == Some(0.5)));
}

fn order_of_pulls(algorithm: impl Algorithm, arms: usize, seed: u64) -> Vec<usize> {
    let mut order = Vec::new();
    let mut logged = from_fn(arms, |arm| {
        order.push(arm);
        (order.len() * arm % 7) as f64
    });
    algorithm.run(&mut logged, &mut rng(seed)).unwrap();
    order
}

#[test]
fn every_order_is_equally_likely_and_is_followed_by_its_mirror_image() {
    const PAIRS: u64 = 24_000;
    let mut counts = BTreeMap::new();
    for pair in order_of_pulls(UniformSampling::new(8 * PAIRS), 4, 0).chunks(8) {
        assert!(pair.iter().eq(pair.iter().rev()));
        *counts.entry(pair.to_vec()).or_insert(0) += 1;
    }
    assert_eq!(counts.len(), 24);
    counts
        .into_values()
        .for_each(|count| assert_rate(count, PAIRS, 1.0 / 24.0));

    // This many arms take several random words.
    let order = order_of_pulls(UniformSampling::new(200 * PAIRS / 4), 100, 1);
    for (turn, arm) in [(0, 0), (0, 99), (50, 7), (99, 98), (13, 13)] {
        let hits = order.chunks(200).filter(|pair| pair[turn] == arm).count();
        assert_rate(hits as u64, PAIRS / 4, 0.01);
    }
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn a_run_makes_the_pulls_of_a_study(arms in 2..40_usize, extra in 0..500_u64, seed: u64) {
        let budget = arms as u64 + extra;
        let by_run = [
            order_of_pulls(SequentialHalving::new(budget), arms, seed),
            order_of_pulls(SuccessiveRejects::new(budget), arms, seed),
            order_of_pulls(AnytimeHalving::new().max_pulls(budget), arms, seed),
        ];
        let algorithms = in_rounds(budget);
        for (by_run, place) in by_run.into_iter().zip([0, 3, 5]) {
            let mut order = Vec::new();
            study(&algorithms[place], Problem::new(arms), rng(seed).next_u64(), |arm, time| {
                order.push(arm);
                ((time + 1) * arm % 7) as f64
            });
            prop_assert_eq!(by_run, order);
        }
    }
}
