//! The confidence bounds of LUCB.

use crate::concentration::{IteratedLogRadius, kl_lower, kl_upper};
use crate::stats::Summary;
use crate::strategy::Tally;
use std::f64::consts::LN_2;

/// Which bound.
#[derive(Clone, Copy, Debug)]
pub(super) enum Side {
    Lower,
    Upper,
}

/// Bounds on the means, measured from `origin` in multiples of `1 / scale`.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Bounds {
    origin: f64,
    scale: f64,
    shape: Shape,
}

/// An array holds a value for each [`Side`].
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Shape {
    IteratedLog([IteratedLogRadius; 2]),
    /// After t rewards, the divergence is at most `(nats + ln(t) / 2) / t`.
    BernoulliMixture([f64; 2]),
    /// The divergence is at most `nats / t`.
    Normal(f64),
    Bernoulli(f64),
}

impl Default for Shape {
    fn default() -> Self {
        Self::Normal(0.0)
    }
}

impl Bounds {
    /// The proven bounds, or the heuristic ones for a `horizon` of so many pulls.
    pub(super) fn new(delta: f64, horizon: Option<u64>, tally: &Tally) -> Self {
        let model = tally.setting().model();
        let range = model.and_then(|model| model.range());
        let sigma = model.and_then(|model| model.sigma()).unwrap_or(1.0);
        // Only the other arms can be certified in error, and only the best be passed over.
        let shares = [tally.arms() - tally.top(), tally.top()].map(|arms| 2.0 * arms as f64);
        let heuristic = horizon.map(|pulls| (1.0 + (pulls as f64).ln()).ln() - delta.ln());
        let shape = match (heuristic, range) {
            (None, None) => {
                Shape::IteratedLog(shares.map(|shares| IteratedLogRadius::new(delta, shares, 1.0)))
            }
            (None, Some(_)) => {
                Shape::BernoulliMixture(shares.map(|shares| LN_2 + shares.ln() - delta.ln()))
            }
            (Some(nats), None) => Shape::Normal(nats),
            (Some(nats), Some(_)) => Shape::Bernoulli(nats),
        };
        let (origin, unit) = range.map_or_else(
            || (tally.best_mean(), sigma),
            |(low, high)| (low, high - low),
        );
        Self {
            origin,
            scale: 1.0 / unit,
            shape,
        }
    }

    /// A distance between rewards, on the scale of the bounds.
    #[inline]
    pub(super) fn scaled(&self, distance: f64) -> f64 {
        distance * self.scale
    }

    /// The bound that an arm would have with this mean after `pulls` rewards. A lower bound is
    /// negated, so that higher is always more in doubt. A close `guess` saves time.
    #[inline]
    pub(super) fn doubt(&self, side: Side, rewards: &Summary, pulls: u64, guess: f64) -> f64 {
        let (mean, t) = (
            self.scaled(rewards.mean_above(self.origin)),
            pulls as i64 as f64,
        );
        let by_radius = |radius: f64| -> f64 {
            match side {
                Side::Lower => radius - mean,
                Side::Upper => radius + mean,
            }
        };
        let by_divergence = |nats: f64| -> f64 {
            match side {
                Side::Lower => -kl_lower(mean.clamp(0.0, 1.0), nats / t, -guess),
                Side::Upper => kl_upper(mean.clamp(0.0, 1.0), nats / t, guess),
            }
        };
        match &self.shape {
            Shape::IteratedLog(radii) => by_radius(radii[side as usize].at(pulls)),
            Shape::BernoulliMixture(nats) => by_divergence(nats[side as usize] + 0.5 * t.ln()),
            Shape::Normal(nats) => by_radius((2.0 * nats / t).sqrt()),
            Shape::Bernoulli(nats) => by_divergence(*nats),
        }
    }
}
