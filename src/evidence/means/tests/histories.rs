//! Which periods count, and which histories are possible.

use super::{Beaten, Bounds, Cell, Dealing, History, push, push_cells, read};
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
    for cells in [
        [cell(0, 0.5, 900, 1_000), cell(1, 0.5, 500, 1_000)],
        [cell(1, 0.5, 500, 1_000), cell(2, 0.5, 100, 1_000)],
    ] {
        push_cells(&mut history, Dealing::Independent, &cells, false);
    }
    let reading = read(&history, Problem::binary(3));
    let epsilon = |rivals: &[usize], beaten: &Beaten, delta: f64| {
        reading
            .least_epsilon(3, [&[0], rivals], beaten, delta)
            .unwrap()
    };
    assert_eq!(reading.gap(0, 2, 0.05).width(), 2.0);
    assert_eq!(epsilon(&[1, 2], &Beaten::default(), 0.05), 1.0);
    assert_eq!(epsilon(&[1], &Beaten::default(), 0.05), 0.0);
    // A search's own proof against arm 2 stands in, for a claim that is no surer than it.
    let beaten = Beaten {
        arms: vec![2],
        delta: 0.05,
    };
    assert_eq!(
        [0.05, 0.01].map(|delta| epsilon(&[1, 2], &beaten, delta)),
        [0.0, 1.0]
    );
}

#[test]
fn an_unfinished_round_is_left_out() {
    let width = |first: &[f64]| {
        let mut history = History::default();
        push(
            &mut history,
            Dealing::Rounds,
            &[(0.5, first), (0.5, &[0.0; 2])],
            false,
        );
        read(&history, Problem::subgaussian(2, 1.0))
            .gap(0, 1, 0.05)
            .width()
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
        read(&history, Problem::bounded(2, offset, offset + 1.0)).gap(0, 1, 0.05)
    };
    let (near, far) = (gap(0.0), gap(1e9));
    assert!(near.contains(0.25) && near.width() < 0.06, "{near:?}");
    assert!((near.low - far.low).abs() + (near.high - far.high).abs() < 1e-6);
}

#[test]
fn impossible_periods_are_refused() {
    let validate = |cells: &[Cell]| {
        let mut history = History::default();
        push_cells(&mut history, Dealing::Independent, cells, false);
        history.validate(2)
    };
    assert!(validate(&[cell(0, 0.5, 1, 2), cell(1, 0.5, 1, 2)]).is_ok());
    assert!(validate(&[cell(1, 0.5, 1, 2), cell(0, 0.5, 1, 2)]).is_err());
    assert!(validate(&[cell(2, 1.0, 1, 2)]).is_err());
    assert!(validate(&[cell(0, 0.0, 1, 2)]).is_err());
    assert!(validate(&[cell(0, f64::NAN, 1, 2)]).is_err());
}
