//! `.gaussian()` is quick on normal rewards, and gives no certificate on revenue or timings.

use crate::harness::*;
use crate::support::rng;
use bestarm::prelude::*;
use rand::RngExt;

/// A question about two arms, as a door and as a monitor.
macro_rules! both {
    ($($call:ident($($argument:expr),*)).*) => {
        [Problem::gaussian(2), Problem::gaussian(2).stationary()].map(|problem| (
            problem,
            with_confidence(0.05)$(.$call($($argument),*))*,
            Monitor::new(problem, 0.05)$(.$call($($argument),*))*,
        ))
    };
}

type Asked = (Problem, WithConfidence, Monitor);

/// Checks that `run`, a study and a monitor each seldom certify an answer other than `right`.
#[track_caller]
fn assert_seldom_wrong(
    (problem, door, monitor): Asked,
    right: &[usize],
    reward: impl Fn(usize, &mut Rng) -> f64,
) {
    const RUNS: u64 = 100;
    let door = door.max_pulls(400);
    let is_wrong = |outcome: Outcome| outcome.is_certified() && outcome.selected() != right;
    assert_rare(RUNS, 0.05, |seed| {
        let mut draws = rng(!seed);
        let mut arms = from_fn(2, |arm| reward(arm, &mut draws)).gaussian();
        is_wrong(match problem.is_stationary() {
            true => door.run(&mut arms.stationary(), &mut rng(seed)).unwrap(),
            false => door.run(&mut arms, &mut rng(seed)).unwrap(),
        })
    });
    assert_rare(RUNS, 0.05, |seed| {
        is_wrong(play(door, problem, seed, |it, rng| reward(it.arm(), rng)))
    });
    assert_rare(RUNS, 0.05, |seed| {
        let rows = |_, arm, count, rng: &mut Rng| vec![totals(count, || reward(arm, rng))];
        let review = follow_rows(&monitor, (2, 8, 50), seed, rows).unwrap();
        review.is_certified() && review.selected() != right
    });
}

/// Orders of about 100, from 2% and 1% of the visitors.
fn revenue(arm: usize, rng: &mut Rng) -> f64 {
    f64::from(rng.random_bool([0.02, 0.01][arm])) * rng.random_range(50.0..150.0)
}

/// A log-normal reward with a mean of 1.
fn log_normal(spread: f64, rng: &mut Rng) -> f64 {
    (spread * normal(rng) - spread * spread / 2.0).exp()
}

#[test]
fn arms_far_apart_are_certified_within_tens_of_pulls() {
    let normal_arms = Problem::gaussian(4);
    for problem in [
        normal_arms,
        normal_arms.stationary(),
        Problem::subgaussian(4, 1.0),
    ] {
        for (top, answer) in [(1, &[0][..]), (2, &[0, 1])] {
            assert_rare(40, 0.1, |seed| {
                let sure = with_confidence(0.05).top(top).max_pulls(99);
                let outcome = play(sure, problem, seed, |it, rng| {
                    [20.0, 10.0, 0.0, 0.0][it.arm()] + normal(rng)
                });
                !outcome.is_certified() || outcome.selected() != answer
            });
        }
    }
}

#[test]
fn arms_that_have_shown_only_zeros_get_no_certificate() {
    for (problem, door, monitor) in [
        both!(epsilon(0.1)),
        both!(better_than_arm(1).epsilon(0.1)),
        both!(better_than(0.5)),
        both!(better_than_arm_by(0, -0.1)),
    ]
    .concat()
    {
        let outcome = play(door.max_pulls(3_000), problem, 1, |_, _| 0.0);
        assert!(!outcome.is_certified(), "{outcome}");
        let zeros = |_, _, count, _: &mut Rng| vec![totals(count, || 0.0)];
        let review = follow_rows(&monitor, (2, 6, 500), 1, zeros).unwrap();
        assert!(!review.is_certified(), "{review}");
    }
}

#[test]
fn a_guardrail_that_has_shown_only_zeros_is_not_passed() {
    let refunds = Guardrail::new("refunds", Problem::gaussian(2).minimize());
    for guardrail in [
        refunds.clone().better_than(0.5),
        refunds.better_than_arm_by(0, -0.5),
    ] {
        let sure = with_confidence(0.05)
            .max_pulls(3_000)
            .subject_to(guardrail.clone());
        let outcome = play(sure, Problem::binary(2), 1, |it, _| (it.arm(), 0.0));
        assert!(!outcome.is_certified(), "{outcome}");
        let monitor = Monitor::new(Problem::binary(2), 0.05).subject_to(guardrail);
        let review = follow(&monitor, (2, 6, 500), 1, |_, arm| [arm as f64, 0.0]);
        assert!(!review.is_certified(), "{review}");
    }
}

#[test]
fn revenue_is_misjudged_within_delta() {
    for asked in both!(epsilon(0.1)) {
        assert_seldom_wrong(asked, &[0], revenue);
    }
    for asked in both!(better_than(0.5)) {
        assert_seldom_wrong(asked, &[0, 1], |_, rng| revenue(0, rng));
    }
}

#[test]
fn log_normal_rewards_are_misjudged_against_a_value_within_delta() {
    // Most of arm 0's rewards are below the value, and its mean is above.
    for asked in both!(better_than(0.95)) {
        assert_seldom_wrong(asked, &[0], |arm, rng| match arm {
            0 => log_normal(1.5, rng),
            _ => normal(rng) - 5.0,
        });
    }
}

#[test]
fn log_normal_rewards_of_unequal_spreads_are_misjudged_within_delta() {
    for asked in both!(epsilon(0.0)) {
        assert_seldom_wrong(asked, &[0], |arm, rng| {
            [1.0, 0.95][arm] * log_normal([1.5, 0.25][arm], rng)
        });
    }
}

const SKEWED: [fn(&mut Rng) -> f64; 2] = [|rng| revenue(0, rng), |rng| log_normal(1.5, rng)];

#[test]
fn plain_skew_ends_a_run_and_names_the_model_to_use() {
    for reward in SKEWED {
        for (problem, door, _) in [both!(epsilon(0.0)), both!(better_than(1.0))].concat() {
            let outcome = play(door.max_pulls(50_000), problem, 1, |_, rng| reward(rng));
            assert_eq!(outcome.stop_reason(), StopReason::ModelRefuted, "{outcome}");
            assert_says(&outcome, &["not certified", ".clipped("]);
        }
    }
}

/// Totals show skew only in how a period's variance moves with its mean, which takes many periods.
#[test]
fn plain_skew_holds_up_a_monitor_which_names_the_model_to_use() {
    for reward in SKEWED {
        let mut rng = rng(1);
        let mut period =
            |_| PeriodTotals::new([1.0; 2], [(); 2].map(|()| totals(100, || reward(&mut rng))));
        let periods = Vec::from_iter((0..150).map(&mut period));
        for (_, _, monitor) in [both!(epsilon(0.0)), both!(better_than(0.1))].concat() {
            let review = monitor.review_periods(&periods).unwrap();
            assert_says(&review, &["not certified", ".clipped("]);
        }
    }
}

#[test]
fn normal_rewards_are_not_refuted_even_under_drift() {
    assert_rare(40, 0.001, |seed| {
        let sure = with_confidence(SURE).max_pulls(1_000);
        let outcome = play(sure, Problem::gaussian(3), seed, |it, rng| {
            (it.number() as f64 / 200.0).exp() + normal(rng)
        });
        outcome.stop_reason() == StopReason::ModelRefuted
    });
}

#[test]
fn a_leader_that_looks_skewed_costs_its_rivals_no_pulls() {
    for seed in 0..5 {
        // A few early rewards of arm 0 are high, which takes hundreds of normal ones to outweigh.
        let mut leaders = 0;
        let outcome = play(
            with_confidence(0.05),
            Problem::gaussian(20),
            seed,
            |it, rng| {
                leaders += u32::from(it.arm() == 0);
                let luck = if leaders < 30 && leaders % 10 == 5 {
                    6.0
                } else {
                    0.0
                };
                normal(rng) + if it.arm() == 0 { 2.0 + luck } else { 0.0 }
            },
        );
        let counts = outcome.counts();
        assert_eq!(outcome.certified(), Some(0));
        assert!(
            counts[0] > 100 && counts[1..].iter().all(|&count| count < 60),
            "{counts:?}"
        );
    }
}
