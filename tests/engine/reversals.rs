//! No certificate that the run's own record refutes.

use crate::harness::*;
use crate::support::rng;
use bestarm::prelude::*;
use rand::RngExt;

/// Ten periods, in which a variant's novelty wears off until it is behind the control.
fn novelty(is_mirrored: bool) -> Vec<PeriodTotals> {
    let variant = [7_000, 6_500, 5_500].into_iter().chain([4_700; 7]);
    let row =
        |sales: u64| Totals::binary(if is_mirrored { 100_000 - sales } else { sales }, 100_000);
    Vec::from_iter(variant.map(|sales| PeriodTotals::new([1.0; 2], [row(5_000), row(sales)])))
}

#[test]
fn a_monitor_says_that_a_novelty_has_worn_off() {
    for (problem, is_mirrored) in [
        (Problem::binary(2), false),
        (Problem::binary(2).minimize(), true),
    ] {
        let (plain, periods) = (Monitor::new(problem, 0.05), novelty(is_mirrored));
        for monitor in [
            plain,
            plain.epsilon(0.001),
            plain.better_than_arm(0),
            plain.cycle(2),
        ] {
            assert_eq!(
                monitor.review_periods(&periods[..2]).unwrap().selected(),
                [1]
            );
            let review = monitor.review_periods(&periods).unwrap();
            assert!(!review.is_certified(), "{review}");
            assert_says(&review, &["the effect changed"]);
            assert!(
                review.split().iter().all(|&share| share > 0.1),
                "{:?}",
                review.split()
            );
        }
    }
}

#[test]
fn a_monitor_says_that_a_guardrail_has_turned() {
    let safe = Guardrail::new("safety", Problem::binary(2)).better_than_arm(0);
    let monitor = Monitor::new(Problem::binary(2), 0.05).subject_to(safe);
    let rows = [5_000, 9_000].map(|sales| Totals::binary(sales, 100_000));
    let sales = vec![PeriodTotals::new([1.0; 2], rows); 10];
    let review = monitor.review_metrics(&[sales, novelty(false)]).unwrap();
    assert!(!review.is_certified(), "{review}");
    assert_says(&review, &["the effect changed"]);
}

#[test]
fn a_study_says_that_the_effect_changed() {
    // Arms 0 and 1 swap places at pull 3,000, while a tie with arm 2 holds up the verdict.
    let rates = |time: u64| match time {
        0..3_000 => [0.7, 0.3, 0.7],
        3_000..7_000 => [0.5, 0.7, 0.5],
        _ => [0.5, 0.7, 0.1],
    };
    let sure = with_confidence(1e-3).least_share(0.2).max_pulls(9_000);
    assert_rare(10, 0.05, |seed| {
        let outcome = play(sure, Problem::binary(3), seed, |it, rng| {
            rng.random_bool(rates(it.number())[it.arm()])
        });
        outcome.is_certified() || !outcome.to_string().contains("the effect changed")
    });
}

#[test]
fn no_winner_is_refuted_by_the_runs_own_gaps() {
    let rate = |time: u64, arm: usize| [if time < 400 { 0.2 } else { 0.9 }, 0.5, 0.49][arm];
    // At a smaller delta than the run's, a gap owes nothing to the certificate.
    let delta = 0.049;
    let sure = with_confidence(0.05).least_share(0.1).max_pulls(4_000);
    for sure in [sure, sure.epsilon(0.05)] {
        for problem in [Problem::binary(3), Problem::subgaussian(3, 0.6)] {
            for seed in 0..25 {
                let outcome = play(sure, problem, seed, |it, rng| {
                    rng.random_bool(rate(it.number(), it.arm()))
                });
                let Some(promise) = outcome.guarantee() else {
                    continue;
                };
                for rival in (0..3).filter(|&arm| arm != outcome.best()) {
                    let gap = outcome.gap(outcome.best(), rival, delta).unwrap();
                    assert!(gap.high >= -promise.epsilon, "{gap:?}\n{outcome}");
                }
            }
        }
    }
    let monitor = Monitor::new(Problem::binary(3), 0.05)
        .least_share(0.1)
        .epsilon(0.05);
    for seed in 0..25 {
        let review = follow(&monitor, (3, 20, 200), seed, |day, arm| {
            [rate(200 * day as u64, arm)]
        });
        for (winner, rival) in review
            .certified()
            .into_iter()
            .flat_map(|it| [(it, (it + 1) % 3), (it, (it + 2) % 3)])
        {
            let gap = review.gap(winner, rival, delta).unwrap();
            assert!(gap.high >= -0.05, "{gap:?}\n{review}");
        }
    }
}

#[test]
fn a_steady_effect_is_seldom_said_to_have_changed() {
    let monitor = Monitor::new(Problem::binary(3), 0.05);
    assert_rare(100, 0.05, |seed| {
        let level = |day: usize| [0.1, 0.4, 0.2][day % 3];
        let review = follow(&monitor, (3, 12, 5_000), seed, |day, _| [level(day)]);
        review.to_string().contains("the effect changed")
    });
    let mut coins = Bandit::bernoulli(&[0.5; 3]).unwrap();
    assert_rare(100, 0.05, |seed| {
        let outcome = with_confidence(0.05)
            .max_pulls(2_000)
            .run(&mut coins, &mut rng(seed));
        outcome.unwrap().to_string().contains("the effect changed")
    });
}

#[test]
fn a_quantile_that_changes_sides_is_not_certified() {
    // Arm 1 starts well ahead of both bars and ends behind them, while arm 2 holds up the verdict.
    let means = |time: u64| match time {
        0..1_500 => [0.0, 1.0, 0.0],
        1_500..3_000 => [0.0, -1.0, 0.0],
        _ => [0.0, -1.0, -3.0],
    };
    let sure = with_confidence(1e-3).least_share(0.3).max_pulls(4_000);
    for sure in [sure.better_than(0.0), sure.better_than_arm(0)] {
        for seed in 0..3 {
            let outcome = play(sure, Problem::new(3).quantile(0.5), seed, |it, rng| {
                let late = f64::from(it.number() >= 3_000 && sure == sure.better_than(0.0));
                means(it.number())[it.arm()] - late + normal(rng)
            });
            assert!(!outcome.is_certified(), "{outcome}");
            assert_says(&outcome, &["the effect changed"]);
        }
    }
}
