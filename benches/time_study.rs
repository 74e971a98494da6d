//! The time of a live study: for each ask and tell, for each result of a driver, and to save it.

#[path = "support/live.rs"]
mod live;
mod support;

use bestarm::prelude::*;
use bestarm::theory::families::polynomial_gaps;
use criterion::{Criterion, Throughput};
use live::simulate;
use std::hint::black_box;
use support::{MU1, nanoseconds_each};

/// Each column's arms, and the pulls of its runs.
const SIZES: [(usize, u64); 3] = [(4, 20_000), (100, 20_000), (10_000, 200_000)];
const IN_FLIGHT: [usize; 2] = [1, 32];

/// One ask, one simulated reward and one tell.
fn print_times() {
    fn row<A: Algorithm>(name: &str, algorithm: impl Fn(u64) -> A) {
        print!("{name:<20}");
        for (arms, pulls) in SIZES {
            let means = match arms {
                4 => MU1.to_vec(),
                _ => polynomial_gaps(arms, 0.9, 0.8, 0.6).unwrap(),
            };
            for in_flight in IN_FLIGHT {
                let run = |seed| simulate(algorithm(pulls), &means, in_flight, in_flight > 1, seed);
                print!("{:>11.1}", nanoseconds_each(|| (0..3).map(run).sum()));
            }
        }
        println!();
    }
    println!("Nanoseconds for an ask and a tell, by arms and pulls in flight");
    let heads = |(arms, _)| IN_FLIGHT.map(|count| format!("{:>11}", format!("{arms}, {count}")));
    println!("{:<20}{}", "", SIZES.map(heads).concat().concat());
    row("with_confidence", |cap| with_confidence(0.1).max_pulls(cap));
    row("with_budget", with_budget);
    row("SequentialHalving", SequentialHalving::new);
}

fn bench_ask_and_tell(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("ask and tell");
    for in_flight in IN_FLIGHT {
        let run = || {
            simulate(
                with_confidence(0.1),
                &MU1,
                in_flight,
                in_flight > 1,
                black_box(1),
            )
        };
        group.throughput(Throughput::Elements(run()));
        let name = format!("with_confidence, {in_flight} in flight");
        group.bench_function(name, |bencher| bencher.iter(run));
    }
}

/// What a driver adds to an evaluator that takes no time.
fn bench_drivers(criterion: &mut Criterion) {
    const PULLS: u64 = 10_000;
    let study = || Study::new(UniformSampling::new(PULLS), Problem::new(4), 1).unwrap();
    let evaluate = |ticket: Ticket| Ok::<usize, String>(ticket.arm());
    let mut group = criterion.benchmark_group("driver");
    group.throughput(Throughput::Elements(PULLS));
    group.bench_function("run", |bencher| {
        bencher.iter(|| study().driver().run(evaluate))
    });
    #[cfg(feature = "async")]
    group.bench_function("run_async, 16 in flight", |bencher| {
        let evaluate = |ticket: Ticket| std::future::ready(evaluate(ticket));
        bencher.iter(|| futures_executor::block_on(study().driver().run_async(16, evaluate)));
    });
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
    // Under `cargo test`, criterion runs each benchmark once, and the table is left out.
    if std::env::args().any(|argument| argument == "--bench") {
        print_times();
    }
    let mut criterion = support::criterion().configure_from_args();
    bench_ask_and_tell(&mut criterion);
    bench_drivers(&mut criterion);
    #[cfg(feature = "serde")]
    bench_saving(&mut criterion);
    criterion.final_summary();
}
