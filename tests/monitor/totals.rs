//! One review of totals.

use crate::support::{cases, rng};
use bestarm::RewardModel;
use bestarm::prelude::*;
use proptest::prelude::*;
use rand::RngExt;

fn review(problem: Problem, totals: &[Totals]) -> Review {
    Monitor::new(problem, 0.05).review(totals).unwrap()
}

fn clicks(rows: &[(u64, u64)]) -> Review {
    let totals: Vec<Totals> = rows.iter().map(|&(k, n)| Totals::binary(k, n)).collect();
    review(Problem::binary(rows.len()), &totals)
}

fn problems(arms: usize) -> [Problem; 4] {
    [
        Problem::binary(arms),
        Problem::bounded(arms, 0.0, 1.0),
        Problem::subgaussian(arms, 0.5),
        Problem::gaussian(arms),
    ]
}

#[test]
fn no_data_and_no_variance_split_evenly() {
    for problem in problems(4) {
        let empty = review(problem, &[Totals::new(0, f64::NAN, f64::NAN); 4]);
        assert_eq!((empty.leader(), empty.split()), (None, &[0.25; 4][..]));
        let silent = review(problem, &[Totals::new(100, 0.0, 0.0); 4]);
        assert_eq!(silent.certified(), None);
        assert!(
            silent
                .split()
                .iter()
                .all(|share| (share - 0.25).abs() < 1e-12)
        );
        assert!(
            silent
                .intervals()
                .iter()
                .all(|interval| interval.contains(0.0025))
        );
    }
    assert_eq!(clicks(&[(0, 0)]).certified(), Some(0));
}

#[test]
fn one_early_click_or_a_new_arm_starves_nobody() {
    let early = clicks(&[(1, 100), (0, 100), (0, 100), (0, 100)]);
    assert!(early.split().iter().all(|&share| share > 0.1), "{early:?}");
    let joined = clicks(&[(250, 100_000), (240, 100_000), (0, 0)]);
    assert!(
        joined.split().iter().all(|&share| share > 0.1),
        "{joined:?}"
    );
}

#[test]
fn every_model_certifies_a_clear_leader_in_either_direction() {
    let totals = [(500, 2_000), (1_000, 2_000), (1_500, 2_000)].map(|(k, n)| Totals::binary(k, n));
    for problem in problems(3) {
        let (high, low) = (
            review(problem, &totals),
            review(problem.minimize(), &totals),
        );
        assert_eq!(
            (high.certified(), high.split()),
            (Some(2), &[0.0, 0.0, 1.0][..])
        );
        assert_eq!(low.certified(), Some(0));
        for review in [high, low] {
            let interval = review.intervals()[0];
            assert!(interval.contains(0.25) && interval.width() < 0.12);
        }
    }
}

#[test]
fn epsilon_settles_a_tie() {
    let totals = [Totals::binary(5_000, 10_000); 2];
    let monitor = Monitor::new(Problem::binary(2), 0.05);
    assert_eq!(
        monitor.epsilon(0.01).review(&totals).unwrap().certified(),
        None
    );
    assert!(
        monitor
            .epsilon(0.05)
            .review(&totals)
            .unwrap()
            .certified()
            .is_some()
    );
}

#[test]
fn impossible_totals_name_their_arm() {
    let (binary, bounded) = (Problem::binary(2), Problem::bounded(2, 0.0, 1.0));
    let rows = [
        (binary, Totals::binary(11, 10)),
        (binary, Totals::binary(1, 0)),
        (binary, Totals::new(10, 0.25, 0.2)),
        (binary, Totals::new(100, 0.5, 0.1)),
        (bounded, Totals::new(100, 1.02, 0.0)),
        (bounded, Totals::new(100, 0.1, 0.2)),
        (bounded, Totals::new(2, 0.25, 0.18)),
        (bounded.minimize(), Totals::new(100, -0.5, 0.1)),
        (Problem::gaussian(2), Totals::new(100, 0.5, -0.1)),
        (Problem::gaussian(2), Totals::new(100, f64::NAN, 0.1)),
        (Problem::gaussian(2), Totals::new(1, 0.5, 0.1)),
        (Problem::gaussian(2), Totals::new(0, 0.5, 0.0)),
    ];
    for (problem, row) in rows {
        let error = Monitor::new(problem, 0.05).review(&[Totals::binary(1, 2), row]);
        let message = error.expect_err(&format!("{row:?}")).to_string();
        assert!(message.contains("arm 1 has a count of"), "{message}");
    }
}

#[test]
fn unsuitable_problems_are_refused() {
    let rows = [Totals::binary(1, 2).pending(1); 2];
    for (problem, words) in [
        (Problem::new(2), "reward model"),
        (Problem::binary(3), "one row for each arm"),
        (Problem::binary(2).shared_examples(9), "shared examples"),
        (Problem::gaussian(2), "pending"),
    ] {
        let message = Monitor::new(problem, 0.05)
            .review(&rows)
            .unwrap_err()
            .to_string();
        assert!(message.contains(words), "{message}");
    }
}

/// The ways in which databases store a number.
const STORES: [fn(f64) -> f64; 8] = [
    |value| value,
    |value| f64::from(value as f32),
    |value| (value as f32).to_string().parse().unwrap(),
    |value| format!("{value:.2}").parse().unwrap(),
    |value| format!("{value:.4}").parse().unwrap(),
    |value| format!("{value:.2e}").parse().unwrap(),
    |value| (value / 0.001).round() * 0.001,
    |value| f64::from(format!("{value:.3}").parse::<f32>().unwrap()),
];

proptest! {
    #![proptest_config(cases(1_500))]

    #[test]
    fn rounded_totals_are_accepted_and_claim_no_more_than_exact_ones(
        digits in 0.0..10.0_f64, rate in prop_oneof![0.0..1.0_f64, 0.0..0.01_f64], model in 0..5_usize,
        store in 0..STORES.len(), is_population: bool, minimizes: bool, seed: u64,
    ) {
        let (mut rng, count) = (rng(seed), 10_f64.powf(digits) as u64);
        let spread = 8.0 * (rate / count as f64).sqrt();
        let exact = [(); 3].map(|()| {
            let rate: f64 = rate + spread * rng.random::<f64>();
            Summary::binary((rate.min(1.0) * count as f64) as u64, count).unwrap()
        });
        let stored = exact.map(|arm| {
            let population = arm.sum_of_squares() / count as f64;
            let variance = if is_population { population } else { arm.variance() };
            Totals::new(count, STORES[store](arm.mean()), STORES[store](variance))
        });
        let wide = Problem::bounded(3, -1.0, 4.0);
        let problem = problems(3).get(model).copied().unwrap_or(wide);
        let problem = if minimizes { problem.minimize() } else { problem };
        let (rough, fine) = (review(problem, &stored), review(problem, &exact.map(Totals::from)));
        prop_assert!(rough.certified().is_none() || rough.certified() == fine.certified());
        for (rough, fine) in rough.intervals().iter().zip(fine.intervals()) {
            // The ends of an interval are searched for only so closely.
            let slack = 2e-3 * fine.width().min(1e9);
            prop_assert!(rough.low <= fine.low + slack && rough.high >= fine.high - slack);
        }
    }
}

#[test]
fn a_gap_that_rounding_could_have_made_is_not_certified() {
    // The true rates may be 0.002451 and 0.002449.
    let rows = [0.0025, 0.0024].map(|rate| Totals::new(1_000_000_000, rate, rate * (1.0 - rate)));
    let monitor = Monitor::new(Problem::binary(2), 0.05);
    assert_eq!(monitor.review(&rows).unwrap().certified(), None);
    assert_eq!(
        monitor.rounded_to(0.0).review(&rows).unwrap().certified(),
        Some(0)
    );
}

#[test]
fn round_numbers_with_a_wide_gap_are_certified() {
    let rows = [Totals::new(2_000, 0.5, 0.25), Totals::new(2_000, 0.4, 0.24)];
    assert_eq!(review(Problem::binary(2), &rows).certified(), Some(0));
    let rows = [Totals::new(100, 11.0, 1.0), Totals::new(100, 10.0, 1.0)];
    assert_eq!(review(Problem::gaussian(2), &rows).certified(), Some(0));
    let stars = Problem::new(2).with_model(RewardModel::TwoValued {
        low: 1.0,
        high: 5.0,
    });
    let rows = [Totals::new(200, 4.0, 3.0), Totals::new(200, 2.0, 3.0)];
    assert_eq!(review(stars, &rows).certified(), Some(0));
}
