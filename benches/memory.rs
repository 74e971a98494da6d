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
    #[cfg(feature = "serde")]
    print_saving(&means);
}

/// What a study holds after three pulls an arm, and the peaks of saving and loading it.
#[cfg(feature = "serde")]
fn print_saving(means: &[f64]) {
    use allocation_counter::measure;
    use rand::RngExt;

    let mut study = None;
    let held = measure(|| {
        let door = with_confidence(0.05).max_pulls(3_000_000);
        let study = study.insert(Study::new(door, Problem::binary(ARMS), 0).unwrap());
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        while let Ask::Pull(ticket) = study.ask() {
            let reward = rng.random_bool(means[ticket.arm()]);
            study.tell(ticket, reward).unwrap();
        }
    });
    let saving = measure(|| serde_json::to_writer(std::io::sink(), &study).unwrap());
    let saved = serde_json::to_vec(&study).unwrap();
    let loading =
        measure(|| drop(serde_json::from_slice::<Study<WithConfidence>>(&saved).unwrap()));
    let held = held.bytes_current as u64;
    let [held, file, saving, loading] = [
        held,
        saved.len() as u64,
        held + saving.bytes_max,
        loading.bytes_max,
    ]
    .map(|bytes| bytes / ARMS as u64);
    println!(
        "A study: {held} bytes an arm, {file} as JSON, {saving} while saved, {loading} while loaded"
    );
}
