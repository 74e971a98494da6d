//! The cost of a live study: time for each ask and tell, pulls wasted in flight, and saving.

mod support;

use bestarm::prelude::*;
use criterion::{Criterion, Throughput};
use rand::RngExt;
use std::collections::VecDeque;
use std::hint::black_box;
use std::time::Instant;
use support::{MU1, rng};

/// Keeps `in_flight` tickets out, and answers the oldest or, if `shuffled`, one at random.
/// Returns the pulls paid for, those in flight at the verdict included.
fn simulate<A: Algorithm>(
    algorithm: A,
    means: &[f64],
    in_flight: usize,
    shuffled: bool,
    seed: u64,
) -> u64 {
    let mut study = Study::new(algorithm, Problem::binary(means.len()), seed).unwrap();
    let (mut tickets, mut rng) = (VecDeque::with_capacity(in_flight), rng(!seed));
    loop {
        match study.ask() {
            Ask::Pull(ticket) => {
                tickets.push_back(ticket);
                if tickets.len() < in_flight {
                    continue;
                }
            }
            Ask::Wait => {}
            Ask::Done => return study.progress().issued,
        }
        let place = if shuffled {
            rng.random_range(0..tickets.len())
        } else {
            0
        };
        let ticket = tickets.swap_remove_front(place).unwrap();
        study
            .tell(ticket, rng.random::<f64>() < means[ticket.arm()])
            .unwrap();
    }
}

fn slope(arms: usize) -> Vec<f64> {
    bestarm::theory::families::polynomial_gaps(arms, 0.9, 0.8, 0.6).unwrap()
}

/// One ask, one simulated reward and one tell, in draws. The target is 30.
fn print_times() {
    fn row<A: Algorithm>(name: &str, algorithm: impl Fn(u64) -> A) {
        print!("{name:<20}");
        for (means, pulls) in [
            (MU1.to_vec(), 20_000),
            (slope(100), 20_000),
            (slope(10_000), 200_000),
        ] {
            for (in_flight, shuffled) in [(1, false), (32, true)] {
                let time = |seed: u64| -> f64 {
                    let start = Instant::now();
                    let pulls = simulate(algorithm(pulls), &means, in_flight, shuffled, seed);
                    start.elapsed().as_secs_f64() * 1e9 / pulls as f64
                };
                let best_of = |seed: u64| (0..4).map(|_| time(seed)).fold(f64::INFINITY, f64::min);
                let nanoseconds = (0..3).map(best_of).sum::<f64>() / 3.0;
                print!("{:>11.1}", nanoseconds / support::draw_nanoseconds());
            }
        }
        println!();
    }
    println!("Draws for an ask and a tell, by arms and pulls in flight");
    let heads = [
        "4, 1",
        "4, 32",
        "100, 1",
        "100, 32",
        "10000, 1",
        "10000, 32",
    ];
    println!(
        "{:<20}{}",
        "",
        heads.map(|head| format!("{head:>11}")).concat()
    );
    row("with_confidence", |pulls| {
        bestarm::with_confidence(0.1).max_pulls(pulls)
    });
    row("with_budget", bestarm::with_budget);
    row("SequentialHalving", SequentialHalving::new);
}

/// The target is at most 10% more pulls with 32 in flight than with one.
fn print_pulls_in_flight() {
    const RUNS: u64 = 10_000;
    println!("\nPulls of with_confidence(0.1) on {MU1:?}, over {RUNS} runs");
    println!("in flight  answered         mean  standard error");
    for (in_flight, shuffled) in [(1, false), (32, false), (32, true), (256, false)] {
        let run = |seed: u64| {
            simulate(
                bestarm::with_confidence(0.1),
                &MU1,
                in_flight,
                shuffled,
                seed,
            ) as f64
        };
        let pulls = Summary::of(&(0..RUNS).map(run).collect::<Vec<_>>()).unwrap();
        let (mean, error) = (pulls.mean(), (pulls.variance() / RUNS as f64).sqrt());
        let order = if shuffled {
            "at random"
        } else {
            "oldest first"
        };
        println!("{in_flight:>9}  {order:<12}  {mean:>7.0}  {error:>14.0}");
    }
}

fn bench_ask_and_tell(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("ask and tell");
    for in_flight in [1, 32] {
        let run = || {
            simulate(
                bestarm::with_confidence(0.1),
                &MU1,
                in_flight,
                in_flight > 1,
                black_box(1),
            )
        };
        group.throughput(Throughput::Elements(run()));
        group.bench_function(
            format!("with_confidence, {in_flight} in flight"),
            |bencher| bencher.iter(run),
        );
    }
}

#[cfg(feature = "serde")]
fn bench_saving(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("saving");
    for arms in [4, 10_000] {
        let mut study =
            Study::new(bestarm::with_confidence(0.1), Problem::binary(arms), 1).unwrap();
        let tickets = study.ask_many(2 * arms + 32);
        study
            .tell_many(
                tickets[..2 * arms]
                    .iter()
                    .map(|&ticket| (ticket, ticket.number() % 3 == 0)),
            )
            .unwrap();
        let save = || serde_json::to_string(&study).unwrap();
        let saved = save();
        let load = || serde_json::from_str::<Study<WithConfidence>>(&saved).unwrap();
        let size = format!("{arms} arms, {} bytes", saved.len());
        group.bench_function(format!("save {size}"), |bencher| bencher.iter(save));
        group.bench_function(format!("load {size}"), |bencher| bencher.iter(load));
    }
}

fn main() {
    // Under `cargo test`, criterion runs each benchmark once, and the tables are left out.
    if std::env::args().any(|argument| argument == "--bench") {
        print_times();
        print_pulls_in_flight();
    }
    let mut criterion = support::criterion().configure_from_args();
    support::bench_draw(&mut criterion);
    bench_ask_and_tell(&mut criterion);
    #[cfg(feature = "serde")]
    bench_saving(&mut criterion);
    criterion.final_summary();
}
