//! The standard normal distribution, accurate far into its tails.

use std::f64::consts::FRAC_1_SQRT_2;

pub(super) const LN_SQRT_TAU: f64 = 0.918_938_533_204_672_8;

/// Beyond this, eight terms of the Mills ratio's continued fraction give full precision.
const FAR: f64 = 20.0;

#[inline]
pub(crate) fn ln_normal_density(x: f64) -> f64 {
    -0.5 * x * x - LN_SQRT_TAU
}

/// `Q(x)`, the chance that a standard normal exceeds `x`.
#[inline]
pub(crate) fn normal_tail(x: f64) -> f64 {
    0.5 * libm::erfc(x * FRAC_1_SQRT_2)
}

/// `ln Q(x)`. The logarithm of the distribution function is `ln_normal_tail(-x)`.
#[inline]
pub(crate) fn ln_normal_tail(x: f64) -> f64 {
    if x < 0.0 {
        (-normal_tail(-x)).ln_1p()
    } else if x < FAR {
        normal_tail(x).ln()
    } else {
        ln_normal_density(x) + mills_ratio(x).ln()
    }
}

/// `Q(x)` divided by the density at `x`.
#[inline]
pub(crate) fn mills_ratio(x: f64) -> f64 {
    if x < FAR {
        normal_tail(x) * (-ln_normal_density(x)).exp()
    } else {
        1.0 / (1..=8).rev().fold(x, |rest, k| x + f64::from(k) / rest)
    }
}
