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
        // Only the first two selections look at many rewards.
        let (low, high) = (place.saturating_sub(outer), last.min(place + outer));
        let least = ranked(rewards, low);
        let width = ranked(&mut rewards[low..], high - low) - least;
        ranked(&mut rewards[low..=high], place - reach - low);
        let window = &mut rewards[place - reach..=high];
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
}

/// An arm's estimate from the periods that it shared with an anchor, beside the anchor's from the same.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Comparison {
    own: SampleQuantile,
    /// With none, the arm's estimate is of all its rewards.
    anchors: Option<SampleQuantile>,
}

impl Comparison {
    pub(crate) const UNKNOWN: Self = Self {
        own: SampleQuantile::UNKNOWN,
        anchors: None,
    };

    /// The anchor's `overall` estimate plus the difference, so that an arm gains nothing from when
    /// it was pulled.
    pub(crate) fn estimate(self, overall: SampleQuantile) -> SampleQuantile {
        let Self { own, anchors } = self;
        anchors.map_or(own, |anchors| SampleQuantile {
            quantile: own.quantile + (overall.quantile - anchors.quantile),
            smoothed: own.smoothed + (overall.smoothed - anchors.smoothed),
            ..own
        })
    }
}

impl RankedSamples<'_> {
    /// The estimate from all the rewards of `arm`.
    pub(crate) fn estimate(&self, arm: usize, buffer: &mut Vec<f64>) -> SampleQuantile {
        self.history.samples(arm).clone_into(buffer);
        SampleQuantile::of(Quantile::of(self.setting), buffer)
    }

    /// Sets `arm` beside any `anchor`, which comes with its own estimate.
    pub(crate) fn compare(
        &self,
        arm: usize,
        anchor: Option<(usize, SampleQuantile)>,
        buffers: &mut [Vec<f64>; 2],
    ) -> Comparison {
        let quantile = Quantile::of(self.setting);
        if let Some((anchor, overall)) = anchor {
            if arm == anchor {
                let (own, anchors) = (overall, Some(overall));
                return Comparison { own, anchors };
            }
            buffers.iter_mut().for_each(Vec::clear);
            for (period, sides) in self.history.shared_samples([arm, anchor], ALL_PERIODS) {
                // An unfinished round would let the level into the difference.
                let most = match period.dealing {
                    Dealing::Rounds => sides[0].1.len().min(sides[1].1.len()),
                    _ => usize::MAX,
                };
                for (into, (_, rewards)) in buffers.iter_mut().zip(sides) {
                    into.extend_from_slice(&rewards[..most.min(rewards.len())]);
                }
            }
            if let [own, anchors] = buffers
                && !(own.is_empty() || anchors.is_empty())
            {
                let anchors = match anchors.len() == self.history.samples(anchor).len() {
                    true => overall,
                    false => SampleQuantile::of(quantile, anchors),
                };
                let (own, anchors) = (SampleQuantile::of(quantile, own), Some(anchors));
                return Comparison { own, anchors };
            }
        }
        let (own, anchors) = (self.estimate(arm, &mut buffers[0]), None);
        Comparison { own, anchors }
    }
}
