//! Right answers at the edges: rates, deltas, offsets, scales, ties and sizes.

use crate::support::{assert_rate, assert_rate_at_most, rng};
use bestarm::arm::{Constant, Finite};
use bestarm::instance::Modelled;
use bestarm::prelude::*;
use bestarm::strategy::{Strategy, sampling::TopTwoSampling, stopping::EvidenceRule};
use bestarm::{DEFAULT_MAX_PULLS, Error, MAX_PULLS, RewardModel};
use rand::RngExt;

fn run(algorithm: impl Algorithm, mut instance: impl Modelled) -> Outcome {
    algorithm.run(&mut instance, &mut rng(1)).unwrap()
}

#[test]
fn rates_near_zero_and_one() {
    let algorithm = with_confidence(1e-6).max_pulls(MAX_PULLS);
    for rate in [1e-3, 1e-7, 1e-12] {
        let rare = run(
            algorithm,
            Bandit::bernoulli(&[rate, 2.0 * rate, 0.0]).unwrap(),
        );
        let common = run(
            algorithm,
            Bandit::bernoulli(&[1.0 - 2.0 * rate, 1.0 - rate]).unwrap(),
        );
        for outcome in [rare, common] {
            assert_eq!(outcome.certified(), Some(1));
            assert!(outcome.pulls() as f64 * rate < 800.0, "{}", outcome.pulls());
        }
    }
}

/// An arm that starts with only zeros, or only ones, still gets its pulls.
#[test]
fn a_tie_at_the_end_of_the_range_is_not_a_trap() {
    for (means, seed) in [[0.0, 0.1], [0.9, 1.0]].into_iter().cycle().zip(0..200) {
        let outcome =
            with_confidence(1e-6).run(&mut Bandit::bernoulli(&means).unwrap(), &mut rng(seed));
        assert!(outcome.unwrap().pulls() < 3_000);
    }
}

#[test]
fn tiny_deltas_cost_what_the_lower_bound_says() {
    for delta in [1e-100, f64::MIN_POSITIVE, 5e-324] {
        let outcome = run(
            with_confidence(delta),
            Bandit::gaussian(&[0.0, 0.1], 1.0).unwrap(),
        );
        assert_eq!(outcome.certified(), Some(1));
        let least = 800.0 * -delta.ln();
        assert!(
            (0.6..1.5).contains(&(outcome.pulls() as f64 / least)),
            "{}",
            outcome.pulls()
        );
    }
}

/// Scales that are powers of two change no digits, so the whole trace has to be the same.
#[test]
fn units_and_offsets_change_nothing() {
    let trace = |offset: f64, scale: f64, model: fn(f64, f64) -> RewardModel| {
        let (mut noise, model) = (rng(2), model(offset, scale));
        let top = if matches!(model, RewardModel::TwoValued { .. }) {
            1
        } else {
            64
        };
        let scores = from_fn(3, |arm| {
            let level = (0..top)
                .filter(|_| noise.random_bool([0.40, 0.45, 0.42][arm]))
                .count();
            offset + scale * level as f64 / f64::from(top)
        });
        let outcome = run(
            Strategy::new(
                TopTwoSampling::new(),
                EvidenceRule::new(1e-6).epsilon(scale / 128.0),
            ),
            bestarm::instance::Declared::new(scores, model),
        );
        assert_eq!(outcome.certified(), Some(1));
        outcome.pulls() as f64
    };
    let models: [fn(f64, f64) -> RewardModel; 4] = [
        |low, width| RewardModel::TwoValued {
            low,
            high: low + width,
        },
        |low, width| RewardModel::Bounded {
            low,
            high: low + width,
        },
        |_, width| RewardModel::SubGaussian {
            sigma: width / 16.0,
        },
        |_, _| RewardModel::Gaussian,
    ];
    for model in models {
        let plain = trace(0.0, 1.0, model);
        for (offset, scale) in [
            (0.0, 2_f64.powi(-300)),
            (0.0, 2_f64.powi(300)),
            (2_f64.powi(44), 1.0),
            (-25.0, 32.0),
        ] {
            assert_eq!(trace(offset, scale, model), plain, "{offset} {scale}");
        }
    }
}

#[test]
fn costs_from_minus_25_to_0_are_minimised_in_their_own_units() {
    let arms = |sign: f64| {
        let arm = |rare: u64| {
            Finite::from_counts([(0.0, 50), (sign * 5.0, 40), (sign * 25.0, rare)]).unwrap()
        };
        [arm(10), arm(20), arm(5)]
    };
    let algorithm = with_confidence(1e-6);
    assert_eq!(
        run(algorithm, arms(-1.0).bounded(-25.0, 0.0)).certified(),
        Some(2)
    );
    let worst = run(algorithm, arms(-1.0).bounded(-25.0, 0.0).minimize());
    assert_eq!(worst.certified(), Some(1));
    assert!(worst.intervals(1e-6).unwrap()[1].contains(-700.0 / 110.0));

    let trace = |sign: f64| {
        let mut noise = rng(3);
        from_fn(3, move |arm| {
            sign * noise.random_range(0.0..20.0 + 2.0 * arm as f64)
        })
    };
    let costs = run(algorithm, trace(-1.0).minimize().bounded(-25.0, 0.0));
    assert_eq!(
        costs.counts(),
        run(algorithm, trace(1.0).bounded(0.0, 25.0)).counts()
    );
}

#[test]
fn constant_equal_arms_end_at_the_cap() {
    let arms = || [Constant::new(1.0).unwrap(), Constant::new(1.0).unwrap()];
    let algorithm = with_confidence(0.2);
    let outcomes = [
        run(algorithm, arms().binary()),
        run(algorithm, arms().bounded(0.0, 3.0)),
        run(algorithm, arms().subgaussian(1e-100)),
        run(algorithm, arms().gaussian()),
        TopTwo::new(0.2)
            .run(&mut arms().binary(), &mut rng(1))
            .unwrap(),
    ];
    for outcome in outcomes {
        assert_eq!(
            (outcome.stop_reason(), outcome.certified()),
            (StopReason::PullCap, None)
        );
        assert_eq!(outcome.pulls(), DEFAULT_MAX_PULLS);
    }
}

#[test]
fn tied_coins_end_at_the_cap_or_win_equally_often() {
    let (mut coins, mut rng) = (Bandit::bernoulli(&[0.5; 4]).unwrap(), rng(1));
    let mut outcomes = |algorithm: WithConfidence, runs| -> Vec<Outcome> {
        (0..runs)
            .map(|_| algorithm.run(&mut coins, &mut rng).unwrap())
            .collect()
    };
    let exact = outcomes(with_confidence(0.01), 100);
    assert_rate_at_most(
        exact
            .iter()
            .filter(|run| run.stop_reason() != StopReason::PullCap)
            .count() as u64,
        100,
        0.02,
    );
    let tolerant = outcomes(with_confidence(0.2).epsilon(0.5), 6_000);
    for arm in 0..4 {
        assert_rate(
            tolerant
                .iter()
                .filter(|run| run.certified() == Some(arm))
                .count() as u64,
            6_000,
            0.25,
        );
    }
}

#[test]
fn any_two_of_three_tied_best_arms_are_certified() {
    let mut means = vec![0.6; 40];
    (means[3], means[17], means[31], means[8]) = (0.87, 0.87, 0.87, 0.84);
    let coins = Bandit::bernoulli(&means).unwrap();
    let published = TopTwo::new(1e-6)
        .top(2)
        .epsilon(0.02)
        .run(&mut coins.clone(), &mut rng(1))
        .unwrap();
    for outcome in [
        run(with_confidence(1e-6).top(2).epsilon(0.02), coins),
        published,
    ] {
        let top = outcome.selected();
        assert!(outcome.is_certified() && top.len() == 2 && top[0] != top[1]);
        assert!(top.iter().all(|&arm| means[arm] == 0.87));
    }
}

/// A lucky bad arm among the leaders has to be found out while the good arms tie.
#[test]
fn the_top_arms_may_tie_with_each_other() {
    let (mut arms, mut rng) = (
        Bandit::gaussian(&[0.3, 0.0, 0.3], 1.0)
            .unwrap()
            .stationary(),
        rng(1),
    );
    let algorithm = with_confidence(0.2).top(2).max_pulls(100_000);
    assert!((0..1_000).all(|_| { algorithm.run(&mut arms, &mut rng).unwrap().is_certified() }));
}

#[test]
fn all_but_the_worst_cost_about_as_much_as_the_best() {
    let pulls = |sign: f64, top| {
        let means: Vec<f64> = (0..200).map(|arm| sign * f64::from(arm.min(1))).collect();
        run(
            // The tolerance has both questions settled by totals.
            with_confidence(0.01).top(top).epsilon(1e-9),
            Bandit::gaussian(&means, 1.0).unwrap().stationary(),
        )
        .pulls() as f64
    };
    assert!((0.5..2.0).contains(&(pulls(1.0, 199) / pulls(-1.0, 1))));
}

#[test]
fn a_perfect_leader_needs_little_from_the_others() {
    let outcome = run(
        with_confidence(0.05).epsilon(0.01),
        Bandit::bernoulli(&[1.0; 100]).unwrap().stationary(),
    );
    assert!(
        outcome.is_certified() && outcome.pulls() < 2_000,
        "{}",
        outcome.pulls()
    );
}

#[test]
fn trivial_questions_take_few_pulls() {
    let coins = |arms| Bandit::bernoulli(&vec![0.5; arms]).unwrap();
    assert_eq!(run(with_confidence(0.1), coins(1)).pulls(), 0);
    assert_eq!(run(with_confidence(0.1).top(3), coins(3)).pulls(), 0);
}

#[test]
fn bad_settings_are_named() {
    let error = |algorithm: WithConfidence, arms| {
        algorithm
            .run(&mut from_fn(arms, |_| true).binary(), &mut rng(1))
            .unwrap_err()
            .to_string()
    };
    assert!(error(with_confidence(1.0), 2).contains("delta"));
    assert!(error(with_confidence(0.1).epsilon(-1.0), 2).contains("epsilon"));
    assert!(error(with_confidence(0.1).top(3), 2).contains("top"));
    assert!(error(with_confidence(0.1).max_pulls(2), 3).contains("least that works is 3"));
    let many = TopTwo::new(0.1)
        .top(10_000)
        .start(Problem::binary(20_000).setting().unwrap(), 1);
    assert!(many.unwrap_err().to_string().contains("too many pairs"));
    let unknown_scale = TopTwo::new(0.1).run(&mut from_fn(2, |_| 0.0).gaussian(), &mut rng(1));
    assert!(matches!(unknown_scale, Err(Error::ModelRequired { .. })));
    let no_model = with_confidence(0.1).start(Problem::new(2).setting().unwrap(), 1);
    assert!(matches!(no_model, Err(Error::ModelRequired { .. })));
}
