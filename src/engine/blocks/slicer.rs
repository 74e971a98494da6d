//! Dealing a plan a few arms at a time, while changes keep cutting blocks short.
//!
//! Otherwise each change would cost a plan for every arm, and fill the history with cells that are
//! never drawn.

use crate::algorithm::SearchRng;
use crate::engine::Roster;
use crate::engine::allocation::Plan;
use crate::evidence::Dealing;
use rand::RngExt;

/// A slice has an arm for each pull that is expected before the next cut, and this many more.
const FEWEST_ARMS: u64 = 16;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Slicer {
    /// The pulls of the last block that was cut and of those since, while they are fewer than the arms.
    calm: Option<u64>,
    /// The plan that the slices come from, with the pulls that it has left.
    whole: Plan,
}

impl Slicer {
    pub(super) fn reset(&mut self) {
        self.calm = None;
        self.forget_plan();
    }

    pub(super) fn is_needed(&self) -> bool {
        self.calm.is_some()
    }

    /// Takes in that a block of so many `pulls` has begun.
    pub(super) fn note_block(&mut self, pulls: u64, roster: &Roster) {
        self.whole.pulls = self.whole.pulls.saturating_sub(pulls);
        let calm = self.calm.map(|calm| calm.saturating_add(pulls));
        self.calm = calm.filter(|&calm| calm < roster.arms() as u64);
    }

    /// Takes in that so many of the last block's `pulls` will stay `undealt`.
    pub(super) fn note_cut(&mut self, pulls: u64, undealt: u64) {
        self.whole.pulls = self.whole.pulls.saturating_add(undealt);
        self.calm = Some(pulls.saturating_sub(undealt));
    }

    /// Drops a plan that a review has outdated.
    pub(super) fn forget_plan(&mut self) {
        self.whole.weights.clear();
    }

    /// Keeps a new `plan` to slice, and leaves its first slice in its place, unless the arms are too
    /// few for two slices.
    pub(super) fn divide(
        &mut self,
        plan: &mut Plan,
        leader: Option<usize>,
        roster: &Roster,
        rng: &mut SearchRng,
    ) {
        if self.is_needed() && roster.arms() as u64 > 2 * FEWEST_ARMS {
            self.whole.clone_from(plan);
            self.slice(plan, leader, roster, rng);
        }
    }

    /// Makes `plan` the next slice, of the `leader` and some other arms at random. Returns false, and
    /// leaves it as it was, if there is none.
    pub(super) fn slice(
        &self,
        plan: &mut Plan,
        leader: Option<usize>,
        roster: &Roster,
        rng: &mut SearchRng,
    ) -> bool {
        let (Some(calm), whole @ Plan { pulls: 1.., .. }) = (self.calm, &self.whole) else {
            return false;
        };
        let (all, arms) = (&whole.weights, FEWEST_ARMS.saturating_add(calm));
        let (stride, offset) = (
            (all.len() as f64 / arms as f64).max(1.0),
            rng.random::<f64>(),
        );
        let places = (0..).map(|step| ((f64::from(step) + offset) * stride) as usize);
        let drawn = places.map_while(|place| all.get(place).copied());
        let mut weights: Vec<_> = drawn.filter(|it| Some(it.0 as usize) != leader).collect();
        let find = |arm: usize| all.binary_search_by_key(&arm, |it| it.0 as usize).ok();
        if let Some((arm, weight)) = leader.and_then(find).map(|place| all[place]) {
            let place = weights.partition_point(|it| it.0 < arm);
            weights.insert(place, (arm, (f64::from(weight) / stride).ceil() as u32));
        }
        weights.retain(|it| roster.is_available(it.0 as usize) && roster.can_afford(it.0 as usize));
        if weights.len() < 2 {
            return false;
        }
        let pulls = match whole.dealing {
            // The dealer makes that one round.
            Dealing::Shuffled => 1,
            _ => ((whole.pulls as f64 / stride) as u64)
                .max(arms)
                .min(whole.pulls),
        };
        *plan = Plan {
            weights,
            pulls,
            dealing: whole.dealing,
        };
        true
    }

    #[cfg(feature = "serde")]
    pub(super) fn is_intact(&self) -> bool {
        self.whole.is_intact()
    }
}
