//! The time of each question on both front doors, through a closure and a study.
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

/// A guardrail, prices and a median, which need rewards or settings of their own.
fn other_questions(criterion: &mut Criterion, sure: WithConfidence, means: &[f64]) {
    let arms = means.len();
    let safe = Guardrail::new("safety", Problem::binary(arms)).better_than(0.5);
    let prices: Vec<f64> = (0..arms)
        .map(|arm| (1 + arm * 7_919 % 1_000) as f64)
        .collect();
    let guarded = || -> Outcome {
        let mut rng = support::rng(1);
        let safety = |arm: usize| -> f64 { 0.35 + 0.1 * (arm % 5) as f64 };
        let mut pages = from_fn(arms, |arm| {
            (rng.random_bool(means[arm]), rng.random_bool(safety(arm)))
        })
        .binary();
        (sure
            .subject_to(safe.clone())
            .run(&mut pages, &mut support::rng(2)))
        .unwrap()
    };
    let cheapest =
        || -> Outcome { through_a_closure(&sure.cheapest_within(0.05, prices.clone()), means) };
    let median = || -> Outcome {
        let mut rng = support::rng(1);
        let mut timings = from_fn(arms, |arm| means[arm] + rng.random::<f64>()).quantile(0.5);
        sure.run(&mut timings, &mut support::rng(2)).unwrap()
    };
    let runs: [(&str, &dyn Fn() -> Outcome); 3] = [
        ("guardrail", &guarded),
        ("cheapest", &cheapest),
        ("median", &median),
    ];
    for (question, run) in runs {
        let mut group =
            criterion.benchmark_group(format!("with_confidence, {question}, {arms} arms"));
        group.throughput(Throughput::Elements(run().pulls()));
        group.bench_function("closure", |bencher| bencher.iter(run));
    }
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
        other_questions(&mut criterion, sure, &means);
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
