//! What a run allocates.

use crate::presets;
use crate::support::rng;
use allocation_counter::measure;
use bestarm::prelude::*;

#[test]
fn allocations_do_not_grow_with_the_pulls() {
    let mut ladder = from_fn(100, |arm| arm);
    let [few, many] = [1_000, 1_000_000].map(|budget| {
        measure(|| {
            drop(
                SequentialHalving::new(budget)
                    .run(&mut ladder, &mut rng(0))
                    .unwrap(),
            )
        })
        .count_total
    });
    assert!(few > 0 && few == many);
}

#[test]
fn nothing_is_allocated_between_the_first_pull_and_the_last() {
    use bestarm::algorithm::{Search, Step};
    for algorithm in presets(50_000) {
        let mut search = algorithm
            .start(Problem::new(300).setting().unwrap(), 0)
            .unwrap();
        let mut pulls = 0;
        let allocations = measure(|| {
            while let Step::Pull(pull) = search.ask(u64::MAX) {
                pulls += pull.count;
                search.tell(
                    pull,
                    &Summary::new(pull.count, pull.arm as f64, 0.0).unwrap(),
                );
            }
        });
        assert_eq!((allocations.count_total, pulls > 49_000), (0, true));
    }
}

#[test]
fn a_reused_runner_allocates_nothing_and_carries_nothing_over() {
    for algorithm in presets(5_000) {
        let mut runner = Runner::new(&algorithm);
        let mut bandits =
            [200, 3, 1, 150, 40].map(|arms| Bandit::bernoulli(&vec![0.5; arms]).unwrap());
        for bandit in &mut bandits {
            let fresh = algorithm.run(bandit, &mut rng(1)).unwrap();
            let mut reused = None;
            let allocations =
                measure(|| reused = runner.run(bandit, &mut rng(1)).ok().map(Outcome::best));
            assert_eq!(reused, Some(fresh.best()));
            assert!(runner.run(bandit, &mut rng(1)).unwrap() == &fresh);
            assert_eq!(allocations.count_total > 0, bandit.arms().len() == 200);
        }
    }
}

#[test]
fn memory_is_under_200_bytes_an_arm() {
    let means = vec![0.5; 100_000];
    let peak = measure(|| {
        let mut bandit = Bandit::bernoulli(&means).unwrap();
        SequentialHalving::new(100_000_000)
            .run(&mut bandit, &mut rng(0))
            .unwrap();
    });
    assert!(peak.bytes_max < 200 * 100_000, "{}", peak.bytes_max);
}
