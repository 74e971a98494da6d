//! Radii around a sample mean that hold after every number of pulls at once.

use std::f64::consts::{LN_2, LN_10};

use crate::error::{Result, check_delta, check_scale};

/// A two-sided radius for all times: `sigma sqrt(2 ln(2t(t+1)/delta) / t)` after `t` pulls.
///
/// With probability at least `1 - delta`, the mean of `sigma`-subgaussian rewards is always within
/// it of their expectation. It is infinite before the first pull. This is Lemma 3.6 of Stephens
/// 2022, with the factor 2 that the second side needs.
///
/// # Errors
/// If `delta` is outside `(0, 1)`, or `sigma` is not positive.
pub fn hoeffding_radius(pulls: u64, delta: f64, sigma: f64) -> Result<f64> {
    Ok(HoeffdingRadius::new(check_delta(delta)?, 1.0, check_scale("sigma", sigma)?).at(pulls))
}

/// A one-sided radius for all times that shrinks as the law of the iterated logarithm allows.
///
/// After `t` pulls it is `sigma sqrt(2 (x + 3 ln x + 1.5 ln ln(e t/2)) / t)`, where
/// `x = ln(1 / min(delta, 0.1))`. With probability at least `1 - delta`, the mean of
/// `sigma`-subgaussian rewards never exceeds their expectation by more. Halve `delta` for two
/// sides. It is infinite before the first pull, and falls with each. Stephens 2022, Theorem 3.7.
///
/// # Errors
/// If `delta` is outside `(0, 1)`, or `sigma` is not positive.
pub fn iterated_log_radius(pulls: u64, delta: f64, sigma: f64) -> Result<f64> {
    Ok(IteratedLogRadius::new(check_delta(delta)?, 1.0, check_scale("sigma", sigma)?).at(pulls))
}

/// [`hoeffding_radius`], unchecked and with the confidence term worked out once.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct HoeffdingRadius {
    confidence: f64,
    sigma: f64,
}

impl HoeffdingRadius {
    /// The radius at level `delta / shares`, a quotient that may underflow.
    #[inline]
    pub fn new(delta: f64, shares: f64, sigma: f64) -> Self {
        let confidence = LN_2 + shares.ln() - delta.ln();
        Self { confidence, sigma }
    }

    #[inline]
    pub fn at(&self, pulls: u64) -> f64 {
        let t = pulls as f64;
        self.sigma * (2.0 * (self.confidence + (t * (t + 1.0)).max(1.0).ln()) / t).sqrt()
    }
}

/// [`iterated_log_radius`], unchecked and with the confidence term worked out once.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct IteratedLogRadius {
    confidence: f64,
    sigma: f64,
}

impl IteratedLogRadius {
    /// The radius at level `delta / shares`, a quotient that may underflow.
    #[inline]
    pub fn new(delta: f64, shares: f64, sigma: f64) -> Self {
        let x = (shares.ln() - delta.ln()).max(LN_10);
        let confidence = x + 3.0 * x.ln();
        Self { confidence, sigma }
    }

    #[inline]
    pub fn at(&self, pulls: u64) -> f64 {
        let t = pulls as f64;
        let time = 1.5 * (1.0 - LN_2 + t.max(1.0).ln()).ln();
        self.sigma * (2.0 * (self.confidence + time) / t).sqrt()
    }
}
