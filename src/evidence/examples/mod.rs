//! The scores of a run on shared examples, and the gaps that they prove.

mod bound;
mod draws;
#[cfg(test)]
mod tests;

pub(crate) use bound::{Expectation, Forecast, LogWealth, RowAccount, RowBet};
pub(crate) use draws::{PairedDraws, differences};

use super::Bounds;
use crate::confidence::Interval;
use crate::error::{Error, MAX_MAGNITUDE, Result, require_intact};
use crate::instance::Setting;
use crate::stats::Summary;
use std::f64::consts::LN_2;

/// The part of a gap's delta that is kept for the orders after the first.
const LATER_ORDERS: f64 = 0.05;

/// The threshold that a bound from the `order`-th order of the examples needs besides its own.
fn price_of(order: usize) -> f64 {
    // From the second order on, either arm may be left behind before the two are together.
    -match order as f64 {
        0.0 => 1.0 - LATER_ORDERS,
        order => LATER_ORDERS / (3.0 * order * (order + 1.0)),
    }
    .ln()
}

/// The range of the scores.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    pub low: f64,
    pub width: f64,
}

impl Range {
    pub(crate) fn of(setting: Setting) -> Option<Self> {
        let (low, high) = setting.model()?.range()?;
        let width = high - low;
        Some(Self { low, width })
    }

    pub(crate) fn required(setting: Setting) -> Result<Self> {
        Self::of(setting).ok_or(Error::ModelRequired {
            user: "a proof on shared examples",
            needs: "scores in a known range: declare them binary or bounded, or use `clipped`",
        })
    }

    /// A score on a scale from 0 to 1.
    #[inline]
    pub(crate) fn unit(&self, score: f64) -> f64 {
        (score - self.low) / self.width
    }
}

/// The number of examples that answers are about, unless they are about a population.
pub(crate) fn table_size(setting: Setting) -> Option<usize> {
    (setting.examples()).filter(|_| !setting.problem().has_fresh_examples())
}

/// Every mean, less `origin`, that an arm with the scores `known` could still turn out to have.
pub(crate) fn possible_means(setting: Setting, known: &Summary, origin: f64) -> Interval {
    let mean = known.mean_above(origin);
    let share = table_size(setting).map_or(0.0, |size| known.weight() / size as f64);
    let filled_with = |end: f64| -> f64 {
        match share {
            1.0.. => mean,
            _ => share * mean + (1.0 - share) * (end - origin),
        }
    };
    let range = setting.model().and_then(|model| model.range());
    let (low, high) = range.unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
    Interval {
        low: filled_with(low),
        high: filled_with(high),
    }
}

/// What is known of one arm.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct ScoredArm {
    /// All of its scores, whichever examples they are on.
    known: Summary,
    sample: Sample,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Sample {
    /// Its scores on the first examples of the `order`-th random order, as a stretch of all scores.
    Prefix {
        order: usize,
        start: usize,
        end: usize,
    },
    /// Bounds on its mean and on 1 less its mean, on a scale from 0 to 1.
    Bounded([LogWealth; 2]),
}

/// A line for each arm. Higher scores are better.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Scores {
    lines: Vec<ScoredArm>,
    scores: Vec<f64>,
}

impl Scores {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.lines.clear();
        self.scores.clear();
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Adds the next arm, with its `scores` on the first examples of an order.
    pub(crate) fn push_prefix(&mut self, known: Summary, order: usize, scores: &[f64]) {
        let (start, end) = (self.scores.len(), self.scores.len() + scores.len());
        self.scores.extend_from_slice(scores);
        let sample = Sample::Prefix { order, start, end };
        self.lines.push(ScoredArm { known, sample });
    }

    /// Adds the next arm, with bounds on its mean and on 1 less its mean.
    pub(crate) fn push_bounds(&mut self, known: Summary, bounds: [LogWealth; 2]) {
        let sample = Sample::Bounded(bounds);
        self.lines.push(ScoredArm { known, sample });
    }

    pub(crate) fn validate(&self, arms: usize) -> Result<()> {
        let is_possible = |line: &ScoredArm| -> bool {
            match line.sample {
                Sample::Prefix { start, end, .. } => start <= end && end <= self.scores.len(),
                Sample::Bounded(bounds) => bounds.iter().all(LogWealth::is_intact),
            }
        };
        let intact = (self.is_empty() || self.lines.len() == arms)
            && self.lines.iter().all(is_possible)
            && self.scores.iter().all(|score| score.abs() <= MAX_MAGNITUDE);
        require_intact(intact, "the record of scores is impossible")
    }

    /// Checks that `arms` can be compared. Without a range, only complete rows prove anything.
    pub(crate) fn check(
        &self,
        setting: Setting,
        mut arms: impl Iterator<Item = usize>,
    ) -> Result<()> {
        let is_known = |arm: usize| -> bool {
            table_size(setting).is_some_and(|size| self.lines[arm].known.count() >= size as u64)
        };
        match arms.all(is_known) {
            true => Ok(()),
            false => Range::required(setting).map(drop),
        }
    }

    fn order(&self, arm: usize) -> usize {
        match self.lines[arm].sample {
            Sample::Prefix { order, .. } => order,
            Sample::Bounded(_) => 0,
        }
    }

    fn prefix(&self, arm: usize) -> Option<&[f64]> {
        match self.lines[arm].sample {
            Sample::Prefix { start, end, .. } => Some(&self.scores[start..end]),
            Sample::Bounded(_) => None,
        }
    }

    /// A bound that the mean of `a` less that of `b` ever exceeds with a chance of `exp(-threshold)`.
    fn greatest_gap(&self, setting: Setting, a: usize, b: usize, threshold: f64) -> f64 {
        let origin = self.lines[a].known.mean();
        let order = self.order(a).max(self.order(b));
        let threshold = threshold + price_of(order);
        let shared = (self.prefix(a).zip(self.prefix(b)).zip(Range::of(setting)))
            .filter(|_| self.order(a) == self.order(b));
        let Some(((first, second), range)) = shared else {
            let threshold = threshold + LN_2;
            return self.end(setting, a, true, threshold, origin)
                - self.end(setting, b, false, threshold, origin);
        };
        let gaps = first.iter().zip(second).map(|(a, b)| (a - b) / range.width);
        let [a, b] = [a, b].map(|arm| possible_means(setting, &self.lines[arm].known, origin));
        (range.width * replay(setting, gaps).ceiling(threshold)).min(a.high - b.low)
    }

    /// A bound on the mean of `arm`, less `origin`, that ever fails with a chance of `exp(-threshold)`.
    fn end(
        &self,
        setting: Setting,
        arm: usize,
        is_upper: bool,
        threshold: f64,
        origin: f64,
    ) -> f64 {
        let possible = possible_means(setting, &self.lines[arm].known, origin);
        let Some(range) = Range::of(setting) else {
            return if is_upper {
                possible.high
            } else {
                possible.low
            };
        };
        let facing = |unit: f64| -> f64 { if is_upper { unit } else { 1.0 - unit } };
        let bound = match self.lines[arm].sample {
            Sample::Bounded(bounds) => bounds[usize::from(!is_upper)],
            Sample::Prefix { start, end, .. } => {
                let scores = self.scores[start..end].iter();
                replay(setting, scores.map(|&score| facing(range.unit(score))))
            }
        };
        let end = range.low - origin + range.width * facing(bound.ceiling(threshold));
        end.min(possible.high).max(possible.low)
    }
}

/// A bound on the mean of a list, from its first `values`, which are at most 1.
fn replay(setting: Setting, values: impl Iterator<Item = f64>) -> LogWealth {
    let (mut account, size) = (RowAccount::default(), table_size(setting));
    values.for_each(|value| account.bet(value, 1.0, size, None));
    account.bound
}

impl Bounds for (&Scores, Setting) {
    fn least_gap(&self, a: usize, b: usize, threshold: f64) -> f64 {
        0.0 - self.0.greatest_gap(self.1, b, a, threshold)
    }

    fn divisor(&self, _: usize, b: usize, delta: f64) -> Interval {
        let threshold = LN_2 - delta.ln() + price_of(self.0.order(b));
        let [high, low] =
            [true, false].map(|is_upper| self.0.end(self.1, b, is_upper, threshold, 0.0));
        Interval { low, high }
    }

    fn crowd_epsilon(
        &self,
        leaders: &[usize],
        challengers: &[usize],
        threshold: f64,
    ) -> Option<f64> {
        let (scores, setting) = *self;
        let origin = scores.lines[leaders[0]].known.mean();
        let end = |arm: usize, is_upper: bool| -> f64 {
            scores.end(
                setting,
                arm,
                is_upper,
                threshold + price_of(scores.order(arm)),
                origin,
            )
        };
        let floor = leaders
            .iter()
            .map(|&arm| end(arm, false))
            .fold(f64::INFINITY, f64::min);
        Some(
            challengers
                .iter()
                .map(|&arm| end(arm, true) - floor)
                .fold(0.0, f64::max),
        )
    }
}
