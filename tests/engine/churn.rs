//! Crowds whose arms come and go every few pulls, so that reviews wait and plans are sliced.

use crate::harness::*;
use crate::support::rng;
use bestarm::prelude::*;
use rand::RngExt;
use std::collections::VecDeque;

const ARMS: usize = 120;

/// Arm 0 is the best, and arm 1 the next.
fn reward(ticket: Ticket) -> f64 {
    let mean = [0.9, 0.6].get(ticket.arm()).copied().unwrap_or(0.3);
    mean + rng(ticket.number()).random_range(-0.1..0.1)
}

/// Makes a change of each kind in turn.
fn change<A: Algorithm>(study: &mut Study<A>, step: usize) {
    match step % 4 {
        0 => drop(study.add_arms(1).unwrap()),
        1 => study.pause(2 + step).unwrap(),
        2 => study.retire(2 + step).unwrap(),
        _ => study.resume(step).unwrap(),
    }
}

/// Every ticket and outcome of a study with some results in flight, which is `reopened` or not.
fn trace<A: Algorithm>(door: A, problem: Problem, is_reopened: bool) -> Vec<String>
where
    Study<A>: Reopen,
{
    let mut study = Study::new(door, problem, 5).unwrap();
    let (mut in_flight, mut trace) = (VecDeque::new(), Vec::new());
    for step in 0..24 {
        in_flight.extend(study.ask_many(if step == 8 { 3 * ARMS } else { 5 }));
        trace.extend(in_flight.iter().map(|it: &Ticket| it.arm().to_string()));
        for ticket in in_flight.drain(..in_flight.len().saturating_sub(3)) {
            study.tell(ticket, reward(ticket)).unwrap();
        }
        change(&mut study, step);
        if is_reopened {
            study = study.reopen();
        }
        let outcome = study.outcome();
        trace.push(format!(
            "{:?} {:?}",
            outcome.selected(),
            outcome.estimates()
        ));
    }
    trace
}

#[test]
fn saving_between_frequent_changes_changes_nothing() {
    let (means, sure) = (Problem::bounded(ARMS, 0.0, 1.0), with_confidence(0.05));
    for problem in [means, means.quantile(0.5), Problem::gaussian(ARMS)] {
        for door in [sure, sure.top(2), sure.better_than_arm(1)] {
            assert_eq!(trace(door, problem, true), trace(door, problem, false));
        }
        let door = with_budget(1_000);
        assert_eq!(trace(door, problem, true), trace(door, problem, false));
    }
}

#[test]
fn a_certificate_comes_while_the_changes_go_on() {
    for seed in 0..5 {
        let problem = Problem::bounded(ARMS, 0.0, 1.0);
        let mut study = Study::new(with_confidence(0.05), problem, seed).unwrap();
        let is_certified = (0..2_000).any(|_| {
            study.extend(1).unwrap();
            serve(&mut study, 10, reward) < 10
        });
        assert!(is_certified);
        assert_eq!(study.outcome().certified(), Some(0));
    }
}

#[test]
fn frequent_changes_seldom_give_a_wrong_certificate() {
    // The last arm is the only right answer, unless epsilon is wider than its lead.
    let certified = |epsilon: f64, seed: u64| -> Option<usize> {
        let (door, mut tosses) = (with_confidence(0.1).epsilon(epsilon), rng(!seed));
        let mut study = Study::new(door, Problem::binary(40), seed).unwrap();
        let mut toss = |it: Ticket| tosses.random_bool(if it.arm() == 39 { 0.61 } else { 0.3 });
        while serve(&mut study, 10, &mut toss) == 10 {
            study.extend(1).unwrap();
        }
        study.outcome().certified()
    };
    assert_rare(60, 0.1, |seed| certified(0.3, seed) != Some(39));
    assert_common(60, 0.1, |seed| certified(0.8, seed) != Some(39));
}

#[test]
fn the_answer_follows_retirements_without_a_pull() {
    let problem = Problem::bounded(ARMS, 0.0, 1.0);
    let mut study = Study::new(with_confidence(0.05), problem, 1).unwrap();
    serve(&mut study, 3 * ARMS as u64, reward);
    (60..ARMS).for_each(|arm| study.retire(arm).unwrap());
    assert_eq!(study.outcome().best(), 0);
    study.retire(0).unwrap();
    assert_eq!(study.outcome().best(), 1);
    (2..60).for_each(|arm| study.retire(arm).unwrap());
    assert!(study.is_done());
}

#[cfg(feature = "serde")]
#[test]
fn a_save_grows_in_proportion_to_the_changes() {
    let bytes = |arms: usize| -> usize {
        let problem = Problem::bounded(arms, 0.0, 1.0);
        let mut study = Study::new(with_budget(20 * arms as u64), problem, 1).unwrap();
        for arm in 2..arms {
            serve(&mut study, 10, reward);
            study.retire(arm).unwrap();
        }
        let saved = serde_json::to_vec(&study).unwrap();
        let loaded: Study<WithBudget> = serde_json::from_slice(&saved).unwrap();
        assert_eq!(loaded.outcome().counts(), study.outcome().counts());
        saved.len()
    };
    assert!(bytes(1_000) < 15 * bytes(100));
}

#[test]
fn an_outcome_stays_as_it_was_while_its_study_goes_on() {
    let problem = Problem::bounded(3, 0.0, 1.0);
    let mut study = Study::new(with_budget(2_000), problem, 1).unwrap();
    serve(&mut study, 1_000, reward);
    let early = study.outcome();
    let gap = early.gap(0, 1, 0.05).unwrap();
    let late = finish(&mut study, reward);
    assert_eq!(early.gap(0, 1, 0.05).unwrap(), gap);
    assert!(late.gap(0, 1, 0.05).unwrap().width() < gap.width());
}
