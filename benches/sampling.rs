//! The time of a pull in the published fixed-confidence algorithms, sampling included.
//!
//! `cargo bench --bench sampling -- table` prints the least times, in draws, and the mean pulls.

mod support;

use bestarm::instance::Simulated;
use bestarm::prelude::*;
use criterion::{Criterion, Throughput};
use std::hint::black_box;
use std::time::Instant;
use support::{MU1, MU2, alpha, draw_nanoseconds, rng};

const DELTA: f64 = 0.1;

/// One iteration repeats seeded runs until they have made this many pulls.
const LEAST_PULLS: u64 = 100_000;

/// A named workload that returns its runs and its pulls.
type Workload = (String, Box<dyn FnMut() -> (u64, u64)>);

fn workload(
    name: String,
    algorithm: impl Algorithm + 'static,
    mut instance: impl Simulated + 'static,
) -> Workload {
    let iteration = move || {
        let (mut rng, mut runs, mut pulls) = (rng(1), 0, 0);
        while pulls < LEAST_PULLS {
            pulls += algorithm.run(&mut instance, &mut rng).unwrap().pulls();
            runs += 1;
        }
        (runs, pulls)
    };
    (name, Box::new(iteration))
}

fn workloads() -> Vec<Workload> {
    let mut all = Vec::new();
    macro_rules! add {
        ($instance_name:expr, $instance:expr, $cap:expr; $($name:literal => $algorithm:expr),+) => {$(
            let name = format!("{}/{}", $name, $instance_name);
            all.push(workload(name, $algorithm.max_pulls($cap), $instance));
        )+};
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

fn print_table(filter: &str) {
    let draw = draw_nanoseconds();
    println!(
        "one draw: {draw:.2} ns\n\n| Workload | Pulls a run | ns a pull | Draws a pull |\n|---|---|---|---|"
    );
    for (name, mut iteration) in workloads()
        .into_iter()
        .filter(|(name, _)| name.contains(filter))
    {
        let (begun, mut least, mut counts) = (Instant::now(), f64::INFINITY, (1, 1));
        while begun.elapsed().as_millis() < 200 {
            let start = Instant::now();
            counts = black_box(iteration());
            least = least.min(start.elapsed().as_secs_f64());
        }
        let (runs, pulls) = counts;
        let time = least * 1e9 / pulls as f64;
        println!(
            "| {name} | {} | {time:.1} | {:.1} |",
            pulls / runs,
            time / draw
        );
    }
}

fn measure(criterion: &mut Criterion) {
    support::bench_draw(criterion);
    let mut group = criterion.benchmark_group("sampling");
    for (name, mut iteration) in workloads() {
        group.throughput(Throughput::Elements(iteration().1));
        group.bench_function(name, |bencher| bencher.iter(&mut iteration));
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().filter(|word| word != "--bench").collect();
    if arguments.get(1).is_some_and(|word| word == "table") {
        print_table(arguments.get(2).map_or("", String::as_str));
    } else {
        let mut criterion = support::criterion().configure_from_args();
        measure(&mut criterion);
        criterion.final_summary();
    }
}
