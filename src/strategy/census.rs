//! The evidence rule for many leaders: now and then, look at all the arms at once.

use super::Tally;
use super::scoreboard::EvidenceTerms;
use crate::confidence::{Lineup, PairTest};
use crate::stats::Summary;

/// With more leaders than this, testing each challenger against each of them is too slow.
const MOST_NARROW: usize = 32;

/// A look takes linear time, so it waits for a reward from this share of the arms, and for this
/// share of the rewards so far.
const ARMS_PER_WAIT: u64 = 4;
const REWARDS_PER_WAIT: u64 = 512;

/// A full test costs far more than a look, so one that fails waits this many times as long.
const FULL_TEST_WAITS: u64 = 4;

/// Whether the top `rank` are certified by a [`Census`].
#[inline]
pub(super) fn is_wide(rank: usize) -> bool {
    rank > MOST_NARROW
}

/// Tests the best sample means against the rest. It keeps no passes.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Census {
    /// The total of rewards before which there is no look.
    next_look: u64,
    /// The arms in play with the leaders first, and their totals.
    #[cfg_attr(feature = "serde", serde(skip))]
    order: Vec<usize>,
    #[cfg_attr(feature = "serde", serde(skip))]
    totals: Vec<Summary>,
    #[cfg_attr(feature = "serde", serde(skip))]
    lineup: Lineup,
}

impl Census {
    pub(super) fn begin(&mut self) {
        self.next_look = 0;
    }

    /// The leaders, if a look is due and certifies them.
    #[inline]
    pub(super) fn check(&mut self, terms: EvidenceTerms, tally: &Tally) -> Option<&[usize]> {
        let told = tally.total_told();
        if told < self.next_look && told < tally.limit() {
            return None;
        }
        let test = terms.test(tally).ok().filter(|_| tally.is_warm())?;
        self.look(&test, tally).then(|| &self.order[..tally.top()])
    }

    fn look(&mut self, test: &PairTest, tally: &Tally) -> bool {
        let (told, top, epsilon) = (tally.total_told(), tally.top(), tally.epsilon());
        let origin = tally.best_mean();
        let mean = |arm: usize| -> f64 { tally.rewards(arm).mean_above(origin) };
        tally.active().clone_into(&mut self.order);
        (self.order).select_nth_unstable_by(top, |&a, &b| mean(b).total_cmp(&mean(a)));
        self.totals.clear();
        (self.totals).extend(self.order.iter().map(|&arm| *tally.rewards(arm)));
        let (leaders, challengers) = self.totals.split_at(top);

        let wait = (self.order.len() as u64 / ARMS_PER_WAIT).max(told / REWARDS_PER_WAIT);
        if !test.hardest_pair_passes(leaders, challengers, epsilon) {
            self.next_look = told + wait;
            return false;
        }
        self.next_look = told + FULL_TEST_WAITS * wait;
        self.lineup.all_pass(test, leaders, challengers, epsilon)
    }
}
