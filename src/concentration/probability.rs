//! Probabilities that do not underflow.

use std::f64::consts::LN_10;
use std::fmt;

/// A probability kept as its logarithm. Every probability bound in this crate is one.
///
/// A bound that would exceed 1 is 1. Values compare as probabilities do, and print in scientific
/// notation however small they are.
///
/// ```
/// let bound = bestarm::concentration::subgaussian_tail(10_000, 1.0, 1.0)?;
/// assert_eq!(bound.value(), 0.0);
/// assert_eq!(bound.ln(), -5_000.0);
/// assert_eq!(bound.to_string(), "3.37e-2172");
/// # Ok::<(), bestarm::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct LogProbability(f64);

impl LogProbability {
    /// The probability 0.
    pub const ZERO: Self = Self(f64::NEG_INFINITY);

    /// The probability 1.
    pub const ONE: Self = Self(0.0);

    #[inline]
    pub(crate) fn from_ln(ln: f64) -> Self {
        debug_assert!(!ln.is_nan(), "a probability bound is NaN");
        if ln < 0.0 { Self(ln) } else { Self::ONE }
    }

    /// The natural logarithm, from `-inf` to 0.
    #[inline]
    pub fn ln(self) -> f64 {
        self.0
    }

    /// The probability itself, which rounds to 0 below about 1e-323.
    #[inline]
    pub fn value(self) -> f64 {
        self.0.exp()
    }
}

/// Three significant digits, unless a precision is given.
impl fmt::Display for LogProbability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(2).min(16);
        let decades = self.0 / LN_10;
        let text = if *self == Self::ZERO {
            "0".to_owned()
        } else {
            let mut exponent = decades.floor();
            let mut mantissa = format!("{:.digits$}", 10f64.powf(decades - exponent));
            if mantissa.starts_with("10") {
                (mantissa, exponent) = (format!("{:.digits$}", 1.0), exponent + 1.0);
            }
            format!("{mantissa}e{exponent}")
        };
        f.pad_integral(true, "", &text)
    }
}
