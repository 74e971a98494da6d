//! What a table of totals proves, beyond the accounts that the fold keeps.

use super::settings::Shares;
use super::tabulation::Tabulation;
use crate::confidence::PairTest;
use crate::engine::{Belief, Claim, Evidence, Family, Metric, RESERVE, Scale};

/// One metric of a review.
///
/// A monitor never changes, so the reserve of delta goes to the confidence sequence behind `gap`,
/// which needs no earlier block and allows for pending pulls in any. Where no accounts can bet,
/// that or the rule on totals has all of delta.
pub(super) struct Reviewed<'a> {
    pub metric: &'a mut Metric,
    pub totals: &'a Tabulation,
    pub shares: Shares,
}

impl Reviewed<'_> {
    fn proves(&self, claim: &Claim, family: &Family<'_>) -> bool {
        let (totals, is_stationary) = (self.totals, self.totals.setting.is_stationary());
        let odds = family.odds_on(if is_stationary || self.shares == Shares::Fixed {
            1.0
        } else {
            RESERVE
        });
        let delta = (-odds.threshold).exp().max(f64::MIN_POSITIVE);
        let [Some(ahead), Some(behind)] = claim.sides() else {
            let mean = totals.mean(claim.arm, 2.0 * delta);
            let least = (claim.sign * mean.low).min(claim.sign * mean.high);
            return least > claim.lead || (least == claim.lead && !claim.is_strict);
        };
        if !is_stationary {
            return !self.metric.is_far_from_proof(claim, odds.threshold)
                && totals.reading().log_e_value(ahead, behind, claim.lead) >= odds.threshold;
        }
        let (delta, arms, top) = match family.is_crossed() {
            true => (
                odds.log_delta.exp(),
                odds.references + odds.others,
                odds.others,
            ),
            false => (delta, 2, 1),
        };
        let test = PairTest::new(totals.model, delta, arms, top, totals.per_arm_order);
        test.margin(
            &totals.totals(ahead)[0],
            &totals.totals(behind)[1],
            -claim.lead,
        ) >= 0.0
    }
}

impl Evidence for Reviewed<'_> {
    fn shortfall(&mut self, claim: &Claim, family: &Family<'_>) -> f64 {
        match self.metric.shortfall(claim, family) {
            shortfall if shortfall > 0.0 && !self.proves(claim, family) => shortfall,
            _ => 0.0,
        }
    }

    fn scale(&self) -> Scale {
        self.metric.scale()
    }

    fn belief(&self, arm: usize) -> Belief {
        self.metric.belief(arm)
    }

    fn merit(&self, arm: usize) -> f64 {
        self.metric.merit(arm)
    }

    fn loyalty(&self, epsilon: f64) -> f64 {
        self.metric.loyalty(epsilon)
    }

    fn contradicts(&self, claim: &Claim, delta: f64, claims: usize) -> bool {
        self.metric.contradicts(claim, delta, claims)
    }
}
