use bestarm::concentration::gaussian_tail;
use bestarm::theory::families::{slippage, two_level};
use bestarm::theory::uniform::{Shortlist, gaussian_loss};
use proptest::prelude::*;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{assert_matches, assert_refused, gaps, support};

#[test]
fn exact_losses_match_references() {
    let check = |means: &[f64], pulls, error, regret| {
        let loss = gaussian_loss(&gaps(means), pulls, 1.0).unwrap();
        assert_matches(loss.error.value(), error);
        assert_matches(loss.regret, regret);
    };
    check(&[1.0, 0.0], 10, 0.012673659338734131, 0.012673659338734131);
    check(
        &[1.0, 0.5, 0.0],
        20,
        0.05726642951442972,
        0.02885292506616515,
    );
    check(
        &[1.0, 0.75, 0.5, 0.25, 0.0],
        100,
        0.038640193833205105,
        0.009688359574759862,
    );
    check(&[1.0], 1, 0.0, 0.0);
}

#[test]
fn shortlists_match_references() {
    for (arms, [good, kept, needed], exact, upper, lower) in [
        (
            2,
            [1, 1, 1],
            0.002338867490523633,
            0.2706705664732254,
            0.0005175685036595643,
        ),
        (
            16,
            [4, 8, 3],
            4.35767773526941e-07,
            0.09379451579432321,
            3.4290363345256793e-10,
        ),
    ] {
        let shortlist = Shortlist { good, kept, needed };
        let gaps = gaps(&two_level(arms, good, 1.0, 1.0).unwrap());
        assert_matches(
            shortlist
                .two_level_failure(arms, 1.0, 16, 1.0)
                .unwrap()
                .value(),
            exact,
        );
        assert_matches(
            shortlist
                .failure_upper_bound(&gaps, 1.0, 16, 1.0)
                .unwrap()
                .value(),
            upper,
        );
        assert_matches(
            shortlist
                .two_level_lower_bound(arms, 1.0, 16, 1.0)
                .unwrap()
                .value(),
            lower,
        );
    }
    let impossible = Shortlist {
        good: 2,
        kept: 3,
        needed: 3,
    };
    assert_refused(
        impossible.two_level_failure(9, 1.0, 1, 1.0),
        "needed <= min(good, kept)",
    );
}

#[test]
fn two_different_integrals_agree_at_every_size_and_depth() {
    let winner = Shortlist {
        good: 1,
        kept: 1,
        needed: 1,
    };
    for gap in [1e-6, 0.5, 3.0, 6.0, 9.0, 20.0, 100.0, 1e4, 1e9] {
        for arms in [2, 3, 50, 30_000] {
            let loss = gaussian_loss(&gaps(&slippage(arms, 0.0, gap).unwrap()), 1, 1.0).unwrap();
            let failure = winner.two_level_failure(arms, gap, 1, 1.0).unwrap();
            approx::assert_relative_eq!(
                loss.error.ln(),
                failure.ln(),
                epsilon = 1e-10,
                max_relative = 1e-12
            );
        }
        let pair = winner.two_level_failure(2, gap, 1, 1.0).unwrap();
        assert_matches(pair.ln(), gaussian_tail(gap, 2f64.sqrt()).unwrap().ln());
    }
}

#[test]
fn without_a_gap_half_the_good_arms_are_kept_half_the_time() {
    for half in [1, 50, 500_000] {
        let shortlist = Shortlist {
            good: 2 * half - 1,
            kept: 2 * half - 1,
            needed: half,
        };
        let failure = shortlist
            .two_level_failure(4 * half - 2, 1e-30, 1, 1.0)
            .unwrap();
        assert_matches(failure.value(), 0.5);
    }
}

proptest! {
    #![proptest_config(support::cases(40))]

    #[test]
    fn simulated_shortlists_fail_at_the_exact_rate(
        good in 1..6_usize, bad in 1..12_usize, kept in 1..8_usize, needed in 1..6_usize, gap in 0.2..3.0,
    ) {
        let (arms, mut rng) = (good + bad, support::rng(1));
        let kept = kept.min(arms);
        let shortlist = Shortlist { good, kept, needed: needed.min(good).min(kept) };
        let means = two_level(arms, good, 0.0, gap).unwrap();
        let mut fails = || {
            let mut draws: Vec<_> = means.iter().map(|&mean| (mean + rng.sample::<f64, _>(StandardNormal), mean)).collect();
            draws.sort_by(|a, b| b.0.total_cmp(&a.0));
            draws[..kept].iter().filter(|draw| draw.1 == 0.0).count() < shortlist.needed
        };
        let exact = shortlist.two_level_failure(arms, gap, 4, 2.0).unwrap();
        support::assert_rate((0..4_000).filter(|_| fails()).count() as u64, 4_000, exact.value());
        prop_assert!(shortlist.two_level_lower_bound(arms, gap, 4, 2.0).unwrap() <= exact);
        let upper = shortlist.failure_upper_bound(&gaps(&means), gap, 64, 1.0).unwrap();
        prop_assert!(shortlist.two_level_failure(arms, gap, 64, 1.0).unwrap() <= upper);
    }
}
