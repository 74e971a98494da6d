//! The guarantees of Sequential Halving.

use super::SequentialHalving;
use crate::complexity::Gaps;
use crate::concentration::{LogProbability, ln_overtaking};
use crate::elimination::{Schedule, shrink};
use crate::error::{Result, check_scale, require_condition};

/// Bounds for `sigma`-subgaussian arms, on the schedule that runs. Each is that of the
/// [`Schedule`] method of the same name, and fails where it or the run would.
impl SequentialHalving {
    /// Bounds the chance of missing the best arm, or with [`top`](Self::top) any of the best.
    pub fn error_bound(&self, gaps: &Gaps, sigma: f64) -> Result<LogProbability> {
        self.schedule(gaps.arms())?.error_bound(gaps, sigma)
    }

    /// Bounds the chance of ending `epsilon` or more below the best mean.
    pub fn epsilon_error_bound(
        &self,
        gaps: &Gaps,
        epsilon: f64,
        sigma: f64,
    ) -> Result<LogProbability> {
        self.schedule(gaps.arms())?
            .epsilon_error_bound(gaps, epsilon, sigma)
    }

    /// Bounds the chance of ending `epsilon` or more below the `rank`-th best of any `arms` means.
    pub fn good_arm_bound(
        &self,
        arms: usize,
        rank: usize,
        epsilon: f64,
        sigma: f64,
    ) -> Result<LogProbability> {
        self.schedule(arms)?.good_arm_bound(rank, epsilon, sigma)
    }

    /// Bounds the simple regret.
    pub fn regret_bound(&self, gaps: &Gaps, sigma: f64) -> Result<f64> {
        self.schedule(gaps.arms())?.regret_bound(gaps, sigma)
    }
}

/// The closed forms of Stephens (2022), with corrected constants. They are looser than the
/// bounds above, and show how the error scales.
///
/// With L rounds, B is the least number of pulls in a round, and t* the least of a round's
/// pulls per arm divided by 2^round. Each is an error unless at least two arms are cut by halves
/// to one, on fresh samples.
impl SequentialHalving {
    /// Theorem 4.4: the error is at most 3 L exp(-B / (16 sigma² H₂)).
    pub fn error_bound_by_rounds(&self, gaps: &Gaps, sigma: f64) -> Result<LogProbability> {
        let schedule = self.published_schedule(gaps.arms(), sigma)?;
        let exponent = hardness_exponent(&schedule, gaps, sigma) / 4.0;
        Ok(LogProbability::from_ln(
            ln_three_rounds(&schedule) + exponent,
        ))
    }

    /// The error is at most (n - 1) exp(-B / (8 sigma² H₂)).
    pub fn error_bound_by_arms(&self, gaps: &Gaps, sigma: f64) -> Result<LogProbability> {
        let schedule = self.published_schedule(gaps.arms(), sigma)?;
        let exponent = hardness_exponent(&schedule, gaps, sigma) / 2.0;
        Ok(LogProbability::from_ln(
            ((gaps.arms() - 1) as f64).ln() + exponent,
        ))
    }

    /// Theorem C.4: whatever the means, the chance of ending `epsilon` or more below the best
    /// is at most 3 L exp(-epsilon² t* / (32 sigma²)).
    pub fn gap_free_error_bound(
        &self,
        arms: usize,
        epsilon: f64,
        sigma: f64,
    ) -> Result<LogProbability> {
        let schedule = self.published_schedule(arms, sigma)?;
        let exponent =
            ln_overtaking(1, check_scale("epsilon", epsilon)?, sigma) * base_pulls(&schedule) / 8.0;
        Ok(LogProbability::from_ln(
            ln_three_rounds(&schedule) + exponent,
        ))
    }

    /// Whatever the means, the simple regret is at most 8.9 sigma / √t*.
    pub fn gap_free_regret_bound(&self, arms: usize, sigma: f64) -> Result<f64> {
        Ok(8.9 * sigma / base_pulls(&self.published_schedule(arms, sigma)?).sqrt())
    }

    /// Theorem 4.15: for a `rank` m of at most n / 2, the chance of ending `epsilon` or more
    /// below the m-th best mean is at most exp(-m (epsilon √t* / sigma - 11.4)₊² / (8 log₂ 4m)).
    pub fn closed_form_good_arm_bound(
        &self,
        arms: usize,
        rank: usize,
        epsilon: f64,
        sigma: f64,
    ) -> Result<LogProbability> {
        let schedule = self.published_schedule(arms, sigma)?;
        let in_range = (1..=arms / 2).contains(&rank);
        require_condition(
            "the closed-form good-arm bound",
            in_range,
            "a rank from 1 to half the arms",
        )?;
        let excess = (check_scale("epsilon", epsilon)? / sigma * base_pulls(&schedule).sqrt()
            - 11.4)
            .max(0.0);
        let m = rank as f64;
        Ok(LogProbability::from_ln(
            -m * excess * excess / (8.0 * (4.0 * m).log2()),
        ))
    }

    fn published_schedule(&self, arms: usize, sigma: f64) -> Result<Schedule> {
        check_scale("sigma", sigma)?;
        let schedule = self.schedule(arms)?;
        let halves = schedule
            .rounds()
            .iter()
            .map(|round| round.survivors)
            .eq(shrink(arms, 1, 2));
        require_condition(
            "a closed-form bound of Sequential Halving",
            halves && arms > 1 && !schedule.reuses_samples(),
            "two or more arms cut by halves to one, on fresh samples and a budget of n ceil(log2 n)",
        )?;
        Ok(schedule)
    }
}

fn ln_three_rounds(schedule: &Schedule) -> f64 {
    (3.0 * schedule.rounds().len() as f64).ln()
}

/// -B / (4 sigma² H₂).
fn hardness_exponent(schedule: &Schedule, gaps: &Gaps, sigma: f64) -> f64 {
    let costs = schedule
        .rounds()
        .iter()
        .map(|round| round.pulls * round.survivors as u64);
    ln_overtaking(
        costs.min().unwrap_or(0),
        gaps.hardness().h2.sqrt().recip(),
        sigma,
    )
}

/// t*.
fn base_pulls(schedule: &Schedule) -> f64 {
    let rounds = schedule.rounds().iter().zip(0..);
    rounds
        .map(|(round, index)| round.pulls as f64 / 2f64.powi(index))
        .fold(f64::INFINITY, f64::min)
}
