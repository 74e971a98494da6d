//! Sequential Halving beside the plain loop that a user would write, and at scale.

mod support;

use bestarm::arm::Reward;
use bestarm::prelude::*;
use bestarm::theory::families::{abm_benchmarks, polynomial_gaps};
use criterion::{Criterion, criterion_group, criterion_main};
use rand::{Rng, RngExt, rngs::Xoshiro256PlusPlus};
use std::hint::black_box;
use support::rng;

/// Sequential Halving one pull at a time, in buffers that it reuses. It checks no reward, keeps
/// no statistics, and leaves ties to the selection.
#[derive(Default)]
struct PlainLoop {
    survivors: Vec<(f64, usize)>,
}

impl PlainLoop {
    fn run<T: std::iter::Sum + Into<f64>>(
        &mut self,
        arms: usize,
        budget: u64,
        mut pull: impl FnMut(usize) -> T,
    ) -> usize {
        let survivors = &mut self.survivors;
        survivors.clear();
        survivors.extend((0..arms).map(|arm| (0.0, arm)));
        let rounds = u64::from(arms.next_power_of_two().ilog2());
        while survivors.len() > 1 {
            let pulls = budget / (rounds * survivors.len() as u64);
            for (total, arm) in survivors.iter_mut() {
                *total = (0..pulls).map(|_| pull(*arm)).sum::<T>().into();
            }
            let keep = survivors.len().div_ceil(2);
            survivors.select_nth_unstable_by(keep - 1, |a, b| b.0.total_cmp(&a.0));
            survivors.truncate(keep);
        }
        survivors[0].1
    }
}

/// A coin is then one comparison of integers, the fastest form of a single pull.
fn thresholds(means: &[f64]) -> Vec<u64> {
    means
        .iter()
        .map(|mean| (mean * 2f64.powi(64)) as u64)
        .collect()
}

fn toss(rng: &mut impl Rng, threshold: u64) -> bool {
    rng.next_u64() < threshold
}

fn simulated(criterion: &mut Criterion) {
    let wide = polynomial_gaps(1_000, 0.9, 0.8, 0.6).unwrap();
    let [abm1, .., abm7] = abm_benchmarks().map(|benchmark| benchmark.means);
    for (name, means, budget) in [
        ("wide", wide, 1_000_000),
        ("ABM 1", abm1, 2_000),
        ("ABM 7", abm7, 6_000),
    ] {
        let mut group = criterion.benchmark_group(name);
        let (mut plain, coins, mut rng) = (PlainLoop::default(), thresholds(&means), rng(1));
        group.bench_function("plain loop", |bencher| {
            bencher.iter(|| {
                plain.run(means.len(), black_box(budget), |arm| {
                    u32::from(rng.random::<f64>() < means[arm])
                })
            });
        });
        group.bench_function("tuned loop", |bencher| {
            bencher.iter(|| {
                plain.run(coins.len(), black_box(budget), |arm| {
                    u32::from(toss(&mut rng, coins[arm]))
                })
            });
        });
        let mut bandit = Bandit::bernoulli(&means).unwrap();
        group.bench_function("run", |bencher| {
            bencher.iter(|| {
                SequentialHalving::new(black_box(budget))
                    .run(&mut bandit, &mut rng)
                    .unwrap()
                    .best()
            });
        });
        let mut runner = Runner::new(SequentialHalving::new(budget));
        group.bench_function("runner", |bencher| {
            bencher.iter(|| runner.run(&mut bandit, &mut rng).unwrap().best());
        });
    }
}

fn closure<T: Reward<K>, Sum: std::iter::Sum + Into<f64> + From<T>, K>(
    criterion: &mut Criterion,
    name: &str,
    evaluate: impl Fn(&mut Xoshiro256PlusPlus, usize) -> T,
) {
    let mut group = criterion.benchmark_group(name);
    let (mut plain, mut noise, mut rng) = (PlainLoop::default(), rng(2), rng(3));
    group.bench_function("plain loop", |bencher| {
        bencher.iter(|| {
            plain.run(black_box(16), black_box(800), |arm| {
                Sum::from(evaluate(&mut noise, arm))
            })
        });
    });
    let mut runner = Runner::new(SequentialHalving::new(800));
    group.bench_function("runner", |bencher| {
        bencher.iter(|| {
            let mut instance = from_fn(black_box(16), |arm| evaluate(&mut noise, arm));
            runner.run(&mut instance, &mut rng).unwrap().best()
        });
    });
    group.bench_function("runner, stationary", |bencher| {
        bencher.iter(|| {
            let instance = from_fn(black_box(16), |arm| evaluate(&mut noise, arm));
            runner
                .run(&mut instance.stationary(), &mut rng)
                .unwrap()
                .best()
        });
    });
    let (mut searcher, moves) = (RootSearch::new(800), Vec::from_iter(0..16));
    let mean = |_: &(), _: usize, rewards: &Summary| -> f64 { rewards.mean() };
    group.bench_function("root search", |bencher| {
        bencher.iter(|| {
            searcher
                .search(
                    &mut (),
                    &moves,
                    &mut rng,
                    |_, arm, rng| evaluate(rng, arm),
                    mean,
                )
                .unwrap()
        });
    });
}

fn closures(criterion: &mut Criterion) {
    let means = polynomial_gaps(16, 0.6, 0.3, 1.0).unwrap();
    let coins = thresholds(&means);
    closure::<f64, f64, _>(criterion, "closure, score", |rng, arm| {
        means[arm] + rng.random::<f64>()
    });
    closure::<f64, f64, _>(criterion, "closure, normal", |rng, arm| {
        means[arm] + support::draw(rng)
    });
    closure::<bool, u32, _>(criterion, "closure, coin", |rng, arm| {
        rng.random::<f64>() < means[arm]
    });
    closure::<bool, u32, _>(criterion, "closure, tuned coin", |rng, arm| {
        toss(rng, coins[arm])
    });
}

fn a_million_arms(criterion: &mut Criterion) {
    let means = polynomial_gaps(1_000_000, 0.9, 0.8, 0.6).unwrap();
    let (halving, mut rng) = (SequentialHalving::new(1_000_000_000), rng(4));
    let mut group = criterion.benchmark_group("a million arms");
    group.sample_size(10);
    let mut coins = Bandit::bernoulli(&means).unwrap();
    group.bench_function("halving, Bernoulli", |bencher| {
        bencher.iter(|| halving.run(&mut coins, &mut rng).unwrap().best());
    });
    let mut normals = Bandit::gaussian(&means, 0.5).unwrap();
    group.bench_function("halving, Gaussian", |bencher| {
        bencher.iter(|| halving.run(&mut normals, &mut rng).unwrap().best());
    });
    group.bench_function("rejects, budget 2e7", |bencher| {
        bencher.iter(|| {
            SuccessiveRejects::new(20_000_000)
                .run(&mut coins, &mut rng)
                .unwrap()
                .best()
        });
    });
}

fn rejects_on_a_large_budget(criterion: &mut Criterion) {
    let (rejects, mut rng) = (SuccessiveRejects::new(1_000_000_000_000), rng(5));
    let mut group = criterion.benchmark_group("rejects, budget 1e12");
    group.sample_size(10);
    for arms in [1_000, 10_000] {
        let mut coins = Bandit::bernoulli(&polynomial_gaps(arms, 0.9, 0.8, 0.6).unwrap()).unwrap();
        group.bench_function(format!("{arms} arms"), |bencher| {
            bencher.iter(|| rejects.run(&mut coins, &mut rng).unwrap().best());
        });
    }
}

#[cfg(feature = "rayon")]
fn threads(criterion: &mut Criterion) {
    let [benchmark, ..] = abm_benchmarks();
    let bandit = Bandit::bernoulli(&benchmark.means).unwrap();
    let experiment = bestarm::simulation::MonteCarlo::new(100_000);
    let mut group = criterion.benchmark_group("Monte Carlo");
    let [alone, together] = [1, 2].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let run = || -> bestarm::simulation::Results {
            pool.install(|| {
                experiment
                    .run(&SequentialHalving::new(2_000), &bandit)
                    .unwrap()
            })
        };
        group.bench_function(format!("{threads} threads"), |bencher| bencher.iter(run));
        run()
    });
    assert_eq!(alone, together);
}

#[cfg(not(feature = "rayon"))]
fn threads(_: &mut Criterion) {}

criterion_group! {
    name = benches;
    config = support::criterion();
    targets = simulated, closures, a_million_arms, rejects_on_a_large_budget, threads
}
criterion_main!(benches);
