use bestarm::theory::families::*;

use crate::{assert_matches, assert_refused, gaps};

#[test]
fn flipped_family_matches_references() {
    for (arms, alpha, [first, second, last], h_star) in [
        (2, 1.0, [16.0, 16.0, 16.0], 1.0),
        (
            10,
            1.0,
            [879.628369866465, 626.1848436956662, 73.00967989850443],
            3.1161460753204957,
        ),
        (
            100,
            1.0,
            [101597.42402958286, 73850.7096890954, 790.3385960261937],
            5.431873284677496,
        ),
        (
            100,
            0.25,
            [2814.3366119654647, 1282.6466185431427, 507.6506551268316],
            3.9840602859380816,
        ),
    ] {
        let family = FlippedFamily::polynomial(arms, alpha).unwrap();
        assert_matches(family.hardness(0).unwrap(), first);
        assert_matches(family.hardness(1).unwrap(), second);
        assert_matches(family.hardness(arms - 1).unwrap(), last);
        assert_matches(family.h_star(), h_star);
    }
}

#[test]
fn flipped_hardness_is_that_of_the_means() {
    let offsets: Vec<f64> = (0..200).map(|k| 0.25 * 0.96_f64.powi(k / 2 * 2)).collect();
    let family = FlippedFamily::new(&offsets).unwrap();
    let direct = |problem| gaps(&family.means(problem).unwrap()).hardness().h;
    for problem in 0..family.arms() {
        assert_matches(family.hardness(problem).unwrap(), direct(problem));
    }
    let terms = offsets
        .iter()
        .enumerate()
        .map(|(k, d)| 1.0 / (d * d * direct(k + 1)));
    assert_matches(family.h_star(), terms.sum());
    assert_refused(FlippedFamily::new(&[0.3]), "1/4");
    assert_refused(FlippedFamily::new(&[]), "two arms");
}

#[test]
fn the_price_of_adapting_grows_as_the_log_of_the_arms() {
    for (arms, alpha) in [(10, 1.0), (1_000, 0.75), (100_000, 2.0)] {
        let family = FlippedFamily::polynomial(arms, alpha).unwrap();
        let harmonic = bestarm::complexity::logbar(arms) - 0.5;
        assert!(family.h_star() >= (1.0 - 0.5 / alpha) * harmonic);
        assert!(
            family.h_star() <= family.hardness(0).unwrap() / family.hardness(arms - 1).unwrap()
        );
    }
}

#[test]
fn shapes_have_the_stated_means() {
    assert_eq!(two_level(4, 2, 1.0, 0.5).unwrap(), [1.0, 1.0, 0.5, 0.5]);
    assert_eq!(
        polynomial_gaps(4, 1.0, 16.0, 2.0).unwrap(),
        [1.0, 0.0, -3.0, -8.0]
    );
    assert_refused(two_level(4, 5, 1.0, 0.5), "good arms");
    let benchmarks = abm_benchmarks();
    assert_eq!(
        benchmarks.each_ref().map(|b| b.means.len()),
        [20, 20, 4, 6, 15, 20, 30]
    );
    let hardness = benchmarks.map(|b| gaps(&b.means).hardness().h.round());
    assert_eq!(
        hardness,
        [1900.0, 1753.0, 3290.0, 445.0, 929.0, 3565.0, 5552.0]
    );
}
