//! Binomial coefficients and tails, as logarithms.

use super::{ln_one_minus_exp, normal::LN_SQRT_TAU};

/// `ln(n!)` less Stirling's approximation to it, for `n >= 1`.
#[inline]
pub(crate) fn stirling_error(n: f64) -> f64 {
    if n < 11.0 {
        return libm::lgamma(n + 1.0) - (n + 0.5) * n.ln() + n - LN_SQRT_TAU;
    }
    let inverse = 1.0 / n;
    let s = inverse * inverse;
    let rest = 1.0 / 1260.0 - s * (1.0 / 1680.0 - s * (1.0 / 1188.0));
    inverse * (1.0 / 12.0 - s * (1.0 / 360.0 - s * rest))
}

/// `ln C(n, k)`, which is `-inf` if `k > n`.
pub(crate) fn ln_choose(n: u64, k: u64) -> f64 {
    if k > n {
        return f64::NEG_INFINITY;
    }
    let (n, k) = (n as f64, k.min(n - k) as f64);
    if k == 0.0 {
        return 0.0;
    }
    // A difference of log-factorials would lose as many digits as `n` has.
    let entropy = k * (n / k).ln() - (n - k) * (-k / n).ln_1p();
    let correction = stirling_error(n) - stirling_error(k) - stirling_error(n - k);
    entropy + 0.5 * (n / (k * (n - k))).ln() - LN_SQRT_TAU + correction
}

/// `ln P(Binomial(trials, p) >= least)`, from `ln p`, in about `sqrt(trials)` steps at most.
pub(crate) fn ln_binomial_tail(trials: u64, ln_p: f64, least: u64) -> f64 {
    if least > trials {
        return f64::NEG_INFINITY;
    }
    if least == 0 {
        return 0.0;
    }
    let ln_q = ln_one_minus_exp(ln_p);
    if least as f64 >= (trials as f64 + 1.0) * ln_p.exp() {
        ln_falling_tail(trials, ln_p, ln_q, least)
    } else {
        ln_one_minus_exp(ln_falling_tail(trials, ln_q, ln_p, trials - least + 1))
    }
}

/// The tail from a point past the mode, where each term is smaller than the last.
fn ln_falling_tail(trials: u64, ln_p: f64, ln_q: f64, least: u64) -> f64 {
    let odds = (ln_p - ln_q).exp();
    let (mut term, mut sum) = (1.0, 1.0);
    for hits in least..trials {
        term *= odds * (trials - hits) as f64 / (hits + 1) as f64;
        sum += term;
        if term < 1e-18 * sum {
            break;
        }
    }
    let first = ln_choose(trials, least) + least as f64 * ln_p + (trials - least) as f64 * ln_q;
    (first + sum.ln()).min(0.0)
}
