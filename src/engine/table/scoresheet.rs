//! The scores that are known, and where each arm is in its order of the examples.

use super::order::Order;
use crate::numeric::FastMap;
use crate::stats::Summary;
use std::collections::BTreeMap;

/// One arm.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Row {
    /// Which of the table's orders it follows.
    pub order: usize,
    /// Its scores on the first examples of that order.
    pub scores: Vec<f64>,
    /// How many examples of the order have been handed out, or were known already.
    pub asked: usize,
    /// How many of `scores` there were at the last review.
    pub reviewed: usize,
    /// Up to here, a score may have been seen before its turn.
    pub disturbed: usize,
    /// All of its scores.
    pub known: Summary,
    /// `known` at the last review.
    pub settled: Summary,
    /// Its earlier scores on the examples that its order leaves out.
    pub skipped: Summary,
}

impl Row {
    #[inline]
    pub(super) fn sample(&self) -> &[f64] {
        &self.scores[..self.reviewed]
    }
}

/// Memory is in proportion to the scores, whatever the number of examples.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Scoresheet {
    pub rows: Vec<Row>,
    pub orders: Vec<Order>,
    /// By arm and example, the scores that are in no row: earlier ones, and those of a former order.
    pub spare: BTreeMap<(u32, u32), f64>,
    /// The examples that have been drawn, numbered without gaps.
    #[cfg_attr(feature = "serde", serde(skip))]
    column_of: FastMap<u32, u32>,
    /// For each order, the columns of its examples.
    #[cfg_attr(feature = "serde", serde(skip))]
    columns: Vec<Vec<u32>>,
}

impl Scoresheet {
    /// Makes the `index`-th order, which exists or is the next, a fresh one.
    pub(super) fn shuffle(&mut self, index: usize, examples: usize, skipped: &[u32], seed: u64) {
        if index == self.orders.len() {
            self.orders.push(Order::default());
            self.columns.push(Vec::new());
        }
        self.orders[index].reset(examples, skipped, seed, index);
        self.columns[index].clear();
    }

    pub(super) fn draw_to(&mut self, order: usize, length: usize) {
        self.orders[order].draw_to(length);
        let columns = &mut self.columns[order];
        for &example in &self.orders[order].drawn()[columns.len()..] {
            let next = self.column_of.len() as u32;
            columns.push(*self.column_of.entry(example).or_insert(next));
        }
    }

    /// The number of distinct examples that have been drawn.
    pub(super) fn width(&self) -> usize {
        self.column_of.len()
    }

    #[inline]
    pub(super) fn columns(&self, arm: usize) -> &[u32] {
        &self.columns[self.rows[arm].order]
    }

    pub(super) fn column_of(&self, example: u32) -> Option<u32> {
        self.column_of.get(&example).copied()
    }

    /// The number of examples in the order of `arm`.
    #[inline]
    pub(super) fn size(&self, arm: usize) -> usize {
        self.orders[self.rows[arm].order].size()
    }

    /// Passes over the examples of `arm` before `target` whose scores are known, and returns the
    /// first that is not.
    #[inline]
    pub(super) fn next_unknown(&mut self, arm: usize, target: usize) -> Option<u32> {
        let row = &mut self.rows[arm];
        let drawn = self.orders[row.order].drawn();
        while let Some(&example) = drawn.get(row.asked).filter(|_| row.asked < target) {
            if !self.spare.contains_key(&(arm as u32, example)) {
                return Some(example);
            }
            row.asked += 1;
        }
        None
    }

    /// Records a score, which is new.
    #[inline]
    pub(super) fn record(&mut self, arm: usize, example: u32, score: f64) {
        self.catch_up(arm);
        let row = &mut self.rows[arm];
        row.known.push(score);
        let due = self.orders[row.order].drawn().get(row.scores.len());
        if row.scores.len() < row.asked && due == Some(&example) {
            row.scores.push(score);
        } else {
            self.spare.insert((arm as u32, example), score);
        }
    }

    /// Moves the spare scores that have been passed over into the row of `arm`.
    #[inline]
    fn catch_up(&mut self, arm: usize) {
        let row = &mut self.rows[arm];
        for &example in &self.orders[row.order].drawn()[row.scores.len()..row.asked] {
            match self.spare.remove(&(arm as u32, example)) {
                Some(score) => row.scores.push(score),
                None => break,
            }
        }
    }

    /// Takes in the scores of a round. No pull may be outstanding.
    pub(super) fn close_round(&mut self) {
        for arm in 0..self.rows.len() {
            self.catch_up(arm);
            let row = &mut self.rows[arm];
            (row.reviewed, row.settled) = (row.scores.len(), row.known);
        }
    }

    /// Makes the hole that a pull left when it was taken back the next example to ask for.
    pub(super) fn reopen_holes(&mut self) {
        for row in self.rows.iter_mut().filter(|row| row.reviewed < row.asked) {
            (row.disturbed, row.asked) = (row.disturbed.max(row.asked), row.reviewed);
        }
    }

    /// Sends `arm` to the start of another order. Its scores are kept for when they come up.
    pub(super) fn transfer(&mut self, arm: usize, order: usize) {
        let row = &mut self.rows[arm];
        let cells = (self.orders[row.order].drawn().iter()).zip(row.scores.drain(..));
        (self.spare).extend(cells.map(|(&example, score)| ((arm as u32, example), score)));
        (row.order, row.asked, row.reviewed, row.disturbed) = (order, 0, 0, 0);
    }

    /// The examples on which any of `arms` has a spare score, in rising order.
    pub(super) fn spare_examples(&self, arms: std::ops::Range<usize>) -> Vec<u32> {
        let cells = self
            .spare
            .range((arms.start as u32, 0)..(arms.end as u32, 0));
        let mut examples: Vec<u32> = cells.map(|(&(_, example), _)| example).collect();
        examples.sort_unstable();
        examples.dedup();
        examples
    }

    /// Whether any of `cells`, arms and examples in rising order, has a score.
    pub(super) fn has_any(&self, cells: &[(usize, usize)]) -> bool {
        let in_rows = self.rows.iter().enumerate().flat_map(|(arm, row)| {
            let examples = &self.orders[row.order].drawn()[..row.scores.len()];
            examples.iter().map(move |&example| (arm as u32, example))
        });
        (in_rows.chain(self.spare.keys().copied())).any(|(arm, example)| {
            cells
                .binary_search(&(arm as usize, example as usize))
                .is_ok()
        })
    }

    /// Every example that has been drawn or scored, in rising order.
    pub(super) fn used_examples(&self) -> Vec<u32> {
        let scored = self.spare.keys().map(|&(_, example)| example);
        let drawn = self.orders.iter().flat_map(Order::drawn).copied();
        let mut used: Vec<u32> = scored.chain(drawn).collect();
        used.sort_unstable();
        used.dedup();
        used
    }

    /// Checks a table that was just loaded, and rebuilds what is not saved.
    #[cfg(feature = "serde")]
    pub(super) fn restore(&mut self, arms: usize, examples: usize) -> crate::error::Result<()> {
        use crate::error::{MAX_MAGNITUDE, require_intact};

        let fits = self.orders.iter().all(|order| order.is_of(examples));
        require_intact(fits, "an order of the examples is impossible")?;
        self.columns = vec![Vec::new(); self.orders.len()];
        (0..self.orders.len()).for_each(|order| self.draw_to(order, 0));

        let mut spare = vec![0; self.rows.len()];
        for (&(arm, example), score) in &self.spare {
            let is_possible = (example as usize) < examples && score.abs() <= MAX_MAGNITUDE;
            let count = spare.get_mut(arm as usize).filter(|_| is_possible);
            require_intact(count.is_some(), "a score is impossible")?;
            count.into_iter().for_each(|count| *count += 1);
        }
        let is_possible = |(row, spare): (&Row, usize)| -> bool {
            let drawn = self.orders.get(row.order).map(|order| order.drawn().len());
            let marks = [row.reviewed, row.scores.len(), row.asked];
            let counts = [&row.skipped, &row.settled, &row.known].map(Summary::count);
            drawn.is_some_and(|drawn| marks.is_sorted() && row.asked <= drawn)
                && counts.is_sorted()
                && counts[2] == (row.scores.len() + spare) as u64
                && counts[2] <= examples as u64
                && row.scores.iter().all(|score| score.abs() <= MAX_MAGNITUDE)
        };
        let possible = self.rows.len() == arms && self.rows.iter().zip(spare).all(is_possible);
        require_intact(possible, "an arm's scores do not add up")
    }
}
