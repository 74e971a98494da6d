//! The published fixed-confidence algorithms: the time of a pull, sampling included.
//!
//! With one of these words after `cargo bench --bench sampling --`, it prints a table instead:
//!
//! - `times [FILTER]`: the least time of each workload, in draws.
//! - `pulls`: the mean pulls to a certificate.
//! - `ties`: the seconds that two equal arms take to reach the default cap.

mod support;

use bestarm::algorithm::AnyAlgorithm;
use bestarm::instance::Simulated;
use bestarm::prelude::*;
use bestarm::simulation::{Estimate, MonteCarlo};
use bestarm::strategy::stopping::Threshold;
use criterion::{Criterion, Throughput};
use std::hint::black_box;
use std::time::Instant;
use support::{MU1, MU2, alpha, draw_nanoseconds, rng};

const DELTA: f64 = 0.1;

/// One iteration repeats seeded runs until they have made this many pulls.
const LEAST_PULLS: u64 = 50_000;

/// A name, and one iteration, which returns its pulls.
type Workload = (String, Box<dyn FnMut() -> u64>);

fn workload(
    name: String,
    algorithm: impl Algorithm + 'static,
    mut instance: impl Simulated + 'static,
) -> Workload {
    let iteration = move || {
        let (mut rng, mut pulls) = (rng(1), 0);
        while pulls < LEAST_PULLS {
            pulls += algorithm.run(&mut instance, &mut rng).unwrap().pulls();
        }
        pulls
    };
    (name, Box::new(iteration))
}

fn workloads() -> Vec<Workload> {
    let mut all = Vec::new();
    macro_rules! add {
        ($label:expr, $instance:expr, $cap:expr; $($name:literal => $algorithm:expr),+) => {
            let instance = $instance;
            $(all.push(workload(format!("{}/{}", $name, $label), $algorithm.max_pulls($cap), instance.clone()));)+
        };
    }
    for arms in [10, 100, 1_000] {
        add!(format!("alpha({arms})"), alpha(arms), 500_000;
            "heuristic lil'UCB" => LilUcb::new(DELTA).heuristic(),
            "lil'UCB" => LilUcb::new(DELTA),
            "heuristic LUCB" => Lucb::new(DELTA).heuristic(),
            "LUCB" => Lucb::new(DELTA));
    }
    for (name, means) in [("mu1", &MU1[..]), ("mu2", &MU2)] {
        add!(name, Bandit::bernoulli(means).unwrap(), 500_000;
            "heuristic Track-and-Stop" => TrackAndStop::new(DELTA).heuristic(),
            "Track-and-Stop" => TrackAndStop::new(DELTA),
            "Track-and-Stop, solving every pull" => TrackAndStop::new(DELTA).solve_every_pull(),
            "heuristic LUCB" => Lucb::new(DELTA).heuristic(),
            "LUCB" => Lucb::new(DELTA),
            "successive elimination" => SuccessiveElimination::new(DELTA),
            "uniform exploration" => UniformExploration::new(DELTA));
    }
    // Track-and-Stop begins to track after n² pulls.
    add!("alpha(1000)", alpha(1_000), 2_000_000; "Track-and-Stop" => TrackAndStop::new(DELTA));
    add!("a million arms", alpha(1_000_000), 5_000_000;
        "lil'UCB" => LilUcb::new(DELTA),
        "LUCB" => Lucb::new(DELTA),
        "Track-and-Stop" => TrackAndStop::new(DELTA),
        "successive elimination" => SuccessiveElimination::new(DELTA),
        "uniform exploration" => UniformExploration::new(DELTA));
    all
}

fn algorithms() -> [(&'static str, AnyAlgorithm); 10] {
    let (tracking, unlimited) = (TrackAndStop::new(DELTA), bestarm::MAX_PULLS);
    [
        (
            "Exponential-Gap Elimination",
            ExponentialGapElimination::new(DELTA)
                .max_pulls(unlimited)
                .boxed(),
        ),
        (
            "uniform exploration",
            UniformExploration::new(DELTA).boxed(),
        ),
        (
            "successive elimination",
            SuccessiveElimination::new(DELTA).boxed(),
        ),
        ("lil'UCB", LilUcb::new(DELTA).boxed()),
        ("LUCB", Lucb::new(DELTA).boxed()),
        ("Track-and-Stop", tracking.boxed()),
        (
            "Track-and-Stop, mixture threshold",
            tracking.threshold(Threshold::Mixture).boxed(),
        ),
        ("heuristic lil'UCB", LilUcb::new(DELTA).heuristic().boxed()),
        ("heuristic LUCB", Lucb::new(DELTA).heuristic().boxed()),
        ("heuristic Track-and-Stop", tracking.heuristic().boxed()),
    ]
}

fn print_times(filter: &str) {
    let draw = draw_nanoseconds();
    println!("One draw: {draw:.2} ns\n\n| Workload | ns a pull | Draws a pull |\n|---|---|---|");
    for (name, mut iteration) in workloads()
        .into_iter()
        .filter(|(name, _)| name.contains(filter))
    {
        let (begun, mut least) = (Instant::now(), f64::INFINITY);
        while begun.elapsed().as_millis() < 300 {
            let start = Instant::now();
            let pulls = black_box(iteration());
            least = least.min(start.elapsed().as_secs_f64() * 1e9 / pulls as f64);
        }
        println!("| {name} | {least:.1} | {:.1} |", least / draw);
    }
}

fn print_pulls() {
    /// About 30 million pulls' worth of runs, from 100 to 10,000 of them.
    fn cell(algorithm: &AnyAlgorithm, instance: &(impl Simulated + Clone + Send + Sync)) -> String {
        let pulls = |trials: u64| -> Estimate {
            let results = MonteCarlo::new(trials).run(algorithm, instance).unwrap();
            assert_eq!(results.capped().hits(), 0);
            results.pulls()
        };
        let Estimate {
            mean,
            standard_error,
        } = pulls(((3e7 / pulls(8).mean) as u64).clamp(100, 10_000));
        format!("{mean:.0} ± {standard_error:.0}")
    }
    println!("| Algorithm | mu1 | mu2 | alpha(10) | alpha(100) |\n|---|---|---|---|---|");
    for (name, algorithm) in &algorithms() {
        let coins =
            [&MU1[..], &MU2].map(|means| cell(algorithm, &Bandit::bernoulli(means).unwrap()));
        let normal = [10, 100].map(|arms| cell(algorithm, &alpha(arms)));
        println!("| {name} | {} |", [coins, normal].concat().join(" | "));
    }
}

fn print_ties() {
    println!("| Algorithm | Seconds | Stop |\n|---|---|---|");
    for (name, algorithm) in &algorithms()[..6] {
        let (mut coins, start) = (Bandit::bernoulli(&[0.5, 0.5]).unwrap(), Instant::now());
        let stop = algorithm
            .run(&mut coins, &mut rng(1))
            .unwrap()
            .stop_reason();
        println!(
            "| {name} | {:.1} | {stop:?} |",
            start.elapsed().as_secs_f64()
        );
    }
}

fn measure(mut criterion: Criterion) {
    support::bench_draw(&mut criterion);
    let mut group = criterion.benchmark_group("sampling");
    for (name, mut iteration) in workloads() {
        group.throughput(Throughput::Elements(iteration()));
        group.bench_function(name, |bencher| bencher.iter(&mut iteration));
    }
    group.finish();
    criterion.final_summary();
}

fn main() {
    let mut words = std::env::args().skip(1).filter(|word| word != "--bench");
    match words.next().as_deref() {
        Some("times") => print_times(&words.next().unwrap_or_default()),
        Some("pulls") => print_pulls(),
        Some("ties") => print_ties(),
        _ => measure(support::criterion().configure_from_args()),
    }
}
