//! Tail probabilities after a fixed number of pulls.

use std::f64::consts::PI;

use super::LogProbability;
use crate::error::{Result, check_location, check_scale, require};
use crate::numeric::{self, ln_normal_density, ln_normal_tail};

/// Bounds the chance that a mean of `pulls` rewards exceeds its expectation by `deviation`.
///
/// For `sigma`-subgaussian rewards it is `exp(-pulls deviation² / (2 sigma²))`. Stephens 2022,
/// Theorem 2.1 and Corollary 2.1.1.
///
/// # Errors
/// If `deviation` is negative or not finite, or `sigma` is not positive.
pub fn subgaussian_tail(pulls: u64, deviation: f64, sigma: f64) -> Result<LogProbability> {
    let ln = 2.0
        * ln_overtaking(
            pulls,
            check_deviation(deviation)?,
            check_scale("sigma", sigma)?,
        );
    Ok(LogProbability::from_ln(ln))
}

/// [`subgaussian_tail`] for rewards from `low` to `high`: Hoeffding's inequality.
///
/// Stephens 2022, Theorem 2.2.
///
/// # Errors
/// If `deviation` is negative or not finite, or `high` is not above `low`.
pub fn hoeffding_tail(pulls: u64, deviation: f64, low: f64, high: f64) -> Result<LogProbability> {
    let width = check_scale("the width of the reward range", high - low)?;
    let ln = 8.0 * ln_overtaking(pulls, check_deviation(deviation)?, width);
    Ok(LogProbability::from_ln(ln))
}

/// Bounds the chance that an arm `gap` worse than another has a sample mean at least as high.
///
/// After `pulls` `sigma`-subgaussian rewards from each it is `exp(-pulls gap² / (4 sigma²))`.
///
/// # Errors
/// If `gap` is negative or not finite, or `sigma` is not positive.
pub fn overtaking_bound(pulls: u64, gap: f64, sigma: f64) -> Result<LogProbability> {
    let ln = ln_overtaking(pulls, check_deviation(gap)?, check_scale("sigma", sigma)?);
    Ok(LogProbability::from_ln(ln))
}

/// The logarithm of [`overtaking_bound`], unchecked.
#[inline]
pub(crate) fn ln_overtaking(pulls: u64, gap: f64, sigma: f64) -> f64 {
    let z = gap / sigma;
    // In this order, no pulls give 0 even if the square of `z` would overflow.
    -0.25 * pulls as f64 * z * z
}

/// Bounds the chance that a martingale rises by `height` at some point in its first `steps` steps.
///
/// For steps of size at most `largest_step` it is `exp(-height² / (2 steps largest_step²))`. This
/// is Lemma C.2 of Stephens 2022, whose printed exponent is four times too large.
///
/// # Errors
/// If `height` or `largest_step` is not positive.
pub fn martingale_tail(steps: u64, height: f64, largest_step: f64) -> Result<LogProbability> {
    let z = check_scale("the height", height)? / check_scale("the largest step", largest_step)?;
    Ok(LogProbability::from_ln(-0.5 * z / steps as f64 * z))
}

/// The exact chance that a normal variable exceeds its mean by `deviation`, which may be negative.
///
/// # Errors
/// If `deviation` is not finite, or `sigma` is not positive.
pub fn gaussian_tail(deviation: f64, sigma: f64) -> Result<LogProbability> {
    let z = check_location("the deviation", deviation)? / check_scale("sigma", sigma)?;
    Ok(LogProbability::from_ln(ln_normal_tail(z)))
}

/// An upper bound on [`gaussian_tail`]: `exp(-z²/2) / (z sqrt(2 pi))`, at `z = deviation / sigma`.
///
/// # Errors
/// If `deviation` is negative or not finite, or `sigma` is not positive.
pub fn gaussian_tail_bound(deviation: f64, sigma: f64) -> Result<LogProbability> {
    let z = check_deviation(deviation)? / check_scale("sigma", sigma)?;
    Ok(LogProbability::from_ln(ln_normal_density(z) - z.ln()))
}

/// The standard normal tail divided by the density, between two closed forms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MillsRatio {
    /// `2 / (x + sqrt(x² + 4))`.
    pub lower: f64,
    /// The ratio itself.
    pub exact: f64,
    /// `2 / (x + sqrt(x² + 8/pi))`.
    pub upper: f64,
}

/// The Mills ratio at `x`, with its bounds (Stephens 2022, Lemma 4.13, corrected).
///
/// # Errors
/// If `x` is negative or not finite.
pub fn mills_ratio(x: f64) -> Result<MillsRatio> {
    let x = check_deviation(x)?;
    Ok(MillsRatio {
        lower: 2.0 / (x + (x * x + 4.0).sqrt()),
        exact: numeric::mills_ratio(x),
        upper: 2.0 / (x + (x * x + 8.0 / PI).sqrt()),
    })
}

fn check_deviation(deviation: f64) -> Result<f64> {
    check_location("the deviation", deviation)?;
    require("the deviation", deviation, deviation >= 0.0, "at least 0")
}
