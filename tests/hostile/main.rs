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
mod doors;
mod instances;
mod misuse;
mod monitors;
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

/// A test for each area: its name, its calls, and the number of cases.
macro_rules! areas {
    ($($(#[$only:meta])? $name:ident: $calls:path, $cases:literal;)*) => {$(
        $(#[$only])?
        #[test]
        fn $name() {
            survive($calls, $cases);
        }
    )*};
}

areas! {
    summaries: instances::summaries, 1_000;
    arms: instances::arms, 1_000;
    instances: instances::instances, 1_000;
    schedules: bounds::schedules, 2_000;
    fixed_budget_bounds: bounds::fixed_budget, 2_000;
    anytime_bounds: bounds::anytime, 1_000;
    fixed_confidence_bounds: bounds::fixed_confidence, 1_000;
    runs: runs::runs, 5_000;
    anytime_runs: runs::anytime, 500;
    huge_batches: runs::huge_batches, 5_000;
    root_search: runs::root_search, 2_000;
    searches_out_of_order: misuse::searches, 10_000;
    parts_out_of_order: misuse::parts, 3_000;
    a_faulty_search: misuse::faulty_search, 1_000;
    studies: studies::studies, 800;
    drivers: studies::drivers, 500;
    #[cfg(feature = "serde")]
    checkpoint_files: studies::checkpoint_files, 300;
    tickets: studies::tickets, 500;
    cumulative_totals: monitors::cumulative, 10_000;
    totals_by_period: monitors::periods, 6_000;
    totals: confidence::totals, 3_000;
    streams: confidence::streams, 2_000;
    monte_carlo: simulation::monte_carlo, 1_000;
    planner: simulation::planner, 700;
    concentration: theory::concentration, 2_000;
    bounds_on_an_instance: theory::on_an_instance, 2_000;
    bounds_on_a_family: theory::on_a_family, 3_000;
    optimiser: theory::optimiser, 2_000;
    doors_in_runs: doors::runs, 1_500;
    doors_in_studies_that_change: doors::changing_studies, 250;
}

/// Runs the cases, announcing each seed, and returns what went wrong.
fn faults(calls: fn(&Dice), cases: u32, announce: impl Fn(u64)) -> Vec<String> {
    let scale = std::env::var("BESTARM_HOSTILITY").map_or(1, |scale| scale.parse().unwrap());
    let dice = Dice::new();
    let mut runner = TestRunner::new(support::cases(cases * scale));
    let result = runner.run(&any::<u64>().no_shrink(), |seed| {
        announce(seed);
        dice.reseed(seed);
        calls(&dice);
        Ok(())
    });
    match result {
        Ok(()) => dice.never_accepted(),
        Err(error) => vec![format!("{error}, having drawn {:.2000}", dice.drawn())],
    }
}

fn survive(calls: fn(&Dice), cases: u32) {
    let (announce, seeds) = mpsc::channel();
    let worker = std::thread::spawn(move || faults(calls, cases, |seed| _ = announce.send(seed)));
    let mut latest = None;
    loop {
        match seeds.recv_timeout(HANG) {
            Ok(seed) => latest = Some(seed),
            Err(RecvTimeoutError::Timeout) => panic!("the case of seed {latest:?} hangs"),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    let faults = worker.join().unwrap();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
