//! One metric's scores on a repeatable table, and what they prove.

use super::apart::Apart;
use super::fit::{Estimate, Fit};
use super::scoresheet::Scoresheet;
use super::together::Together;
use crate::confidence::Interval;
use crate::engine::{Belief, Claim, Evidence, Family, Scale};
use crate::evidence::examples::{Range, possible_means, table_size};
use crate::instance::Setting;

/// Sums of scores are trusted to this many units in their last place.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// A round lengthens a row by one part in this many.
const ROW_GROWTH: usize = 40;

/// Side by side, a change of leader forfeits evidence, so it takes a lead of this many epsilons.
const LOYALTY: f64 = 0.5;

/// From a row's length to its next.
pub(super) fn grown(length: usize) -> usize {
    length + 1 + length / ROW_GROWTH
}

/// The scores, and the estimates that they give.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Sheet {
    pub setting: Setting,
    /// Whether a budget seeks the best of more arms than examples. Each arm then has its own order,
    /// so that one misleading example cannot hide all the good ones.
    pub is_crowded: bool,
    pub table: Scoresheet,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub fit: Fit,
}

/// How the scores are turned into proofs.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Proof {
    /// They are not, as on most budgets.
    None,
    Together(Together),
    Apart(Apart),
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct TableEvidence {
    pub sheet: Sheet,
    pub proof: Proof,
}

impl Sheet {
    #[inline]
    pub(super) fn arms(&self) -> usize {
        self.table.rows.len()
    }

    pub(super) fn examples(&self) -> usize {
        self.setting.examples().unwrap_or(0)
    }

    /// The number of examples that answers are about, unless they are about a population.
    #[inline]
    pub(super) fn size(&self) -> Option<usize> {
        table_size(self.setting)
    }

    /// The range of a problem that a certificate is sought for.
    #[inline]
    pub(super) fn range(&self) -> Range {
        Range::of(self.setting).unwrap_or(Range {
            low: 0.0,
            width: 1.0,
        })
    }

    #[inline]
    pub(super) fn length(&self, arm: usize) -> usize {
        self.table.rows[arm].reviewed
    }

    #[inline]
    pub(super) fn estimate(&self, arm: usize) -> &Estimate {
        self.fit.estimates.get(arm).unwrap_or(&Estimate::UNKNOWN)
    }

    pub(super) fn refit(&mut self, seed: u64) {
        self.fit.update(&self.table, self.size(), seed);
        if self.is_crowded {
            self.fit.refine(&self.table, self.size());
        }
    }

    /// Every mean, above the fit's origin, that `arm` could still turn out to have.
    #[inline]
    pub(super) fn possible(&self, arm: usize) -> Interval {
        possible_means(self.setting, &self.table.rows[arm].settled, self.fit.origin)
    }

    /// By how much `bounds` on each arm fall short of `claim`. It leans by the rounding of the sums,
    /// so that an arm which ties with a bar does not beat it.
    #[inline]
    pub(super) fn shortfall_between(
        &self,
        claim: &Claim,
        bounds: impl Fn(usize) -> Interval,
    ) -> f64 {
        let magnitude = |arm: usize| -> f64 {
            let known = &self.table.rows[arm].settled;
            known.mean().abs() + known.sum_of_squares().sqrt()
        };
        let rounding =
            ROUNDING * (claim.arms().map(magnitude).sum::<f64>() + self.fit.origin.abs());
        let [ahead, behind] = claim.sides();
        let [low, high] = [
            ahead.map(|arm| bounds(arm).low),
            behind.map(|arm| bounds(arm).high),
        ]
        .map(|end| end.unwrap_or(-self.fit.origin));
        let shortfall = claim.lead - (low - high);
        match claim.is_strict {
            true => shortfall + rounding + f64::MIN_POSITIVE,
            false => shortfall - rounding - f64::MIN_POSITIVE,
        }
    }
}

/// As evidence by itself, a sheet proves what holds whatever its unknown scores are.
impl Evidence for &Sheet {
    fn shortfall(&mut self, claim: &Claim, _: &Family<'_>) -> f64 {
        self.shortfall_between(claim, |arm| self.possible(arm))
    }

    fn scale(&self) -> Scale {
        Scale::from(self.fit.origin)
    }

    #[inline]
    fn belief(&self, arm: usize) -> Belief {
        let estimate = self.estimate(arm);
        Belief {
            count: if estimate.mean.is_nan() {
                0.0
            } else {
                self.table.rows[arm].settled.weight()
            },
            mean: if estimate.mean.is_nan() {
                0.0
            } else {
                estimate.mean
            },
            variance: estimate.variance,
            error: estimate.error,
            is_silent: false,
        }
    }

    fn merit(&self, arm: usize) -> f64 {
        self.estimate(arm).merit
    }

    /// A tie with a bar must not seem to beat it.
    #[inline]
    fn edge(&self, claim: &Claim) -> f64 {
        let point = |arm: usize| -> Interval {
            let mean = self.belief(arm).mean;
            Interval {
                low: mean,
                high: mean,
            }
        };
        -self.shortfall_between(claim, point)
    }
}

impl Evidence for TableEvidence {
    #[inline]
    fn shortfall(&mut self, claim: &Claim, family: &Family<'_>) -> f64 {
        match &mut self.proof {
            Proof::None => f64::INFINITY,
            Proof::Apart(apart) => apart.shortfall(&self.sheet, claim, family),
            Proof::Together(together) => match (&self.sheet).shortfall(claim, family) {
                ..=0.0 => 0.0,
                _ => together.shortfall(&self.sheet, claim, family),
            },
        }
    }

    fn scale(&self) -> Scale {
        (&self.sheet).scale()
    }

    #[inline]
    fn belief(&self, arm: usize) -> Belief {
        (&self.sheet).belief(arm)
    }

    #[inline]
    fn merit(&self, arm: usize) -> f64 {
        match &self.proof {
            // An arm that was cleared on an earlier order cannot lead on this one.
            Proof::Together(together) if !together.is_current(&self.sheet, arm) => f64::MIN,
            Proof::Together(_) => self.sheet.estimate(arm).mean.max(f64::MIN / 2.0),
            // Some of a crowd's short rows are bound to be lucky.
            _ if self.sheet.is_crowded => {
                self.sheet.estimate(arm).merit - self.sheet.estimate(arm).error.sqrt()
            }
            _ => (&self.sheet).merit(arm),
        }
    }

    fn loyalty(&self, _: f64) -> f64 {
        let has_begun = self.sheet.table.rows.iter().any(|row| row.reviewed > 1);
        f64::from(u8::from(
            matches!(self.proof, Proof::Together(_)) && has_begun,
        )) * LOYALTY
    }

    #[inline]
    fn edge(&self, claim: &Claim) -> f64 {
        (&self.sheet).edge(claim)
    }
}
