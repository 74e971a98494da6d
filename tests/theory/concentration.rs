use bestarm::concentration::*;
use proptest::prelude::*;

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
