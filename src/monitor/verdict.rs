//! The sentence that says what a review has proved, and no more.

use super::Review;
use super::bounds::Extremes;
use super::tabulation::Flaw;
use std::fmt;

impl fmt::Display for Review {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.leader().is_none() && !self.is_certified() {
            return write!(to, "No rewards yet (not certified).{}", self.advice());
        }
        let advice = if self.is_certified() {
            ""
        } else {
            self.advice()
        };
        write!(to, "{}{advice}", self.outcome.table().verdict())
    }
}

impl Review {
    /// What stands in the way of a certificate, if more pulls alone would not help.
    fn advice(&self) -> &'static str {
        let is_blurred = |arm: &Extremes| -> bool {
            arm.width() * arm.lowest.weight() > 2.0 * arm.lowest.sum_of_squares().sqrt()
                && arm.lowest.sum_of_squares() > 0.0
        };
        match self.totals.iter().find_map(|it| it.flaw) {
            Some(Flaw::PendingRatio) => {
                " Sample ratio mismatch: with the pending pulls, the counts do not fit the shares."
            }
            Some(Flaw::MostlyZero) => {
                " The rewards look mostly zero, not normal: declare `.clipped(low, high)` or \
                 `.bounded(low, high)` instead."
            }
            Some(Flaw::Skewed) => {
                " The rewards look skewed, not normal: declare `.clipped(low, high)` or \
                 `.bounded(low, high)` instead."
            }
            None if self.totals.iter().flat_map(|it| &it.pooled).any(is_blurred) => {
                " Rounding or pending pulls blur the means by more than their noise: give more \
                 digits, state `rounded_to`, or count only finished pulls."
            }
            None => "",
        }
    }
}
