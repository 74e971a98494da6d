//! One block, from its first pull to its last result.

use crate::engine::allocation::Plan;
use crate::error::MAX_MAGNITUDE;
use crate::evidence::{Cell, Dealing, Period};
use crate::stats::Summary;
use std::collections::BTreeSet;

/// What a block holds of one metric.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Column {
    /// In the order of their arms.
    pub cells: Vec<Cell>,
    /// Each arm and reward in the order of issue, if the evidence wants them.
    pub samples: Vec<(u32, f64)>,
}

/// Consecutive pulls that were dealt at random, with shares fixed before the first.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Block {
    /// The main metric, and then each guardrail's.
    pub columns: Vec<Column>,
    pub dealing: Dealing,
    /// The pulls dealt, and those of them that are settled.
    pub pulls: u64,
    pub told: u64,
    /// Whether it can be no evidence, as a cycle that was cut short.
    pub is_void: bool,
    /// The latest prediction, if its first pull had one. It stands in for any that are missing.
    pub prediction: Option<f64>,
    /// Each cell's rewards that the main column does not hold as they came: all of them if it holds
    /// rewards less predictions, and otherwise none.
    pub unadjusted: Vec<Summary>,
    /// The arms that have retired, or have had a pull taken back. Their later rewards are no evidence.
    pub absent: BTreeSet<usize>,
}

impl Block {
    /// Becomes the empty block of `plan`, in its own buffers.
    pub(super) fn open(&mut self, plan: &Plan, metrics: usize) {
        let unit = 1.0
            / plan
                .weights()
                .map(|(_, weight)| f64::from(weight))
                .sum::<f64>();
        self.columns.resize_with(metrics, Column::default);
        for column in &mut self.columns {
            column.cells.clear();
            (column.cells).extend(plan.weights().map(|(arm, weight)| Cell {
                arm,
                share: f64::from(weight) * unit,
                rewards: Summary::EMPTY,
            }));
        }
        (self.dealing, self.pulls, self.told, self.is_void) = (plan.dealing, 0, 0, false);
        self.forget_rewards();
        self.absent.clear();
    }

    /// Keeps only the pulls that are not settled.
    pub(super) fn forget_rewards(&mut self) {
        for column in &mut self.columns {
            column
                .cells
                .iter_mut()
                .for_each(|cell| cell.rewards = Summary::EMPTY);
            column.samples.clear();
        }
        (self.pulls, self.told, self.prediction) = (self.pulls - self.told, 0, None);
        self.unadjusted.clear();
    }

    #[inline]
    pub(super) fn cells(&self) -> &[Cell] {
        &self.columns[0].cells
    }

    /// Each arm and its rewards, with no prediction taken off.
    #[inline]
    pub(super) fn rewards(&self) -> impl Iterator<Item = (usize, &Summary)> {
        let cells = self.cells().iter().enumerate();
        cells.map(|(slot, cell)| (cell.arm, self.unadjusted.get(slot).unwrap_or(&cell.rewards)))
    }

    /// Whether predictions count is settled before the first reward, so that bets can allow for it.
    #[cold]
    pub(super) fn note_prediction(&mut self, prediction: f64) {
        if self.told == 0 {
            self.unadjusted.resize(self.cells().len(), Summary::EMPTY);
        }
        if !self.unadjusted.is_empty() {
            self.prediction = Some(prediction);
        }
    }

    /// Adds some `rewards` of the main metric to the cell in `slot`.
    #[inline]
    pub(super) fn record(&mut self, slot: usize, rewards: &Summary) {
        let cell = &mut self.columns[0].cells[slot];
        match self.prediction {
            Some(prediction) => {
                self.unadjusted[slot].merge(rewards);
                let surprise = rewards
                    .mean_above(prediction)
                    .clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE);
                (cell.rewards).merge(&Summary::from_moments(
                    rewards.count(),
                    surprise,
                    rewards.sum_of_squares(),
                ));
            }
            None => cell.rewards.merge(rewards),
        }
    }

    /// The settled pulls as a period of one `metric`, whose last pull was `missing` its reward or not.
    ///
    /// The absent arms are left out, and the others' pulls were dealt as if those had never had a
    /// share. `buffer` holds the cells if any is left out.
    pub(super) fn period<'a>(
        &'a self,
        metric: usize,
        missing: Option<usize>,
        buffer: &'a mut Vec<Cell>,
    ) -> Period<'a> {
        let (mut cells, mut pulls) = (&self.columns[metric].cells[..], self.told);
        // On shared examples, a row that is short shows where its arm's scores end.
        if !self.absent.is_empty() && self.dealing != Dealing::Paired {
            buffer.clear();
            buffer.extend(cells.iter().filter(|cell| !self.absent.contains(&cell.arm)));
            let kept: f64 = buffer.iter().map(|cell| cell.share).sum();
            buffer
                .iter_mut()
                .for_each(|cell| cell.share = (cell.share / kept).min(1.0));
            pulls = buffer.iter().map(|cell| cell.rewards.count()).sum::<u64>()
                + u64::from(missing.is_some());
            cells = buffer;
        }
        Period {
            cells,
            pulls,
            is_predicted: metric == 0 && self.prediction.is_some(),
            dealing: self.dealing,
            missing,
            ..Period::default()
        }
    }

    #[cfg(feature = "serde")]
    pub(super) fn is_intact(&self, arms: usize, metrics: usize) -> bool {
        let is_possible = |column: &Column| -> bool {
            let fits = |cell: &Cell| -> bool {
                cell.arm < arms && cell.share > 0.0 && cell.share <= 1.0 && cell.rewards.is_intact()
            };
            column.cells.iter().all(fits)
                && column.cells.is_sorted_by(|a, b| a.arm < b.arm)
                && column
                    .cells
                    .iter()
                    .map(|cell| cell.arm)
                    .eq(self.cells().iter().map(|cell| cell.arm))
                && column
                    .cells
                    .iter()
                    .map(|cell| u128::from(cell.rewards.count()))
                    .sum::<u128>()
                    <= self.told.into()
                && (column.samples.iter())
                    .all(|&(arm, reward)| (arm as usize) < arms && reward.abs() <= MAX_MAGNITUDE)
        };
        self.columns.len() == metrics
            && self.columns.iter().all(is_possible)
            && self.unadjusted.len() == self.prediction.map_or(0, |_| self.cells().len())
            && self.unadjusted.iter().all(Summary::is_intact)
            && self
                .prediction
                .is_none_or(|prediction| prediction.abs() <= MAX_MAGNITUDE)
            && self.told <= self.pulls
            && self.pulls <= crate::error::MAX_PULLS
    }
}
