//! Kullback-Leibler divergences between rewards of one family.

use std::f64::consts::LN_2;

use super::LogProbability;
use crate::error::{
    Result, check_delta, check_location, check_probability, check_scale, require, require_condition,
};

/// A family of reward distributions, each fixed by its mean.
///
/// Lower bounds and optimal allocations need the distributions themselves, where a
/// [`RewardModel`](crate::RewardModel) only limits them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum RewardFamily {
    /// Each reward is 0 or 1.
    Bernoulli,
    /// Rewards are normal, and all arms have the same known variance.
    Gaussian {
        /// The standard deviation.
        sigma: f64,
    },
}

impl RewardFamily {
    /// The divergence from the member with mean `from` to the one with mean `to`, in nats.
    ///
    /// # Errors
    /// If a mean is not one of the family's, or sigma is not positive.
    pub fn divergence(self, from: f64, to: f64) -> Result<f64> {
        Ok(self.kl(self.check_mean(from)?, self.check_mean(to)?))
    }

    /// [`Self::divergence`], unchecked.
    #[inline]
    pub(crate) fn kl(self, from: f64, to: f64) -> f64 {
        match self {
            Self::Bernoulli => kl(from, to),
            Self::Gaussian { sigma } => 0.5 * ((from - to) / sigma).powi(2),
        }
    }

    /// The divergence to the mean that is higher by `rise`, which may be too small to add exactly.
    pub(crate) fn kl_up(self, from: f64, rise: f64) -> f64 {
        match self {
            Self::Bernoulli => {
                let (heads, tails) = (from + rise, (1.0 - from - rise).max(0.0));
                Coin::new(from).kl(Coin { heads, tails }, rise)
            }
            Self::Gaussian { .. } => self.kl(0.0, rise),
        }
    }

    /// Checks the family itself, and that it has a member with this mean.
    pub(crate) fn check_mean(self, mean: f64) -> Result<f64> {
        match self {
            Self::Bernoulli => check_probability("a Bernoulli mean", mean),
            Self::Gaussian { sigma } => {
                check_scale("sigma", sigma)?;
                check_location("a mean", mean)
            }
        }
    }
}

/// The divergence between two normal distributions of one variance: `(from - to)² / (2 sigma²)`.
///
/// Stephens 2022, Lemma 2.3.
///
/// # Errors
/// If a mean is not finite, or `sigma` is not positive.
pub fn gaussian_kl(from: f64, to: f64, sigma: f64) -> Result<f64> {
    RewardFamily::Gaussian { sigma }.divergence(from, to)
}

/// The divergence between two coins: `p ln(p/q) + (1-p) ln((1-p)/(1-q))`.
///
/// It is infinite if `q` is 0 or 1 and `p` differs from it. About 14 digits are right, even for
/// neighbouring floats and for means next to 0 or 1.
///
/// # Errors
/// If `p` or `q` is outside `[0, 1]`.
pub fn bernoulli_kl(p: f64, q: f64) -> Result<f64> {
    RewardFamily::Bernoulli.divergence(p, q)
}

/// A lower bound on `P(E) + Q(not E)` for every event `E`: `exp(-divergence) / 2`.
///
/// No test between `P` and `Q` has two error rates that sum to less. This is the Bretagnolle-Huber
/// inequality (Stephens 2022, Theorem 2.4).
///
/// # Errors
/// If `divergence` is negative or NaN.
pub fn bretagnolle_huber(divergence: f64) -> Result<LogProbability> {
    Ok(LogProbability::from_ln(
        -check_divergence(divergence)? - LN_2,
    ))
}

/// The evidence that any `delta`-correct decision needs: `bernoulli_kl(delta, 1 - delta)` nats.
///
/// The divergences of the pulls made must sum to this, in expectation, against every instance on
/// which the decision would be wrong (Stephens 2022, Lemma 2.6). It is at least `ln(1/(2.4 delta))`.
///
/// # Errors
/// If `delta` is outside `(0, 1/2)`.
pub fn required_evidence(delta: f64) -> Result<f64> {
    require_condition(
        "a lower bound",
        check_delta(delta)? < 0.5,
        "delta below 1/2",
    )?;
    Ok(Coin::new(delta).kl(Coin::new(delta).flipped(), 1.0 - 2.0 * delta))
}

pub(super) fn check_divergence(divergence: f64) -> Result<f64> {
    require(
        "the divergence",
        divergence,
        divergence >= 0.0,
        "at least 0",
    )
}

/// [`bernoulli_kl`], unchecked.
#[inline]
pub(crate) fn kl(p: f64, q: f64) -> f64 {
    Coin::new(p).kl(Coin::new(q), q - p)
}

/// A Bernoulli distribution with both of its chances, so that either may be tiny.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Coin {
    pub heads: f64,
    pub tails: f64,
}

impl Coin {
    #[inline]
    pub fn new(heads: f64) -> Self {
        let tails = 1.0 - heads;
        Self { heads, tails }
    }

    #[inline]
    pub fn flipped(self) -> Self {
        let (heads, tails) = (self.tails, self.heads);
        Self { heads, tails }
    }

    /// The divergence to `other`, whose chance of heads is higher by `rise`.
    #[inline]
    pub fn kl(self, other: Self, rise: f64) -> f64 {
        deviance(self.heads, other.heads, rise) + deviance(self.tails, other.tails, -rise)
    }
}

/// `a ln(a/b) + rise`, where `rise = b - a`. It is never negative, so sums of it lose no digits.
#[inline]
fn deviance(a: f64, b: f64, rise: f64) -> f64 {
    if rise.abs() < 0.1 * (a + b) {
        // ln(b/a) = 2 atanh(v), whose leading term cancels exactly.
        let v = rise / (a + b);
        let (s, t) = (v * v, v * v * (v * v));
        let even = 1.0 / 3.0 + t * (1.0 / 7.0 + t * (1.0 / 11.0 + t * (1.0 / 15.0)));
        let odd = 1.0 / 5.0 + t * (1.0 / 9.0 + t * (1.0 / 13.0));
        return v * (rise - 2.0 * a * s * (even + s * odd));
    }
    if a == 0.0 {
        return b;
    }
    let ratio = a / b;
    if ratio.is_infinite() {
        return a * (a.ln() - b.ln()) + rise;
    }
    a * ratio.ln() + rise
}
