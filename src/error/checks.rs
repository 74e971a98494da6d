//! The checks of parameters and of loaded state.

use super::{Error, MAX_ARMS, MAX_MAGNITUDE, MAX_PULLS, Result};

/// Returns `value` if `holds`, and otherwise an error that names the parameter.
#[inline]
pub(crate) fn require(
    name: &'static str,
    value: f64,
    holds: bool,
    requirement: &'static str,
) -> Result<f64> {
    if holds {
        Ok(value)
    } else {
        Err(Error::InvalidParameter {
            name,
            value,
            requirement,
        })
    }
}

#[inline]
pub(crate) fn require_condition(
    subject: &'static str,
    holds: bool,
    condition: &'static str,
) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::ConditionNotMet { subject, condition })
    }
}

/// For validating restored state: `reason` says what is wrong if `holds` is false.
pub(crate) fn require_intact(holds: bool, reason: &str) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::DamagedState {
            reason: reason.to_owned(),
        })
    }
}

pub(crate) fn check_delta(delta: f64) -> Result<f64> {
    let holds = delta > 0.0 && delta < 1.0;
    require("delta", delta, holds, "strictly between 0 and 1")
}

/// A promise that is more likely broken than kept is no promise.
pub(crate) const MAX_DELTA: f64 = 0.5;

/// The delta of a certificate, for which a confidence such as 0.95 is an easy slip.
pub(crate) fn check_error_chance(delta: f64) -> Result<f64> {
    let wanted = "at most 0.5 (it is the chance of an error: 0.05 for 95% confidence)";
    require("delta", delta, check_delta(delta)? <= MAX_DELTA, wanted)
}

pub(crate) fn check_epsilon(epsilon: f64) -> Result<f64> {
    let holds = (0.0..=MAX_MAGNITUDE).contains(&epsilon);
    require("epsilon", epsilon, holds, "between 0 and 1e100")
}

pub(crate) fn check_probability(name: &'static str, value: f64) -> Result<f64> {
    require(name, value, (0.0..=1.0).contains(&value), "between 0 and 1")
}

/// A reward, a mean or the end of a range.
pub(crate) fn check_location(name: &'static str, value: f64) -> Result<f64> {
    let holds = value.abs() <= MAX_MAGNITUDE;
    require(name, value, holds, "a number between -1e100 and 1e100")
}

/// A sigma, a width or a tolerance that has to be positive.
#[inline]
pub(crate) fn check_scale(name: &'static str, value: f64) -> Result<f64> {
    let holds = (1.0 / MAX_MAGNITUDE..=MAX_MAGNITUDE).contains(&value);
    require(name, value, holds, "positive (from 1e-100 to 1e100)")
}

#[inline]
pub(crate) fn check_size(what: &'static str, size: u64, limit: u64) -> Result<u64> {
    if size <= limit {
        Ok(size)
    } else {
        Err(Error::TooLarge { what, size, limit })
    }
}

#[inline]
pub(crate) fn check_arms(arms: usize) -> Result<usize> {
    if arms == 0 {
        return Err(Error::NoArms);
    }
    check_size("arms", arms as u64, MAX_ARMS as u64).map(|_| arms)
}

#[inline]
pub(crate) fn check_arm(arm: usize, arms: usize) -> Result<usize> {
    if arm < arms {
        Ok(arm)
    } else {
        Err(Error::UnknownArm { arm, arms })
    }
}

/// A number of arms, or a place in their ranking.
#[inline]
pub(crate) fn check_rank(name: &'static str, rank: usize, arms: usize) -> Result<usize> {
    let holds = (1..=arms).contains(&rank);
    require(name, rank as f64, holds, "from 1 to the number of arms").map(|_| rank)
}

/// The `k` of "top k".
#[inline]
pub(crate) fn check_top(top: usize, arms: usize) -> Result<usize> {
    check_rank("top", top, arms)
}

#[inline]
pub(crate) fn check_nonzero(name: &'static str, count: u64) -> Result<u64> {
    require(name, count as f64, count > 0, "at least 1").map(|_| count)
}

#[inline]
pub(crate) fn check_budget(budget: u64, least: u64) -> Result<u64> {
    if budget < least {
        return Err(Error::BudgetTooSmall { budget, least });
    }
    check_size("pulls", budget, MAX_PULLS)
}

/// A budget that pulls every arm once, unless all of them are to be recommended.
#[inline]
pub(crate) fn check_budget_for(budget: u64, arms: usize, top: usize) -> Result<u64> {
    check_budget(budget, if arms > top { arms as u64 } else { 0 })
}
