//! Whether a stretch of the record proves the opposite of a claim about means.

use super::Means;
use crate::engine::Claim;
use crate::engine::stretches::any_stretch;
use crate::evidence::means::{Reading, average_mean};
use crate::evidence::{Bounds, Period};
use crate::stats::Summary;
use std::ops::Range;

/// A stretch is tested only if its estimate is this many standard errors on the wrong side.
const WORTH_TESTING: f64 = 1.5;

/// What some periods say of a claim.
#[derive(Clone, Copy, Default)]
struct Sums {
    pulls: f64,
    weight: f64,
    /// The weighted sum of the differences, less the claim's lead.
    excess: f64,
}

impl Sums {
    fn of(period: &Period<'_>, claim: &Claim) -> Option<Self> {
        let own = &period.cell(claim.arm)?.rewards;
        let (weight, difference) = match claim.reference {
            Some(reference) => {
                let other = &period.cell(reference)?.rewards;
                (
                    own.weight() * other.weight() / (own.weight() + other.weight()).max(1.0),
                    own.lead_over(other),
                )
            }
            None => (own.weight(), own.mean()),
        };
        Some(Self {
            pulls: period.pulls as f64,
            weight,
            excess: weight * (claim.sign * difference - claim.lead),
        })
    }
}

impl Means {
    pub(super) fn is_reversed(&self, claim: &Claim, delta: f64, claims: usize) -> bool {
        let Some(model) = self.setting.model() else {
            return false;
        };
        let mut so_far = Sums::default();
        let mut running = vec![so_far];
        for period in self.history.periods() {
            let Sums {
                pulls,
                weight,
                excess,
            } = Sums::of(&period, claim).unwrap_or_default();
            so_far = Sums {
                pulls: so_far.pulls + pulls,
                weight: so_far.weight + weight,
                excess: so_far.excess + excess,
            };
            running.push(so_far);
        }
        let deviation = self
            .model
            .scale()
            .restore(self.model.belief(claim.arm).variance.sqrt());
        let proves_opposite = |Range { start: first, end }: Range<usize>, threshold: f64| -> bool {
            let (before, after) = (running[first], running[end]);
            let error = deviation * (after.weight - before.weight).sqrt();
            if after.excess - before.excess >= -WORTH_TESTING * error {
                return false;
            }
            let [Some(ahead), Some(behind)] = claim.sides() else {
                let mut rewards = Summary::EMPTY;
                let cells =
                    (first..end).filter_map(|index| self.history.period(index).cell(claim.arm));
                cells.for_each(|cell| rewards.merge(&cell.rewards));
                let mean = average_mean(model, [rewards; 2], 2.0 * (-threshold).exp());
                return (claim.sign * mean.low).max(claim.sign * mean.high) < claim.lead;
            };
            let reading = Reading {
                first,
                end,
                is_planned: self.is_planned,
                ..Reading::of(&self.history, self.setting, model)
            };
            reading.least_gap(behind, ahead, threshold) > -claim.lead
        };
        let pulls: Vec<f64> = running.iter().map(|sums| sums.pulls).collect();
        any_stretch(&pulls, delta, claims, proves_opposite)
    }
}
