//! The sample quantiles.

use super::RankedSamples;
use super::counts::{Quantile, ranked};
use crate::evidence::{ALL_PERIODS, Dealing};

/// Where an arm's quantile seems to be. It is NaN without a reward.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SampleQuantile {
    pub quantile: f64,
    /// The mean of the rewards within a standard error of the quantile's rank. It ranks arms
    /// better: it splits ties, and does not hang on where one pull fell.
    pub smoothed: f64,
    /// The sample quantiles a standard error of ranks to either side are this far apart.
    pub width: f64,
}

impl SampleQuantile {
    pub(crate) const UNKNOWN: Self = Self {
        quantile: f64::NAN,
        smoothed: f64::NAN,
        width: 0.0,
    };

    /// It reorders `rewards`.
    fn of(quantile: Quantile, rewards: &mut [f64]) -> Self {
        let Some(last) = rewards.len().checked_sub(1) else {
            return Self::UNKNOWN;
        };
        let (place, share) = (quantile.place(last + 1), quantile.share_below());
        let error = (rewards.len() as f64 * share * (1.0 - share)).sqrt();
        let reach = (error as usize).min(place).min(last - place);
        let outer = error.ceil() as usize;
        let width =
            ranked(rewards, last.min(place + outer)) - ranked(rewards, place.saturating_sub(outer));
        ranked(rewards, place - reach);
        let window = &mut rewards[place - reach..];
        ranked(window, 2 * reach);
        let window = &mut window[..=2 * reach];
        let quantile = ranked(window, reach);
        let excess: f64 = window.iter().map(|reward| reward - quantile).sum();
        Self {
            quantile,
            smoothed: quantile + excess / window.len() as f64,
            width,
        }
    }

    /// This estimate, moved as far as it is from `from` to `to`.
    fn shifted(self, from: Self, to: Self) -> Self {
        Self {
            quantile: self.quantile + (to.quantile - from.quantile),
            smoothed: self.smoothed + (to.smoothed - from.smoothed),
            ..self
        }
    }
}

impl RankedSamples<'_> {
    /// The estimate of `arm`. With an `anchor` and its own estimate, it is that plus the difference
    /// in the periods that the two shared, so that an arm gains nothing from when it was pulled.
    pub(crate) fn estimate(
        &self,
        arm: usize,
        anchor: Option<(usize, SampleQuantile)>,
        buffers: &mut [Vec<f64>; 2],
    ) -> SampleQuantile {
        let quantile = Quantile::of(self.setting);
        if let Some((anchor, overall)) = anchor {
            buffers.iter_mut().for_each(Vec::clear);
            for (period, sides) in self.history.shared_samples([arm, anchor], ALL_PERIODS) {
                // An unfinished round would let the level into the difference.
                let most = match period.dealing {
                    Dealing::Rounds => sides[0].1.len().min(sides[1].1.len()),
                    _ => usize::MAX,
                };
                (buffers.iter_mut().zip(sides))
                    .for_each(|(into, (_, rewards))| into.extend(rewards.iter().take(most)));
            }
            if buffers.iter().all(|rewards| !rewards.is_empty()) {
                let [own, anchors] = buffers
                    .each_mut()
                    .map(|rewards| SampleQuantile::of(quantile, rewards));
                return own.shifted(anchors, overall);
            }
        }
        self.history.samples(arm).clone_into(&mut buffers[0]);
        SampleQuantile::of(quantile, &mut buffers[0])
    }
}
