//! Pulling the arms in turn.

use crate::algorithm::SearchRng;
use crate::strategy::{Choice, SamplingPolicy, Tally};

/// Pulls the arms in turn, in an order drawn at random for each run.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RoundRobin {
    place: usize,
}

impl RoundRobin {
    /// The policy.
    pub fn new() -> Self {
        Self::default()
    }

    /// One pull of the next of `arms`, if there are any.
    #[inline]
    pub(crate) fn next_of(&mut self, arms: &[usize]) -> Option<Choice> {
        let place = if self.place < arms.len() {
            self.place
        } else {
            0
        };
        self.place = place + 1;
        arms.get(place).copied().map(Choice::once)
    }

    /// Removes every `vacant` from `arms`, without changing whose turn it is.
    pub(crate) fn close_ranks(&mut self, arms: &mut Vec<usize>, vacant: usize) {
        self.place -= arms
            .iter()
            .take(self.place)
            .filter(|&&arm| arm == vacant)
            .count();
        arms.retain(|&arm| arm != vacant);
    }
}

impl SamplingPolicy for RoundRobin {
    fn begin(&mut self, tally: &Tally, _: &mut SearchRng) {
        // Carry on from wherever the requests have reached.
        let places = tally.active().iter().enumerate();
        let next = places.min_by_key(|&(_, &arm)| tally.asked(arm));
        self.place = next.map_or(0, |(place, _)| place);
    }

    #[inline]
    fn choose(&mut self, tally: &Tally, _: u64, _: &mut SearchRng) -> Option<Choice> {
        self.next_of(tally.active())
    }
}
