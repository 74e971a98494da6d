//! How often the top sample means hold too few good arms.

use super::standard_error;
use crate::complexity::Gaps;
use crate::concentration::LogProbability;
use crate::error::{Result, check_arms, check_scale, check_top, require_condition};
use crate::numeric::{
    ln_binomial_tail, ln_choose, ln_integral, ln_normal_density, ln_normal_tail, log_add_exp,
};
use crate::theory::families::check_good;

/// The goal of having `needed` good arms among the `kept` arms with the highest sample means.
///
/// In the notation of Stephens 2022, `good` is `m`, `kept` is `s` and `needed` is `k + 1`.
///
/// ```
/// use bestarm::theory::uniform::Shortlist;
///
/// // Keeping half of 16 arms almost always keeps 3 of the 4 that are one sigma ahead.
/// let shortlist = Shortlist { good: 4, kept: 8, needed: 3 };
/// assert!(shortlist.two_level_failure(16, 1.0, 16, 1.0)?.value() < 1e-6);
/// # Ok::<(), bestarm::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortlist {
    /// How many of the best arms set the standard.
    pub good: usize,
    /// The length of the shortlist.
    pub kept: usize,
    /// How many good arms it has to hold, from 1 to the smaller of the other two.
    pub needed: usize,
}

impl Shortlist {
    /// An upper bound on the chance of failure, for any `sigma`-subgaussian arms.
    ///
    /// An arm counts as good if it is less than `epsilon` below the `good`-th best. Stephens 2022,
    /// Proposition 4.16, corrected.
    ///
    /// # Errors
    /// If a count is out of range, `pulls` is 0, or `epsilon` or `sigma` is not positive.
    pub fn failure_upper_bound(
        &self,
        gaps: &Gaps,
        epsilon: f64,
        pulls: u64,
        sigma: f64,
    ) -> Result<LogProbability> {
        let z = self.separation(gaps.arms(), epsilon, pulls, sigma)?;
        let standard = gaps.gaps()[self.good - 1];
        let bad = gaps.arms() - gaps.gaps().partition_point(|gap| gap - standard < epsilon);
        let (good_fall, bad_rise) = self.crossings(bad, -z * z / 8.0);
        Ok(LogProbability::from_ln(log_add_exp(good_fall, bad_rise)))
    }

    /// The exact chance of failure when `good` Gaussian arms are `gap` above all the others.
    ///
    /// No way of choosing the shortlist does better on average over the orders of the arms, so this
    /// is also the best lower bound of the kind in Theorem 4.17 of Stephens 2022.
    ///
    /// # Errors
    /// If a count is out of range, `pulls` is 0, or `gap` or `sigma` is not positive.
    pub fn two_level_failure(
        &self,
        arms: usize,
        gap: f64,
        pulls: u64,
        sigma: f64,
    ) -> Result<LogProbability> {
        let z = self.separation(arms, gap, pulls, sigma)?;
        let [good, needed, bad] = [self.good, self.needed, arms - self.good].map(|n| n as u64);
        let ln_ways = (good as f64).ln() + ln_choose(good - 1, needed - 1);
        let ln_all = |count: u64, x: f64| -> f64 {
            if count == 0 {
                0.0
            } else {
                count as f64 * ln_normal_tail(x)
            }
        };
        // The `needed`-th best good arm is `x` above its mean, and too many bad arms are above it.
        let ln_failure = ln_integral(-z - 15.0, 15.0, |x| {
            let ln_rank = ln_ways + ln_all(needed - 1, x) + ln_all(good - needed, -x);
            let ln_crowded = ln_binomial_tail(bad, ln_normal_tail(x + z), self.intruders());
            ln_normal_density(x) + ln_rank + ln_crowded
        });
        Ok(LogProbability::from_ln(ln_failure))
    }

    /// A closed form below [`Self::two_level_failure`]: enough arms of each kind cross the midpoint.
    ///
    /// # Errors
    /// As that.
    pub fn two_level_lower_bound(
        &self,
        arms: usize,
        gap: f64,
        pulls: u64,
        sigma: f64,
    ) -> Result<LogProbability> {
        let z = self.separation(arms, gap, pulls, sigma)?;
        let (good_fall, bad_rise) = self.crossings(arms - self.good, ln_normal_tail(z / 2.0));
        Ok(LogProbability::from_ln(good_fall + bad_rise))
    }

    /// Checks everything, and returns `gap` in standard errors.
    fn separation(&self, arms: usize, gap: f64, pulls: u64, sigma: f64) -> Result<f64> {
        let most = check_good(self.good, check_arms(arms)?)?.min(check_top(self.kept, arms)?);
        let holds = (1..=most).contains(&self.needed);
        require_condition("a shortlist", holds, "1 <= needed <= min(good, kept)")?;
        Ok(check_scale("the gap or epsilon", gap)? / standard_error(pulls, sigma)?)
    }

    /// The fewest bad arms in a shortlist that fails.
    fn intruders(&self) -> u64 {
        (self.kept - self.needed + 1) as u64
    }

    /// The log-chances that too many good arms fall, and that too many bad arms rise.
    fn crossings(&self, bad: usize, ln_crossing: f64) -> (f64, f64) {
        let missing = (self.good - self.needed + 1) as u64;
        (
            ln_binomial_tail(self.good as u64, ln_crossing, missing),
            ln_binomial_tail(bad as u64, ln_crossing, self.intruders()),
        )
    }
}
