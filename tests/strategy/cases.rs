//! Awkward instances, for every algorithm.

use crate::algorithms::{Named, batched, goal, proven, sequential, unproven};
use crate::support::{assert_rate, rng};
use bestarm::arm::Constant;
use bestarm::prelude::*;
use bestarm::{Error, Instance};
use rand::RngExt;

const CAP: u64 = 10_000_000;

fn run((name, algorithm): &Named, instance: &mut impl Instance, seed: u64) -> Outcome {
    println!("{name}");
    algorithm.run(instance, &mut rng(seed)).unwrap()
}

/// Every algorithm, with and without a tolerance.
fn all(delta: f64, epsilon: f64) -> Vec<Named> {
    let [exact, tolerant] = [0.0, epsilon].map(|epsilon| proven(goal(delta, epsilon, 1), CAP));
    [exact, tolerant, unproven(delta, CAP)].concat()
}

fn constants(rewards: &[f64]) -> impl Instance + use<> {
    let arms = rewards.iter().map(|&reward| Constant::new(reward).unwrap());
    Vec::from_iter(arms).bounded(0.0, 1.0)
}

#[test]
fn with_nothing_to_decide_nothing_is_pulled() {
    let mut algorithms = all(0.05, 0.1);
    algorithms.push((
        "subsampling",
        SubsamplingMedianElimination::new(0.05, 1)
            .epsilon(0.1)
            .boxed(),
    ));
    for algorithm in &algorithms {
        let outcome = run(algorithm, &mut constants(&[0.5]), 1);
        assert_eq!((outcome.certified(), outcome.pulls()), (Some(0), 0));
    }
    for algorithm in &proven(goal(0.05, 0.1, 3), CAP) {
        let outcome = run(algorithm, &mut constants(&[0.5; 3]), 1);
        assert_eq!((outcome.selected().len(), outcome.pulls()), (3, 0));
    }
}

#[test]
fn only_unproven_parameters_are_flagged() {
    for (algorithms, is_heuristic) in [
        (proven(goal(0.05, 0.0, 1), CAP), false),
        (unproven(0.05, CAP), true),
    ] {
        for algorithm in &algorithms {
            assert_eq!(
                run(algorithm, &mut constants(&[0.0, 1.0]), 1).is_heuristic(),
                is_heuristic
            );
        }
    }
}

#[test]
fn tied_arms_end_at_the_cap_without_a_certificate() {
    let (goal, cap) = (goal(0.05, 0.0, 1), 20_001);
    for algorithm in &[
        sequential(goal, cap),
        batched(goal, cap),
        unproven(0.05, cap),
    ]
    .concat()
    {
        for rewards in [&[0.0, 0.0][..], &[1.0, 1.0], &[0.7, 0.1, 0.7]] {
            let outcome = run(algorithm, &mut constants(rewards), 1);
            assert_eq!(
                (outcome.stop_reason(), outcome.pulls()),
                (StopReason::PullCap, cap)
            );
            assert_eq!(
                (outcome.certified(), rewards[outcome.best()]),
                (None, rewards[0])
            );
        }
    }
    let uncapped = &batched(goal, bestarm::MAX_PULLS)[0];
    assert_eq!(
        run(uncapped, &mut constants(&[0.5, 0.5]), 1).stop_reason(),
        StopReason::PullCap
    );
}

#[test]
fn a_tolerance_settles_ties_and_each_equal_arm_wins_equally_often() {
    for (rank, rewards) in [(1, [0.0; 4]), (1, [1.0; 4]), (2, [0.5; 4])] {
        for algorithm in &proven(goal(0.1, 0.8, rank), CAP) {
            let mut wins = [0; 4];
            for seed in 0..400 {
                let outcome = algorithm
                    .1
                    .run(&mut constants(&rewards), &mut rng(seed))
                    .unwrap();
                assert!(outcome.is_certified(), "{}", algorithm.0);
                outcome
                    .selected()
                    .into_iter()
                    .for_each(|arm| wins[arm] += 1);
            }
            println!("{}: {wins:?}", algorithm.0);
            wins.into_iter()
                .for_each(|wins| assert_rate(wins, 400, rank as f64 / 4.0));
        }
    }
}

#[test]
fn any_two_of_three_tied_best_arms_are_certified() {
    let mut coins = Bandit::bernoulli(&[0.8, 0.3, 0.8, 0.5, 0.8]).unwrap();
    for algorithm in &proven(goal(0.01, 0.1, 2), CAP) {
        let outcome = run(algorithm, &mut coins, 1);
        assert!(outcome.is_certified());
        assert!(outcome.selected().len() == 2 && outcome.selected().iter().all(|arm| arm % 2 == 0));
    }
}

#[test]
fn a_tolerance_keeps_track_and_stop_from_starving_the_rest_of_a_tie() {
    let mut coins = Bandit::bernoulli(&[0.5, 0.5, 0.45]).unwrap();
    let tolerant = TrackAndStop::new(0.01).epsilon(0.1).max_pulls(30_000);
    for seed in 0..10 {
        assert!(
            tolerant
                .run(&mut coins, &mut rng(seed))
                .unwrap()
                .is_certified()
        );
    }
}

#[test]
fn minimising_costs_is_maximising_their_negatives() {
    let costs = |sign: f64| {
        let mut rng = rng(3);
        from_fn(3, move |arm| {
            sign * ([12.0, 0.0, 15.0][arm] + rng.random_range(0.0..10.0))
        })
    };
    for algorithm in &all(0.05, 20.0) {
        let least = run(algorithm, &mut costs(1.0).bounded(0.0, 25.0).minimize(), 1);
        let most = run(algorithm, &mut costs(-1.0).bounded(-25.0, 0.0), 1);
        assert_eq!(
            (least.certified(), least.counts()),
            (Some(1), most.counts())
        );
        assert_eq!(least.mean(1), most.mean(1).map(|mean| -mean));
    }
}

#[test]
fn an_offset_or_a_scale_changes_nothing() {
    // Whole numbers up to 16 stay exact at each of these.
    let trace = |offset: f64, scale: f64, bounded: bool| -> Vec<Vec<u64>> {
        let counts = |algorithm: &Named| {
            let mut rng = rng(5);
            let score = move |arm: usize| f64::from([0, 4, 2][arm] + rng.random_range(0..=12));
            let (mut score, high) = (score, offset + 16.0 * scale);
            let arms = from_fn(3, |arm| offset + scale * score(arm));
            let mut arms = if bounded {
                arms.bounded(offset, high)
            } else {
                arms.subgaussian(6.0 * scale)
            };
            let outcome = run(algorithm, &mut arms, 1);
            assert_eq!(outcome.certified(), Some(1));
            outcome.counts()
        };
        let [exact, tolerant] = [0.0, scale].map(|epsilon| sequential(goal(0.01, epsilon, 1), CAP));
        [exact, tolerant, unproven(0.01, CAP)]
            .concat()
            .iter()
            .map(counts)
            .collect()
    };
    for bounded in [false, true] {
        let plain = trace(0.0, 1.0, bounded);
        for (offset, scale) in [
            (2_f64.powi(52), 1.0),
            (0.0, 2_f64.powi(-300)),
            (0.0, 2_f64.powi(300)),
        ] {
            assert_eq!(trace(offset, scale, bounded), plain, "{offset} {scale}");
        }
    }
    for (offset, scale) in [(1e9, 1.0), (0.0, 1e-90)] {
        let mut arms =
            Bandit::gaussian(&[0.0, 0.5, 0.25].map(|mean| offset + scale * mean), scale).unwrap();
        for algorithm in &batched(goal(0.01, 0.1 * scale, 1), bestarm::MAX_PULLS) {
            assert_eq!(run(algorithm, &mut arms, 1).certified(), Some(1));
        }
    }
}

#[test]
fn the_least_delta_is_met() {
    let mut coins = Bandit::bernoulli(&[0.1, 0.9, 0.2]).unwrap();
    let mut normal = Bandit::gaussian(&[0.1, 0.9, 0.2], 0.5).unwrap();
    for (usual, least) in all(0.05, 0.1).iter().zip(&all(5e-324, 0.1)) {
        for (usual, least) in [
            (run(usual, &mut coins, 1), run(least, &mut coins, 1)),
            (run(usual, &mut normal, 1), run(least, &mut normal, 1)),
        ] {
            assert_eq!(least.certified(), Some(1));
            assert!(least.pulls() > 8 * usual.pulls());
        }
    }
}

/// Bounds that ignore the variance would need about a billion pulls here.
#[test]
fn divergences_certify_tiny_rates() {
    let algorithms = [
        ("LUCB", Lucb::new(0.01).max_pulls(2_000_000).boxed()),
        (
            "Track-and-Stop",
            TrackAndStop::new(0.01).max_pulls(2_000_000).boxed(),
        ),
    ];
    let coins = Bandit::bernoulli(&[5e-5, 4e-4]).unwrap();
    for algorithm in &algorithms {
        assert_eq!(run(algorithm, &mut coins.clone(), 1).certified(), Some(1));
        assert_eq!(
            run(algorithm, &mut coins.clone().minimize(), 1).certified(),
            Some(0)
        );
    }
}

#[test]
fn a_dropped_arm_never_outranks_a_survivor() {
    // Arm 0 is dropped at a mean of 0.4, and then the survivors' means sink below that.
    let mut pulls = 0;
    let mut fading = from_fn(3, |arm| {
        pulls += 1;
        if arm == 0 {
            0.4
        } else {
            f64::from(pulls < 600)
        }
    })
    .bounded(0.0, 1.0);
    let outcome = SuccessiveElimination::new(0.05)
        .max_pulls(9_000)
        .run(&mut fading, &mut rng(1))
        .unwrap();
    assert!(outcome.mean(0) > outcome.mean(outcome.best()));
    assert_eq!(outcome.ranking()[2], 0);
}

#[test]
fn a_model_without_a_scale_is_refused_by_name() {
    for (_, algorithm) in &all(0.05, 0.1) {
        let unknown_variance = algorithm.run(&mut from_fn(2, |arm| arm).gaussian(), &mut rng(1));
        let no_model = algorithm.run(&mut from_fn(2, |arm| arm), &mut rng(1));
        for result in [unknown_variance, no_model] {
            assert!(matches!(result, Err(Error::ModelRequired { .. })));
        }
    }
}

#[test]
fn requests_spread_while_results_are_outstanding() {
    for (name, algorithm) in [sequential(goal(0.05, 0.0, 1), CAP), unproven(0.05, CAP)].concat() {
        let mut study = Study::new(algorithm, Problem::bounded(5, 0.0, 1.0), 1).unwrap();
        for ticket in study.ask_many(10) {
            study
                .tell(ticket, 0.5 + 0.01 * ticket.arm() as f64)
                .unwrap();
        }
        let mut counts = [0; 5];
        study
            .ask_many(1_000)
            .iter()
            .for_each(|ticket| counts[ticket.arm()] += 1);
        assert!(
            counts.iter().all(|count| (20..=550).contains(count)),
            "{name}: {counts:?}"
        );
    }
}

#[test]
fn a_verdict_comes_even_if_results_are_always_outstanding() {
    for (name, algorithm) in [
        sequential(goal(1e-4, 0.0, 1), 50_000),
        unproven(1e-4, 50_000),
    ]
    .concat()
    {
        let mut study = Study::new(algorithm, Problem::binary(20), 1).unwrap();
        let (mut rng, mut queue) = (rng(1), std::collections::VecDeque::from(study.ask_many(32)));
        while let Some(ticket) = queue.pop_front() {
            let rate = if ticket.arm() == 7 { 0.9 } else { 0.1 };
            study.tell(ticket, rng.random_bool(rate)).unwrap();
            queue.extend(study.ask_many(1));
        }
        assert_eq!(study.outcome().certified(), Some(7), "{name}");
    }
}

#[test]
fn outstanding_pulls_are_no_evidence() {
    for (name, algorithm) in sequential(goal(0.05, 0.0, 1), CAP) {
        let mut study = Study::new(algorithm, Problem::bounded(2, 0.0, 1.0), 1).unwrap();
        for requests in [2, 5_000] {
            for ticket in study.ask_many(requests).into_iter().take(4) {
                study.tell(ticket, [0.2, 0.8][ticket.arm()]).unwrap();
            }
        }
        assert_eq!(study.outcome().certified(), None, "{name}");
    }
}
