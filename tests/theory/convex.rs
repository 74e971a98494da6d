use bestarm::convex::lower_bounds::{pair_queries, power_queries, quadratic_queries};
use bestarm::convex::{PowerFunction, SignSearch, from_fn};
use proptest::prelude::*;
use rand::RngExt;

use crate::{assert_matches, assert_refused, support};

#[test]
fn convex_bounds_match_references() {
    assert_matches(
        power_queries(1.5, 0.01, 0.05, 1.0).unwrap(),
        21.784832887648676,
    );
    let search = SignSearch::new(0.1, 0.05);
    assert_eq!(search.bisect().query_bound(2.0, 1.0, 1.0).unwrap(), 13_481);
    assert_eq!(search.query_bound(2.0, 1.0, 1.0).unwrap(), 73_630);

    let evidence = 0.9 * 19f64.ln();
    assert_matches(pair_queries(0.5, 0.05, 3.0).unwrap(), 72.0 * evidence);
    assert_matches(
        quadratic_queries(5.0, 0.01, 0.05, 3.0).unwrap(),
        45.0 * evidence,
    );
    assert_refused(power_queries(1.5, 0.24, 0.05, 1.0), "2^-power / power");
}

/// Runs on `0.25 |x - 0.9|` with noise of plus or minus 1, declared as `sigma`.
fn misses(search: SignSearch, sigma: f64) -> u64 {
    let mut noise = support::rng(1);
    let mut oracle = from_fn(sigma, |x| {
        0.25_f64.copysign(x - 0.9) + if noise.random() { 1.0 } else { -1.0 }
    });
    let mut misses = || {
        let minimum = search
            .run(&mut oracle, -1.0..=1.0, &mut support::rng(2))
            .unwrap();
        assert!(minimum.certified);
        0.25 * (minimum.point - 0.9).abs() > 0.1 || !minimum.bracket.contains(&0.9)
    };
    (0..500).filter(|_| misses()).count() as u64
}

#[test]
fn the_error_stays_within_delta_unless_the_noise_is_understated() {
    for search in [
        SignSearch::new(0.1, 0.05),
        SignSearch::new(0.1, 0.05).bisect(),
    ] {
        support::assert_rate_at_most(misses(search, 1.0), 500, 0.05);
        assert!(support::significantly_above(misses(search, 0.2), 500, 0.05));
    }
}

#[test]
fn queries_grow_at_the_rate_of_the_lower_bound() {
    let mut rng = support::rng(1);
    for (power, finest) in [(2.0, 1e-3), (1.5, 1e-4), (1.2, 1e-9)] {
        let mut overhead = |epsilon: f64| {
            let mut oracle = PowerFunction::new(power, 0.0, 1.0).unwrap();
            let mut queries = || {
                let minimum = SignSearch::new(epsilon, 0.05)
                    .run(&mut oracle, -1.0..=1.0, &mut rng)
                    .unwrap();
                assert!(minimum.certified);
                minimum.queries as f64
            };
            let mean = (0..8).map(|_| queries()).sum::<f64>() / 8.0;
            mean / power_queries(power, epsilon, 0.05, 1.0).unwrap()
        };
        // The lower bound grows at least 100 times from one to the other.
        let (coarse, fine) = (overhead(0.1), overhead(finest));
        assert!(
            coarse > 1.0 && fine > 1.0 && fine < 8.0 * coarse,
            "{power}: {coarse} {fine}"
        );
    }
}

#[test]
fn every_search_ends() {
    let (search, mut rng) = (SignSearch::new(1e-30, 0.05), support::rng(1));
    let capped = search
        .max_queries(101)
        .run(&mut from_fn(1.0, |_| 0.0), 0.0..=1.0, &mut rng)
        .unwrap();
    assert_eq!(
        (capped.certified, capped.queries, capped.point),
        (false, 100, 0.5)
    );

    let mut kink = from_fn(1e-3, |x| 1f64.copysign(x - 0.7));
    let out_of_floats = search.run(&mut kink, 0.0..=1.0, &mut rng).unwrap();
    assert!(!out_of_floats.certified && (out_of_floats.point - 0.7).abs() < 1e-15);

    assert_refused(
        search.run(&mut from_fn(1.0, |_| f64::NAN), 0.0..=1.0, &mut rng),
        "a subgradient",
    );
    assert_refused(
        search.run(&mut kink, 1.0..=1.0, &mut rng),
        "the width of the domain",
    );
    assert_refused(search.query_bound(1.0, 1.0, 1.0), "too many queries");
}

proptest! {
    #![proptest_config(support::cases(30))]

    #[test]
    fn searches_keep_their_guarantee(power in 1.05..2.0, minimiser in -1.0..1.0, epsilon in 0.03..0.2, bisect: bool) {
        let (search, mut rng) = (SignSearch::new(epsilon, 0.1), support::rng(1));
        let search = if bisect { search.bisect() } else { search };
        let mut oracle = PowerFunction::new(power, minimiser, 0.3).unwrap();
        let bound = search.query_bound(2.0, 2.0, 0.3).unwrap();
        let mut fails = || {
            let minimum = search.run(&mut oracle, -1.0..=1.0, &mut rng).unwrap();
            oracle.value(minimum.point).unwrap() > epsilon || minimum.queries > bound
        };
        support::assert_rate_at_most((0..60).filter(|_| fails()).count() as u64, 60, 0.1);
    }
}
