//! What a run keeps besides each arm's totals, so that its arms can be compared like with like.

mod bet;
mod bounded;
mod contrast;
mod crowd;
mod gaps;
mod gauge;
mod history;
mod intervals;
mod ladder;
mod normal;
mod reading;
mod samples;
pub(crate) mod scores;
#[cfg(test)]
mod tests;

pub(crate) use bet::log_wealth;
pub(crate) use contrast::MEMORY;
pub(crate) use gaps::{Beaten, check_pair};
pub(crate) use history::{Cell, Dealing, History};
pub(crate) use intervals::{quotient, widest_gap};
pub(crate) use normal::least_normal_mean;
pub(crate) use reading::{LEVEL_SHARE, Reading};
pub(crate) use samples::{
    Estimate, MOST_PER_ROUND, MOST_REWARDS, Precedence, RESERVE, Samples, Series, check_pairs,
    odds_after_changes,
};

use crate::confidence::Interval;
use crate::error::Result;
use crate::instance::Setting;

/// The pulls of a run, in as much detail as comparing its arms takes.
///
/// A search fills in at most one part. With none, the totals are compared, which assumes that
/// the arms do not drift.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Record {
    /// For arms that were pulled at random, with known shares.
    pub history: History,
    /// Beside a history, the arms that the search has ruled out by bets of its own.
    #[cfg_attr(feature = "serde", serde(default))]
    pub beaten: Beaten,
    /// For arms that are judged by a quantile.
    #[cfg_attr(feature = "serde", serde(default))]
    pub samples: Samples,
    /// For arms that were scored on shared examples.
    #[cfg_attr(feature = "serde", serde(default))]
    pub scores: scores::Scores,
}

impl Record {
    /// Forgets the run, and keeps the buffers.
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.history.clear();
        self.beaten.arms.clear();
        self.beaten.delta = 0.0;
        self.scores.clear();
        self.samples.clear();
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.history.is_empty() && self.samples.is_empty() && self.scores.is_empty()
    }

    /// Checks a restored record of this many `arms`.
    #[cfg_attr(
        not(feature = "serde"),
        expect(dead_code, reason = "only loading needs it")
    )]
    pub(crate) fn validate(&self, arms: usize) -> Result<()> {
        self.samples.validate(arms)?;
        self.scores.validate(arms)?;
        self.beaten.validate(arms)?;
        self.history.validate(arms)
    }

    /// An interval for `a` less `b`, in the search's sign, that holds at any time.
    pub(crate) fn gap(&self, setting: Setting, a: usize, b: usize, delta: f64) -> Result<Interval> {
        if setting.problem().quantile_level().is_some() {
            return self.samples.gap(setting, a, b, delta);
        }
        if !self.scores.is_empty() {
            return self.scores.gap(setting, a, b, delta);
        }
        self.history.gap(setting, a, b, delta)
    }

    /// An interval for the level of `a` over that of `b`, less 1.
    pub(crate) fn lift(
        &self,
        setting: Setting,
        a: usize,
        b: usize,
        delta: f64,
    ) -> Result<Interval> {
        if setting.problem().quantile_level().is_some() {
            return self.samples.lift(setting, a, b, delta);
        }
        if !self.scores.is_empty() {
            return self.scores.lift(setting, a, b, delta);
        }
        self.history.lift(setting, a, b, delta)
    }

    /// The most by which a challenger can be better than a leader.
    pub(crate) fn least_epsilon(
        &self,
        setting: Setting,
        leaders: &[usize],
        challengers: &[usize],
        delta: f64,
    ) -> Result<f64> {
        if setting.problem().quantile_level().is_some() {
            return self
                .samples
                .least_epsilon(setting, leaders, challengers, delta);
        }
        if !self.scores.is_empty() {
            return self
                .scores
                .least_epsilon(setting, leaders, challengers, delta);
        }
        (self.history).least_epsilon(setting, leaders, challengers, &self.beaten, delta)
    }
}
