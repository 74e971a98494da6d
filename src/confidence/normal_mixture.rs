//! The normal-mixture boundary for a subgaussian sum.

use crate::error::{Result, check_delta, check_scale, require};
use crate::numeric::normal_tail;
use std::f64::consts::{LN_2, TAU};

/// A curve that a subgaussian sum ever crosses with probability at most `delta`.
///
/// For a sum of `t` independent centred rewards with parameter `sigma`, the *variance* is
/// `t sigma^2`. The curve is tightest near the variance that it was tuned for. For intervals
/// around a mean, see [`ConfidenceSequence::normal_mixture`](super::ConfidenceSequence).
///
/// ```
/// use bestarm::confidence::NormalMixture;
///
/// let boundary = NormalMixture::two_sided(0.05, 250.0)?.at(250.0)?;
/// assert!((boundary - 47.990_868).abs() < 1e-6);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// The boundaries and their tuning agree with those of the `confseq` library.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NormalMixture {
    level: f64,
    /// The precision of the normal distribution that stakes are drawn from.
    precision: f64,
    one_sided: bool,
}

impl NormalMixture {
    /// A boundary for the magnitude of the sum.
    ///
    /// # Errors
    /// If `delta` is not strictly between 0 and 1, or the variance is not positive.
    pub fn two_sided(delta: f64, tuned_variance: f64) -> Result<Self> {
        Self::new(delta, tuned_variance, false)
    }

    /// A boundary for the sum from above.
    ///
    /// # Errors
    /// As for [`two_sided`](Self::two_sided).
    pub fn one_sided(delta: f64, tuned_variance: f64) -> Result<Self> {
        Self::new(delta, tuned_variance, true)
    }

    fn new(delta: f64, tuned_variance: f64, one_sided: bool) -> Result<Self> {
        let level = -check_delta(delta)?.ln();
        let tuning = 2.0 * (level - if one_sided { LN_2 } else { 0.0 }).max(0.1);
        let tuned_variance = check_scale("the tuned variance", tuned_variance)?;
        Ok(Self {
            level,
            precision: tuned_variance / (tuning + tuning.ln_1p()),
            one_sided,
        })
    }

    /// The boundary when the sum has this `variance`.
    ///
    /// # Errors
    /// If `variance` is negative, or above 1e200.
    pub fn at(&self, variance: f64) -> Result<f64> {
        let holds = (0.0..=1e200).contains(&variance);
        require("the variance", variance, holds, "between 0 and 1e200").map(|v| self.height(v))
    }

    pub(super) fn height(&self, variance: f64) -> f64 {
        let needed = self.level + 0.5 * (variance / self.precision).ln_1p();
        let mut z = (2.0 * needed).sqrt();
        // Solves z^2 / 2 + log(2 Phi(z)) = needed. The left side is convex, so Newton's
        // iterates fall to the root and each is a valid boundary.
        for _ in 0..if self.one_sided { 30 } else { 0 } {
            let below = 1.0 - normal_tail(z);
            let slope = z + (-0.5 * z * z).exp() / (TAU.sqrt() * below);
            let step = (0.5 * z * z + (2.0 * below).ln() - needed) / slope;
            z -= step;
            if step < 1e-6 {
                break;
            }
        }
        z * (variance + self.precision).sqrt()
    }
}
