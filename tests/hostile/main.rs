//! No number makes a public call panic, hang or return NaN.
//!
//! A new entry point gets a line in the file of its area. For a longer search:
//!
//! ```sh
//! BESTARM_HOSTILITY=50 cargo test --all-features --test hostile
//! ```

#[path = "../support/mod.rs"]
mod support;

mod algorithms;
mod bounds;
mod confidence;
mod dice;
mod instances;
mod misuse;
mod runs;
mod simulation;
mod studies;
mod theory;

use dice::Dice;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// A case takes milliseconds, so this allows for any load on the machine.
const HANG: Duration = Duration::from_secs(60);

/// A name, the calls, and the number of cases.
type Area = (&'static str, fn(&Dice), u32);

const AREAS: &[Area] = &[
    ("summaries", instances::summaries, 1_000),
    ("arms", instances::arms, 1_000),
    ("instances", instances::instances, 1_000),
    ("schedules", bounds::schedules, 2_000),
    ("fixed-budget bounds", bounds::fixed_budget, 2_000),
    ("anytime bounds", bounds::anytime, 1_000),
    ("fixed-confidence bounds", bounds::fixed_confidence, 1_000),
    ("runs", runs::runs, 10_000),
    ("anytime runs", runs::anytime, 500),
    ("huge batches", runs::huge_batches, 5_000),
    ("root search", runs::root_search, 2_000),
    ("searches out of order", misuse::searches, 10_000),
    ("parts out of order", misuse::parts, 3_000),
    ("a faulty search", misuse::faulty_search, 1_000),
    ("studies", studies::studies, 6_000),
    ("drivers", studies::drivers, 300),
    ("tickets", studies::tickets, 500),
    ("monitors", studies::monitors, 10_000),
    ("totals", confidence::totals, 3_000),
    ("streams", confidence::streams, 2_000),
    ("Monte Carlo", simulation::monte_carlo, 1_000),
    ("planner", simulation::planner, 700),
    ("concentration", theory::concentration, 2_000),
    ("bounds on an instance", theory::on_an_instance, 2_000),
    ("bounds on a family", theory::on_a_family, 3_000),
    ("optimiser", theory::optimiser, 2_000),
];

/// Runs every area, announcing each case, and returns what went wrong.
fn faults(announce: impl Fn((&'static str, u64))) -> Vec<String> {
    let scale = std::env::var("BESTARM_HOSTILITY").map_or(1, |scale| scale.parse().unwrap());
    let mut faults = Vec::new();
    for &(name, calls, cases) in AREAS {
        let dice = Dice::new();
        let mut runner = TestRunner::new(support::cases(cases * scale));
        let result = runner.run(&any::<u64>().no_shrink(), |seed| {
            announce((name, seed));
            dice.reseed(seed);
            calls(&dice);
            Ok(())
        });
        match result {
            Ok(()) => faults.extend(dice.never_accepted()),
            Err(error) => faults.push(format!("{name}: {error}, having drawn {}", dice.drawn())),
        }
    }
    faults
}

#[test]
fn no_public_call_panics_hangs_or_returns_nan() {
    let (announce, cases) = mpsc::channel();
    let worker = std::thread::spawn(move || faults(|case| _ = announce.send(case)));
    let mut latest = None;
    loop {
        match cases.recv_timeout(HANG) {
            Ok(case) => latest = Some(case),
            Err(RecvTimeoutError::Timeout) => panic!("{latest:?} hangs"),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    let faults = worker.join().unwrap();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
