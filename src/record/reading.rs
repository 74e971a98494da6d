//! Intervals from a history whose totals may be known only roughly.

use super::contrast::Measurement;
use super::gauge::Gauge;
use super::history::History;
use super::intervals::{quotient, widest_gap, within};
use crate::confidence::{Interval, RewardModel};
use crate::error::{Result, require_condition};
use crate::instance::Setting;

/// The part of the chance of error of a lift that goes to the level that it divides by.
pub(crate) const LEVEL_SHARE: f64 = 0.1;

/// A history, or two between which the true one lies. Each claim is tested on whatever is least
/// favourable to it. Arguments are not checked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading<'a> {
    pub setting: Setting,
    pub model: RewardModel,
    /// Gives no more evidence than the true history that any mean is high.
    pub lowest: &'a History,
    /// The same periods and counts, with no more evidence that any mean is low.
    pub highest: Option<&'a History>,
}

impl Reading<'_> {
    /// An interval for the mean of `a` less that of `b`.
    ///
    /// If that gap changes, this is its average over the pulls of the two in the periods that
    /// they shared, each weighted by `q (1 - q)`, where `q` is one arm's part of their shares.
    pub(crate) fn gap(&self, a: usize, b: usize, delta: f64) -> Interval {
        let widest = if a == b { 0.0 } else { widest_gap(self.model) };
        let gap = self.interval(&|history| history.gap_steps(a, b), [1.0; 2], delta);
        within(gap, 0.0 - widest, widest)
    }

    /// A bound that the [gap](Self::gap) ever falls below with a chance of at most `exp(-level)`.
    pub(crate) fn least_gap(&self, a: usize, b: usize, level: f64) -> f64 {
        self.lower_bound(&|history| history.gap_steps(a, b), [1.0; 2], level)
    }

    /// An interval for the level of `a` over that of `b`, less 1, where both are averaged as in
    /// [`Self::gap`].
    pub(crate) fn lift(&self, a: usize, b: usize, delta: f64) -> Result<Interval> {
        let gap = self.gap(a, b, (1.0 - LEVEL_SHARE) * delta);
        if a == b {
            return Ok(gap);
        }
        let steps = |history: &History| -> Vec<Measurement> { history.gap_steps(a, b) };
        let has_levels = steps(self.lowest).iter().all(|step| !step.is_predicted);
        require_condition("`lift`", has_levels, "pulls without predictions: use `gap`")?;
        let level = self.interval(&steps, [0.0, -1.0], LEVEL_SHARE * delta);
        let Interval { low, high } = Interval::allowed_by(self.model);
        let lift = quotient(gap, within(level, low, high));
        // Levels of one sign have a ratio that is not negative.
        let has_one_sign = low >= 0.0 || high <= 0.0;
        let least = if has_one_sign {
            -1.0
        } else {
            f64::NEG_INFINITY
        };
        Ok(within(lift, least, f64::INFINITY))
    }

    /// An interval for what `steps` measure once their legs are multiplied by `factors`.
    fn interval(
        &self,
        steps: &dyn Fn(&History) -> Vec<Measurement>,
        factors: [f64; 2],
        delta: f64,
    ) -> Interval {
        let level = 2f64.ln() - delta.ln();
        Interval {
            low: self.lower_bound(steps, factors, level),
            high: 0.0 - self.lower_bound(steps, factors.map(|factor| -factor), level),
        }
    }

    fn lower_bound(
        &self,
        steps: &dyn Fn(&History) -> Vec<Measurement>,
        factors: [f64; 2],
        level: f64,
    ) -> f64 {
        let mut own = steps(self.lowest);
        own.iter_mut().for_each(|step| *step = step.times(factors));
        for (step, highest) in own.iter_mut().zip(self.highest.map_or(vec![], steps)) {
            step.allow_for(&highest);
        }
        Gauge::of(self.setting, self.model, &own).lower_bound(level)
    }
}
