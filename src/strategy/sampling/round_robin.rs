//! Pulling the arms in rounds.

use crate::algorithm::SearchRng;
use crate::strategy::{Choice, SamplingPolicy, Tally};
use rand::RngExt;

/// Pulls every arm once in each round.
///
/// The arms stand in a ring, in an order drawn for the run. Each round starts at a random arm and
/// goes a random way round, so no arm keeps a place that a trend or a cycle could favour.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub struct RoundRobin {
    place: usize,
    /// The places that this round has still to visit.
    left: usize,
    is_backwards: bool,
    /// This round passes over arms with so many pulls. It is `None` before the first round.
    enough: Option<u64>,
}

impl RoundRobin {
    /// The policy.
    pub fn new() -> Self {
        Self::default()
    }

    /// The next of `arms`, if there are any. Start a new value whenever they change.
    #[inline]
    pub(crate) fn next_of(
        &mut self,
        arms: &[usize],
        tally: &Tally,
        rng: &mut SearchRng,
    ) -> Option<usize> {
        let last = arms.len().checked_sub(1)?;
        loop {
            if self.left == 0 || self.left > arms.len() {
                self.open_round(arms, tally, rng);
            }
            self.left -= 1;
            let step = if self.is_backwards { last } else { 1 };
            let next = self.place.min(last) + step;
            self.place = if next > last { next - arms.len() } else { next };
            if Some(tally.asked(arms[self.place])) < self.enough {
                return Some(arms[self.place]);
            }
        }
    }

    /// The first round finishes whichever round the pulls so far have begun.
    fn open_round(&mut self, arms: &[usize], tally: &Tally, rng: &mut SearchRng) {
        self.enough = match self.enough {
            None => {
                let counts = arms.iter().map(|&arm| tally.asked(arm));
                counts
                    .clone()
                    .max()
                    .max(counts.min().map(|least| least + 1))
            }
            Some(_) => Some(u64::MAX),
        };
        let draw = rng.random_range(0..2 * arms.len() as u32);
        (self.place, self.is_backwards) = (draw as usize / 2, draw % 2 == 1);
        self.left = arms.len();
    }
}

impl SamplingPolicy for RoundRobin {
    fn begin(&mut self, _: &Tally, _: &mut SearchRng) {
        *self = Self::new();
    }

    #[inline]
    fn choose(&mut self, tally: &Tally, _: u64, rng: &mut SearchRng) -> Option<Choice> {
        self.next_of(tally.active(), tally, rng).map(Choice::once)
    }
}
