//! Histories are private to the crate, so these tests build them by hand.

#[path = "../../../tests/support/mod.rs"]
mod support;

mod coverage;
mod fairness;
mod histories;

use super::{Beaten, Cell, Dealing, History};
use crate::stats::Summary;

/// Adds a period in which each arm has a share and a list of rewards.
fn push(history: &mut History, dealing: Dealing, arms: &[(f64, &[f64])], is_predicted: bool) {
    let cell = |(arm, &(share, rewards)): (usize, &(f64, &[f64]))| Cell {
        arm,
        share,
        rewards: Summary::of(rewards).unwrap(),
    };
    let cells: Vec<Cell> = arms.iter().enumerate().map(cell).collect();
    history.dealing = dealing;
    history.push(&cells, is_predicted);
}
