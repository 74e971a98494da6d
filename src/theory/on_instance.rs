//! Lower bounds that hold on the instance given.
//!
//! They bind every algorithm that keeps its promise on all instances of the reward family.

use crate::complexity::Gaps;
use crate::concentration::{RewardFamily, kl, required_evidence};
use crate::error::{Result, check_epsilon};

/// The least mean number of pulls that certifies the best arm with confidence `1 - delta`.
///
/// It is the characteristic time `T*` times [`required_evidence`], and Track-and-Stop attains it
/// as `delta` tends to 0. Stephens 2022, Theorem 3.10, corrected.
///
/// # Errors
/// If `delta` is outside `(0, 1/2)`, the best arms tie, or a mean is not one of the family's.
pub fn best_arm_pulls(gaps: &Gaps, family: RewardFamily, delta: f64) -> Result<f64> {
    let evidence = required_evidence(delta)?;
    Ok(evidence * gaps.optimal_allocation(family)?.characteristic_time)
}

/// The least mean number of pulls that certifies an arm within `epsilon` of the best.
///
/// Each arm but the best has to be told apart from one with mean `best + epsilon`. The bound is 0
/// if no Bernoulli arm could be higher than that, and infinite if `epsilon` is 0 and the best arms
/// tie. Stephens 2022, Theorem 3.5, corrected.
///
/// # Errors
/// If `delta` is outside `(0, 1/2)`, `epsilon` is negative, or a mean is not one of the family's.
pub fn good_arm_pulls(gaps: &Gaps, family: RewardFamily, epsilon: f64, delta: f64) -> Result<f64> {
    gaps.check_family(family)?;
    check_epsilon(epsilon)?;
    // A good arm may be the answer half the time, so ruling it out takes less evidence.
    let (against_bad, against_good) = (required_evidence(delta)?, kl(0.5, delta));
    if family == RewardFamily::Bernoulli && gaps.means()[0] + epsilon >= 1.0 {
        return Ok(0.0);
    }
    let others = gaps.means().iter().zip(gaps.gaps()).skip(1);
    Ok(others.fold(0.0, |pulls, (&mean, &gap)| {
        let evidence = if gap > epsilon {
            against_bad
        } else {
            against_good
        };
        pulls + evidence / family.kl_up(mean, gap + epsilon)
    }))
}
