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
    review(Problem::binary(rows.len()).stationary(), &totals)
}

/// Every model, with drift and without.
fn problems(arms: usize) -> Vec<Problem> {
    let drifting = [
        Problem::binary(arms),
        Problem::bounded(arms, 0.0, 1.0),
        Problem::subgaussian(arms, 0.5),
        Problem::gaussian(arms),
    ];
    [drifting, drifting.map(Problem::stationary)].concat()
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
        assert_eq!(high.certified(), Some(2));
        let kept = if problem.is_stationary() {
            1.0
        } else {
            1.0 / 3.0
        };
        assert_eq!(high.split()[2], kept);
        assert_eq!(low.certified(), Some(0));
        for review in [high, low] {
            let interval = review.intervals()[0];
            assert!(interval.contains(0.25) && interval.width() < 0.12);
            let gap = review.gap(0, 1, 0.05).unwrap();
            assert!(
                gap.contains(-0.25) && gap.width() < 0.25,
                "{gap:?} {problem:?}"
            );
            assert_eq!(review.gap(1, 1, 0.05).unwrap().width(), 0.0);
            let is_sharp = problem.model().unwrap().range().is_some() || problem.is_stationary();
            let (lift, widest) = (
                review.lift(2, 1, 0.05).unwrap(),
                if is_sharp { 0.4 } else { 0.6 },
            );
            assert!(lift.contains(0.5) && lift.width() < widest, "{lift:?}");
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
        assert!(!message.contains("inf"), "{message}");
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
        (Problem::binary(2).quantile(0.5), "quantiles"),
    ] {
        let message = Monitor::new(problem, 0.05)
            .review(&rows)
            .unwrap_err()
            .to_string();
        assert!(message.contains(words), "{message}");
    }
}

/// The ways in which databases store a number.
const STORES: [fn(f64) -> f64; 9] = [
    |value| value,
    f64::round,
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
        digits in 0.0..10.0_f64, rate in prop_oneof![0.0..1.0_f64, 0.0..0.01_f64], model in 0..10_usize,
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
        let problem = [problems(3), vec![wide, wide.stationary()]].concat()[model];
        let problem = if minimizes { problem.minimize() } else { problem };
        let (rough, fine) = (review(problem, &stored), review(problem, &exact.map(Totals::from)));
        // An exact variance of 0 gives normal rewards no scale, where a rounded one bounds it.
        let is_constant = exact.iter().any(|arm| arm.variance() == 0.0);
        if is_constant && problem.model() == Some(RewardModel::Gaussian) {
            return Ok(());
        }
        prop_assert!(rough.certified().is_none() || rough.certified() == fine.certified());
        let [rough, fine] = [rough, fine].map(|review| [review.intervals(), &[review.gap(0, 1, 0.05).unwrap()]].concat());
        for (rough, fine) in rough.iter().zip(fine) {
            // The ends of an interval are searched for only so closely.
            let slack = 2e-3 * fine.width().min(1e9);
            prop_assert!(rough.low <= fine.low + slack && rough.high >= fine.high - slack, "{rough:?} {fine:?}");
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
fn whole_milliseconds_and_three_digits_certify_nothing_near_a_boundary() {
    // Means that all but tie can round to a whole step apart.
    for (means, variance) in [([12.0, 13.0], 4.0), ([1_230.0, 1_240.0], 25.0)] {
        let rows = means.map(|mean| Totals::new(1_000_000, mean, variance));
        for problem in [
            Problem::gaussian(2),
            Problem::subgaussian(2, 5.0),
            Problem::bounded(2, 0.0, 2_000.0),
        ] {
            for problem in [problem, problem.stationary()] {
                let monitor = Monitor::new(problem.minimize(), 0.05);
                let review = monitor.review(&rows).unwrap();
                assert!(
                    review.to_string().contains("(not certified). Rounding"),
                    "{review}"
                );
                let gap = review.gap(0, 1, 0.05).unwrap();
                assert!(gap.contains(0.0) && gap.contains(2.0 * (means[0] - means[1])));
                let exact = monitor.rounded_to(0.0).review(&rows).unwrap();
                assert_eq!(exact.certified(), Some(0));
            }
        }
    }
}

#[test]
fn round_numbers_more_than_a_step_apart_are_certified() {
    let rows = [Totals::new(2_000, 0.6, 0.24), Totals::new(2_000, 0.4, 0.24)];
    assert_eq!(review(Problem::binary(2), &rows).certified(), Some(0));
    let rows = [Totals::new(200, 12.0, 1.0), Totals::new(200, 10.0, 1.0)];
    assert_eq!(review(Problem::gaussian(2), &rows).certified(), Some(0));
    let stars = Problem::new(2).with_model(RewardModel::TwoValued {
        low: 1.0,
        high: 5.0,
    });
    let rows = [Totals::new(400, 4.0, 3.0), Totals::new(400, 2.0, 3.0)];
    assert_eq!(review(stars, &rows).certified(), Some(0));
}

#[test]
fn a_variance_a_hair_below_zero_is_zero() {
    for mean in [0.0, 0.1, 7.3] {
        assert_eq!(Totals::new(100, mean, -1e-15), Totals::new(100, mean, 0.0));
    }
    let rows = [Totals::new(100, 0.71, -1e-15), Totals::new(100, 0.12, 0.0)];
    assert_eq!(
        review(Problem::bounded(2, 0.0, 1.0), &rows).certified(),
        Some(0)
    );
}

#[test]
fn slips_in_epsilon_and_delta_are_errors() {
    let monitor = |delta: f64| Monitor::new(Problem::binary(2), delta);
    for (monitor, word) in [
        (monitor(0.05).epsilon(2.0), "epsilon"),
        (monitor(0.95), "delta"),
    ] {
        let message = monitor.review_periods(&[]).unwrap_err().to_string();
        assert!(message.contains(word), "{message}");
    }
}

#[test]
fn mostly_zero_revenue_is_not_normal_but_a_constant_arm_is() {
    let row = |mean: f64, variance: f64| Totals::from(Summary::new(2_000, mean, variance).unwrap());
    for problem in [Problem::gaussian(2), Problem::gaussian(2).stationary()] {
        let refuted = review(problem, &[row(0.0, 0.0), row(0.5, 2.25)]);
        assert!(!refuted.is_certified() && refuted.gap(1, 0, 0.05).unwrap().contains(0.0));
        assert!(
            refuted.to_string().contains("`.clipped(low, high)`"),
            "{refuted}"
        );
    }
    let rows = [row(50.0, 1.0), row(40.0, 1.0), row(0.0, 0.0)];
    for problem in [Problem::gaussian(3), Problem::gaussian(3).stationary()] {
        assert_eq!(review(problem, &rows).certified(), Some(0), "{problem:?}");
    }
}

#[test]
fn clipped_totals_are_judged_as_such_and_unclipped_ones_are_refused() {
    let monitor = Monitor::new(Problem::new(2).clipped(0.0, 50.0), 0.05);
    let rows = [
        Totals::new(9_000, 2.61, 40.2),
        Totals::new(9_000, 1.93, 31.7),
    ];
    let verdict = monitor.review(&rows).unwrap().to_string();
    assert!(
        verdict.contains("is the best, or ties for it, by the mean of rewards clipped"),
        "{verdict}"
    );
    let error = monitor.review(&[rows[0], Totals::new(9_000, 1.93, 317.0)]);
    assert!(error.unwrap_err().to_string().contains("clip each reward"));
}
