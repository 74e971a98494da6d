//! Which periods count, and which histories are possible.

use super::{Beaten, Cell, Dealing, History, push};
use crate::instance::Problem;
use crate::stats::Summary;

fn cell(arm: usize, share: f64, successes: u64, trials: u64) -> Cell {
    let rewards = Summary::from_successes(successes, trials);
    Cell {
        arm,
        share,
        rewards,
    }
}

#[test]
fn arms_that_never_shared_a_period_bound_nothing() {
    let mut history = History::default();
    history.push(&[cell(0, 0.5, 900, 1_000), cell(1, 0.5, 500, 1_000)], false);
    history.push(&[cell(1, 0.5, 500, 1_000), cell(2, 0.5, 100, 1_000)], false);
    let setting = Problem::binary(3).setting().unwrap();
    assert_eq!(history.gap(setting, 0, 2, 0.05).unwrap().width(), 2.0);
    assert_eq!(
        history
            .least_epsilon(setting, &[0], &[1, 2], &Beaten::default(), 0.05)
            .unwrap(),
        1.0
    );
    assert_eq!(
        history
            .least_epsilon(setting, &[0], &[1], &Beaten::default(), 0.05)
            .unwrap(),
        0.0
    );
    assert!(history.gap(setting, 0, 3, 0.05).is_err());
    // A search's own proof against arm 2 stands in, for a claim that is no surer than it.
    let beaten = Beaten {
        arms: vec![2],
        delta: 0.05,
    };
    let epsilon = |delta: f64| {
        history
            .least_epsilon(setting, &[0], &[1, 2], &beaten, delta)
            .unwrap()
    };
    assert_eq!((epsilon(0.05), epsilon(0.01)), (0.0, 1.0));
}

#[test]
fn an_unfinished_round_is_left_out() {
    let setting = Problem::subgaussian(2, 1.0).setting().unwrap();
    let width = |first: &[f64]| {
        let mut history = History::default();
        push(
            &mut history,
            Dealing::Rounds,
            &[(0.5, first), (0.5, &[0.0; 2])],
            false,
        );
        history.gap(setting, 0, 1, 0.05).unwrap().width()
    };
    assert!(width(&[0.0; 2]).is_finite());
    assert!(width(&[0.0; 3]).is_infinite());
}

#[test]
fn a_large_offset_moves_no_gap() {
    let gap = |offset: f64| {
        let mut history = History::default();
        for _ in 0..3 {
            let [a, b] = [[0.5, 0.75], [0.25, 0.5]].map(|it| it.map(|x| x + offset).repeat(200));
            push(
                &mut history,
                Dealing::Independent,
                &[(0.5, &a), (0.5, &b)],
                false,
            );
        }
        let setting = Problem::bounded(2, offset, offset + 1.0).setting().unwrap();
        history.gap(setting, 0, 1, 0.05).unwrap()
    };
    let (near, far) = (gap(0.0), gap(1e9));
    assert!(near.contains(0.25) && near.width() < 0.06, "{near:?}");
    assert!((near.low - far.low).abs() + (near.high - far.high).abs() < 1e-6);
}

#[test]
fn a_period_goes_on_only_while_it_is_short() {
    let mut history = History::default();
    for _ in 0..1_000 {
        history.continue_with(&[cell(0, 0.5, 1, 2), cell(1, 0.5, 1, 2)], false);
    }
    let pulls: Vec<u64> = history.periods().map(|period| period.pulls).collect();
    assert_eq!(pulls.iter().sum::<u64>(), 4_000);
    assert!(
        pulls.len() < 40 && pulls.iter().all(|&pulls| pulls < 700),
        "{pulls:?}"
    );
}

#[test]
fn impossible_periods_are_refused() {
    let validate = |cells: &[Cell]| {
        let mut history = History::default();
        history.push(cells, false);
        history.validate(2)
    };
    assert!(validate(&[cell(0, 0.5, 1, 2), cell(1, 0.5, 1, 2)]).is_ok());
    assert!(validate(&[cell(1, 0.5, 1, 2), cell(0, 0.5, 1, 2)]).is_err());
    assert!(validate(&[cell(2, 1.0, 1, 2)]).is_err());
    assert!(validate(&[cell(0, 0.0, 1, 2)]).is_err());
    assert!(validate(&[cell(0, f64::NAN, 1, 2)]).is_err());
}
