//! One block, from its first pull to its last result.

use super::Allotment;
use crate::error::{MAX_MAGNITUDE, MAX_PULLS};
use crate::record::{Cell, Dealing, History};
use crate::stats::Summary;
use std::collections::BTreeSet;

/// Consecutive pulls that were dealt at random, with shares fixed before the first.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Block {
    /// In the order of their arms. A pull's slot is the place of its cell.
    pub(crate) cells: Vec<Cell>,
    pub(crate) dealing: Dealing,
    /// The pulls that it was planned for. A change to the study may have cut it short.
    pub(crate) planned: u64,
    /// The pulls in a round.
    pub(crate) round: u64,
    /// The pulls dealt, and once it has finished those that have rewards.
    pub(crate) pulls: u64,
    pub(crate) told: u64,
    /// The latest prediction, if its first pull had one. It stands in for any that are missing.
    pub(super) prediction: Option<f64>,
    /// Each cell's own rewards, if the cells hold rewards less predictions.
    pub(super) unadjusted: Vec<Summary>,
    /// The arms that have retired, or have had a pull cancelled.
    pub(super) incomplete: BTreeSet<usize>,
}

impl Block {
    /// Becomes the empty block of `plan`, in its own buffers.
    pub(super) fn open(&mut self, plan: &Allotment, round: u64) {
        let unit = 1.0 / round as f64;
        self.cells.clear();
        (self.cells).extend(plan.weights().map(|(arm, weight)| Cell {
            arm,
            share: f64::from(weight) * unit,
            rewards: Summary::EMPTY,
        }));
        (self.dealing, self.planned, self.round) = (plan.dealing, plan.pulls, round);
        (self.pulls, self.told, self.prediction) = (0, 0, None);
        self.unadjusted.clear();
        self.incomplete.clear();
    }

    /// Whether each reward in the cells is less a prediction that lies in the model's range.
    #[inline]
    pub(crate) fn is_predicted(&self) -> bool {
        self.prediction.is_some()
    }

    /// The rewards of the arm in `slot`, with no prediction taken off.
    #[inline]
    pub(crate) fn rewards_in(&self, slot: usize) -> &Summary {
        self.unadjusted
            .get(slot)
            .unwrap_or(&self.cells[slot].rewards)
    }

    /// Each cell's arm and its [own rewards](Self::rewards_in).
    #[inline]
    pub(crate) fn rewards(&self) -> impl Iterator<Item = (usize, &Summary)> + Clone {
        (self.cells.iter().enumerate()).map(|(slot, cell)| (cell.arm, self.rewards_in(slot)))
    }

    pub(crate) fn slot_of(&self, arm: usize) -> Option<usize> {
        self.cells.binary_search_by_key(&arm, |cell| cell.arm).ok()
    }

    /// Whether predictions count is settled before the first reward, so that bets can allow for it.
    #[cold]
    pub(super) fn note_prediction(&mut self, prediction: f64) {
        if self.told == 0 {
            self.unadjusted.resize(self.cells.len(), Summary::EMPTY);
        }
        if !self.unadjusted.is_empty() {
            self.prediction = Some(prediction);
        }
    }

    #[inline]
    pub(super) fn record(&mut self, slot: usize, rewards: &Summary) {
        match self.prediction {
            Some(prediction) if rewards.count() > 0 => {
                self.unadjusted[slot].merge(rewards);
                let (count, squares) = (rewards.count(), rewards.sum_of_squares());
                let surprise = Summary::from_moments(
                    count,
                    rewards
                        .mean_above(prediction)
                        .clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE),
                    squares,
                );
                self.cells[slot].rewards.merge(&surprise);
            }
            _ => self.cells[slot].rewards.merge(rewards),
        }
    }

    /// Whether its last round was cut short, so that its arms did not share their moments.
    #[inline]
    pub(crate) fn is_ragged(&self) -> bool {
        self.dealing == Dealing::Rounds && !self.told.is_multiple_of(self.round)
    }

    /// Leaves out arms whose pulls were cancelled. The other pulls were dealt as if those arms had
    /// never had a share.
    pub(super) fn close(&mut self) {
        if self.incomplete.is_empty() {
            return;
        }
        let is_kept = |cell: &Cell| -> bool { !self.incomplete.contains(&cell.arm) };
        let mut cells = self.cells.iter();
        self.unadjusted
            .retain(|_| cells.next().is_some_and(is_kept));
        self.cells.retain(is_kept);
        let kept: f64 = self.cells.iter().map(|cell| cell.share).sum();
        self.cells.iter_mut().for_each(|cell| cell.share /= kept);
        self.pulls = self.cells.iter().map(|cell| cell.rewards.count()).sum();
    }

    /// A race has many short blocks with the same shares, which make one period. The blocks on a
    /// budget are few, and its bound needs them apart.
    pub(super) fn add_to(&self, history: &mut History, is_on_a_budget: bool) {
        history.dealing = self.dealing;
        if is_on_a_budget && self.dealing == Dealing::Independent {
            history.push(&self.cells, self.is_predicted());
        } else if !self.is_ragged() {
            history.continue_with(&self.cells, self.is_predicted());
        }
    }

    pub(super) fn is_intact(&self, arms: usize) -> bool {
        let is_possible = |cell: &Cell| -> bool {
            cell.arm < arms && cell.share > 0.0 && cell.share <= 1.0 && cell.rewards.is_intact()
        };
        let rewards = self.rewards().map(|(_, rewards)| rewards);
        let count: u128 = rewards.map(|it| u128::from(it.count())).sum();
        let unadjusted = self.prediction.map_or(0, |_| self.cells.len());
        self.cells.iter().all(is_possible)
            && self.cells.is_sorted_by(|a, b| a.arm < b.arm)
            && self.unadjusted.len() == unadjusted
            && self.unadjusted.iter().all(Summary::is_intact)
            && (self.prediction).is_none_or(|it| it.abs() <= MAX_MAGNITUDE)
            && count <= self.told.into()
            && self.told <= self.pulls
            && self.pulls <= self.planned
            && self.planned <= MAX_PULLS
            && self.round > 0
    }
}
