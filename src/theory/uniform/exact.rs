//! The exact error of recommending the best sample mean.

use super::standard_error;
use crate::complexity::Gaps;
use crate::concentration::LogProbability;
use crate::error::Result;
use crate::numeric::{ln_normal_density, ln_normal_tail, log_add_exp};

/// What a recommendation loses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loss {
    /// The chance that it is not the best arm.
    pub error: LogProbability,
    /// Its mean gap to the best arm: the simple regret.
    pub regret: f64,
}

/// The exact loss of the best sample mean, after `pulls` Gaussian rewards from each arm.
///
/// It takes a few hundred normal tails for each distinct mean.
///
/// # Errors
/// If the best arms tie, `pulls` is 0, or `sigma` is not positive.
pub fn gaussian_loss(gaps: &Gaps, pulls: u64, sigma: f64) -> Result<Loss> {
    gaps.require_unique_best("the exact error")?;
    let noise = standard_error(pulls, sigma)?;
    let (mut ln_error, mut ln_regret) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
    if let [_, rivals @ ..] = gaps.gaps()
        && let Some(least_gap) = rivals.first()
    {
        // Integrate over the top rival's sample mean, around the midpoint of the two best means.
        // The trapezoid rule converges geometrically once its step resolves a maximum of normals.
        let half = 0.5 * least_gap / noise;
        let step = 0.25 / (1.0 + (gaps.arms() as f64).ln()).sqrt();
        for node in 0..(2.0 * REACH / step) as u32 {
            let offset = REACH - f64::from(node) * step;
            let top = TopRival::at(rivals, noise, half + offset);
            let ln_all_below = ln_normal_tail(half - offset) + top.ln_below;
            let ln_weight = ln_all_below + ln_normal_density(half + offset) + step.ln();
            ln_error = log_add_exp(ln_error, ln_weight + top.hazard.ln());
            ln_regret = log_add_exp(ln_regret, ln_weight + top.gap_hazard.ln());
            // What is left of the integral is at most the chance that every arm is below here.
            if ln_all_below < ln_error - 45.0 {
                break;
            }
        }
    }
    Ok(Loss {
        error: LogProbability::from_ln(ln_error),
        regret: ln_regret.exp(),
    })
}

/// Half the range of integration, in standard errors.
const REACH: f64 = 12.0;

/// The distribution of the largest sample mean among the rivals, at one level.
#[derive(Default)]
struct TopRival {
    /// The logarithm of its distribution function.
    ln_below: f64,
    /// Its density over its distribution function, as a multiple of the closest rival's density.
    hazard: f64,
    /// The same, with each rival's part multiplied by its gap.
    gap_hazard: f64,
}

impl TopRival {
    /// At `level` standard errors above the closest rival's mean.
    fn at(gaps: &[f64], noise: f64, level: f64) -> Self {
        let mut top = Self::default();
        for equal in gaps.chunk_by(|a, b| a == b) {
            let (count, behind) = (equal.len() as f64, (equal[0] - gaps[0]) / noise);
            let ln_density = -behind * (level + 0.5 * behind);
            if ln_density < -80.0 {
                break;
            }
            // From here on the distribution function rounds to 1.
            let is_far = level + behind > 10.0;
            let ln_below = if is_far {
                0.0
            } else {
                ln_normal_tail(-level - behind)
            };
            let hazard = count * (ln_density - ln_below).exp();
            top.ln_below += count * ln_below;
            top.hazard += hazard;
            top.gap_hazard += hazard * equal[0];
        }
        top
    }
}
