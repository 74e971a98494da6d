//! The stopping rule of lil'UCB.

use super::index::{Constants, LilIndex};
use crate::error::Result;
use crate::outcome::Guarantee;
use crate::strategy::sampling::{Index, IndexPolicy};
use crate::strategy::{StoppingRule, Tally};

/// Stops when one arm has lambda times the pulls of all others, and one more.
///
/// The proof needs that arm to have had the highest index at such counts. If it was chosen with
/// no result outstanding, it had. Otherwise the rule checks that it has now.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Dominance {
    delta: f64,
    constants: Constants,
    lambda: f64,
    /// The rewards of retired arms, which do not count.
    retired: u64,
    /// The total of rewards when nothing was last outstanding.
    settled_at: u64,
    /// The total of rewards before which the indices are not compared again.
    next_scan: u64,
    verdict: [usize; 1],
}

impl Dominance {
    pub(super) fn new(delta: f64, constants: Constants) -> Self {
        Self {
            delta,
            constants,
            lambda: 0.0,
            retired: 0,
            settled_at: 0,
            next_scan: 0,
            verdict: [0],
        }
    }

    #[cold]
    fn has_highest_index(&mut self, arm: usize, tally: &Tally, index: &LilIndex) -> bool {
        if tally.total_told() < self.next_scan {
            return false;
        }
        self.next_scan = tally.total_told() + tally.active().len() as u64 / 8;
        let value =
            |arm: usize| -> f64 { index.value(tally.rewards(arm), tally.rewards(arm).count()) };
        let own = value(arm);
        tally.active().iter().all(|&other| value(other) <= own)
    }
}

impl StoppingRule<IndexPolicy<LilIndex>> for Dominance {
    fn guarantee(&self) -> Guarantee {
        Guarantee::best_arm(self.delta)
    }

    fn is_heuristic(&self) -> bool {
        self.constants != Constants::Proven
    }

    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.lambda = match self.constants {
            Constants::Proven => 16.0,
            Constants::Heuristic => 1.0 + 10.0 / tally.arms() as f64,
            Constants::Original => 9.0,
        };
        Ok(())
    }

    fn begin(&mut self, tally: &Tally) {
        let counts = tally.active().iter().map(|&arm| tally.rewards(arm).count());
        self.retired = tally.total_told() - counts.sum::<u64>();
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
        if dominates
            && (was_chosen_in_full_view || self.has_highest_index(arm, tally, policy.index()))
        {
            self.verdict = [arm];
            return Some(&self.verdict);
        }
        None
    }
}
