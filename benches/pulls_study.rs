//! The pulls that a study pays for when their results come back late.

#[path = "support/live.rs"]
mod live;
mod support;

use bestarm::prelude::*;
use support::MU1;

const RUNS: u64 = 2_000;

fn main() {
    // `cargo test` only checks that it runs.
    let is_measured = std::env::args().any(|argument| argument == "--bench");
    let runs = if is_measured { RUNS } else { 2 };
    println!("Pulls of with_confidence(0.1) on {MU1:?}, over {runs} runs");
    println!("in flight  answered         mean  standard error");
    for (in_flight, shuffled) in [(1, false), (32, false), (32, true), (256, false)] {
        let run =
            |seed| live::simulate(with_confidence(0.1), &MU1, in_flight, shuffled, seed) as f64;
        let pulls = Summary::of(&(0..runs).map(run).collect::<Vec<_>>()).unwrap();
        let (mean, error) = (pulls.mean(), (pulls.variance() / runs as f64).sqrt());
        let order = if shuffled {
            "at random"
        } else {
            "oldest first"
        };
        println!("{in_flight:>9}  {order:<12}  {mean:>7.0}  {error:>14.0}");
    }
}
