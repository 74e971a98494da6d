//! Needles in a haystack: a few raised arms among equal ones.

use std::f64::consts::{E, LN_2};

use crate::concentration::{LogProbability, RewardFamily, required_evidence};
use crate::error::{Result, check_arms, check_budget, check_scale, require_condition};
use crate::theory::families::check_good;

/// The least mean number of pulls that certifies an arm within `epsilon` of the `good`-th best.
///
/// The hard instance has `good` arms at 1/2 and the rest just over `epsilon` below. Take `good = 1`
/// for the usual guarantee. Stephens 2022, Theorems 3.4 and 3.13, with explicit constants.
///
/// # Errors
/// If `arms < 2 good`, `delta` is outside `(0, 1/2)`, or `epsilon` is not positive or, for
/// Bernoulli arms, not below 1/2.
pub fn pac_pulls(
    arms: usize,
    good: usize,
    family: RewardFamily,
    epsilon: f64,
    delta: f64,
) -> Result<f64> {
    let blocks = blocks(arms, good)?;
    check_scale("epsilon", epsilon)?;
    family.check_mean(0.5)?;
    let has_room = family != RewardFamily::Bernoulli || epsilon < 0.5;
    require_condition("the Bernoulli bound", has_room, "epsilon below 1/2")?;
    Ok((blocks - 1.0) * required_evidence(delta)? / family.kl_up(0.5 - epsilon, 2.0 * epsilon))
}

/// The least chance of missing `good` arms with mean `high` among others with mean `low`.
///
/// The good arms are one of the `q = arms / good` consecutive blocks, and the chance is averaged
/// over the blocks. It is `(1 - 1/q) q^(-1/(q-1)) exp(-budget KL(low, high) / (q - 1))`, which
/// implies Theorem 4.2 of Stephens 2022.
///
/// # Errors
/// If `arms < 2 good`, a mean is not one of the family's, or `high` is not above `low`.
pub fn needle_error(
    arms: usize,
    good: usize,
    family: RewardFamily,
    low: f64,
    high: f64,
    budget: u64,
) -> Result<LogProbability> {
    let (blocks, divergence) = (blocks(arms, good)?, family.divergence(low, high)?);
    require_condition(NEEDLE, high > low, "a high mean above the low mean")?;
    let evidence = if budget == 0 {
        0.0
    } else {
        budget as f64 * divergence
    };
    Ok(miss(blocks, evidence))
}

/// A lower bound on simple regret, with the Gaussian instances that force it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NeedleRegret {
    /// The least simple regret, averaged over which arm is raised.
    pub regret: f64,
    /// How far that arm is above all the others.
    pub gap: f64,
}

/// The simple regret that every algorithm suffers on some Gaussian instance.
///
/// It is at least `sigma sqrt(arms / budget) / (e sqrt 8)`. Stephens 2022, Theorem 4.9.
///
/// # Errors
/// If `arms` is below 2, `budget` is 0, or `sigma` is not positive.
pub fn minimax_regret(arms: usize, budget: u64, sigma: f64) -> Result<NeedleRegret> {
    let arms = blocks(arms, 1)?;
    let noise = check_scale("sigma", sigma)? / (check_budget(budget, 1)? as f64).sqrt();
    if arms == 2.0 {
        let (regret, gap) = (0.5 / E * noise, 0.8 * noise);
        return Ok(NeedleRegret { regret, gap });
    }
    let gap = noise * (arms - 1.0).sqrt();
    let regret = gap * miss(arms, (arms - 1.0) / 2.0).value();
    Ok(NeedleRegret { regret, gap })
}

/// The simple regret that uniform sampling suffers on some Gaussian instance, however it recommends.
///
/// From 10 arms on it is at least `0.31 sigma sqrt(arms ln(arms) / budget)`, a logarithm worse than
/// [`minimax_regret`]. Each arm has `budget / arms` pulls, rounded down. Stephens 2022,
/// Theorem 4.10, with a larger constant.
///
/// # Errors
/// If `arms` is below 3, `budget` is below `arms`, or `sigma` is not positive.
pub fn uniform_sampling_regret(arms: usize, budget: u64, sigma: f64) -> Result<NeedleRegret> {
    require_condition(NEEDLE, check_arms(arms)? >= 3, "at least three arms")?;
    let pulls = check_budget(budget, arms as u64)? / arms as u64;
    let ln_arms = (arms as f64).ln();
    let gap = check_scale("sigma", sigma)? * (ln_arms / (2.0 * pulls as f64)).sqrt();
    let regret = (0.75 - LN_2 / ln_arms) * gap;
    Ok(NeedleRegret { regret, gap })
}

const NEEDLE: &str = "the needle bound";

/// How many disjoint places there are for the good arms.
fn blocks(arms: usize, good: usize) -> Result<f64> {
    let blocks = arms / check_good(good, check_arms(arms)?)?;
    require_condition(
        NEEDLE,
        blocks >= 2,
        "at least twice as many arms as good arms",
    )?;
    Ok(blocks as f64)
}

/// The least chance of missing the raised block, if all the pulls on it would give `evidence` nats.
fn miss(blocks: f64, evidence: f64) -> LogProbability {
    LogProbability::from_ln((-1.0 / blocks).ln_1p() - (blocks.ln() + evidence) / (blocks - 1.0))
}
