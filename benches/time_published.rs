//! The time of a pull under the published fixed-confidence algorithms, sampling included.
//!
//! With one of these words after `cargo bench --bench time_published --`, it prints a table:
//!
//! - `times [FILTER]`: the least time of each workload.
//! - `ties`: the seconds that two equal arms take to reach the default cap.
//! - `half`: the time to certify the top half of the arms from totals, and to find its epsilon.

mod support;

use bestarm::instance::Simulated;
use bestarm::prelude::*;
use criterion::{Criterion, Throughput};
use support::{MU1, MU2, alpha, nanoseconds_each, rng, timed};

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

fn print_times(filter: &str) {
    println!("| Workload | ns a pull |\n|---|--:|");
    for (name, iteration) in workloads() {
        if name.contains(filter) {
            println!("| {name} | {:.1} |", nanoseconds_each(iteration));
        }
    }
}

fn print_ties() {
    println!("| Algorithm | Seconds | Stop |\n|---|--:|---|");
    for (name, algorithm) in [
        (
            "Exponential-Gap",
            ExponentialGapElimination::new(DELTA).boxed(),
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
        ("Track-and-Stop", TrackAndStop::new(DELTA).boxed()),
    ] {
        let mut coins = Bandit::bernoulli(&[0.5, 0.5]).unwrap();
        let (outcome, time) = timed(|| algorithm.run(&mut coins, &mut rng(1)).unwrap());
        println!(
            "| {name} | {:.1} | {:?} |",
            time / 1e9,
            outcome.stop_reason()
        );
    }
}

/// Coins whose rates are evenly spaced, with an epsilon of 0.05.
fn print_half() {
    println!("| Arms | Pulls | ns a pull | `certified_epsilon`, ns an arm |\n|--:|--:|--:|--:|");
    for arms in [100, 1_000, 10_000] {
        let rates = Vec::from_iter((0..arms).map(|arm| arm as f64 / arms as f64));
        let mut coins = Bandit::bernoulli(&rates).unwrap().stationary();
        let algorithm = bestarm::with_confidence(0.05).top(arms / 2).epsilon(0.05);
        let (outcome, run) = timed(|| algorithm.run(&mut coins, &mut rng(1)).unwrap());
        assert!(outcome.is_certified());
        let (_, epsilon) = timed(|| outcome.certified_epsilon(0.01).unwrap());
        let pulls = outcome.pulls();
        let (run, epsilon) = (run / pulls as f64, epsilon / arms as f64);
        println!("| {arms} | {pulls} | {run:.0} | {epsilon:.0} |");
    }
}

fn measure(mut criterion: Criterion) {
    let mut group = criterion.benchmark_group("published");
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
        Some("half") => print_half(),
        Some("ties") => print_ties(),
        _ => measure(support::criterion().configure_from_args()),
    }
}
