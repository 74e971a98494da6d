//! The stopping rule of lil'UCB.

use super::index::{LilIndex, Tuning};
use crate::error::Result;
use crate::fixed_confidence::lil_radius::LilRadius;
use crate::outcome::Guarantee;
use crate::stats::Summary;
use crate::strategy::sampling::{Index, IndexPolicy};
use crate::strategy::{StoppingRule, Tally};

/// Stops when one arm has lambda times the pulls of all others, and one more.
///
/// The proof needs that arm to have had the highest index at such counts. If it was chosen with
/// no result outstanding, it had. Otherwise the rule checks that it has now. The proof also needs
/// every arm to be in play, so after a retirement the arm's confidence interval has to be clear of
/// all others.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Dominance {
    delta: f64,
    constants: Tuning,
    lambda: f64,
    /// The rewards of retired arms, which do not count.
    retired: u64,
    /// The radius of those intervals, once an arm is retired.
    clearance: Option<LilRadius>,
    /// The total of rewards when nothing was last outstanding.
    settled_at: u64,
    /// The total of rewards before which the indices are not compared again.
    next_scan: u64,
    verdict: [usize; 1],
}

impl Dominance {
    pub(super) fn new(delta: f64, constants: Tuning) -> Self {
        Self {
            delta,
            constants,
            lambda: 0.0,
            retired: 0,
            clearance: None,
            settled_at: 0,
            next_scan: 0,
            verdict: [0],
        }
    }

    /// Compares `arm` with every other, on the rewards alone.
    #[cold]
    fn is_confirmed(&mut self, arm: usize, tally: &Tally, index: &LilIndex) -> bool {
        if tally.total_told() < self.next_scan {
            return false;
        }
        self.next_scan = tally.total_told() + tally.active().len() as u64 / 8;
        let own = tally.rewards(arm);
        let is_behind = |other: &Summary| -> bool {
            let Some(radius) = self.clearance else {
                return index.value(other, other.count()) <= index.value(own, own.count());
            };
            own.lead_over(other) > radius.at(own.count()) + radius.at(other.count())
        };
        let mut others = tally.active().iter().filter(|&&other| other != arm);
        others.all(|&other| is_behind(tally.rewards(other)))
    }
}

impl StoppingRule<IndexPolicy<LilIndex>> for Dominance {
    fn guarantee(&self) -> Guarantee {
        Guarantee::best_arm(self.delta)
    }

    fn is_heuristic(&self) -> bool {
        self.constants != Tuning::Proven
    }

    fn survives_retirements(&self) -> bool {
        true
    }

    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.lambda = match self.constants {
            Tuning::Proven => 16.0,
            Tuning::Heuristic => 1.0 + 10.0 / tally.arms() as f64,
            Tuning::Original => 9.0,
        };
        Ok(())
    }

    fn begin(&mut self, tally: &Tally) {
        let counts = tally.active().iter().map(|&arm| tally.rewards(arm).count());
        self.retired = tally.total_told() - counts.sum::<u64>();
        // The main proof leaves a twelfth of delta, for both sides of every arm.
        let shares = 24.0 * tally.arms() as f64;
        let is_needed = self.constants == Tuning::Proven && tally.active().len() < tally.arms();
        let sigma = tally.setting().model().and_then(|model| model.sigma());
        self.clearance = sigma
            .filter(|_| is_needed)
            .map(|sigma| LilRadius::proven(self.delta, shares, sigma));
        (self.settled_at, self.next_scan) = (u64::MAX, 0);
    }

    #[inline]
    fn check(
        &mut self,
        arm: usize,
        tally: &Tally,
        policy: &IndexPolicy<LilIndex>,
    ) -> Option<&[usize]> {
        let (total, own) = (tally.total_told(), tally.rewards(arm));
        let was_chosen_in_full_view = self.settled_at == total.wrapping_sub(1);
        if total == tally.total_asked() {
            self.settled_at = total;
        }
        let others = (total - own.count()).saturating_sub(self.retired);
        let dominates = own.weight() >= 1.0 + self.lambda * others as i64 as f64;
        let is_covered = was_chosen_in_full_view && self.clearance.is_none();
        if dominates && (is_covered || self.is_confirmed(arm, tally, policy.index())) {
            self.verdict = [arm];
            return Some(&self.verdict);
        }
        None
    }
}
