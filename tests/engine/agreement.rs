//! A certificate and its intervals agree, and the intervals still cover.

use crate::harness::*;
use crate::support::rng;
use bestarm::Interval;
use bestarm::prelude::*;
use rand::RngExt;

const DELTA: f64 = 0.05;

/// Arm 1 is ahead by this much, from a level of 0.4.
const LEAD: f64 = 0.1;

fn problems() -> [Problem; 8] {
    let plain = Problem::bounded(2, 0.0, 1.0);
    let table = plain.shared_examples(2_000);
    [
        plain,
        plain.stationary(),
        Problem::subgaussian(2, 0.2),
        Problem::gaussian(2),
        plain.quantile(0.5),
        table,
        table.repeatable(),
        table.fresh_examples(),
    ]
}

fn reward(arm: usize, rng: &mut Rng) -> f64 {
    0.4 + LEAD * arm as f64 + rng.random_range(-0.3..0.3)
}

/// The same, from a table that repeats if the ticket has an example.
fn score(seed: u64, ticket: Ticket) -> f64 {
    let example = ticket.example().map_or(ticket.number(), |it| it as u64);
    reward(
        ticket.arm(),
        &mut rng(seed << 32 | example << 1 | ticket.arm() as u64),
    )
}

/// Each question, and the least gap that its certificate for arm 1 allows.
macro_rules! questions {
    ($asker:expr) => {
        [
            ($asker, 0.0),
            ($asker.epsilon(0.02), -0.02),
            ($asker.better_than_arm(0), 0.0),
            ($asker.better_than_arm_by(0, 0.02), 0.02),
            ($asker.better_than_arm_by(0, -0.02), -0.02),
        ]
    };
}

#[track_caller]
fn assert_agree([gap, mirrored, lift]: [Interval; 3], least: f64, verdict: impl std::fmt::Display) {
    assert!(
        gap.low >= least && gap.low <= gap.high,
        "{gap:?} {least}\n{verdict}"
    );
    assert!(mirrored.high <= -least, "{mirrored:?} {least}\n{verdict}");
    assert!(
        least < 0.0 || lift.low >= 0.0,
        "{lift:?} {least}\n{verdict}"
    );
}

#[test]
fn a_doors_gap_and_lift_do_not_reach_below_what_it_certified() {
    for problem in problems() {
        for (door, least) in questions!(with_confidence(DELTA)) {
            assert_rare(8, DELTA, |seed| {
                let outcome = play(door, problem, seed, |it, _| score(seed, it));
                let is_right = outcome.is_certified() && outcome.selected() == [1];
                if is_right {
                    let found = [
                        outcome.gap(1, 0, DELTA),
                        outcome.gap(0, 1, DELTA),
                        outcome.lift(1, 0, DELTA),
                    ];
                    assert_agree(found.map(Result::unwrap), least, &outcome);
                }
                !is_right
            });
        }
    }
}

#[test]
fn a_monitors_gap_and_lift_do_not_either() {
    for problem in &problems()[..4] {
        for (monitor, least) in questions!(Monitor::new(*problem, DELTA)) {
            assert_rare(8, DELTA, |seed| {
                let rows = |_, arm, count, rng: &mut Rng| vec![totals(count, || reward(arm, rng))];
                let review = follow_rows(&monitor, (2, 60, 50), seed, rows).unwrap();
                let is_right = review.is_certified() && review.selected() == [1];
                if is_right {
                    let found = [
                        review.gap(1, 0, DELTA),
                        review.gap(0, 1, DELTA),
                        review.lift(1, 0, DELTA),
                    ];
                    assert_agree(found.map(Result::unwrap), least, &review);
                }
                !is_right
            });
        }
    }
}

#[test]
fn a_cost_that_is_certified_lower_has_a_gap_below_minus_the_margin() {
    for problem in problems() {
        let door = with_confidence(DELTA).better_than_arm_by(1, 0.02);
        let outcome = play(door, problem.minimize(), 1, |it, _| score(1, it));
        assert_eq!(
            (outcome.is_certified(), outcome.selected()),
            (true, vec![0])
        );
        let (gap, lift) = (
            outcome.gap(0, 1, DELTA).unwrap(),
            outcome.lift(0, 1, DELTA).unwrap(),
        );
        assert!(
            gap.high <= -0.02 && lift.high < 0.0,
            "{gap:?} {lift:?}\n{outcome}"
        );
    }
}

#[test]
fn the_table_shows_the_interval_that_agrees() {
    for problem in problems() {
        let door = with_confidence(DELTA).better_than_arm(0);
        let table = play(door, problem, 1, |it, _| score(1, it)).to_string();
        let row = table.lines().find(|line| line.contains(" to ")).unwrap();
        assert!(row.contains("arm 1") && !row.contains('-'), "{table}");
    }
}

/// The true gap is a hair under the margin, so every certificate for arm 1 moves its gap off the truth.
#[test]
fn an_interval_that_agrees_misses_within_the_two_deltas() {
    let (delta, margin) = (0.15, LEAD + 1e-9);
    let door = with_confidence(delta)
        .better_than_arm_by(0, margin)
        .max_pulls(300);
    for problem in &problems()[..5] {
        assert_rare(70, 2.0 * delta, |seed| {
            let outcome = play(door, *problem, seed, |it, rng| reward(it.arm(), rng));
            let (gap, lift) = (outcome.gap(1, 0, delta), outcome.lift(1, 0, delta));
            match seed % 2 {
                0 => !gap.unwrap().contains(LEAD),
                _ => !lift.unwrap().contains(LEAD / 0.4),
            }
        });
    }
    let monitor = Monitor::new(Problem::binary(2), delta).better_than_arm_by(0, margin);
    assert_rare(200, 2.0 * delta, |seed| {
        let review = follow(&monitor, (2, 10, 1_000), seed, |_, arm| {
            [0.4 + LEAD * arm as f64]
        });
        !review.gap(1, 0, delta).unwrap().contains(LEAD)
    });
}

#[test]
fn a_smaller_delta_than_the_runs_owes_nothing_to_the_certificate() {
    let door = with_confidence(0.3).better_than_arm(0);
    for problem in problems() {
        let outcome = play(door, problem, 2, |it, _| score(2, it));
        assert_eq!(
            (outcome.is_certified(), outcome.selected()),
            (true, vec![1])
        );
        assert!(outcome.gap(1, 0, 1e-9).unwrap().low < 0.0, "{outcome}");
    }
}
