//! Both doors answer every question by the quantile.

use crate::support::{assert_rate, rng};
use crate::{Noise, cauchy, median, run};
use bestarm::prelude::*;
use rand::RngExt;

fn ladder(arm: usize, _: u64, noise: &mut Noise) -> f64 {
    arm as f64 + cauchy(noise)
}

#[test]
fn every_question_is_answered_in_either_direction() {
    let (sure, budget) = (with_confidence(1e-6), with_budget(3_000));
    for (doors, highest, lowest) in [
        ([sure.boxed(), budget.boxed()], vec![4], vec![0]),
        (
            [sure.top(2).boxed(), budget.top(2).boxed()],
            vec![4, 3],
            vec![0, 1],
        ),
        (
            [
                sure.better_than(2.5).boxed(),
                budget.better_than(2.5).boxed(),
            ],
            vec![4, 3],
            vec![0, 1, 2],
        ),
        (
            [
                sure.better_than_arm(4).boxed(),
                budget.better_than_arm(4).boxed(),
            ],
            vec![],
            vec![0, 1, 2, 3],
        ),
        (
            [
                sure.better_than_arm_by(2, 1.5).boxed(),
                budget.better_than_arm_by(2, 1.5).boxed(),
            ],
            vec![4],
            vec![0],
        ),
    ] {
        for (problem, mut answer) in [(median(5), highest), (median(5).minimize(), lowest)] {
            answer.sort_unstable();
            let [certified, guessed] = doors
                .each_ref()
                .map(|door| run(door, problem, 1, &mut ladder));
            assert!(certified.is_certified() && !guessed.is_certified());
            assert_eq!(guessed.pulls(), 3_000);
            for outcome in [certified, guessed] {
                let mut selected = outcome.selected();
                selected.sort_unstable();
                assert_eq!(selected, answer, "{outcome}");
                assert!(!answer.is_empty() || outcome.best() == 4);
            }
        }
    }
}

#[test]
fn the_level_is_of_the_users_own_rewards() {
    // Arm 0 is quicker but for one call in ten.
    let mut latency = |arm: usize, _: u64, noise: &mut Noise| match arm {
        0 if noise.random_bool(0.1) => 900.0,
        _ => [10.0, 20.0][arm],
    };
    for (level, quickest, estimates) in [
        (0.05, 0, [10.0, 20.0]),
        (0.5, 0, [10.0, 20.0]),
        (0.95, 1, [900.0, 20.0]),
    ] {
        let problem = Problem::new(2).quantile(level);
        for (problem, best) in [(problem.minimize(), quickest), (problem, 1 - quickest)] {
            let outcome = run(&with_confidence(1e-6).boxed(), problem, 0, &mut latency);
            assert_eq!(outcome.certified(), Some(best));
            assert_eq!(outcome.estimates(), estimates.map(Some));
        }
    }
}

#[test]
fn the_estimate_is_the_least_reward_that_the_level_reaches() {
    let problem = Problem::new(1).quantile(0.07);
    for problem in [problem, problem.minimize()] {
        let outcome = run(
            &with_budget(100).better_than(0.0).boxed(),
            problem,
            0,
            &mut |_, time, _| time as f64,
        );
        assert_eq!(outcome.estimate(0), Some(6.0));
    }
}

#[test]
fn tied_quantiles_need_an_epsilon_and_then_win_equally_often() {
    let capped = run(
        &with_confidence(0.05).max_pulls(1_001).boxed(),
        median(2),
        0,
        &mut |_, _, _| 3.0,
    );
    assert_eq!(
        (capped.stop_reason(), capped.pulls()),
        (StopReason::PullCap, 1_001)
    );

    let door = with_confidence(0.05).epsilon(1e-9).boxed();
    let mut stars = |_: usize, _: u64, noise: &mut Noise| {
        [1.0, 4.0, 4.0, 4.0, 4.0, 5.0][noise.random_range(0..6)]
    };
    let winners = (0..600).map(|seed| run(&door, median(3), seed, &mut stars).certified().unwrap());
    assert_rate(
        winners.filter(|&arm| arm == 0).count() as u64,
        600,
        1.0 / 3.0,
    );

    let at_the_bar = run(
        &with_confidence(0.05).better_than(4.0).boxed(),
        median(3),
        0,
        &mut stars,
    );
    assert!(at_the_bar.is_certified() && at_the_bar.selected().is_empty());
}

#[test]
fn a_machine_that_slows_steadily_hides_nothing() {
    let mut timed = |arm: usize, time: u64, _: &mut Noise| {
        100.0 + 0.5 * time as f64 - 2.0 * f64::from(arm == 2)
    };
    for seed in 0..50 {
        let [budget, sure] = [
            with_budget(400).boxed(),
            with_confidence(1e-4).max_pulls(400).boxed(),
        ]
        .map(|door| run(&door, median(4).minimize(), seed, &mut timed));
        assert_eq!(budget.best(), 2);
        assert!(sure.certified().is_none_or(|arm| arm == 2));
    }
}

#[test]
fn an_arm_gains_nothing_from_having_been_pulled_only_in_quiet_times() {
    let mut timed = |arm: usize, time: u64, noise: &mut Noise| {
        [10.0, 10.1, 15.0][arm] + noise.random::<f64>() + 20.0 * f64::from(time > 300)
    };
    let outcome = run(
        &with_confidence(0.01).boxed(),
        median(3).minimize(),
        0,
        &mut timed,
    );
    assert_eq!(
        (outcome.certified(), outcome.ranking()),
        (Some(0), vec![0, 1, 2])
    );
    assert!(
        outcome.counts()[2] < 100 && (outcome.estimate(2).unwrap() - 35.5).abs() < 0.5,
        "{outcome}"
    );
}

#[test]
fn costs_bound_the_spend_of_arms_that_meet_in_rounds() {
    let outcome = run(
        &with_budget(1_000).costs([1.0, 9.0]).boxed(),
        median(2),
        0,
        &mut ladder,
    );
    assert_eq!(
        (outcome.counts(), outcome.spent()),
        (vec![100, 100], Some(1_000.0))
    );
}

#[test]
fn a_least_share_keeps_a_hopeless_arm_in_the_rounds() {
    let mut rewards =
        |arm: usize, _: u64, noise: &mut Noise| 99.0 * f64::from(arm < 2) + cauchy(noise);
    let door = with_confidence(1e-6).max_pulls(5_000);
    let [without, with] = [door, door.least_share(0.1)]
        .map(|door| run(&door.boxed(), median(4), 0, &mut rewards).counts()[3]);
    assert!(
        without < 100 && (400..700).contains(&with),
        "{without} {with}"
    );
}

#[test]
fn a_run_makes_the_pulls_of_a_study_and_carries_nothing_over() {
    let mut runner = Runner::new(with_confidence(0.05));
    let expected = run(
        &with_confidence(0.05).boxed(),
        median(3),
        rng(0).random(),
        &mut |arm, time, _| (arm as u64 + time % 5) as f64,
    );
    for _ in 0..2 {
        let mut clock = 0..;
        let mut instance = from_fn(3, |arm| arm + clock.next().unwrap() % 5).quantile(0.5);
        assert_eq!(runner.run(&mut instance, &mut rng(0)).unwrap(), &expected);
    }
}

#[test]
fn one_arm_needs_no_pulls_and_impossible_runs_are_refused() {
    for door in [with_budget(0).boxed(), with_confidence(0.05).boxed()] {
        assert_eq!(run(&door, median(1), 0, &mut ladder).pulls(), 0);
    }
    for (door, problem, cause) in [
        (with_budget(2).boxed(), median(3), "3"),
        (with_budget(1 << 25).boxed(), median(3), "rewards to keep"),
        (
            with_confidence(0.05).top(1_000).boxed(),
            median(2_000),
            "pairs",
        ),
        (with_confidence(0.95).boxed(), median(3), "delta"),
        (
            with_confidence(0.05).boxed(),
            median(3).shared_examples(9),
            "shared examples",
        ),
        (SequentialHalving::new(90).boxed(), median(3), "with_budget"),
    ] {
        let error = Study::new(door, problem, 0).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
