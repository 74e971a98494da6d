//! Gaps between arms that met randomly drawn examples side by side.

use super::{Range, RowAccount};
use crate::confidence::Interval;
use crate::evidence::{Bounds, History};
use std::f64::consts::LN_2;

/// Each score of one arm less another's on the same example, in a period that they shared. If either
/// lacks a score, the last difference is `worst`.
pub(crate) fn differences<'a>(
    own: &'a [f64],
    others: &'a [f64],
    worst: Option<f64>,
) -> impl Iterator<Item = f64> + 'a {
    let known = own.iter().zip(others).map(|(own, other)| own - other);
    known.chain(worst)
}

/// A history of paired rounds, with scores in a `range`.
pub(crate) struct PairedDraws<'a> {
    pub history: &'a History,
    pub range: Range,
}

impl PairedDraws<'_> {
    /// An upper bound on the mean of `values`, which are at most the width of the range.
    fn ceiling(&self, values: impl Iterator<Item = f64>, threshold: f64) -> f64 {
        let mut account = RowAccount::default();
        values.for_each(|value| account.bet(value / self.range.width, 1.0, None, None));
        self.range.width * account.bound.ceiling(threshold).min(1.0)
    }
}

impl Bounds for PairedDraws<'_> {
    fn least_gap(&self, a: usize, b: usize, threshold: f64) -> f64 {
        let periods = self
            .history
            .shared_samples([b, a], crate::evidence::ALL_PERIODS);
        let behind = periods.flat_map(|(period, sides)| {
            let is_short = sides.iter().any(|(cell, _)| period.is_short(cell));
            differences(sides[0].1, sides[1].1, is_short.then_some(self.range.width))
        });
        0.0 - self.ceiling(behind, threshold)
    }

    fn divisor(&self, _: usize, b: usize, delta: f64) -> Interval {
        let (Range { low, width }, threshold) = (self.range, LN_2 - delta.ln());
        let heights = self.history.samples(b).iter().map(|score| score - low);
        Interval {
            low: low + width
                - self.ceiling(heights.clone().map(|height| width - height), threshold),
            high: low + self.ceiling(heights, threshold),
        }
    }
}
