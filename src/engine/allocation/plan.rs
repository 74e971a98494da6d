//! The shares and the length of the next block.

use crate::algorithm::SearchRng;
use crate::engine::Roster;
use crate::engine::model::{larger, smaller};
use crate::engine::tuning::tuning;
use crate::evidence::Dealing;
use rand::RngExt;

/// A least share that leaves less than this part of the pulls free makes the split even.
const SMALLEST_FREE_PART: f64 = 1.0 / 16.0;

/// With a least share, the weights have at least this many units.
const FINEST_UNITS: f64 = 64.0;

/// Whole-number weights for some of the available arms, and how many pulls to deal by them.
///
/// Dealing takes four bytes for each unit of weight, so weights should average a few units.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(in crate::engine) struct Plan {
    /// In the order of their arms.
    pub weights: Vec<(u32, u32)>,
    /// At least 1. The dealer rounds it to whole rounds, and cuts it to the limit.
    pub pulls: u64,
    pub dealing: Dealing,
}

impl Plan {
    /// Gives a later arm this weight. A weight of 0 leaves it out.
    #[inline]
    pub(in crate::engine) fn give(&mut self, arm: usize, weight: u32) {
        if weight > 0 {
            self.weights.push((arm as u32, weight));
        }
    }

    #[inline]
    pub(in crate::engine) fn weights(&self) -> impl Iterator<Item = (usize, u32)> + Clone {
        (self.weights.iter()).map(|&(arm, weight)| (arm as usize, weight))
    }

    /// Whether a loaded plan can be dealt.
    #[cfg(feature = "serde")]
    pub(in crate::engine) fn is_intact(&self) -> bool {
        let weights = self.weights().map(|(_, weight)| u64::from(weight));
        self.weights.is_sorted_by(|a, b| a.0 < b.0)
            && weights.clone().all(|weight| weight > 0)
            && weights.sum::<u64>() <= 1 << 28
    }

    /// Rounds what each arm wants to weights that total about `units`. With none, the arms that want
    /// most all get the same weight, and the others get it by chance.
    pub(super) fn fill(
        &mut self,
        wants: impl Iterator<Item = (usize, f64)> + Clone,
        units: Option<f64>,
        rng: &mut SearchRng,
    ) {
        let (mut total, mut greatest, mut second) = (0.0, 0.0, 0.0);
        for (_, want) in wants.clone() {
            (total, second) = (total + want, larger(second, smaller(want, greatest)));
            greatest = larger(greatest, want);
        }
        // The greatest is often a reference, which wants as much as many others together.
        let (scale, most) = match units {
            Some(units) => (units / total, units),
            None if second > 0.0 => (1.0 / (tuning().sure_share.min(1.0) * second), 1.0),
            None => (1.0 / greatest, 1.0),
        };
        // Systematic sampling rounds each weight up or down, fairly, and keeps their total.
        let mut owed: f64 = rng.random();
        for (arm, want) in wants {
            owed += smaller(want * scale, most);
            self.give(arm, owed as u32);
            owed -= f64::from(owed as u32);
        }
    }

    /// Becomes one shuffled round of about the same length.
    pub(super) fn make_one_round(&mut self) {
        let total: u64 = self.weights().map(|(_, weight)| u64::from(weight)).sum();
        let times = (self.pulls / total.max(1)).max(1);
        self.weights.iter_mut().for_each(|it| it.1 *= times as u32);
        (self.pulls, self.dealing) = (times * total, Dealing::Shuffled);
    }

    /// Adds the same weight to every available arm, so that each has the least share. If
    /// rounds have to be even, that takes an even split.
    pub(in crate::engine) fn raise_to_least_share(&mut self, roster: &Roster, is_even: bool) {
        let least = roster.goal.least_share;
        if least == 0.0 || self.weights.is_empty() {
            return;
        }
        let free = 1.0 - least * roster.available().count() as f64;
        let is_even = is_even
            && (self.dealing != Dealing::Independent || roster.setting.examples().is_some());
        let total: f64 = self.weights().map(|(_, weight)| f64::from(weight)).sum();
        // Finer units keep the rounding of the least share small.
        let units = (FINEST_UNITS / total).ceil();
        let mut given = std::mem::take(&mut self.weights).into_iter().peekable();
        for arm in roster.available() {
            let own = given
                .next_if(|it| it.0 as usize == arm)
                .map_or(0, |it| it.1);
            self.give(
                arm,
                match is_even || free < SMALLEST_FREE_PART {
                    true => 1,
                    false => own * units as u32 + (least * units * total / free).ceil() as u32,
                },
            );
        }
    }
}
