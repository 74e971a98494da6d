//! Normal rewards of unknown variance, where an arm's own variance misleads.

use crate::support::{assert_rate_at_most, rng};
use bestarm::prelude::*;
use bestarm::strategy::Strategy;
use bestarm::strategy::sampling::TopTwoSampling;
use bestarm::strategy::stopping::EvidenceRule;
use rand::RngExt;

/// `reward` gets the arm, how often it was pulled before, and a standard normal draw.
fn run(arms: usize, seed: u64, mut reward: impl FnMut(usize, u64, f64) -> f64) -> Outcome {
    let (mut counts, mut noise) = (vec![0; arms], rng(!seed));
    let instance = from_fn(arms, |arm| {
        counts[arm] += 1;
        reward(
            arm,
            counts[arm] - 1,
            noise.sample(rand_distr::StandardNormal),
        )
    });
    let strategy = Strategy::new(TopTwoSampling::new(), EvidenceRule::new(0.01)).max_pulls(5_000);
    strategy
        .run(&mut instance.gaussian(), &mut rng(seed))
        .unwrap()
}

#[test]
fn a_constant_arm_is_settled_in_a_few_pulls() {
    for seed in 0..20 {
        let trails = run(3, seed, |arm, _, noise| {
            [50.0 + noise, 40.0 + noise, 0.0][arm]
        });
        let leads = run(3, seed, |arm, _, noise| [50.0, 40.0 + noise, noise][arm]);
        for (outcome, most) in [(trails, 100), (leads, 400)] {
            assert_eq!(outcome.certified(), Some(0));
            assert!(outcome.pulls() < most, "{} of {most}", outcome.pulls());
        }
    }
    assert_eq!(run(2, 1, |arm, _, _| arm as f64).certified(), Some(1));
    assert_eq!(run(2, 1, |_, _, _| 1.0).stop_reason(), StopReason::PullCap);
}

#[test]
fn the_best_arm_is_pulled_again_after_two_low_rewards_close_together() {
    for (seed, closeness) in (0..30).zip([1e-2, 1e-3, 0.0].into_iter().cycle()) {
        let outcome = run(3, seed, |arm, before, noise| match (arm, before) {
            (0, 0 | 1) => -1.0 + closeness * before as f64,
            (0, _) => 1.0 + noise,
            _ => noise,
        });
        assert_eq!(outcome.certified(), Some(0), "{seed}");
    }
}

/// Such rewards are not normal, so nothing is promised. But an arm with no order yet must not pass
/// for a constant one.
#[test]
fn revenue_before_its_first_order_is_not_taken_for_a_constant() {
    let errs = |&seed: &u64| {
        let revenue = |arm: usize, _, noise: f64| f64::from(noise > [2.0, 1.9][arm]) * 100.0;
        run(2, seed, revenue).certified() == Some(0)
    };
    assert_rate_at_most((0..200).filter(errs).count() as u64, 200, 0.01);
}
