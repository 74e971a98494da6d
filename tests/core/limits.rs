//! Sizes past a limit are refused at once.

use crate::support::rng;
use bestarm::complexity::Gaps;
use bestarm::confidence::Domain;
use bestarm::elimination::{Round, Schedule};
use bestarm::prelude::*;
use bestarm::{Error, MAX_ARMS, MAX_EXAMPLES, MAX_PULLS, RewardModel};

#[track_caller]
fn assert_refused_at_once(algorithm: impl Algorithm, instance: impl Instance) {
    let mut instance = instance.binary();
    let memory = allocation_counter::measure(|| {
        let result = algorithm.run(&mut instance, &mut rng(1));
        assert!(matches!(result, Err(Error::TooLarge { .. })));
    });
    assert!(memory.bytes_max < 1_000, "{memory:?}");
}

#[test]
fn nothing_is_allocated_for_a_job_that_is_too_large() {
    let coins = |arms: usize| from_fn(arms, |_| true);
    assert_refused_at_once(with_budget(1 << 30), coins(MAX_ARMS + 1));
    assert_refused_at_once(with_budget(MAX_PULLS + 1), coins(MAX_ARMS));
    assert_refused_at_once(SuccessiveRejects::new(MAX_PULLS + 1), coins(MAX_ARMS));
    assert_refused_at_once(with_confidence(0.1), coins(MAX_ARMS + 1));
    assert_refused_at_once(TopTwo::new(0.1).top(5), coins(MAX_ARMS));
    let scores = from_examples(2, MAX_EXAMPLES + 1, |_, _| true);
    assert_refused_at_once(PairedHalving::new(100), scores);
}

#[test]
fn a_bound_with_too_many_terms_is_refused() {
    const ARMS: usize = 40_000;
    let rounds = (2..=ARMS).rev().map(|survivors| Round {
        survivors,
        pulls: 1,
    });
    let fresh = Schedule::new(rounds.collect::<Vec<_>>(), 1).unwrap();
    let gaps = Gaps::new(&vec![0.5; ARMS]).unwrap();
    for schedule in [fresh.clone(), fresh.reuse_samples()] {
        assert!(matches!(
            schedule.error_bound(&gaps, 0.5),
            Err(Error::TooLarge { .. })
        ));
    }
}

#[test]
fn no_range_admits_a_reward_past_the_largest_magnitude() {
    let domain = Domain::of(Some(RewardModel::Bounded {
        low: f64::NEG_INFINITY,
        high: f64::MAX,
    }));
    assert!(
        domain.contains(-1e100) && !domain.contains(1e101) && !domain.contains(f64::NEG_INFINITY)
    );
}
