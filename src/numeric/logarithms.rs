//! Arithmetic on numbers that are kept as their logarithms.

use std::f64::consts::LN_2;

/// `ln(e^a + e^b)`.
#[inline]
pub(crate) fn log_add_exp(a: f64, b: f64) -> f64 {
    let (small, large) = if a < b { (a, b) } else { (b, a) };
    if large.is_infinite() {
        return large;
    }
    large + (small - large).exp().ln_1p()
}

/// The logarithm of the sum of the terms' exponentials, in one pass. Of no terms it is `-inf`.
pub(crate) fn log_sum_exp(terms: impl IntoIterator<Item = f64>) -> f64 {
    let (mut largest, mut sum) = (f64::MIN, 0.0);
    for term in terms {
        if term <= largest {
            sum += (term - largest).exp();
        } else if term == f64::INFINITY {
            return term;
        } else {
            sum = sum * (largest - term).exp() + 1.0;
            largest = term;
        }
    }
    largest + sum.ln()
}

/// `ln(1 - e^x)` for `x <= 0`.
#[inline]
pub(crate) fn ln_one_minus_exp(x: f64) -> f64 {
    if x > -LN_2 {
        (-x.exp_m1()).ln()
    } else {
        (-x.exp()).ln_1p()
    }
}

/// The binary logarithm, joined by straight lines between powers of two, which a float's bits give.
/// It is at most 0.09 too low.
#[inline]
pub(crate) fn rough_log2(x: f64) -> f64 {
    (x.to_bits() as i64 - 1_f64.to_bits() as i64) as f64 * f64::EPSILON
}
