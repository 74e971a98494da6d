//! What a certificate costs, in pulls and in allocations.

use crate::support::rng;
use bestarm::instance::Modelled;
use bestarm::prelude::*;
use bestarm::strategy::{Strategy, sampling::TopTwoSampling, stopping::EvidenceRule};
use rand::RngExt;
use std::collections::VecDeque;

const MEANS: [f64; 5] = [0.3, 0.21, 0.2, 0.19, 0.18];

fn all_pulls(algorithm: &impl Algorithm, mut instance: impl Modelled, runs: u64) -> Vec<u64> {
    let mut rng = rng(1);
    let mut pulls = |_| {
        let outcome = algorithm.run(&mut instance, &mut rng).unwrap();
        assert_eq!(outcome.stop_reason(), StopReason::Certified);
        outcome.pulls()
    };
    (0..runs).map(&mut pulls).collect()
}

fn mean_pulls(algorithm: &impl Algorithm, instance: impl Modelled) -> f64 {
    all_pulls(algorithm, instance, 400).iter().sum::<u64>() as f64 / 400.0
}

fn coins() -> impl Modelled {
    Bandit::bernoulli(&MEANS).unwrap()
}

#[test]
fn evidence_stops_far_sooner_than_the_published_threshold() {
    let published = mean_pulls(&TopTwo::new(0.1), coins());
    assert!(mean_pulls(&with_confidence(0.1), coins()) < 0.55 * published);
    let composed = Strategy::new(TopTwoSampling::new(), EvidenceRule::new(0.1));
    assert!(mean_pulls(&composed, coins()) < 0.7 * published);
    assert!(mean_pulls(&TopTwo::new(0.1).heuristic(), coins()) < 0.5 * published);
}

#[test]
fn only_the_heuristic_says_that_it_is_one() {
    let is_heuristic = |algorithm: TopTwo| {
        algorithm
            .run(&mut coins(), &mut rng(1))
            .unwrap()
            .is_heuristic()
    };
    assert!(is_heuristic(TopTwo::new(0.1).heuristic()) && !is_heuristic(TopTwo::new(0.1)));
    assert!(
        !with_confidence(0.1)
            .run(&mut coins(), &mut rng(1))
            .unwrap()
            .is_heuristic()
    );
}

#[test]
fn a_small_variance_is_found_and_used() {
    let scores = || {
        let arm = |mean: f64| {
            bestarm::arm::Finite::from_counts([(mean - 0.05, 1), (mean + 0.05, 1)]).unwrap()
        };
        [arm(0.5), arm(0.52)]
    };
    let adaptive = mean_pulls(&with_confidence(0.1), scores().bounded(0.0, 1.0));
    assert!(adaptive < 0.05 * mean_pulls(&with_confidence(0.1), scores().subgaussian(0.5)));
}

/// At this delta the best arm is sometimes cleared by bad luck, and only equal arms are left.
#[test]
fn equal_bad_arms_never_hold_a_run_up() {
    let coins = Bandit::bernoulli(&[0.4, 0.5, 0.4]).unwrap();
    let pulls = all_pulls(&with_confidence(0.5), coins, 5_000);
    assert!(pulls.iter().all(|&pulls| pulls < 10_000_000));
}

fn pulls_with_delay(in_flight: usize, seed: u64) -> u64 {
    let mut study = Study::new(with_confidence(0.1), Problem::binary(MEANS.len()), seed).unwrap();
    let (mut rng, mut tickets, mut issued) = (rng(seed + 1_000_000), VecDeque::new(), 0);
    while let Ask::Pull(ticket) = study.ask() {
        tickets.push_back(ticket);
        issued += 1;
        if tickets.len() == in_flight {
            let ticket = tickets.pop_front().unwrap();
            study
                .tell(ticket, rng.random_bool(MEANS[ticket.arm()]))
                .unwrap();
        }
    }
    assert!(study.outcome().is_certified());
    issued
}

#[test]
fn pulls_in_flight_cost_little() {
    let total = |in_flight| {
        (0..600)
            .map(|seed| pulls_with_delay(in_flight, seed))
            .sum::<u64>() as f64
    };
    assert!(total(32) < 1.1 * total(1));
}

#[test]
fn asks_spread_while_results_are_outstanding() {
    let mut study = Study::new(with_confidence(0.1), Problem::binary(10), 1).unwrap();
    for ticket in study.ask_many(20) {
        study.tell(ticket, ticket.number() % 3 == 0).unwrap();
    }
    let mut counts = [0; 10];
    study
        .ask_many(1_000)
        .iter()
        .for_each(|ticket| counts[ticket.arm()] += 1);
    assert_eq!(counts.iter().sum::<u32>(), 1_000);
    assert!(
        counts.iter().all(|count| (5..400).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn a_reused_runner_allocates_nothing() {
    fn check(algorithm: impl Algorithm, mut instance: impl Modelled) {
        let (mut runner, mut rng) = (Runner::new(algorithm), rng(1));
        runner.run(&mut instance, &mut rng).unwrap();
        let reuse = || {
            (0..5).for_each(|_| assert!(runner.run(&mut instance, &mut rng).unwrap().pulls() > 100))
        };
        assert_eq!(allocation_counter::measure(reuse).count_total, 0);
    }
    let top_two = with_confidence(0.1).top(2).epsilon(0.05);
    let many = Bandit::bernoulli(&[0.2, 0.8].repeat(40)).unwrap();
    check(top_two, many.clone().stationary());
    check(top_two, many.clone().bounded(0.0, 1.0).stationary());
    check(with_confidence(0.1).top(40), many.stationary());
    check(
        Strategy::new(TopTwoSampling::new(), EvidenceRule::new(0.1)),
        Bandit::gaussian(&MEANS, 0.5).unwrap().gaussian(),
    );
    check(TopTwo::new(0.1), coins());
    check(
        Strategy::new(TopTwoSampling::new(), EvidenceRule::new(0.1)),
        coins(),
    );
}
