//! Crossing rates and values of the confidence sequences.

use crate::support::{assert_rate_at_most, rng, significantly_above};
use approx::assert_relative_eq;
use bestarm::concentration::{hoeffding_radius, iterated_log_radius};
use bestarm::confidence::{ConfidenceSequence, NormalMixture};
use bestarm::{RewardModel, Summary};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Rng;

const DELTA: f64 = 0.2;
const STREAMS: u64 = 500;
const UNIT: RewardModel = RewardModel::Bounded {
    low: 0.0,
    high: 1.0,
};

fn normal(rng: &mut Rng) -> f64 {
    rng.sample(rand_distr::StandardNormal)
}

/// The streams in which the interval ever misses `mean`.
fn crossings(
    fresh: bestarm::Result<ConfidenceSequence>,
    mean: f64,
    reward: fn(&mut Rng) -> f64,
) -> u64 {
    let (fresh, mut rng) = (fresh.unwrap(), rng(1));
    let mut crosses = || {
        let mut sequence = fresh.clone();
        (0..400).any(|_| {
            sequence.push(reward(&mut rng)).unwrap();
            !sequence.interval().contains(mean)
        })
    };
    (0..STREAMS).filter(|_| crosses()).count() as u64
}

#[test]
fn the_classical_sequences_hold() {
    let sequences = [
        ConfidenceSequence::hoeffding(DELTA, 1.0),
        ConfidenceSequence::iterated_logarithm(DELTA, 1.0),
        ConfidenceSequence::normal_mixture(30, DELTA, 1.0),
    ];
    for sequence in sequences {
        assert_rate_at_most(crossings(sequence, 0.0, normal), STREAMS, DELTA);
    }
}

#[test]
fn every_model_holds_and_uses_a_good_part_of_delta() {
    let sequence = |model| ConfidenceSequence::new(model, DELTA);
    let all = [
        crossings(
            sequence(RewardModel::SubGaussian { sigma: 1.0 }),
            0.0,
            normal,
        ),
        crossings(sequence(RewardModel::Gaussian), 1e9, |rng| {
            1e9 + 1e-3 * normal(rng)
        }),
        crossings(sequence(RewardModel::BINARY), 0.5, |rng| {
            rng.random_bool(0.5).into()
        }),
        crossings(sequence(RewardModel::BINARY), 0.01, |rng| {
            rng.random_bool(0.01).into()
        }),
        crossings(sequence(UNIT), 0.5, |rng| rng.random()),
        crossings(sequence(UNIT), 0.118, |rng| {
            if rng.random_bool(0.02) { 1.0 } else { 0.1 }
        }),
    ];
    for crossed in all {
        assert_rate_at_most(crossed, STREAMS, DELTA);
    }
    // These three streams are long enough for the stakes that carry most of the weight.
    assert!(all[..3].iter().all(|&crossed| crossed >= 15), "{all:?}");
}

#[test]
fn an_understated_scale_fails() {
    let sequence = ConfidenceSequence::new(RewardModel::SubGaussian { sigma: 0.7 }, DELTA);
    assert!(significantly_above(
        crossings(sequence, 0.0, normal),
        STREAMS,
        DELTA
    ));
}

#[test]
fn the_one_sided_boundary_holds() {
    let boundary = NormalMixture::one_sided(DELTA, 30.0).unwrap();
    let heights: Vec<f64> = (1..1_000)
        .map(|count| boundary.at(count.into()).unwrap())
        .collect();
    let mut rng = rng(1);
    let mut crosses = || {
        let mut sum = 0.0;
        heights.iter().any(|&height| {
            sum += normal(&mut rng);
            sum >= height
        })
    };
    let crossed = (0..2_000).filter(|_| crosses()).count() as u64;
    assert_rate_at_most(crossed, 2_000, DELTA);
    assert!(significantly_above(crossed, 2_000, DELTA / 2.0));
}

#[test]
fn normal_mixtures_match_confseq() {
    let at_250 = |boundary: bestarm::Result<NormalMixture>| boundary.unwrap().at(250.0).unwrap();
    assert_relative_eq!(
        at_250(NormalMixture::two_sided(0.05, 250.0)),
        47.990_867_92,
        epsilon = 1e-7
    );
    assert_relative_eq!(
        at_250(NormalMixture::one_sided(0.05, 250.0)),
        43.735_420_8,
        epsilon = 1e-6
    );
}

#[test]
fn classical_widths_are_their_radii() {
    let radius = |sequence: bestarm::Result<ConfidenceSequence>| {
        let mut sequence = sequence.unwrap();
        sequence
            .push_summary(&Summary::new(250, 7.0, 1.0).unwrap())
            .unwrap();
        sequence.interval().width() / 2.0
    };
    let pairs = [
        (
            ConfidenceSequence::hoeffding(0.05, 2.0),
            hoeffding_radius(250, 0.05, 2.0).unwrap(),
        ),
        (
            ConfidenceSequence::iterated_logarithm(0.05, 2.0),
            iterated_log_radius(250, 0.025, 2.0).unwrap(),
        ),
        (
            ConfidenceSequence::normal_mixture(250, 0.05, 2.0),
            2.0 * 47.990_867_92 / 250.0,
        ),
    ];
    for (sequence, expected) in pairs {
        assert_relative_eq!(radius(sequence), expected, max_relative = 1e-8);
    }
}

#[test]
fn a_stream_only_narrows_and_allocates_nothing() {
    let (mut sequence, mut rng) = (ConfidenceSequence::new(UNIT, 1e-6).unwrap(), rng(1));
    let stream = || {
        for _ in 0..2_000 {
            let before = sequence.interval();
            sequence.push(rng.random()).unwrap();
            let (after, alone) = (
                sequence.interval(),
                UNIT.interval(&sequence.summary(), 1e-6).unwrap(),
            );
            assert!(before.low <= after.low && after.high <= before.high);
            assert!(after.width() <= 1.01 * alone.width());
        }
    };
    assert_eq!(allocation_counter::measure(stream).count_total, 0);
    assert!(sequence.is_consistent());
}

#[test]
fn a_mean_that_moves_is_noticed() {
    let mut sequence = ConfidenceSequence::new(RewardModel::BINARY, 0.05).unwrap();
    (0..1_000).for_each(|count| sequence.push((count >= 100).into()).unwrap());
    assert!(!sequence.is_consistent() && sequence.interval().contains(0.9));
}

#[test]
fn a_bad_reward_changes_nothing() {
    let mut sequence = ConfidenceSequence::new(RewardModel::BINARY, 0.05).unwrap();
    sequence.push(1.0).unwrap();
    let before = (sequence.interval(), sequence.summary());
    for reward in [f64::NAN, f64::INFINITY, 0.5, -1.0] {
        assert!(
            sequence
                .push(reward)
                .unwrap_err()
                .to_string()
                .contains(&format!("{reward:?}"))
        );
    }
    assert!(
        sequence
            .push_summary(&Summary::new(4, 2.0, 0.0).unwrap())
            .is_err()
    );
    assert_eq!((sequence.interval(), sequence.summary()), before);
}

#[test]
fn intervals_are_sharp_at_tiny_rates_and_huge_counts() {
    let trials = 1 << 53;
    let none = RewardModel::BINARY
        .interval(&Summary::binary(0, trials).unwrap(), 0.05)
        .unwrap();
    assert!(
        none.low == 0.0 && (3.7..12.0).contains(&(none.high * trials as f64)),
        "{none:?}"
    );
    for model in [RewardModel::BINARY, UNIT] {
        let few = model
            .interval(&Summary::binary(100, trials).unwrap(), 0.05)
            .unwrap();
        let (low, high) = (few.low * trials as f64, few.high * trials as f64);
        assert!(
            (64.0..76.0).contains(&low) && (129.0..145.0).contains(&high),
            "{low} {high}"
        );
    }
}
