//! The time of a pull under `with_budget` and the index policies, sampling included.

mod support;

use bestarm::algorithm::Algorithm;
use bestarm::complexity::Gaps;
use bestarm::instance::Simulated;
use bestarm::prelude::*;
use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use std::hint::black_box;

/// The arms, and the pulls for each. Few pulls an arm leave `with_budget` no room for batches.
const SIZES: [(usize, u64); 6] = [
    (10, 200),
    (100, 200),
    (1_000, 200),
    (1_000, 10),
    (100_000, 50),
    (100_000, 10),
];

fn bench<A: Algorithm>(criterion: &mut Criterion, name: &str, build: impl Fn(u64, &Gaps) -> A) {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    for (arms, each) in SIZES {
        let (mut instance, budget) = (support::alpha(arms), arms as u64 * each);
        let gaps = Gaps::new(&instance.true_means().unwrap()).unwrap();
        let (mut runner, mut rng) = (Runner::new(build(budget, &gaps)), support::rng(1));
        group.throughput(Throughput::Elements(budget));
        group.bench_function(format!("{arms} arms, {budget} pulls"), |bencher| {
            bencher.iter(|| runner.run(&mut instance, &mut rng).unwrap().best());
        });
    }
}

fn runs(criterion: &mut Criterion) {
    bench(criterion, "with_budget", |budget, _| with_budget(budget));
    bench(criterion, "UcbE", |budget, gaps| {
        UcbE::new(budget, gaps.hardness().h1)
    });
    bench(criterion, "Moss", |budget, _| Moss::new(budget));
    bench(criterion, "BracketingUcb", |budget, _| {
        BracketingUcb::new(0.05).max_pulls(budget)
    });
}

fn studies(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("with_budget in a Study");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    for (arms, each) in SIZES {
        let (mut instance, budget) = (support::alpha(arms), arms as u64 * each);
        let mut rng = support::rng(1);
        group.throughput(Throughput::Elements(budget));
        group.bench_function(format!("{arms} arms, {budget} pulls"), |bencher| {
            bencher.iter(|| {
                let mut study = Study::new(with_budget(budget), Problem::new(arms), 1).unwrap();
                while let Ask::Pull(ticket) = study.ask() {
                    let reward = instance.pull(ticket.arm(), &mut rng).unwrap();
                    study.tell(ticket, reward).unwrap();
                }
                black_box(study);
            });
        });
    }
}

criterion_group! {
    name = benches;
    config = support::criterion();
    targets = runs, studies
}
criterion_main!(benches);
