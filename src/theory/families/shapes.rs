//! Instances whose gaps follow a simple rule.

use crate::error::{Result, check_arms, check_location, check_rank, check_scale};

/// One arm at `best`, and all the others `gap` below it.
///
/// # Errors
/// As [`two_level`].
pub fn slippage(arms: usize, best: f64, gap: f64) -> Result<Vec<f64>> {
    two_level(arms, 1, best, gap)
}

/// `good` arms at `best`, and all the others `gap` below them.
///
/// # Errors
/// If `arms` is 0 or too large, `good` is not from 1 to `arms`, `best` is not finite, or `gap` is
/// not positive.
pub fn two_level(arms: usize, good: usize, best: f64, gap: f64) -> Result<Vec<f64>> {
    check_good(good, check_arms(arms)?)?;
    let low = check_location("the best mean", best)? - check_scale("the gap", gap)?;
    let mut means = vec![low; arms];
    means[..good].fill(best);
    Ok(means)
}

/// The means `best - spread (i / arms)^alpha`, for `i` from 0 to `arms - 1`.
///
/// The larger `alpha` is, the more arms crowd near the best.
///
/// # Errors
/// If `arms` is 0 or too large, `best` is not finite, or `spread` or `alpha` is not positive.
pub fn polynomial_gaps(arms: usize, best: f64, spread: f64, alpha: f64) -> Result<Vec<f64>> {
    check_arms(arms)?;
    check_location("the best mean", best)?;
    check_scale("the spread", spread)?;
    check_scale("alpha", alpha)?;
    let mean = |arm: usize| -> f64 { best - spread * (arm as f64 / arms as f64).powf(alpha) };
    Ok((0..arms).map(mean).collect())
}

pub(crate) fn check_good(good: usize, arms: usize) -> Result<usize> {
    check_rank("the number of good arms", good, arms)
}
