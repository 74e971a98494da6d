//! The time of an evaluation on shared examples, through a closure that costs next to nothing.

mod support;

use bestarm::prelude::*;
use support::{nanoseconds_each, rng};

fn main() {
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    println!("| Arms x examples | with_confidence | PairedRacing | with_budget | PairedHalving |");
    for (arms, examples) in [(50, 400), (1_000, 1_000), (2, 500_000)] {
        // Tied arms stay to the end, which is the longest that a race can take.
        let mut tied = from_examples(arms, examples, |arm, example| (arm + example) % 2).binary();
        let half = (arms * examples / 2) as u64;
        let algorithms = [
            with_confidence(1e-9).boxed(),
            PairedRacing::new(1e-9).boxed(),
            with_budget(half).boxed(),
            PairedHalving::new(half).boxed(),
        ];
        let times = algorithms.map(|algorithm| {
            let run = || algorithm.run(&mut tied, &mut rng(1)).unwrap().pulls();
            format!("{:.0} ns", nanoseconds_each(run))
        });
        println!("| {arms} x {examples} | {} |", times.join(" | "));
    }
}
