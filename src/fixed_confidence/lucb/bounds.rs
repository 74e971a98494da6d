//! The confidence bounds of LUCB.

use crate::concentration::{kl_lower, kl_upper};
use crate::confidence::Side;
use crate::fixed_confidence::lil_radius::LilRadius;
use crate::stats::Summary;
use crate::strategy::Tally;
use std::f64::consts::LN_2;

/// A mean that is above its bound has a lower bound, which is negated.
#[inline]
fn outwards(side: Side, value: f64) -> f64 {
    -side.signed(value)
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
    IteratedLog([LilRadius; 2]),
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
                Shape::IteratedLog(shares.map(|shares| LilRadius::proven(delta, shares, 1.0)))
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

    /// The bound of an arm with these rewards. A lower bound is negated, so that higher is
    /// always more in doubt.
    pub(super) fn doubt(&self, side: Side, rewards: &Summary) -> f64 {
        self.doubt_by(side, rewards, rewards.count(), |mean, divergence| {
            invert(side, mean, divergence, f64::NAN)
        })
    }

    /// For ranking: [`Self::doubt`] as if the arm had `pulls` rewards with the same mean, to
    /// within 0.02% of the bound's distance from the mean. A close `guess` may save time.
    #[inline]
    pub(super) fn estimate(&self, side: Side, rewards: &Summary, pulls: u64, guess: f64) -> f64 {
        self.doubt_by(side, rewards, pulls, |mean, divergence| {
            invert_by_series(side, mean, divergence)
                .unwrap_or_else(|| invert(side, mean, divergence, guess))
        })
    }

    #[inline]
    fn doubt_by(
        &self,
        side: Side,
        rewards: &Summary,
        pulls: u64,
        invert: impl FnOnce(f64, f64) -> f64,
    ) -> f64 {
        let mean = self.scaled(rewards.mean_above(self.origin));
        let t = pulls as i64 as f64;
        let nats = match &self.shape {
            Shape::IteratedLog(radii) => {
                return outwards(side, mean) + radii[side as usize].at(pulls);
            }
            Shape::Normal(nats) => return outwards(side, mean) + (2.0 * nats / t).sqrt(),
            Shape::BernoulliMixture(nats) => nats[side as usize] + 0.5 * t.ln(),
            Shape::Bernoulli(nats) => *nats,
        };
        invert(mean, nats / t)
    }
}

/// The rate that `mean` is on `side` of, at this Bernoulli divergence, signed.
fn invert(side: Side, mean: f64, divergence: f64, guess: f64) -> f64 {
    match side {
        Side::Above => -kl_lower(mean.clamp(0.0, 1.0), divergence, -guess),
        Side::Below => kl_upper(mean.clamp(0.0, 1.0), divergence, guess),
    }
}

/// [`invert`] without a logarithm, if the divergence is small enough.
///
/// With v = p (1 - p) and u = 1 - 2p, the root y of kl(p, p + v y) = v w² / 2 satisfies
/// y y' = w (1 + u y - v y²), which gives its Taylor series in w.
#[inline]
fn invert_by_series(side: Side, mean: f64, divergence: f64) -> Option<f64> {
    let (v, u) = (mean * (1.0 - mean), outwards(side, 1.0 - 2.0 * mean));
    (2.0 * divergence < v).then(|| {
        let square = 2.0 * divergence / v;
        let odd = [
            (1.0 - 13.0 * v) * (1.0 / 36.0),
            (1.0 + v * (313.0 * v - 26.0)) * (1.0 / 4_320.0),
        ];
        let even = [
            (1.0 + 23.0 * v) * (-1.0 / 270.0),
            (1.0 + v * (241.0 * v + 10.0)) * (1.0 / 17_010.0),
        ];
        let odd = (2.0 * divergence * v).sqrt() * (1.0 + square * (odd[0] + square * odd[1]));
        let even = 2.0 * divergence * u * (1.0 / 3.0 + square * (even[0] + square * even[1]));
        outwards(side, mean) + even + odd
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_is_as_close_as_documented() {
        for mean in [1e-9, 1e-3, 0.02, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 0.999] {
            for fraction in [1e-6, 0.01, 0.3, 0.999] {
                let divergence = fraction * mean * (1.0 - mean) / 2.0;
                for side in [Side::Above, Side::Below] {
                    let exact = invert(side, mean, divergence, f64::NAN);
                    let error = invert_by_series(side, mean, divergence).unwrap() - exact;
                    let distance = exact - outwards(side, mean);
                    assert!(error.abs() < 2e-4 * distance, "{mean} {fraction} {side:?}");
                }
            }
        }
    }
}
