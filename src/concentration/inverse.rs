//! The means that lie at a given divergence from another.

use super::divergence::{Coin, check_divergence};
use crate::error::{Result, check_probability, check_scale};

/// The distance between two normal means whose divergence is `divergence`.
///
/// # Errors
/// If `divergence` is negative or NaN, or `sigma` is not positive.
pub fn gaussian_kl_distance(divergence: f64, sigma: f64) -> Result<f64> {
    Ok(check_scale("sigma", sigma)? * (2.0 * check_divergence(divergence)?).sqrt())
}

/// The largest `q` with `bernoulli_kl(p, q) <= divergence`, to about 12 digits.
///
/// With `p` the mean of `t` rewards in `[0, 1]` and `divergence = ln(1/delta) / t`, the true mean
/// is above it with probability at most `delta`.
///
/// # Errors
/// If `p` is outside `[0, 1]`, or `divergence` is negative or NaN.
pub fn bernoulli_kl_upper(p: f64, divergence: f64) -> Result<f64> {
    let p = check_probability("a Bernoulli mean", p)?;
    Ok(kl_upper(p, check_divergence(divergence)?, p))
}

/// The least `q` with `bernoulli_kl(p, q) <= divergence`; see [`bernoulli_kl_upper`].
///
/// # Errors
/// If `p` is outside `[0, 1]`, or `divergence` is negative or NaN.
pub fn bernoulli_kl_lower(p: f64, divergence: f64) -> Result<f64> {
    let p = check_probability("a Bernoulli mean", p)?;
    Ok(kl_lower(p, check_divergence(divergence)?, p))
}

/// [`bernoulli_kl_upper`], unchecked. A close `guess` saves steps, and any other is ignored.
#[inline]
pub(crate) fn kl_upper(p: f64, divergence: f64, guess: f64) -> f64 {
    let root = raise(Coin::new(p), divergence, Coin::new(guess));
    root.heads.max(p).min(1.0)
}

/// [`bernoulli_kl_lower`], unchecked. A close `guess` saves steps, and any other is ignored.
#[inline]
pub(crate) fn kl_lower(p: f64, divergence: f64, guess: f64) -> f64 {
    let root = raise(
        Coin::new(p).flipped(),
        divergence,
        Coin::new(guess).flipped(),
    );
    root.tails.min(p)
}

/// The coin with more heads than `from` at this divergence from it.
///
/// Halley's method runs on the log-odds, in which the divergence is convex and has no pole.
fn raise(from: Coin, divergence: f64, guess: Coin) -> Coin {
    let rise_to = |to: Coin| -> f64 {
        if from.heads < 0.5 {
            to.heads - from.heads
        } else {
            from.tails - to.tails
        }
    };
    let ceiling = ceiling(from, divergence);
    let (guessed, most) = (rise_to(guess), rise_to(ceiling));
    let is_close = guessed > 0.25 * most && guessed < most && guess.tails > ceiling.tails;
    let mut root = if is_close { guess } else { ceiling };
    for _ in 0..30 {
        let rise = rise_to(root);
        if rise <= 0.0 || root.tails == 0.0 {
            break;
        }
        let newton = (from.kl(root, rise) - divergence) / rise;
        let curvature = root.heads * root.tails / rise;
        let step = newton / (1.0 - 0.5 * newton * curvature).max(0.5);
        let tails = root.tails * step.exp();
        let scale = 1.0 / (root.heads + tails);
        (root.heads, root.tails) = (root.heads * scale, tails * scale);
        // Convergence is cubic, so what is left is the cube of this.
        if step.abs() * curvature.max(1.0) < 1e-4 {
            break;
        }
    }
    root
}

/// A coin at or a little beyond the root, from lower bounds on the divergence.
#[inline]
fn ceiling(from: Coin, divergence: f64) -> Coin {
    // kl >= rise² / (2v) if v bounds the variance on the way: 1/4, `from.tails` or the root's heads.
    let root = divergence.sqrt();
    let by_heads = divergence + root * (divergence + 2.0 * from.heads).sqrt();
    let mut rise = by_heads.min(root * (2.0 * from.tails.min(0.25)).sqrt());
    let mut tails = from.tails - rise;
    if rise > 0.7 * from.tails {
        // kl >= t ln(t / tails) - t, where t is `from.tails`.
        tails = tails
            .max(from.tails * (-1.0 - divergence / from.tails).exp())
            .max(0.0);
        rise = from.tails - tails;
    }
    let heads = from.heads + rise;
    Coin { heads, tails }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guess_never_changes_the_answer() {
        for p in [0.0, 1e-9, 0.01, 0.3, 0.5, 0.97, 1.0] {
            for divergence in [1e-12, 1e-4, 0.02, 0.3, 1.0, 5.0, 40.0, 700.0] {
                for inverse in [kl_lower, kl_upper] {
                    let cold = inverse(p, divergence, f64::NAN);
                    for step in -10..=300 {
                        let guess = p + (cold - p) * f64::from(step) / 100.0;
                        let error = inverse(p, divergence, guess) - cold;
                        assert!(error.abs() <= 1e-11 * cold, "{p} {divergence} {guess}");
                    }
                }
            }
        }
    }
}
