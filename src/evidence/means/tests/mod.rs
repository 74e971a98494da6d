//! Histories are private to the crate, so these tests build them by hand.

#[path = "../../../../tests/support/mod.rs"]
mod support;

mod coverage;
mod fairness;
mod formulas;
mod histories;
mod winnings;

use super::Reading;
use crate::evidence::{Beaten, Bounds, Cell, Dealing, History, Period};
use crate::instance::Problem;
use crate::stats::Summary;

/// Adds a period in which each arm has a share and a list of rewards.
fn push(history: &mut History, dealing: Dealing, arms: &[(f64, &[f64])], is_predicted: bool) {
    let cell = |(arm, &(share, rewards)): (usize, &(f64, &[f64]))| Cell {
        arm,
        share,
        rewards: Summary::of(rewards).unwrap(),
    };
    let cells: Vec<Cell> = arms.iter().enumerate().map(cell).collect();
    push_cells(history, dealing, &cells, is_predicted);
}

fn push_cells(history: &mut History, dealing: Dealing, cells: &[Cell], is_predicted: bool) {
    let period = Period {
        cells,
        pulls: cells.iter().map(|cell| cell.rewards.count()).sum(),
        is_predicted,
        dealing,
        ..Period::default()
    };
    history.push(period, &[]);
}

fn read(history: &History, problem: Problem) -> Reading<'_> {
    Reading::of(
        history,
        problem.setting().unwrap(),
        problem.model().unwrap(),
    )
}
