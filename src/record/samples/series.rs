//! One arm's rewards, in the order of their rounds.

use super::MOST_REWARDS;
use crate::error::MAX_MAGNITUDE;
use std::ops::Range;

/// The most pulls that an arm has in one round.
pub(crate) const MOST_PER_ROUND: usize = 8;

/// Holds the place of a result that has not come, or never will. It is beyond any reward, and
/// unlike NaN it survives every format.
const MISSING: f64 = -1e200;

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Series {
    per_round: usize,
    /// The rounds that it took part in.
    spans: Vec<Range<u32>>,
    rewards: Vec<f64>,
}

impl Series {
    pub(crate) fn new(per_round: usize) -> Self {
        Self {
            per_round,
            spans: Vec::new(),
            rewards: Vec::new(),
        }
    }

    /// Its pulls in each of its rounds.
    pub(crate) fn per_round(&self) -> usize {
        self.per_round
    }

    /// The pulls of all its rounds, with or without a result.
    pub(crate) fn pulls(&self) -> usize {
        self.rewards.len()
    }

    /// The pulls of its part in the first `rounds` rounds.
    pub(crate) fn pulls_in(&self, rounds: u32) -> usize {
        let part = |span: &Range<u32>| -> usize { (span.start..span.end.min(rounds)).len() };
        self.spans.iter().map(part).sum::<usize>() * self.per_round
    }

    /// The number of the round after its last one.
    pub(crate) fn end(&self) -> u32 {
        self.spans.last().map_or(0, |span| span.end)
    }

    /// Whether it sat out the first round.
    pub(super) fn is_late(&self) -> bool {
        self.spans.first().is_none_or(|span| span.start > 0)
    }

    pub(super) fn has_rounds_of(&self, other: &Self) -> bool {
        self.spans == other.spans
    }

    /// Takes part in a later `round`, and returns the slots for its rewards.
    pub(crate) fn join(&mut self, round: u32) -> Range<usize> {
        match self.spans.last_mut() {
            Some(span) if span.end == round => span.end += 1,
            _ => self.spans.push(round..round + 1),
        }
        let slots = self.pulls()..self.pulls() + self.per_round;
        self.rewards.resize(slots.end, MISSING);
        slots
    }

    pub(crate) fn awaits(&self, slot: usize) -> bool {
        self.rewards.get(slot) == Some(&MISSING)
    }

    pub(crate) fn fill(&mut self, slot: usize, reward: f64) {
        self.rewards[slot] = reward;
    }

    /// Every result that has come.
    pub(super) fn known(&self) -> impl Iterator<Item = f64> {
        (self.rewards.iter().copied()).filter(|&reward| reward != MISSING)
    }

    /// Replaces `into` with its rewards in the first `finished` rounds that `other` took part in
    /// too. A missing one reads as `if_missing`.
    pub(super) fn gather(&self, other: &Self, finished: u32, if_missing: f64, into: &mut Vec<f64>) {
        into.clear();
        let read = |&reward: &f64| -> f64 {
            if reward == MISSING {
                if_missing
            } else {
                reward
            }
        };
        let (mut others, mut earlier) = (other.spans.as_slice(), 0);
        for own in &self.spans {
            let slot =
                |round: u32| -> usize { (earlier + round - own.start) as usize * self.per_round };
            others = &others[others.partition_point(|span| span.end <= own.start)..];
            for span in others.iter().take_while(|span| span.start < own.end) {
                let (start, end) = (
                    own.start.max(span.start),
                    own.end.min(span.end).min(finished),
                );
                if start < end {
                    into.extend(self.rewards[slot(start)..slot(end)].iter().map(read));
                }
            }
            earlier += own.end - own.start;
        }
    }

    pub(super) fn is_intact(&self) -> bool {
        let is_possible =
            |&reward: &f64| -> bool { reward == MISSING || reward.abs() <= MAX_MAGNITUDE };
        let rounds = self.spans.iter().map(|span| span.len());
        (1..=MOST_PER_ROUND).contains(&self.per_round)
            && self.spans.iter().all(|span| span.start < span.end)
            && self.spans.is_sorted_by(|a, b| a.end < b.start)
            && u64::from(self.end()) <= MOST_REWARDS
            && rounds.sum::<usize>() * self.per_round == self.pulls()
            && self.rewards.iter().all(is_possible)
    }
}
