//! Evaluators, reward checks, models and directions.

use crate::support::{cases, rng};
use bestarm::arm::{Bernoulli, Constant, Finite, Gaussian, Sampled};
use bestarm::prelude::*;
use bestarm::{Error, MAX_ARMS, RewardModel};
use proptest::prelude::*;
use rand::RngExt;

fn halve(mut instance: impl Instance) -> bestarm::Result<Outcome> {
    SequentialHalving::new(600).run(&mut instance, &mut rng(0))
}

fn message<T: std::fmt::Debug>(result: bestarm::Result<T>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn every_reward_type_is_accepted() {
    assert_eq!(halve(from_fn(3, |arm| arm == 1)).unwrap().best(), 1);
    assert_eq!(halve(from_fn(3, |arm| arm as f32)).unwrap().best(), 2);
    assert_eq!(halve(from_fn(3, |arm| -(arm as i8))).unwrap().best(), 0);
    assert_eq!(
        halve(from_fn(3, |arm| arm as u128 * 7)).unwrap().mean(2),
        Some(14.0)
    );
}

#[test]
fn slices_arrays_vectors_and_mixtures_are_instances() {
    let mut coins = [0.1, 0.9].map(|p| Bernoulli::new(p).unwrap());
    let expected = halve(coins).unwrap();
    assert_eq!(expected.best(), 1);
    assert_eq!(halve(coins.to_vec()).unwrap(), expected);
    assert_eq!(halve(&mut coins[..]).unwrap(), expected);
    assert_eq!(halve(coins.map(Arm::boxed)).unwrap(), expected);

    let mixed = vec![
        coins[1].boxed(),
        Gaussian::new(1.0, 0.1).unwrap().boxed(),
        Constant::new(2.0).unwrap().boxed(),
        Sampled::new(rand_distr::Poisson::new(5.0).unwrap()).boxed(),
        Finite::from_counts([(0.0, 1), (3.0, 1)]).unwrap().boxed(),
    ];
    assert_eq!(halve(mixed).unwrap().selected(), [3]);
}

#[test]
fn a_bad_reward_names_the_arm_and_the_value() {
    for (bad, shown) in [
        (f64::NAN, "NaN"),
        (f64::INFINITY, "inf"),
        (-1e200, "-1e200"),
    ] {
        for bad_pull in [1, 30] {
            let mut pulls = 0;
            let evaluator = from_fn(3, |arm| {
                pulls += usize::from(arm == 2);
                if arm == 2 && pulls == bad_pull {
                    bad
                } else {
                    0.5
                }
            });
            assert!(
                message(halve(evaluator)).starts_with(&format!("arm 2 gave the reward {shown},"))
            );
        }
    }
    let costs = from_fn(2, |arm| [3, 11][arm]).minimize().bounded(0.0, 10.0);
    assert_eq!(
        message(halve(costs)),
        "arm 1 gave the reward 11.0, but rewards must be numbers from 0.0 to 10.0"
    );
}

#[test]
fn a_batch_cannot_hide_a_reward_outside_the_model() {
    let finite = |counts: &[(f64, u64)]| vec![Finite::from_counts(counts.to_vec()).unwrap(); 2];
    let results = [
        halve(finite(&[(0.0, 9), (5.0, 1)]).binary()),
        halve(finite(&[(0.0, 5), (0.5, 1), (1.0, 5)]).binary()),
        halve(
            Bandit::gaussian(&[0.5, 0.5], 0.4)
                .unwrap()
                .bounded(0.0, 1.0),
        ),
        halve(Bandit::bernoulli(&[0.1, 0.2]).unwrap().bounded(0.0, 0.9)),
        halve([Constant::new(2.0).unwrap(); 2].binary()),
        halve(from_fn(2, |arm| arm == 1).bounded(0.5, 1.0)),
    ];
    for result in results {
        assert!(
            matches!(result, Err(Error::InvalidReward { .. })),
            "{result:?}"
        );
    }
}

#[test]
fn domains_end_exactly_at_their_ends() {
    let domain = |problem: Problem| bestarm::confidence::Domain::of(problem.model());
    for (low, high) in [
        (0.0, 1.0),
        (-0.0, 1e-90),
        (-25.0, -0.0),
        (-1.0, 0.0),
        (1e12, 1e12 + 1.0),
    ] {
        let range = domain(Problem::bounded(1, low, high));
        let ends = domain(Problem::new(1).with_model(RewardModel::TwoValued { low, high }));
        let near = [
            low.next_down(),
            low,
            low.next_up(),
            high.next_down(),
            high,
            high.next_up(),
        ];
        for reward in
            near.into_iter()
                .chain([0.0, -0.0, f64::NAN, -f64::NAN, f64::INFINITY, f64::MIN])
        {
            assert_eq!(range.contains(reward), (low..=high).contains(&reward));
            assert_eq!(ends.contains(reward), reward == low || reward == high);
        }
    }
}

#[test]
fn an_evaluators_error_is_the_source() {
    let failing = try_from_fn(3, |arm| ["1", "2", "x"][arm].parse::<i32>());
    let Err(Error::Evaluator { arm: 2, source, .. }) = halve(failing) else {
        panic!("wrong result")
    };
    assert!(source.is::<std::num::ParseIntError>());
}

#[test]
fn an_instance_outlives_a_bad_reward_and_names_an_earlier_panic() {
    let mut rewards = [1.0, f64::NAN].into_iter().chain([2.0; 600]);
    let mut instance = from_fn(2, |_| rewards.next().expect("another reward")).stationary();
    assert!(message(halve(&mut instance)).contains("NaN"));
    assert_eq!(halve(&mut instance).unwrap().means(), [Some(2.0); 2]);
    let exhausted = std::panic::AssertUnwindSafe(|| halve(&mut instance));
    assert!(std::panic::catch_unwind(exhausted).is_err());
    assert!(message(halve(&mut instance)).contains("panicked"));
}

#[test]
fn bad_instances_name_the_cause() {
    assert!(message(Bandit::bernoulli(&[])).contains("no arms"));
    assert!(message(halve(from_fn(0, |_| 0))).contains("no arms"));
    assert!(message(halve(from_fn(MAX_ARMS + 1, |_| 0))).contains("too many arms"));
    assert!(message(Bandit::bernoulli(&[0.5, 1.2])).contains("but is 1.2"));
    assert!(message(Bandit::gaussian(&[0.5], 0.0)).starts_with("sigma"));
    assert!(message(Finite::from_counts([(1.0, 0)])).contains("at least one observation"));
    assert!(message(Finite::from_counts([(1.0, u64::MAX), (2.0, 5)])).contains("too many"));
    assert!(
        message(halve(from_fn(2, |_| 0).bounded(1.0, 0.0))).contains("width of the reward range")
    );
    assert!(message(from_fn(2, |_| 0).pull(2, &mut rng(0))).contains("no arm 2"));
}

#[test]
fn a_replay_infers_its_model() {
    let model = |values: [f64; 2]| {
        let arms = values.map(|value| Finite::from_counts([(0.0, 1), (value, 1)]).unwrap());
        Bandit::replay(arms.to_vec())
            .unwrap()
            .problem()
            .model()
            .unwrap()
    };
    assert_eq!(model([1.0, 0.0]), RewardModel::BINARY);
    assert_eq!(
        model([1.0, 0.5]),
        RewardModel::Bounded {
            low: 0.0,
            high: 1.0
        }
    );
    assert_eq!(
        model([-25.0, -1.0]),
        RewardModel::Bounded {
            low: -25.0,
            high: 0.0
        }
    );
}

#[test]
fn impossible_totals_are_refused() {
    for result in [
        Summary::new(5, 0.0, -1.0),
        Summary::new(1, 0.0, 1.0),
        Summary::new(0, 1.0, 0.0),
        Summary::new(5, f64::NAN, 1.0),
        Summary::binary(4, 3),
    ] {
        assert!(matches!(result, Err(Error::ImpossibleSummary { .. })));
    }
    let totals = Summary::new(4, 2.5, 3.0).unwrap();
    assert_eq!((totals.sum(), totals.variance()), (10.0, 3.0));
    for (successes, mean) in [(1, 0.25), (3, 0.75)] {
        let coins = Summary::binary(successes, 4).unwrap();
        assert_eq!((coins.mean(), coins.variance()), (mean, 0.25));
    }
}

#[test]
fn a_large_offset_costs_no_accuracy() {
    let mut pulls = 0;
    let alternating = from_fn(4, |arm| {
        pulls += 1;
        1e12 + f64::from(pulls % 2) + 2.0 * arm as f64
    });
    let outcome = SequentialHalving::new(800)
        .run(&mut { alternating }, &mut rng(0))
        .unwrap();
    let winner = outcome.summary(3).unwrap();
    assert_eq!(
        (winner.count(), winner.mean(), winner.sum_of_squares()),
        (300, 1e12 + 6.5, 75.0)
    );
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn minimising_mirrors_maximising_in_any_order_of_adapters(arms in 1..20_usize, seed: u64) {
        let costs = |sign: f64| {
            let mut noise = rng(seed);
            from_fn(arms, move |arm| sign * f64::from(noise.random_range(0..=3 + arm as u8 % 5)))
        };
        let minimised = halve(costs(1.0).minimize().bounded(0.0, 7.0)).unwrap();
        prop_assert_eq!(&minimised, &halve(costs(1.0).bounded(0.0, 7.0).minimize()).unwrap());
        let maximised = halve(costs(-1.0).bounded(-7.0, 0.0)).unwrap();
        prop_assert_eq!(minimised.ranking(), maximised.ranking());
        prop_assert_eq!(minimised.counts(), maximised.counts());
        let mirrored: Vec<_> = maximised.means().iter().map(|mean| mean.map(|mean| -mean)).collect();
        prop_assert_eq!(minimised.means(), mirrored);
    }
}
