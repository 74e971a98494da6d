use bestarm::concentration::*;
use proptest::prelude::*;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{assert_matches, assert_refused, support};

#[test]
fn bernoulli_divergence_matches_references() {
    for (p, q, reference) in [
        (0.5, 0.25, 0.14384103622589045),
        (0.05, 0.95, 2.6499950812497954),
        (0.0, 0.3, 0.35667494393873234),
        (1.0, 0.9, 0.10536051565782628),
        (0.3, 0.0, f64::INFINITY),
        (0.0, 1e-300, 1e-300),
        (0.5, 0.5000000009313226, 1.734723475976807e-18),
        (1e-300, 0.5, std::f64::consts::LN_2),
        (0.5, 1e-300, 344.6946167685469),
        (1e-12, 2e-12, 3.0685281944055466e-13),
        (0.9999999999999999, 0.5, 0.6931471805599411),
        (0.5, 0.9999999999999999, 17.675253104278607),
    ] {
        assert_matches(bernoulli_kl(p, q).unwrap(), reference);
    }
    assert_matches(bernoulli_kl(1.0, 5e-324).unwrap(), 1074.0 * 2f64.ln());
    assert_eq!(
        bernoulli_kl(0.0, 0.0).unwrap() + bernoulli_kl(1.0, 1.0).unwrap(),
        0.0
    );
    assert_refused(bernoulli_kl(0.5, 1.5), "between 0 and 1");
}

#[test]
fn mills_ratio_matches_references() {
    for (x, lower, exact, upper) in [
        (0.0, 1.0, 1.2533141373155003, 1.2533141373155003),
        (
            3.0,
            0.3027756377319947,
            0.3045902987101033,
            0.31259714693627527,
        ),
    ] {
        let ratio = mills_ratio(x).unwrap();
        assert_matches(ratio.lower, lower);
        assert_matches(ratio.exact, exact);
        assert_matches(ratio.upper, upper);
    }
}

#[test]
fn radii_match_references() {
    assert_matches(
        hoeffding_radius(100, 0.05, 1.0).unwrap(),
        0.5081175091835212,
    );
    assert_matches(iterated_log_radius(1, 0.1, 1.0).unwrap(), 2.462763421830813);
    assert_matches(iterated_log_radius(2, 0.1, 1.0).unwrap(), 2.191958582806234);
    assert_matches(
        iterated_log_radius(1000000, 1e-06, 1.0).unwrap(),
        0.0071644295928546126,
    );

    assert_eq!(
        iterated_log_radius(1, 0.3, 1.0).unwrap(),
        iterated_log_radius(1, 0.1, 1.0).unwrap()
    );
    assert_eq!(hoeffding_radius(0, 0.1, 1.0).unwrap(), f64::INFINITY);
    assert_eq!(iterated_log_radius(0, 0.1, 1.0).unwrap(), f64::INFINITY);
}

#[test]
fn tails_have_their_closed_forms() {
    assert_matches(subgaussian_tail(8, 3.0, 2.0).unwrap().ln(), -9.0);
    assert_matches(hoeffding_tail(8, 3.0, -1.0, 3.0).unwrap().ln(), -9.0);
    assert_matches(overtaking_bound(8, 3.0, 2.0).unwrap().ln(), -4.5);
    assert_matches(martingale_tail(2, 12.0, 2.0).unwrap().ln(), -9.0);
    assert_matches(gaussian_kl(1.0, 7.0, 2.0).unwrap(), 4.5);
    assert_matches(gaussian_kl_distance(4.5, 2.0).unwrap(), 6.0);
    assert_matches(bretagnolle_huber(3f64.ln()).unwrap().value(), 1.0 / 6.0);
    assert_matches(
        gaussian_tail(80.0, 2.0).unwrap().ln(),
        -804.608_442_013_753_8,
    );
    assert_matches(
        gaussian_tail_bound(6.0, 2.0).unwrap().value(),
        crate::normal_density(3.0) / 3.0,
    );
    assert_eq!(gaussian_tail_bound(0.0, 1.0).unwrap(), LogProbability::ONE);
}

#[test]
fn probabilities_print_in_scientific_notation() {
    let nearly_a_tenth = bretagnolle_huber(5.000_01_f64.ln()).unwrap();
    assert_eq!(
        format!("{nearly_a_tenth:>9}|{nearly_a_tenth:.6}"),
        "  1.00e-1|9.999980e-2"
    );
    assert_eq!(
        format!("{} {}", LogProbability::ZERO, LogProbability::ONE),
        "0 1.00e0"
    );
}

#[test]
fn radii_hold_at_all_times_and_a_fixed_time_radius_does_not() {
    let crossings = |radius: &dyn Fn(u64) -> f64| {
        let (radii, mut rng): (Vec<_>, _) = (
            (1..=500).map(|t| t as f64 * radius(t)).collect(),
            support::rng(1),
        );
        let mut crosses = || {
            let mut sum = 0.0;
            radii.iter().any(|radius| {
                sum += rng.sample::<f64, _>(StandardNormal);
                sum > *radius
            })
        };
        (0..3_000).filter(|_| crosses()).count() as u64
    };
    support::assert_rate_at_most(
        crossings(&|t| hoeffding_radius(t, 0.2, 1.0).unwrap()),
        3_000,
        0.1,
    );
    support::assert_rate_at_most(
        crossings(&|t| iterated_log_radius(t, 0.1, 1.0).unwrap()),
        3_000,
        0.1,
    );
    let fixed_time = |t| gaussian_kl_distance(10f64.ln() / t as f64, 1.0).unwrap();
    assert!(support::significantly_above(
        crossings(&fixed_time),
        3_000,
        0.1
    ));
}

/// Means from the middle of the range to within a float of either end.
pub fn coin() -> impl Strategy<Value = f64> {
    prop_oneof![
        4 => 0.0..1.0,
        2 => (-200.0..0.0).prop_map(f64::exp),
        2 => (-36.0..0.0).prop_map(|x: f64| 1.0 - x.exp()),
        1 => prop::sample::select(vec![0.0, 0.5, 1.0]),
    ]
}

proptest! {
    #![proptest_config(support::cases(20_000))]

    #[test]
    fn inverses_bracket_the_divergence(p in coin(), ln_level in prop_oneof![-300.0..8.0, -12.0..3.0]) {
        let level = f64::exp(ln_level);
        let kl = |q: f64| bernoulli_kl(p, q).unwrap();
        let upper = bernoulli_kl_upper(p, level).unwrap();
        let slack = 1e-11 * (upper - p) + 1e-15 * upper;
        prop_assert!(kl((upper - slack).max(p)) <= level);
        prop_assert!(upper + slack >= 1.0 || kl(upper + slack) >= level);
        let lower = bernoulli_kl_lower(p, level).unwrap();
        let slack = 1e-11 * lower + 1e-300;
        prop_assert!(kl((lower + slack).min(p)) <= level);
        prop_assert!(lower <= slack || kl(lower - slack) >= level);
    }
}
