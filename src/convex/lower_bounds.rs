//! The least mean number of queries, under Gaussian noise.
//!
//! Each bound holds on the function named, for every optimiser that gets less than `epsilon` above
//! the minimum with probability `1 - delta` on the whole class.

use super::power::check_power;
use crate::concentration::required_evidence;
use crate::error::{Result, check_scale, require_condition};

/// The bound from any two functions that no point is good for at once.
///
/// `slope_distance` is the largest distance between their subgradients at one point, in any number
/// of dimensions. The bound holds on both. Stephens 2022, Theorem 3.16.
///
/// # Errors
/// If `delta` is outside `(0, 1/2)`, or `slope_distance` or `sigma` is not positive.
pub fn pair_queries(slope_distance: f64, delta: f64, sigma: f64) -> Result<f64> {
    queries(
        check_scale("the slope distance", slope_distance)?,
        delta,
        sigma,
    )
}

/// The bound on `curvature x² / 2`, among its shifts within `[-1, 1]`. It grows as `1 / epsilon`.
///
/// Stephens 2022, Example 3.1, which is false without the condition on `epsilon`.
///
/// # Errors
/// If `epsilon > curvature / 8`, `delta` is outside `(0, 1/2)`, or another value is not positive.
pub fn quadratic_queries(curvature: f64, epsilon: f64, delta: f64, sigma: f64) -> Result<f64> {
    let holds = check_scale("epsilon", epsilon)? <= check_scale("the curvature", curvature)? / 8.0;
    require_condition(
        "the quadratic bound",
        holds,
        "epsilon of at most curvature / 8",
    )?;
    queries((8.0 * curvature * epsilon).sqrt(), delta, sigma)
}

/// The bound on `|x|^power / power`, among its shifts within `[-1, 1]`.
///
/// It grows as `epsilon^(-2 (power - 1) / power)`. Stephens 2022, Example 3.2.
///
/// # Errors
/// If `power` is outside `(1, 2]`, `epsilon > 2^-power / power`, `delta` is outside `(0, 1/2)`, or
/// `epsilon` or `sigma` is not positive.
pub fn power_queries(power: f64, epsilon: f64, delta: f64, sigma: f64) -> Result<f64> {
    let height = check_power(power)? * check_scale("epsilon", epsilon)?;
    let holds = height <= (-power).exp2();
    require_condition(
        "the power bound",
        holds,
        "epsilon of at most 2^-power / power",
    )?;
    queries(2.0 * height.powf(1.0 - 1.0 / power), delta, sigma)
}

fn queries(slope_distance: f64, delta: f64, sigma: f64) -> Result<f64> {
    Ok(2.0 * required_evidence(delta)? * (check_scale("sigma", sigma)? / slope_distance).powi(2))
}
