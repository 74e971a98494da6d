//! The peak memory of a run on a million coins, the instance and the outcome included.
//!
//! It stands apart because counting allocations would slow the timed benchmarks.

use bestarm::prelude::*;
use bestarm::theory::families::polynomial_gaps;
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

const ARMS: usize = 1_000_000;

fn main() {
    let means = polynomial_gaps(ARMS, 0.9, 0.8, 0.6).unwrap();
    for (name, algorithm) in [
        (
            "SequentialHalving",
            SequentialHalving::new(1_000_000_000).boxed(),
        ),
        ("with_budget", with_budget(3_000_000).boxed()),
        (
            "with_confidence",
            with_confidence(0.05).max_pulls(3_000_000).boxed(),
        ),
    ] {
        let memory = allocation_counter::measure(|| {
            let mut coins = Bandit::bernoulli(&means).unwrap();
            algorithm
                .run(&mut coins, &mut Xoshiro256PlusPlus::seed_from_u64(0))
                .unwrap();
        });
        println!("{name}: {} bytes an arm", memory.bytes_max / ARMS as u64);
    }
}
