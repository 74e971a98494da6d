//! The sample quantiles.

use super::Samples;
use super::ranks::{Quantile, ranked};
use crate::instance::Setting;

/// Where an arm's quantile seems to be. Both numbers are NaN without a reward.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub quantile: f64,
    /// The mean of the rewards within a standard error of the quantile's rank. It ranks arms
    /// better: it splits ties, and does not hang on where one pull fell in its round.
    pub smoothed: f64,
}

impl Estimate {
    /// It reorders `rewards`, and leaves out any NaN.
    fn of(quantile: Quantile, rewards: &mut Vec<f64>) -> Self {
        rewards.retain(|reward| !reward.is_nan());
        let Some(last) = rewards.len().checked_sub(1) else {
            return Self {
                quantile: f64::NAN,
                smoothed: f64::NAN,
            };
        };
        let (place, share) = (quantile.place(last + 1), quantile.share_below());
        let error = (rewards.len() as f64 * share * (1.0 - share)).sqrt();
        let reach = (error as usize).min(place).min(last - place);
        ranked(rewards, place - reach);
        let window = &mut rewards[place - reach..];
        ranked(window, 2 * reach);
        let window = &mut window[..=2 * reach];
        let quantile = ranked(window, reach);
        let excess: f64 = window.iter().map(|reward| reward - quantile).sum();
        Self {
            quantile,
            smoothed: quantile + excess / window.len() as f64,
        }
    }

    /// This estimate, moved as far as it is from `from` to `to`.
    fn shifted(self, from: Self, to: Self) -> Self {
        Self {
            quantile: self.quantile + (to.quantile - from.quantile),
            smoothed: self.smoothed + (to.smoothed - from.smoothed),
        }
    }
}

impl Samples {
    /// Each arm's estimate. With an `anchor`, it is that arm's own plus the difference in the
    /// rounds that the two shared, so that an arm gains nothing from when it was pulled.
    pub(crate) fn estimates(&self, setting: Setting, anchor: Option<usize>) -> Vec<Estimate> {
        let (quantile, mut buffer) = (Quantile::of(setting), Vec::new());
        let finished = self.finished;
        let mut shared = |arm: usize, other: usize| -> Estimate {
            self.arms[arm].gather(&self.arms[other], finished, f64::NAN, &mut buffer);
            Estimate::of(quantile, &mut buffer)
        };
        let anchor = anchor.map(|anchor| (anchor, shared(anchor, anchor)));
        let estimate = |arm: usize| -> Estimate {
            let adjusted = anchor.map(|(anchor, overall)| {
                if arm == anchor {
                    overall
                } else if self.arms[arm].has_rounds_of(&self.arms[anchor]) {
                    shared(arm, anchor)
                } else {
                    shared(arm, anchor).shifted(shared(anchor, arm), overall)
                }
            });
            let own =
                || -> Estimate { Estimate::of(quantile, &mut self.arms[arm].known().collect()) };
            adjusted
                .filter(|it| !it.quantile.is_nan())
                .unwrap_or_else(own)
        };
        (0..self.arms.len()).map(estimate).collect()
    }

    /// How far the share of `arm`'s rewards at or below `value` is from the quantile's own.
    pub(crate) fn distance_in_share(&self, setting: Setting, arm: usize, value: f64) -> f64 {
        let count = |(below, all): (u32, u32), reward: f64| -> (u32, u32) {
            (below + u32::from(reward <= value), all + 1)
        };
        let (below, all) = self.arms[arm].known().fold((0, 0), count);
        // Counting one reward on each side keeps a short run of luck from looking certain.
        let share = Quantile::of(setting).share_below();
        ((f64::from(below) + 2.0 * share) / f64::from(all + 2) - share).abs()
    }
}
