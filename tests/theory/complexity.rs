use bestarm::complexity::{Gaps, logbar};
use bestarm::concentration::RewardFamily::{self, Bernoulli, Gaussian};
use proptest::prelude::*;

use crate::concentration::coin;
use crate::{FIVE_COINS, FOUR_COINS, assert_matches, assert_refused, gaps, support};

#[test]
fn hardness_matches_references() {
    let check = |means: &[f64], h, h1, h2| {
        let hardness = gaps(means).hardness();
        assert_matches(hardness.h, h);
        assert_matches(hardness.h1, h1);
        assert_matches(hardness.h2, h2);
    };
    check(&[1.0, 0.0], 1.0, 2.0, 2.0);
    check(
        &FOUR_COINS,
        704.0816326530614,
        1104.0816326530617,
        800.0000000000003,
    );
    check(
        &FIVE_COINS,
        375.54586266707486,
        499.00265279053167,
        347.22222222222223,
    );

    let means = [&[1.0; 2][..], &[0.75; 8]].concat();
    assert_matches(gaps(&means).h_low(0.25, 1.0).unwrap(), 0.75);
}

#[test]
fn allocations_match_references() {
    let check = |family, means: &[f64], time, weights: &[f64]| {
        let reversed: Vec<f64> = means.iter().rev().copied().collect();
        let allocation = gaps(&reversed).optimal_allocation(family).unwrap();
        assert_matches(allocation.characteristic_time, time);
        for (&weight, &reference) in allocation.weights.iter().rev().zip(weights) {
            assert_matches(weight, reference);
        }
    };
    check(Gaussian { sigma: 1.0 }, &[1.0, 0.0], 8.0, &[0.5, 0.5]);
    check(
        Gaussian { sigma: 1.0 },
        &[1.0, 0.5, 0.0],
        34.28488253263202,
        &[0.4690675863788041, 0.46431261320812695, 0.06661980041306895],
    );
    check(
        Gaussian { sigma: 0.5 },
        &FOUR_COINS,
        993.2020218897842,
        &[
            0.41675488300907054,
            0.3896329385251474,
            0.13635332619724685,
            0.0572588522685352,
        ],
    );
    check(
        Gaussian { sigma: 0.5 },
        &FIVE_COINS,
        432.0940283895003,
        &[
            0.3442781030014232,
            0.24418266957242923,
            0.17429947181955038,
            0.1324144308955013,
            0.10482532471109586,
        ],
    );
    check(
        Bernoulli,
        &FOUR_COINS,
        989.7921402620266,
        &[
            0.4165238712275192,
            0.39026390592678006,
            0.13622320489089812,
            0.05698901795480257,
        ],
    );
    check(
        Bernoulli,
        &FIVE_COINS,
        326.64211241028585,
        &[
            0.3358851131443292,
            0.2514993862413033,
            0.17663229219147233,
            0.13241666902850963,
            0.10356653939438559,
        ],
    );
    check(Bernoulli, &[0.9, 0.1], 2.716917267486994, &[0.5, 0.5]);
    check(
        Bernoulli,
        &[0.02, 0.01, 0.001],
        1222.1889318974004,
        &[0.4474329851821974, 0.4985999087418138, 0.053967106075988834],
    );
}

#[test]
fn ties_and_single_arms_have_sensible_hardness() {
    let tied = gaps(&[0.0, 1.0, 1.0]);
    assert_eq!((tied.within(0.0), tied.gaps()), (2, &[0.0, 0.0, 1.0][..]));
    assert_eq!(tied.hardness().h, f64::INFINITY);
    let within = tied.hardness_within(0.5).unwrap();
    assert_eq!((within.h, within.h1, within.h2), (5.0, 9.0, 8.0));
    assert_refused(tied.optimal_allocation(Bernoulli), "unique best arm");

    let single = gaps(&[0.3]);
    assert_eq!(single.hardness().h1, 0.0);
    let allocation = single.optimal_allocation(Bernoulli).unwrap();
    assert_eq!(
        (allocation.weights, allocation.characteristic_time),
        (vec![1.0], 0.0)
    );
}

#[test]
fn bad_means_are_refused() {
    assert_refused(Gaps::new(&[]), "no arms");
    assert_refused(Gaps::new(&[0.0, f64::NAN]), "a mean");
    assert_refused(Gaps::new(&[0.0, 1e-200]), "at least 1e-100");
    assert_refused(
        gaps(&[0.5, -0.1]).optimal_allocation(Bernoulli),
        "Bernoulli mean",
    );
    assert_refused(gaps(&[0.5, 0.45]).h_low(0.1, 1.0), "at least epsilon below");
}

#[test]
fn logbar_is_a_harmonic_sum() {
    let mut sum = 0.5;
    for arms in 2..300 {
        sum += 1.0 / arms as f64;
        assert!((logbar(arms) - sum).abs() < 1e-13);
    }
}

/// The evidence a pull gives against the most confusable alternative.
fn worst_rate(family: RewardFamily, means: &[f64], weights: &[f64]) -> f64 {
    let rate = |arm: usize| {
        let pooled =
            means[arm] + (means[0] - means[arm]) * weights[0] / (weights[0] + weights[arm]);
        let cost = |arm: usize| weights[arm] * family.divergence(means[arm], pooled).unwrap();
        cost(0) + cost(arm)
    };
    (1..means.len()).map(rate).fold(f64::INFINITY, f64::min)
}

proptest! {
    #![proptest_config(support::cases(3_000))]

    #[test]
    fn hardness_measures_are_ordered(means in prop::collection::vec(-1.0..1.0, 2..30)) {
        let (gaps, n) = (gaps(&means), means.len());
        let bestarm::complexity::Hardness { h, h1, h2 } = gaps.hardness();
        let time = gaps.optimal_allocation(Gaussian { sigma: 1.0 }).unwrap().characteristic_time;
        for (small, large) in [
            (h2, h1), (h1, 2.0 * h), (h, h2 * (n as f64).ln()), (h1, h2 * logbar(n)),
            (2.0 * h1, time), (time, 4.0 * h1),
        ] {
            prop_assert!(small <= large * (1.0 + 1e-12));
        }
    }

    #[test]
    fn no_nearby_allocation_is_better(
        means in prop::collection::vec(0.0..1.0, 2..8),
        nudges in prop::collection::vec(0.97..1.03, 8),
        family in prop::sample::select(vec![Bernoulli, Gaussian { sigma: 0.3 }]),
    ) {
        let means = gaps(&means).means().to_vec();
        let best = gaps(&means).optimal_allocation(family).unwrap();
        let rate = worst_rate(family, &means, &best.weights);
        prop_assert!((rate * best.characteristic_time - 1.0).abs() < 1e-8);
        let other: Vec<f64> = best.weights.iter().zip(nudges).map(|(w, nudge)| w * nudge).collect();
        prop_assert!(worst_rate(family, &means, &other) / other.iter().sum::<f64>() <= rate * (1.0 + 1e-9));
    }

    #[test]
    fn extreme_coins_have_a_time_between_those_of_their_pairs(means in prop::collection::vec(coin(), 2..12)) {
        let all = gaps(&means);
        if all.has_unique_best() {
            let time = |gaps: &Gaps| gaps.optimal_allocation(Bernoulli).unwrap().characteristic_time;
            let pairs: Vec<f64> = all.means()[1..].iter().map(|&mean| time(&gaps(&[all.means()[0], mean]))).collect();
            prop_assert!(time(&all) >= pairs[0] * (1.0 - 1e-9));
            prop_assert!(time(&all) <= pairs.iter().sum::<f64>() * (1.0 + 1e-9));
        }
    }
}
