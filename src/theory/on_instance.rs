//! Lower bounds that hold on the instance given.
//!
//! A certificate has to be sound on every instance of the reward family, so it costs more than
//! merely being right on this one. [`best_arm_pulls`] and [`good_arm_pulls`] price the first, and
//! [`least_budget`] the second.

use crate::complexity::Gaps;
use crate::concentration::{Coin, RewardFamily, kl, required_evidence};
use crate::error::{Result, check_delta, check_epsilon};

/// The least mean number of pulls that certifies the best arm with confidence `1 - delta`.
///
/// It is the characteristic time `T*` times [`required_evidence`], and Track-and-Stop attains it
/// as `delta` tends to 0. Stephens 2022, Theorem 3.10, corrected.
///
/// # Errors
/// If `delta` is outside `(0, 1/2)`, the best arms tie, or a mean is not one of the family's.
pub fn best_arm_pulls(gaps: &Gaps, family: RewardFamily, delta: f64) -> Result<f64> {
    gaps.require_unique_best("a certificate without a tolerance epsilon")?;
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

/// The least budget on which the answer is within `epsilon` of the best, except with chance `delta`.
///
/// It binds every algorithm that ignores the order of the arms, even one that knows their means.
/// Any other is bound on average over the orders. It generalises
/// [`needle_error`](super::worst_case::needle_error) to unequal gaps, and takes linear time.
///
/// # Errors
/// If `delta` is outside `(0, 1)`, `epsilon` is negative, or a mean is not one of the family's.
pub fn least_budget(gaps: &Gaps, family: RewardFamily, epsilon: f64, delta: f64) -> Result<f64> {
    gaps.check_family(family)?;
    let (good, miss) = (
        gaps.within(check_epsilon(epsilon)?),
        Coin::new(check_delta(delta)?),
    );
    // Were the best `rivals` arms equal, the answer would be a good one only by luck. Each number
    // of rivals gives a bound, so numbers a few percent apart are enough to try.
    let fewer = |&rivals: &usize| -> Option<usize> { Some(rivals - (rivals - good).div_ceil(16)) };
    let numbers =
        std::iter::successors(Some(gaps.arms()), fewer).take_while(|&rivals| rivals > good);
    Ok(numbers.fold(0.0, |budget, rivals| {
        let guess = Coin::new(good as f64 / rivals as f64).flipped();
        if guess.heads <= delta {
            return budget;
        }
        let evidence = guess.kl(miss, delta - guess.heads);
        budget.max(evidence / least_mean_divergence(family, &gaps.means()[..rivals]))
    }))
}

/// The mean divergence to `means` from the one mean that makes it least.
fn least_mean_divergence(family: RewardFamily, means: &[f64]) -> f64 {
    let average = |of: &dyn Fn(f64) -> f64| -> f64 {
        means.iter().map(|&mean| of(mean)).sum::<f64>() / means.len() as f64
    };
    let centre = match family {
        RewardFamily::Gaussian { .. } => means[0] + average(&|mean| mean - means[0]),
        RewardFamily::Bernoulli => 1.0 / (1.0 + average(&|p| (-p).ln_1p() - p.ln()).exp()),
    };
    // With sure coins of both kinds the centre is NaN, and any centre is infinitely far.
    let centre = if centre.is_nan() { 0.5 } else { centre };
    average(&|mean| family.kl(centre, mean))
}
