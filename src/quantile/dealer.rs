//! Dealing rounds within the limit, and counting their results.

use super::field::Field;
use crate::algorithm::{Pull, SearchRng};
use crate::error::{MAX_PULLS, Result, require_intact};
use crate::numeric::lot;
use crate::record::{MOST_REWARDS, Series};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use std::collections::{BTreeSet, VecDeque};

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Dealer {
    /// The available arms that the next rounds are for, the most needed first.
    pub wanted: Vec<usize>,
    /// The pulls of the last round that have not been asked for, from the last to the first.
    undealt: Vec<Pull>,
    /// How many results each unfinished round awaits, oldest first.
    awaited: VecDeque<usize>,
    /// The pulls of all rounds so far, and of those from the last that had every available arm.
    pub pulls: u64,
    pulls_since_full: u64,
    /// What the pulls of all rounds cost, less those that were cancelled.
    spent: f64,
}

impl Dealer {
    pub(super) fn left(&self, field: &Field) -> f64 {
        field.goal.limit as f64 - self.spent
    }

    pub(super) fn open_rounds(&self) -> usize {
        self.awaited.len()
    }

    pub(super) fn is_dealing(&self) -> bool {
        !self.undealt.is_empty()
    }

    /// How many of `arms`, from the first on, the next round can afford.
    fn affordable(&self, field: &Field, arms: &[usize]) -> usize {
        let (mut left, mut pulls) = (self.left(field), self.pulls);
        let fits = |&&arm: &&usize| -> bool {
            (left, pulls) = (left - field.stake(arm), pulls + field.per_round(arm) as u64);
            left >= 0.0 && pulls <= MOST_REWARDS
        };
        arms.iter().take_while(fits).count()
    }

    /// Whether the limit allows no further round that is of any use.
    pub(super) fn is_spent(&self, field: &Field) -> bool {
        if self.wanted.is_empty() {
            return field
                .in_play()
                .all(|arm| self.affordable(field, &[arm]) == 0);
        }
        // An arm that is much cheaper than its opponent would go on alone, to no purpose.
        let needs_two = !field.costs.is_empty() && field.fewest_arms() > 0;
        let least = &self.wanted[..self.wanted.len().min(1 + usize::from(needs_two))];
        self.affordable(field, least) < least.len()
    }

    /// The next pull, unless no arm is wanted or the limit is reached.
    #[inline]
    pub(super) fn deal(&mut self, field: &mut Field) -> Option<Pull> {
        if self.undealt.is_empty() && !self.wanted.is_empty() && !self.is_spent(field) {
            self.open_round(field);
        }
        self.undealt.pop()
    }

    fn open_round(&mut self, field: &mut Field) {
        let everyone = self.everyone_if_due(field);
        let arms = everyone.as_deref().unwrap_or(&self.wanted);
        let round = field.samples.finished + self.awaited.len() as u32;
        for &arm in &arms[..self.affordable(field, arms)] {
            let slots = field.samples.arms[arm].join(round);
            self.undealt.extend(slots.map(|slot| Pull {
                arm,
                count: 1,
                slot,
            }));
            self.spent += field.stake(arm);
        }
        let mut rng = SearchRng::seed_from_u64(lot(field.seed, round.into()));
        self.undealt.shuffle(&mut rng);
        self.awaited.push_back(self.undealt.len());
        self.pulls += self.undealt.len() as u64;
        if everyone.is_some() {
            self.pulls_since_full = 0;
        }
        self.pulls_since_full += self.undealt.len() as u64;
    }

    /// Every available arm, if another round of the wanted would take the rest below the least share.
    fn everyone_if_due(&self, field: &Field) -> Option<Vec<usize>> {
        let pulls = self.pulls_since_full + self.wanted.len() as u64;
        (pulls as f64 * field.goal.least_share > 1.0).then(|| {
            let wanted: BTreeSet<usize> = self.wanted.iter().copied().collect();
            let others = field
                .in_play()
                .filter(|arm| field.is_available(*arm) && !wanted.contains(arm));
            self.wanted.iter().copied().chain(others).collect()
        })
    }

    /// Counts the result of the oldest outstanding pull, or with `None` that it has none. Returns
    /// false, and changes nothing, for a pull that cannot be outstanding.
    #[inline]
    pub(super) fn collect(&mut self, field: &mut Field, pull: Pull, reward: Option<f64>) -> bool {
        let undealt = if self.awaited.len() == 1 {
            self.undealt.len()
        } else {
            0
        };
        let awaited = self
            .awaited
            .front_mut()
            .filter(|awaited| **awaited > undealt);
        let series = field
            .samples
            .arms
            .get_mut(pull.arm)
            .filter(|series| series.awaits(pull.slot));
        let (Some(awaited), Some(series)) = (awaited, series) else {
            return false;
        };
        *awaited -= 1;
        match reward {
            Some(reward) => {
                series.fill(pull.slot, reward);
                field.entries[pull.arm].totals.push(reward);
            }
            None => self.spent -= field.cost(pull.arm),
        }
        self.finish_rounds(field);
        true
    }

    /// Cancels the undealt pulls of arms that are no longer available.
    pub(super) fn cancel_unavailable(&mut self, field: &mut Field) {
        for pull in self
            .undealt
            .extract_if(.., |pull| !field.is_available(pull.arm))
        {
            self.spent -= field.cost(pull.arm);
            self.awaited
                .back_mut()
                .into_iter()
                .for_each(|awaited| *awaited -= 1);
        }
        self.wanted.retain(|&arm| field.is_available(arm));
        self.finish_rounds(field);
    }

    #[inline]
    fn finish_rounds(&mut self, field: &mut Field) {
        while self.awaited.front() == Some(&0) {
            self.awaited.pop_front();
            field.samples.finished += 1;
        }
    }

    pub(super) fn validate(&self, field: &Field, outstanding: &[Pull]) -> Result<()> {
        let (series, mut slots, mut arms) = (&field.samples.arms, BTreeSet::new(), BTreeSet::new());
        let is_open = |pull: &Pull| -> bool {
            series
                .get(pull.arm)
                .is_some_and(|series| series.awaits(pull.slot))
                && pull.count == 1
                && slots.insert((pull.arm, pull.slot))
        };
        let possible = outstanding.iter().chain(&self.undealt).all(is_open)
            && self.undealt.iter().all(|pull| field.is_available(pull.arm))
            && self
                .wanted
                .iter()
                .all(|&arm| field.is_available(arm) && arms.insert(arm));
        require_intact(possible, "the next pulls are impossible")?;

        let rounds = u64::from(field.samples.finished) + self.awaited.len() as u64;
        let adds_up = self.awaited.iter().copied().fold(0, usize::saturating_add) == slots.len()
            && self.awaited.front() != Some(&0)
            && self
                .awaited
                .back()
                .is_none_or(|&last| last >= self.undealt.len())
            && series.iter().map(Series::end).max().map(u64::from) == Some(rounds)
            && series
                .iter()
                .map(|series| series.pulls() as u64)
                .sum::<u64>()
                == self.pulls
            && rounds.max(self.pulls_since_full) <= self.pulls
            && self.pulls <= MOST_REWARDS
            && field.goal.limit <= MAX_PULLS
            && self.spent.is_finite();
        require_intact(adds_up, "the pulls do not add up")
    }
}
