//! Certificates and checks from totals alone.

use crate::support::{assert_rate_at_most, rng};
use bestarm::confidence::Certifier;
use bestarm::{Error, RewardModel, Summary};
use rand::RngExt;

const STARS: RewardModel = RewardModel::Bounded {
    low: 1.0,
    high: 5.0,
};

#[test]
fn impossible_totals_are_refused() {
    let check = |model: RewardModel, count, mean, variance| {
        model.check_summary(&Summary::new(count, mean, variance).unwrap())
    };
    let impossible = [
        check(STARS, 10, 5.1, 0.0),
        check(STARS, 10, 0.9, 0.0),
        check(STARS, 10, 4.9, 1.0),
        check(RewardModel::BINARY, 10, 0.25, 0.25 * 0.75 / 0.9),
        check(RewardModel::BINARY, 10, 0.5, 0.1),
        check(RewardModel::BINARY, 1_000_000_000, 1e-7, 0.0),
        // A mean of 1 allows a variance of 999 at most.
        check(
            RewardModel::Bounded {
                low: 0.0,
                high: 1e3,
            },
            1_000_000,
            1.0,
            1e3,
        ),
    ];
    for result in impossible {
        assert!(
            matches!(result, Err(Error::ImpossibleSummary { .. })),
            "{result:?}"
        );
    }
    check(STARS, 2, 3.0, 8.0).unwrap();
    check(STARS, 0, 0.0, 0.0).unwrap();
    check(RewardModel::BINARY, 3, 0.333_333, 0.333_333).unwrap();
    check(RewardModel::BINARY, 3_000, 0.333_333, 0.222_296).unwrap();
    check(RewardModel::BINARY, 300_000, 0.999_997, 3.333_33e-6).unwrap();
    check(RewardModel::Gaussian, 5, -1e90, 1e90).unwrap();
}

#[test]
fn real_totals_are_accepted() {
    let mut rng = rng(1);
    for (low, high) in [
        (0.0, 1.0),
        (-25.0, 0.1),
        (1e9, 1e9 + 0.3),
        (1e13, 1e13 + 1.0),
        (0.0, 1e-90),
    ] {
        for rate in [0.0, 0.003, 0.5, 0.997, 1.0] {
            let rewards: Vec<f64> = (0..1_000)
                .map(|_| if rng.random_bool(rate) { high } else { low })
                .collect();
            let summary = Summary::of(&rewards).unwrap();
            RewardModel::TwoValued { low, high }
                .check_summary(&summary)
                .unwrap();
            RewardModel::Bounded { low, high }
                .check_summary(&summary)
                .unwrap();
        }
    }
}

#[test]
fn leaders_have_to_be_distinct_arms() {
    let arms = [Summary::EMPTY; 3];
    let certifier = Certifier::new(STARS, 0.1);
    for leaders in [&[][..], &[3], &[1, 1], &[0, 1, 2, 0]] {
        assert!(certifier.certifies(&arms, leaders, 0.0).is_err());
    }
    assert!(certifier.certifies(&arms, &[2, 0, 1], 0.0).unwrap());
    assert!(!certifier.certifies(&arms, &[2], 3.9).unwrap());
}

#[test]
fn an_unseen_arm_is_bounded_by_the_range() {
    let arms = [Summary::binary(900, 1_000).unwrap(), Summary::EMPTY];
    let certifier = Certifier::new(RewardModel::BINARY, 0.1);
    assert!((0.12..0.16).contains(&certifier.least_epsilon(&arms, &[0]).unwrap()));
    assert!((0.92..0.95).contains(&certifier.least_epsilon(&arms, &[1]).unwrap()));
}

#[test]
fn no_delta_certifies_a_leader_that_trails() {
    let [low, high] = [0.0, 9.0].map(|mean| Summary::new(100, mean, 1.0).unwrap());
    let normal = Certifier::new(RewardModel::SubGaussian { sigma: 1.0 }, 0.5);
    assert!(!normal.certifies(&[low, high], &[0], 8.0).unwrap());
}

#[test]
fn a_constant_arm_is_as_hard_to_settle_as_one_with_the_noise_of_its_rival() {
    let epsilon = |count: u64, variance: f64| {
        let arms = [(50, 0.3, 4.0), (count, 0.0, variance)]
            .map(|(count, mean, variance)| Summary::new(count, mean, variance).unwrap());
        (Certifier::new(RewardModel::Gaussian, 0.1).least_epsilon(&arms, &[0])).unwrap()
    };
    approx::assert_relative_eq!(
        epsilon(20, 0.0),
        epsilon(20, 4.0 * 20.0 / 19.0),
        max_relative = 1e-3
    );
    assert_eq!(epsilon(1, 0.0), f64::INFINITY);
}

/// The reference has only the closest challenger beside hopeless ones, so each of its pairs is tested.
#[test]
fn with_many_leaders_the_epsilon_is_never_below_that_of_all_pairs_and_is_close() {
    let (top, arms) = (100, 200);
    let certifier = Certifier::new(RewardModel::SubGaussian { sigma: 1.0 }, 0.05);
    let (leaders, hopeless) = (
        Vec::from_iter(0..top),
        Summary::new(1 << 20, -9.0, 1.0).unwrap(),
    );
    for (spread, most) in [(0.0, 1.25), (1.0, 1.001)] {
        let mean = |arm: usize| -spread * arm as f64 / arms as f64;
        let totals =
            Vec::from_iter((0..arms).map(|arm| Summary::new(400, mean(arm), 1.0).unwrap()));
        let mut alone = totals.clone();
        alone[top + 1..].fill(hopeless);
        let exact = certifier.least_epsilon(&alone, &leaders).unwrap();
        let found = certifier.least_epsilon(&totals, &leaders).unwrap();
        assert!((0.999..most).contains(&(found / exact)), "{found} {exact}");
        assert!(certifier.certifies(&totals, &leaders, found).unwrap());
        assert!(
            !certifier
                .certifies(&totals, &leaders, 0.999 * found)
                .unwrap()
        );
    }
}

/// Two tied coins, where each arm's totals stop at the moment most misleading for it.
#[test]
fn per_arm_order_survives_the_worst_delays() {
    let mut rng = rng(1);
    let certifier = Certifier::new(RewardModel::BINARY, 0.2).per_arm_order();
    let mut luckiest = |sign: f64| {
        let (mut successes, mut best) = (0, (f64::MIN, Summary::EMPTY));
        for count in 1..=2_000 {
            successes += u64::from(rng.random_bool(0.5));
            let luck =
                sign * (2.0 * successes as f64 - count as f64) / (count as f64 + 10.0).sqrt();
            if luck > best.0 {
                best = (luck, Summary::binary(successes, count).unwrap());
            }
        }
        best.1
    };
    let fooled = (0..1_500).filter(|_| {
        certifier
            .certifies(&[luckiest(1.0), luckiest(-1.0)], &[0], 0.0)
            .unwrap()
    });
    let fooled = fooled.count() as u64;
    assert!(fooled > 0);
    assert_rate_at_most(fooled, 1_500, 0.2);
}
