//! Totals with shares: the check of the counts, and comparisons within periods.

use crate::support::{cases, rng};
use crate::traffic::deal;
use bestarm::Error;
use bestarm::prelude::*;
use proptest::prelude::*;
use rand::RngExt;

fn period<const N: usize>(shares: [f64; N], rows: [(u64, u64); N]) -> PeriodTotals {
    PeriodTotals::new(shares, rows.map(|(k, n)| Totals::binary(k, n)))
}

fn monitor(arms: usize) -> Monitor {
    Monitor::new(Problem::binary(arms), 0.05)
}

#[test]
fn a_ramp_up_never_certifies_the_arm_that_was_worse_throughout() {
    let pooled = [
        Totals::binary(61_000, 1_400_000),
        Totals::binary(28_420, 600_000),
    ];
    let error = monitor(2).review(&pooled).unwrap_err();
    assert!(matches!(error, Error::SampleRatio { .. }), "{error}");
    let weeks = [
        period([90.0, 10.0], [(36_000, 900_000), (3_920, 100_000)]),
        period([50.0, 50.0], [(25_000, 500_000), (24_500, 500_000)]),
    ];
    let review = monitor(2).review_periods(&weeks).unwrap();
    assert_eq!(review.leader(), Some(0));
    assert!(review.gap(0, 1, 0.05).unwrap().contains(0.00095));
    assert!(review.lift(1, 0, 0.05).unwrap().contains(-0.02));
    let stationary = Monitor::new(Problem::binary(2).stationary(), 0.05);
    assert_eq!(
        stationary.review_periods(&weeks).unwrap().certified(),
        Some(1)
    );
}

#[test]
fn counts_that_do_not_fit_their_shares_are_an_error() {
    let lost = monitor(2).review(&[
        Totals::binary(5_000, 100_000),
        Totals::binary(5_000, 90_000),
    ]);
    assert!(lost.unwrap_err().to_string().contains("sample ratio"));
    let fair = period([1.0; 3], [(50, 1_000); 3]);
    let leak = period([1.0, 1.0, 0.0], [(50, 1_000), (50, 1_000), (0, 1)]);
    let error = monitor(3).review_periods(&[fair, leak]).unwrap_err();
    assert!(
        matches!(
            error,
            Error::SampleRatio {
                period: 1,
                arm: 2,
                found: 1,
                ..
            }
        ),
        "{error}"
    );
    // A loss too small to see in one day shows in their sum.
    let days = vec![period([1.0; 2], [(500, 10_000), (480, 9_600)]); 14];
    assert!(monitor(2).review_periods(&days[..1]).is_ok());
    assert!(monitor(2).review_periods(&days).is_err());
}

#[test]
fn counts_from_their_shares_pass() {
    let mut rng = rng(1);
    for pulls in [1, 10, 1_000, 1 << 40].repeat(50) {
        let shares = [1e-4, 0.0, rng.random(), 1.0];
        let rows = deal(pulls, &shares, &mut rng)
            .into_iter()
            .map(|count| Totals::binary(0, count));
        monitor(4)
            .review_with_shares(&shares, &rows.collect::<Vec<_>>())
            .unwrap();
    }
}

#[test]
fn uneven_counts_alone_are_no_evidence() {
    let rows = [
        Totals::binary(51_100, 102_200),
        Totals::binary(50_000, 100_000),
    ];
    assert!(
        monitor(2)
            .review(&rows)
            .unwrap()
            .gap(0, 1, 0.5)
            .unwrap()
            .contains(0.0)
    );
}

#[test]
fn pending_pulls_that_break_the_ratio_withhold_the_certificate() {
    let rows = [
        Totals::binary(990, 1_000),
        Totals::binary(10, 1_000).pending(400),
    ];
    let review = monitor(2).review(&rows).unwrap();
    assert!(
        review.to_string().contains("(not certified). Sample ratio"),
        "{review}"
    );
}

#[test]
fn cumulative_totals_keep_their_shares() {
    let rows = [Totals::binary(900, 9_000), Totals::binary(200, 1_000)];
    let review = monitor(2).review_with_shares(&[9.0, 1.0], &rows).unwrap();
    assert_eq!(
        (review.certified(), review.split()),
        (Some(1), &[0.9, 0.1][..])
    );
}

#[test]
fn a_worse_arm_that_joins_as_rates_rise_is_not_the_leader() {
    let before = period([1.0, 1.0, 0.0], [(1_000, 20_000), (900, 20_000), (0, 0)]);
    let after = period(
        [1.0; 3],
        [(2_000, 20_000), (1_800, 20_000), (1_900, 20_000)],
    );
    let review = monitor(3).review_periods(&[before.clone(), after]).unwrap();
    assert_eq!((review.leader(), review.certified()), (Some(0), None));
    assert!(monitor(3).review_periods(&[before]).unwrap().split()[2] > 0.1);
}

#[test]
fn bad_shares_are_named() {
    for (shares, words) in [
        (vec![1.0], "one share for each arm"),
        (vec![0.0, 0.0], "a share above 0"),
        (vec![-1.0, 2.0], "a share must be"),
        (vec![f64::NAN, 1.0], "a share must be"),
    ] {
        let error = monitor(2).review_with_shares(&shares, &[Totals::binary(0, 0); 2]);
        assert!(error.unwrap_err().to_string().contains(words));
    }
}

#[test]
fn a_gap_is_far_narrower_than_two_intervals() {
    let days = vec![period([1.0; 2], [(535, 10_000), (500, 10_000)]); 10];
    let review = monitor(2).review_periods(&days).unwrap();
    let unread = review.clone();
    let apart = review.intervals()[0].width() + review.intervals()[1].width();
    assert_eq!(review, unread);
    assert!(review.gap(0, 1, 0.05).unwrap().width() < 0.72 * apart);
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn pending_pulls_claim_no_more_than_their_results_will(
        days in prop::collection::vec([(0..300u64, 0..40u64, 0..40u64), (0..300u64, 0..40u64, 0..40u64)], 1..5),
    ) {
        let gap = |row: fn((u64, u64, u64)) -> Totals| {
            let days: Vec<PeriodTotals> = days.iter().map(|day| PeriodTotals::new([1.0; 2], day.map(row))).collect();
            // Below the monitor's delta, so that no certificate narrows it.
            monitor(2).review_periods(&days).unwrap().gap(0, 1, 0.01).unwrap()
        };
        let early = gap(|(known, late, lost)| Totals::binary(known, 400 - late - lost).pending(late + lost));
        let settled = gap(|(known, late, _)| Totals::binary(known + late, 400));
        prop_assert!(early.low <= settled.low + 1e-9 && early.high >= settled.high - 1e-9);
    }
}
