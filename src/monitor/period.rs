//! One period's rows, and the check of their counts against its shares.

use super::Totals;
use crate::concentration::kl;
use crate::error::{Error, MAX_MAGNITUDE, Result, require, require_condition};

/// The chance that one review finds a mismatch in counts that did come from their shares.
const FALSE_ALARM: f64 = 1e-6;

/// Shares that differ by less than this part are the same, but for rounding.
const SHARE_ROUNDING: f64 = 1e-9;

/// The shares of the traffic during one period, such as a day, and each arm's totals from it.
///
/// A pull belongs to the period in which it was assigned, whenever its reward came.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub struct PeriodTotals {
    pub(super) shares: Vec<f64>,
    pub(super) totals: Vec<Totals>,
}

impl PeriodTotals {
    /// One share and one row for each arm. Shares are in any unit, such as percent, and 0 is an
    /// arm that was not shown. They must have been fixed before the period began.
    pub fn new(shares: impl Into<Vec<f64>>, totals: impl Into<Vec<Totals>>) -> Self {
        Self {
            shares: shares.into(),
            totals: totals.into(),
        }
    }

    pub(super) fn validate(&self, arms: usize) -> Result<()> {
        let (rows, shares) = (self.totals.len(), self.shares.len());
        require_condition("a review", rows == arms, "one row for each arm")?;
        require_condition("a review", shares == arms, "one share for each arm")?;
        for &share in &self.shares {
            let holds = (0.0..=MAX_MAGNITUDE).contains(&share);
            require("a share", share, holds, "between 0 and 1e100")?;
        }
        let has_traffic = self.shares.iter().any(|&share| share > 0.0);
        require_condition("a period", has_traffic, "a share above 0")
    }

    /// Whether its shares are those of `other`, in whatever unit.
    pub(super) fn has_shares_of(&self, other: &Self) -> bool {
        self.chances()
            .zip(other.chances())
            .all(|(own, other)| (own - other).abs() <= SHARE_ROUNDING * own)
    }

    /// Each arm's chance of getting a pull.
    pub(super) fn chances(&self) -> impl Iterator<Item = f64> {
        let total: f64 = self.shares.iter().sum();
        self.shares.iter().map(move |share| share / total)
    }
}

/// Checks that each period's counts, and their sums, could have come from the shares. `count`
/// reads a row.
pub(super) fn check_ratios(periods: &[PeriodTotals], count: fn(&Totals) -> u64) -> Result<()> {
    let arms = periods.first().map_or(0, |period| period.totals.len());
    // Each arm is tested in both directions, in each period and up to each period.
    let level = (4.0 * arms as f64 * periods.len() as f64 / FALSE_ALARM).ln();
    let mut so_far = vec![(0.0, 0); arms];
    for (index, period) in periods.iter().enumerate() {
        let pulls: u64 = period.totals.iter().map(count).sum();
        let expected = period.chances().map(|chance| chance * pulls as f64);
        let own: Vec<(f64, u64)> = expected.zip(period.totals.iter().map(count)).collect();
        for (sum, (expected, found)) in so_far.iter_mut().zip(&own) {
            *sum = (sum.0 + expected, sum.1 + found);
        }
        check_counts(index, &own, level)?;
        check_counts(index, &so_far, level)?;
    }
    Ok(())
}

/// Chernoff's test of each arm's expected and found pulls.
fn check_counts(period: usize, counts: &[(f64, u64)], level: f64) -> Result<()> {
    let pulls = counts.iter().map(|count| count.1).sum::<u64>().max(1) as f64;
    let surprise = |&(expected, found): &(f64, u64)| -> f64 {
        // An arm that had nearly everything is tested through the others.
        let chance = (expected / pulls).min(1.0 - f64::EPSILON);
        pulls * kl(found as f64 / pulls, chance)
    };
    let surprises = counts.iter().map(surprise).enumerate();
    match surprises.max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((arm, nats)) if nats > level => Err(Error::SampleRatio {
            period,
            arm,
            expected: counts[arm].0,
            found: counts[arm].1,
        }),
        _ => Ok(()),
    }
}
