//! The time of the main questions on both front doors, through a closure and a study.
//!
//! Criterion's throughput is in pulls. The means are random, and nothing was tuned to them.

mod support;

use bestarm::instance::Simulated;
use bestarm::prelude::*;
use criterion::{Criterion, Throughput};
use rand::RngExt;
use rand_distr::StandardNormal;

fn random_means(arms: usize) -> Vec<f64> {
    let mut rng = support::rng(arms as u64);
    (0..arms).map(|_| rng.random_range(0.3..0.5)).collect()
}

fn through_a_closure(algorithm: &impl Algorithm, means: &[f64]) -> Outcome {
    let mut rng = support::rng(1);
    let mut coins = from_fn(means.len(), |arm| rng.random::<f64>() < means[arm]).binary();
    algorithm.run(&mut coins, &mut support::rng(2)).unwrap()
}

fn through_a_study(algorithm: &impl Algorithm, means: &[f64]) -> Outcome {
    let mut study = Study::new(algorithm, Problem::binary(means.len()), 2).unwrap();
    let mut rng = support::rng(1);
    while let Ask::Pull(ticket) = study.ask() {
        study
            .tell(ticket, rng.random::<f64>() < means[ticket.arm()])
            .unwrap();
    }
    study.outcome()
}

fn both_ways(criterion: &mut Criterion, name: &str, algorithm: &impl Algorithm, means: &[f64]) {
    let mut group = criterion.benchmark_group(format!("{name}, {} arms", means.len()));
    group.throughput(Throughput::Elements(
        through_a_closure(algorithm, means).pulls(),
    ));
    group.bench_function("closure", |bencher| {
        bencher.iter(|| through_a_closure(algorithm, means))
    });
    group.throughput(Throughput::Elements(
        through_a_study(algorithm, means).pulls(),
    ));
    group.bench_function("study", |bencher| {
        bencher.iter(|| through_a_study(algorithm, means))
    });
}

/// The workload on which MAGPIE was timed: normal arms of unknown variance.
fn unknown_variance(criterion: &mut Criterion, arms: usize) {
    let means = support::alpha(arms).true_means().unwrap();
    let run = |seed: u64| -> u64 {
        let mut rng = support::rng(seed);
        let draw = |arm: usize| means[arm] + 0.5 * rng.sample::<f64, _>(StandardNormal);
        let outcome = with_confidence(0.1).run(
            &mut from_fn(arms, draw).gaussian(),
            &mut support::rng(!seed),
        );
        outcome.unwrap().pulls()
    };
    let runs = || -> u64 { (0..2_000 / arms as u64).map(run).sum() };
    let mut group = criterion.benchmark_group("unknown variance");
    group.throughput(Throughput::Elements(runs()));
    group.bench_function(format!("alpha({arms})"), |bencher| bencher.iter(runs));
}

fn main() {
    let mut criterion = support::criterion().configure_from_args();
    for arms in [10, 100, 1_000] {
        unknown_variance(&mut criterion, arms);
    }
    for arms in [4, 100, 10_000] {
        let (means, limit) = (random_means(arms), (30 * arms as u64).max(100_000));
        let (sure, budget) = (
            with_confidence(0.05).epsilon(0.01).max_pulls(limit),
            with_budget(limit),
        );
        for (question, sure, budget) in [
            ("best", sure, budget),
            ("top half", sure.top(arms / 2), budget.top(arms / 2)),
            ("value", sure.better_than(0.4), budget.better_than(0.4)),
            (
                "control",
                sure.better_than_arm(0),
                budget.better_than_arm(0),
            ),
        ] {
            both_ways(
                &mut criterion,
                &format!("with_confidence, {question}"),
                &sure,
                &means,
            );
            both_ways(
                &mut criterion,
                &format!("with_budget, {question}"),
                &budget,
                &means,
            );
        }
        let outcome = through_a_closure(&sure.top(arms / 2), &means);
        criterion.bench_function(
            &format!("certified_epsilon, top half, {arms} arms"),
            |bencher| {
                bencher.iter(|| outcome.certified_epsilon(0.05).unwrap());
            },
        );
    }
    criterion.final_summary();
}
