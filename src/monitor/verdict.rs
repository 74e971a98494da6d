//! The sentence that says what a review has proved, and no more.

use super::Review;
use super::bounds::Extremes;
use super::tabulation::Flaw;
use crate::outcome::{Guarantee, Outcome, Report, Scope, Standing, StopReason};
use crate::stats::Summary;
use std::fmt;

impl fmt::Display for Review {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.leader().is_none() && !self.is_certified() {
            return write!(to, "No rewards yet (not certified).{}", self.advice());
        }
        let outcome = Outcome::new(self.monitor.problem, 0, |report| self.describe(report));
        let advice = if self.is_certified() {
            ""
        } else {
            self.advice()
        };
        write!(to, "{}{advice}", outcome.table().verdict())
    }
}

impl Review {
    /// Fills in as much of a run's report as its verdict reads.
    fn describe(&self, report: &mut Report) {
        let monitor = &self.monitor;
        let standing = |arm: usize| -> Standing {
            let counts = self.periods.iter().map(|period| period.totals[arm].count);
            Standing {
                rewards: Summary::repeated(0.0, counts.sum()),
                merit: 0.0,
            }
        };
        (report.standings).extend((0..monitor.problem.arms()).map(standing));
        for (place, &arm) in self.selected().iter().rev().enumerate() {
            report.standings[arm].merit = 1.0 + place as f64;
        }
        (report.top, report.question) = (self.selected().len(), monitor.question);
        report.goal = Some(Guarantee {
            question: monitor.question,
            scope: if monitor.problem.is_stationary() {
                Scope::Stationary
            } else {
                Scope::Drifting
            },
            ..Guarantee::top(monitor.top, monitor.delta, monitor.epsilon)
        });
        report.stop = if self.is_certified() {
            StopReason::Certified
        } else {
            StopReason::Completed
        };
    }

    /// What stands in the way of a certificate, if more pulls alone would not help.
    fn advice(&self) -> &'static str {
        let is_blurred = |arm: &Extremes| -> bool {
            arm.width() * arm.lowest.weight() > 2.0 * arm.lowest.sum_of_squares().sqrt()
                && arm.lowest.sum_of_squares() > 0.0
        };
        match self.totals.flaw {
            Some(Flaw::PendingRatio) => {
                " Sample ratio mismatch: with the pending pulls, the counts do not fit the shares."
            }
            Some(Flaw::MostlyZero) => {
                " The rewards look mostly zero, not normal: declare `.clipped(low, high)` or \
                 `.bounded(low, high)` instead."
            }
            None if self.totals.pooled.iter().any(is_blurred) => {
                " Rounding or pending pulls blur the means by more than their noise: give more \
                 digits, state `rounded_to`, or count only finished pulls."
            }
            None => "",
        }
    }
}
