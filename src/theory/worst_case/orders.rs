//! One Gaussian instance, averaged over the orders of its arms.

use crate::complexity::Gaps;
use crate::concentration::LogProbability;
use crate::error::{Result, check_delta, require_condition};

/// The least mean time from which the recommendation stays less than `epsilon` below the best.
///
/// It need only do so with probability `1 - delta`, and the algorithm need not know when. The bound
/// is [`Gaps::h_low`]. This is Theorem 3.14 of Stephens 2022, quoted there from Katz-Samuels and
/// Jamieson 2020 and not proved again here.
///
/// # Errors
/// If `delta` is outside `(0, 1/16)`, and as [`Gaps::h_low`].
pub fn unverifiable_pulls(gaps: &Gaps, epsilon: f64, delta: f64, sigma: f64) -> Result<f64> {
    let holds = check_delta(delta)? < 1.0 / 16.0;
    require_condition("the unverifiable bound", holds, "delta below 1/16")?;
    gaps.h_low(epsilon, sigma)
}

/// The least chance, 1/16, of answering `epsilon` or more below the best on a budget under `H_low`.
///
/// It binds algorithms that ignore the order of the arms, and follows from [`unverifiable_pulls`].
/// For two-level instances [`needle_error`](super::needle_error) is stronger. Stephens 2022,
/// Theorem 4.14, corrected.
///
/// # Errors
/// If `budget` is not below [`Gaps::h_low`], and as that.
pub fn small_budget_error(
    gaps: &Gaps,
    budget: u64,
    epsilon: f64,
    sigma: f64,
) -> Result<LogProbability> {
    let holds = (budget as f64) < gaps.h_low(epsilon, sigma)?;
    require_condition("the small-budget bound", holds, "a budget below H_low")?;
    Ok(LogProbability::from_ln(-16f64.ln()))
}
