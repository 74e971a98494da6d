//! The scores of a run on shared examples, and the gaps that they prove.

mod bound;

pub(crate) use bound::{Account, Bet, Bound, Expectation, Forecast, share_after};

use super::intervals::{quotient, within};
use crate::confidence::Interval;
use crate::error::{Error, MAX_MAGNITUDE, Result, check_arm, check_delta, require_intact};
use crate::instance::Setting;
use crate::stats::Summary;

/// Past this many pairs for each arm, arms are bounded one by one, in time linear in the scores.
const PAIRS_PER_ARM: usize = 8;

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
struct Line {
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
    Bounded([Bound; 2]),
}

/// A line for each arm. Higher scores are better.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Scores {
    lines: Vec<Line>,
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
        self.lines.push(Line { known, sample });
    }

    /// Adds the next arm, with bounds on its mean and on 1 less its mean.
    pub(crate) fn push_bounds(&mut self, known: Summary, bounds: [Bound; 2]) {
        let sample = Sample::Bounded(bounds);
        self.lines.push(Line { known, sample });
    }

    pub(crate) fn validate(&self, arms: usize) -> Result<()> {
        let is_possible = |line: &Line| -> bool {
            match line.sample {
                Sample::Prefix { start, end, .. } => start <= end && end <= self.scores.len(),
                Sample::Bounded(bounds) => bounds.iter().all(Bound::is_intact),
            }
        };
        let intact = (self.is_empty() || self.lines.len() == arms)
            && self.lines.iter().all(is_possible)
            && self.scores.iter().all(|score| score.abs() <= MAX_MAGNITUDE);
        require_intact(intact, "the record of scores is impossible")
    }

    /// An interval for the mean of `a` less that of `b`.
    pub(crate) fn gap(&self, setting: Setting, a: usize, b: usize, delta: f64) -> Result<Interval> {
        let level = self.check(setting, &[a, b], delta)? + 2f64.ln();
        let (low, high) = match a == b {
            true => (0.0, 0.0),
            false => (
                0.0 - self.greatest_gap(setting, b, a, level),
                self.greatest_gap(setting, a, b, level),
            ),
        };
        Ok(ordered(low, high))
    }

    /// An interval for the mean of `a` over that of `b`, less 1.
    pub(crate) fn lift(
        &self,
        setting: Setting,
        a: usize,
        b: usize,
        delta: f64,
    ) -> Result<Interval> {
        let gap = self.gap(setting, a, b, check_delta(delta)? / 2.0)?;
        let level = 4f64.ln() - delta.ln() - share_after(self.order(b)).ln();
        let [high, low] = [true, false].map(|is_upper| self.end(setting, b, is_upper, level, 0.0));
        let lift = quotient(gap, ordered(low, high));
        let range = setting.model().and_then(|model| model.range());
        let has_one_sign = range.is_some_and(|(low, high)| low >= 0.0 || high <= 0.0);
        let least = if has_one_sign {
            -1.0
        } else {
            f64::NEG_INFINITY
        };
        Ok(within(lift, least, f64::INFINITY))
    }

    /// The most by which a challenger can be better than a leader.
    pub(crate) fn least_epsilon(
        &self,
        setting: Setting,
        leaders: &[usize],
        challengers: &[usize],
        delta: f64,
    ) -> Result<f64> {
        let (arms, pairs) = (self.lines.len(), leaders.len() * challengers.len());
        let level = self.check(setting, &[leaders, challengers].concat(), delta)?;
        if pairs > PAIRS_PER_ARM * arms {
            let origin = self.lines[leaders[0]].known.mean();
            let end = |arm: usize, is_upper: bool| -> f64 {
                let level = level + (2.0 * arms as f64 / share_after(self.order(arm))).ln();
                self.end(setting, arm, is_upper, level, origin)
            };
            let floor = leaders.iter().map(|&arm| end(arm, false));
            let floor = floor.fold(f64::INFINITY, f64::min);
            let gaps = challengers.iter().map(|&arm| end(arm, true) - floor);
            return Ok(gaps.fold(0.0, f64::max));
        }
        // After a retirement, which arms are the best of the rest may depend on the scores.
        let claims = match leaders.len() + challengers.len() < arms {
            true => arms as f64 * (arms - 1) as f64,
            false => pairs as f64,
        };
        let gaps = leaders.iter().flat_map(|&leader| {
            let behind = challengers.iter();
            behind.map(move |&arm| self.greatest_gap(setting, arm, leader, level + claims.ln()))
        });
        Ok(gaps.fold(0.0, f64::max))
    }

    /// The level of one claim about `arms`. Without a range, only complete rows prove anything.
    fn check(&self, setting: Setting, arms: &[usize], delta: f64) -> Result<f64> {
        for &arm in arms {
            let known = self.lines[check_arm(arm, self.lines.len())?].known.count();
            if table_size(setting).is_none_or(|size| known < size as u64) {
                Range::required(setting)?;
            }
        }
        check_delta(delta).map(|delta| -delta.ln())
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

    /// A bound that the mean of `a` less that of `b` ever exceeds with a chance of `exp(-level)`.
    fn greatest_gap(&self, setting: Setting, a: usize, b: usize, level: f64) -> f64 {
        let origin = self.lines[a].known.mean();
        let order = self.order(a).max(self.order(b));
        // From the second order on, either arm may be left behind before the two are together.
        let level = level - (share_after(order) / if order > 0 { 3.0 } else { 1.0 }).ln();
        let shared = (self.prefix(a).zip(self.prefix(b)).zip(Range::of(setting)))
            .filter(|_| self.order(a) == self.order(b));
        let Some(((first, second), range)) = shared else {
            let level = level + 2f64.ln();
            return self.end(setting, a, true, level, origin)
                - self.end(setting, b, false, level, origin);
        };
        let gaps = first.iter().zip(second).map(|(a, b)| (a - b) / range.width);
        let [a, b] = [a, b].map(|arm| possible_means(setting, &self.lines[arm].known, origin));
        (range.width * replay(setting, gaps).ceiling(level)).min(a.high - b.low)
    }

    /// A bound on the mean of `arm`, less `origin`, that ever fails with a chance of `exp(-level)`.
    fn end(&self, setting: Setting, arm: usize, is_upper: bool, level: f64, origin: f64) -> f64 {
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
        let end = range.low - origin + range.width * facing(bound.ceiling(level));
        end.min(possible.high).max(possible.low)
    }
}

/// A bound on the mean of a list, from its first `values`, which are at most 1.
fn replay(setting: Setting, values: impl Iterator<Item = f64>) -> Bound {
    let (mut account, size) = (Account::default(), table_size(setting));
    values.for_each(|value| account.bet(value, 1.0, size, None));
    account.bound
}

/// The ends cross only if one has failed.
fn ordered(low: f64, high: f64) -> Interval {
    Interval {
        low: low.min(high),
        high: high.max(low),
    }
}
