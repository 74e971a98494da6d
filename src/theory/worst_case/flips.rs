//! Fixed-budget errors when any one arm may have been flipped above the best.

use crate::complexity::Gaps;
use crate::concentration::LogProbability;
use crate::error::{Result, check_arms, check_scale, require_condition};
use crate::theory::families::FlippedFamily;

/// Which form of the bounds of Carpentier and Locatelli 2016 to evaluate.
///
/// Below, `T` is the budget, `K` the number of arms and `H` the hardness that the bound names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constants {
    /// `exp(-9 T/H) / 4`, with 18 for 9 where `H` varies by problem. It holds at every budget, and
    /// implies the other two.
    Sharpened,
    /// `exp(-120 T/H) / 6`, for large budgets only: Theorem 1 and Corollary 3.
    Published,
    /// `exp(-60 T/H - 2 sqrt(T ln(6 T K))) / 6`: Theorem 2.
    PublishedAnyBudget,
}

/// The least error on the worst problem of a flipped family, at the hardness `H(0)` of the hardest.
///
/// The first parts of Theorem 2 and Corollary 3.
///
/// # Errors
/// If the constants are [`Constants::Published`] and the budget is too small for them.
pub fn flipped_error(
    family: &FlippedFamily,
    budget: u64,
    constants: Constants,
) -> Result<LogProbability> {
    let hardness = family.hardness(0)?;
    Ok(Bound::new(constants, family.arms(), budget, hardness)?.error(9.0, hardness))
}

/// A level for each problem of a flipped family, such that the error on one of them reaches its own.
///
/// The level of problem `i` has the hardness `h* H(i)`: not knowing which problem it faces costs
/// an algorithm the factor `h*`. The second parts of Theorem 2 and Corollary 3.
///
/// # Errors
/// If the constants are [`Constants::Published`] and the budget is too small for them.
pub fn flipped_error_by_problem(
    family: &FlippedFamily,
    budget: u64,
    constants: Constants,
) -> Result<Vec<LogProbability>> {
    let bound = Bound::new(
        constants,
        family.arms(),
        budget,
        family.h_star() * family.hardness(0)?,
    )?;
    let level = |problem: usize| -> Result<LogProbability> {
        Ok(bound.error(18.0, family.h_star() * family.hardness(problem)?))
    };
    (0..family.arms()).map(level).collect()
}

/// The least error on some Bernoulli problem with `H <= limit`, even if the limit is known.
///
/// The hard family has all its offsets at `sqrt((arms - 1) / limit)`. The first part of Theorem 1,
/// which is false without the condition on `limit`.
///
/// # Errors
/// If `arms` is below 2, `limit` is below `16 (arms - 1)`, or the budget is too small for the
/// constants.
pub fn known_hardness_error(
    arms: usize,
    limit: f64,
    budget: u64,
    constants: Constants,
) -> Result<LogProbability> {
    let bound = Bound::new(
        constants,
        arms,
        budget,
        check_scale("the hardness limit", limit)?,
    )?;
    let holds = limit >= 16.0 * (arms - 1) as f64;
    require_condition(SUBJECT, holds, "a hardness limit of at least 16 (arms - 1)")?;
    Ok(bound.error(9.0, limit))
}

/// A level for the Bernoulli problems with `H = hardness`. Some problem with `H <= limit` reaches
/// its own level.
///
/// The level has the hardness `0.3 H ln(arms)`, so the logarithm in the guarantee of Successive
/// Rejects cannot be avoided. The hard family is [`FlippedFamily::polynomial`] with `alpha = 1`.
/// The second part of Theorem 1, which is Theorem 4.6 of Stephens 2022.
///
/// # Errors
/// If `arms` is below 2, `limit` is below `11 arms²` or below `hardness`, `hardness` is not
/// positive, or the budget is too small for the constants.
pub fn unknown_hardness_error(
    arms: usize,
    limit: f64,
    hardness: f64,
    budget: u64,
    constants: Constants,
) -> Result<LogProbability> {
    let bound = Bound::new(
        constants,
        arms,
        budget,
        check_scale("the hardness limit", limit)?,
    )?;
    let holds = limit >= 11.0 * (arms as f64).powi(2);
    require_condition(SUBJECT, holds, "a hardness limit of at least 11 arms²")?;
    let holds = check_scale("the hardness", hardness)? <= limit;
    require_condition(SUBJECT, holds, "a hardness within the limit")?;
    Ok(bound.error(18.0, 0.3 * hardness * (arms as f64).ln()))
}

/// The least error on a Gaussian instance or on one of its reflections: `exp(-2T / (sigma² H)) / 4`.
///
/// A reflection moves one arm as far above the best as it was below, which makes `H` no larger.
/// Carpentier and Locatelli 2016, Section 3, corrected.
///
/// # Errors
/// If there is one arm, the best arms tie, or `sigma` is not positive.
pub fn reflected_error(gaps: &Gaps, budget: u64, sigma: f64) -> Result<LogProbability> {
    check_scale("sigma", sigma)?;
    require_condition(SUBJECT, gaps.arms() >= 2, "at least two arms")?;
    gaps.require_unique_best(SUBJECT)?;
    let rate = 2.0 * budget as f64 / gaps.hardness().h / (sigma * sigma);
    Ok(LogProbability::from_ln(-rate - 4f64.ln()))
}

const SUBJECT: &str = "the flipped-arm bound";

/// One form of the bound, at a budget for which it holds.
struct Bound {
    constants: Constants,
    budget: f64,
    /// `2 sqrt(T ln(6 T K))`.
    fluctuation: f64,
}

impl Bound {
    fn new(constants: Constants, arms: usize, budget: u64, hardest: f64) -> Result<Self> {
        require_condition(SUBJECT, check_arms(arms)? >= 2, "at least two arms")?;
        let budget = budget as f64;
        let logarithm = (6.0 * budget.max(1.0) * arms as f64).ln();
        require_condition(
            "the published bound",
            constants != Constants::Published || budget >= (hardest / 30.0).powi(2) * logarithm,
            "a budget T of at least H² ln(6 T K) / 900, for the largest hardness H in it",
        )?;
        let fluctuation = 2.0 * (budget * logarithm).sqrt();
        Ok(Self {
            constants,
            budget,
            fluctuation,
        })
    }

    fn error(&self, sharp_factor: f64, hardness: f64) -> LogProbability {
        let rate = self.budget / hardness;
        LogProbability::from_ln(match self.constants {
            Constants::Sharpened => -sharp_factor * rate - 4f64.ln(),
            Constants::Published => -120.0 * rate - 6f64.ln(),
            Constants::PublishedAnyBudget => -60.0 * rate - self.fluctuation - 6f64.ln(),
        })
    }
}
