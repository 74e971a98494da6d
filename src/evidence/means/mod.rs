//! Confidence sequences for the gap between two means, from a history of blocks and under drift.
//!
//! Each is a mixture of bets over a ladder of stakes. Nothing in it is fitted, so it can be worked
//! out afresh for any pair and any delta.

mod bounded;
mod crowd;
mod gauge;
mod ladder;
mod measurement;
mod normal;
#[cfg(test)]
mod tests;
mod unbounded;
mod winnings;

pub(crate) use unbounded::{NORMAL_PENALTY, SUBGAUSSIAN_PENALTY, TANH_CURVATURE};
pub(crate) use winnings::log_wealth;

use super::{Bounds, Dealing, EVERYTHING, History, widest_gap};
use crate::confidence::{Interval, Inversion, RewardModel};
use crate::instance::Setting;
use crate::stats::Summary;
use gauge::Gauge;
use measurement::Measurement;
use normal::least_normal_mean;
use std::f64::consts::{LN_2, TAU};
use unbounded::Matchup;

/// The part of a bound's chance of error that goes to reading the shuffled periods too.
const SHUFFLED_SHARE: f64 = 0.1;

/// Some periods of a history, or of two between which the true one lies. Each claim is tested on
/// whatever is least favourable to it.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub setting: Setting,
    pub model: RewardModel,
    /// Gives no more evidence than the true history that any mean is high.
    pub lowest: &'a History,
    /// The same periods and counts, with no more evidence that any mean is low.
    pub highest: Option<&'a History>,
    /// An arm's rewards with no prediction taken off, at their lowest and at their highest.
    pub totals: &'a dyn Fn(usize) -> [Summary; 2],
    /// Whether each period's length was fixed before it began.
    pub is_planned: bool,
    /// The periods from `first` up to `end` are read.
    pub first: usize,
    pub end: usize,
    pub reads_shuffled: bool,
}

impl<'a> Reading<'a> {
    /// All of a live run's `history`. It gives no lift until it has `totals`.
    pub(crate) fn of(history: &'a History, setting: Setting, model: RewardModel) -> Self {
        Self {
            setting,
            model,
            lowest: history,
            highest: None,
            totals: &|_| [Summary::EMPTY; 2],
            is_planned: true,
            first: 0,
            end: history.len(),
            reads_shuffled: false,
        }
    }

    /// The log e-value against `a` leading `b` by at most `lead`, under any drift.
    pub(crate) fn log_e_value(&self, a: usize, b: usize, lead: f64) -> f64 {
        let bounded = self.model.range().map(|_| self.gauge(a, b, [1.0; 2]));
        (bounded.and_then(|gauge| gauge.log_e_value(lead)))
            .unwrap_or_else(|| Matchup::new(*self, a, b).log_evidence(lead))
    }

    /// Whether the evidence is sums, which need no range, but means that do not react to the draws.
    fn sums_serve(&self) -> bool {
        self.is_planned && !self.lowest.periods().any(|period| period.is_predicted)
    }

    /// The evidence about the gap of `a` and `b`, once its legs are multiplied by `factors`.
    fn gauge(&self, a: usize, b: usize, factors: [f64; 2]) -> Gauge {
        let mut steps = self.gap_steps(self.lowest, a, b);
        steps
            .iter_mut()
            .for_each(|step| *step = step.times(factors));
        let highest: Vec<Measurement> =
            (self.highest).map_or(vec![], |highest| self.gap_steps(highest, a, b));
        (steps.iter_mut().zip(&highest)).for_each(|(step, highest)| step.allow_for(highest));
        Gauge::of(self.setting, self.model, &steps)
    }

    /// The higher of a `bound` without the shuffled periods, and of one that pays to read them.
    ///
    /// Such a period is independent draws, given that they met the shares exactly. The price is
    /// the logarithm of the odds against that.
    fn with_or_without_shuffled(&self, threshold: f64, bound: impl Fn(&Self, f64) -> f64) -> f64 {
        let shuffled = self
            .lowest
            .periods()
            .filter(|it| it.dealing == Dealing::Shuffled);
        let most = shuffled.map(|it| {
            it.cells
                .iter()
                .fold(1.0, |most, cell| cell.rewards.weight().max(most))
        });
        let price: f64 = most.map(|pulls| 0.5 * (TAU * pulls).ln() + 1.0 / 6.0).sum();
        if price == 0.0 || self.model.range().is_none() {
            return bound(self, threshold);
        }
        let with = Self {
            reads_shuffled: true,
            ..*self
        };
        let without = bound(self, threshold - (1.0 - SHUFFLED_SHARE).ln());
        without.max(bound(&with, threshold - SHUFFLED_SHARE.ln() + price))
    }

    fn least(&self, a: usize, b: usize, factors: [f64; 2], threshold: f64) -> f64 {
        self.with_or_without_shuffled(threshold, |reading, threshold| {
            reading.gauge(a, b, factors).lower_bound(threshold)
        })
    }
}

/// If a gap changes, these bound its average over the pulls of the two arms in the periods that
/// they shared, each weighted by `q (1 - q)`, where `q` is one arm's part of their shares.
impl Bounds for Reading<'_> {
    fn least_gap(&self, a: usize, b: usize, threshold: f64) -> f64 {
        if self.model.range().is_none() && !self.sums_serve() {
            return Matchup::new(*self, a, b).lower_bound(threshold);
        }
        let widest = widest_gap(self.model);
        self.least(a, b, [1.0; 2], threshold).clamp(-widest, widest)
    }

    /// The mean of `b` with the weights of the gap, or where the periods hide it, over its own pulls.
    fn divisor(&self, a: usize, b: usize, delta: f64) -> Interval {
        let is_hidden = match self.model.range() {
            Some(_) => self.lowest.periods().any(|period| period.is_predicted),
            None => !self.sums_serve(),
        };
        if is_hidden {
            return average_mean(self.model, (self.totals)(b), delta);
        }
        let least = |sign: f64| -> f64 { self.least(a, b, [0.0, -sign], LN_2 - delta.ln()) };
        let (low, high) = (least(1.0), 0.0 - least(-1.0));
        Interval { low, high }.within(Interval::allowed_by(self.model))
    }

    fn crowd_epsilon(
        &self,
        leaders: &[usize],
        challengers: &[usize],
        threshold: f64,
    ) -> Option<f64> {
        if self.model.range().is_none() && !self.sums_serve() {
            return Some(f64::INFINITY);
        }
        let least = self.with_or_without_shuffled(threshold, |reading, threshold| {
            0.0 - reading.epsilon_by_arms(leaders, challengers, threshold)
        });
        Some((0.0 - least).min(widest_gap(self.model)))
    }
}

/// An interval for an arm's mean, averaged over its own pulls however it drifts, from its rewards
/// at their lowest and at their highest.
pub(crate) fn average_mean(
    model: RewardModel,
    [lowest, highest]: [Summary; 2],
    delta: f64,
) -> Interval {
    if lowest.count() == 0 {
        return EVERYTHING.within(Interval::allowed_by(model));
    }
    // The usual bound for normal rewards of unknown variance needs a constant mean.
    if model == RewardModel::Gaussian {
        let least = |rewards: Summary| -> f64 { least_normal_mean(&rewards, LN_2 - delta.ln()) };
        let (low, high) = (least(lowest), 0.0 - least(highest.negated()));
        return Interval { low, high };
    }
    let inversion = Inversion::new(model, delta, 1);
    let mut interval = inversion.interval(&lowest);
    if highest != lowest {
        interval.high = inversion.interval(&highest).high;
    }
    interval
}
