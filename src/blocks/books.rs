//! What a block search knows about its arms and its limit.

use super::Block;
use crate::algorithm::Goal;
use crate::error::{MAX_PULLS, Result, check_budget, require_intact};
use crate::instance::Setting;
use crate::numeric::lot;
use crate::outcome::Question;
use crate::record::History;
use crate::stats::Summary;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Status {
    #[default]
    Available,
    Paused,
    Retired,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Entry {
    pub rewards: Summary,
    /// The pulls that the open blocks are expected to give it. They only steer, so a few digits do.
    pub pending: f32,
    pub status: Status,
}

/// The facts of a run, as of its last finished block. Higher rewards are better.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Books {
    pub(crate) setting: Setting,
    pub(crate) goal: Goal,
    pub(crate) history: History,
    pub(super) seed: u64,
    /// Empty if every pull costs 1.
    pub(super) costs: Vec<f64>,
    pub(super) entries: Vec<Entry>,
    /// The pulls dealt, less those cancelled, and what they cost.
    pub(super) asked: u64,
    pub(super) spent: f64,
    /// The rewards of the finished blocks.
    pub(super) told: u64,
}

impl Books {
    pub(super) fn new(goal: Goal, costs: &[f64], setting: Setting) -> Self {
        Self {
            setting,
            goal,
            history: History::default(),
            seed: 0,
            costs: costs.to_vec(),
            entries: Vec::new(),
            asked: 0,
            spent: 0.0,
            told: 0,
        }
    }

    pub(super) fn reset(&mut self, setting: Setting, seed: u64) -> Result<()> {
        let arms = setting.arms();
        self.goal.check(setting, &self.costs)?;
        let one_each = match self.costs.as_slice() {
            _ if self.goal.question == Question::Best && self.goal.top == arms => 0,
            [] => arms as u64,
            costs => costs.iter().sum::<f64>().ceil() as u64,
        };
        check_budget(self.goal.limit, one_each)?;
        (self.setting, self.seed) = (setting, seed);
        (self.asked, self.spent, self.told) = (0, 0.0, 0);
        self.history.clear();
        self.entries.clear();
        self.entries.resize(arms, Entry::default());
        Ok(())
    }

    /// The number of arms, retired ones included.
    #[inline]
    pub(crate) fn arms(&self) -> usize {
        self.entries.len()
    }

    /// Whether `arm` exists and is not retired.
    #[inline]
    pub(crate) fn is_in_play(&self, arm: usize) -> bool {
        (self.entries.get(arm)).is_some_and(|entry| entry.status != Status::Retired)
    }

    /// Whether `arm` is in play and not paused.
    #[inline]
    pub(crate) fn is_available(&self, arm: usize) -> bool {
        (self.entries.get(arm)).is_some_and(|entry| entry.status == Status::Available)
    }

    #[inline]
    pub(crate) fn in_play(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.arms()).filter(|&arm| self.is_in_play(arm))
    }

    #[inline]
    pub(crate) fn available(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.arms()).filter(|&arm| self.is_available(arm))
    }

    /// The rewards of `arm` in the finished blocks, and any from before the run.
    #[inline]
    pub(crate) fn rewards(&self, arm: usize) -> &Summary {
        &self.entries[arm].rewards
    }

    /// About how many pulls of `arm` are outstanding or held back.
    #[inline]
    pub(crate) fn pending(&self, arm: usize) -> f64 {
        self.entries[arm].pending.into()
    }

    #[inline]
    pub(crate) fn cost(&self, arm: usize) -> f64 {
        self.costs.get(arm).copied().unwrap_or(1.0)
    }

    /// The cost of a pull, averaged over the arms.
    pub(crate) fn mean_cost(&self) -> f64 {
        match self.costs.len() {
            0 => 1.0,
            arms => self.costs.iter().sum::<f64>() / arms as f64,
        }
    }

    /// The pulls that this run has dealt.
    #[inline]
    pub(crate) fn asked(&self) -> u64 {
        self.asked
    }

    /// The rewards of this run's finished blocks.
    #[inline]
    pub(crate) fn told(&self) -> u64 {
        self.told
    }

    /// What is left of the limit: in pulls, or in what they cost.
    #[inline]
    pub(crate) fn left(&self) -> f64 {
        self.goal.limit as f64 - self.spent
    }

    #[inline]
    pub(crate) fn can_afford(&self, arm: usize) -> bool {
        self.cost(arm) <= self.left() && self.asked < MAX_PULLS
    }

    /// A random number of `arm`'s own, which breaks ties fairly.
    #[inline]
    pub(crate) fn lot(&self, arm: usize) -> u64 {
        lot(self.seed, arm as u64)
    }

    /// Counts one more pull of each of `arms`.
    #[inline]
    pub(super) fn pay_for(&mut self, arms: impl ExactSizeIterator<Item = usize>) {
        self.asked += arms.len() as u64;
        if self.costs.is_empty() {
            self.spent += arms.len() as f64;
        } else {
            arms.for_each(|arm| self.spent += self.costs[arm]);
        }
    }

    pub(super) fn expect(&mut self, block: &Block) {
        for cell in &block.cells {
            self.entries[cell.arm].pending += (cell.share * block.planned as f64) as f32;
        }
    }

    /// Counts a finished block. After the `last` open one nothing is pending, whatever the rounding.
    pub(super) fn count(&mut self, block: &Block, is_last: bool) {
        for ((arm, rewards), cell) in block.rewards().zip(&block.cells) {
            let entry = &mut self.entries[arm];
            entry.rewards.merge(rewards);
            let pending = entry.pending - (cell.share * block.planned as f64) as f32;
            entry.pending = if is_last { 0.0 } else { pending.max(0.0) };
            self.told += rewards.count();
        }
    }

    pub(super) fn validate(&self, setting: Setting) -> Result<()> {
        // A run that version 1 saved goes on as a stationary one.
        let (own, stated) = (self.setting.problem(), setting.problem());
        let fits = (own == stated || own == stated.stationary()) && self.arms() == setting.arms();
        require_intact(fits, "the books are for another problem")?;
        self.goal.validate(setting, &self.costs)?;
        self.history.validate(self.arms())?;
        let is_possible = |entry: &Entry| -> bool {
            entry.rewards.is_intact() && (0.0..=f32::MAX).contains(&entry.pending)
        };
        let possible = self.entries.iter().all(is_possible) && self.in_play().next().is_some();
        require_intact(possible, "an arm's totals are impossible")?;
        let adds_up = self.told <= self.asked
            && self.asked.max(self.goal.limit) <= MAX_PULLS
            && self.spent.is_finite()
            && (!self.costs.is_empty() || self.spent == self.asked as f64);
        require_intact(adds_up, "the pulls do not add up")
    }
}
