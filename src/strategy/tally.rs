//! The record of a run that the three parts of a strategy read.

use crate::algorithm::{Pull, SearchRng};
use crate::error::{MAX_PULLS, Result, check_size, require_intact};
use crate::instance::Setting;
use crate::outcome::Guarantee;
use crate::stats::Summary;
use rand::seq::SliceRandom;

/// Every arm's rewards and outstanding pulls. Higher rewards are always better.
///
/// An arm that does not exist reads as retired, with no pulls.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Tally {
    #[cfg_attr(
        feature = "serde",
        serde(deserialize_with = "super::version_1::setting")
    )]
    setting: Setting,
    limit: u64,
    top: usize,
    epsilon: f64,
    records: Vec<ArmTally>,
    active: Vec<usize>,
    told: u64,
    asked: u64,
    /// The arms that were retired before any pull.
    #[cfg_attr(
        feature = "serde",
        serde(default, deserialize_with = "crate::saving::version_1::added")
    )]
    retired_unseen: usize,
    /// In order.
    #[cfg_attr(
        feature = "serde",
        serde(default, deserialize_with = "crate::saving::version_1::added")
    )]
    paused: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct ArmTally {
    rewards: Summary,
    asked: u64,
    retired: bool,
}

impl Tally {
    pub(super) fn new(setting: Setting, limit: u64, goal: Option<Guarantee>) -> Self {
        Self {
            setting,
            limit,
            top: goal.map_or(1, |goal| goal.rank),
            epsilon: goal.map_or(0.0, |goal| goal.epsilon),
            records: Vec::new(),
            active: Vec::new(),
            told: 0,
            asked: 0,
            retired_unseen: 0,
            paused: Vec::new(),
        }
    }

    pub(super) fn reset(&mut self, setting: Setting, rng: &mut SearchRng) {
        (self.told, self.asked) = (0, 0);
        self.retired_unseen = 0;
        self.paused.clear();
        self.records.clear();
        self.active.clear();
        self.grow(setting, rng);
    }

    /// Adds the arms that `setting` has beyond those here.
    pub(super) fn grow(&mut self, setting: Setting, rng: &mut SearchRng) {
        self.active.extend(self.records.len()..setting.arms());
        self.active.shuffle(rng);
        self.records.resize(setting.arms(), ArmTally::default());
        self.setting = setting;
    }

    /// The number of arms and their model.
    #[inline]
    pub fn setting(&self) -> Setting {
        self.setting
    }

    /// The number of arms, retired ones included.
    #[inline]
    pub fn arms(&self) -> usize {
        self.records.len()
    }

    /// The arms that are not retired, in an order drawn at random for this run. Scanning them
    /// in this order breaks ties fairly.
    #[inline]
    pub fn active(&self) -> &[usize] {
        &self.active
    }

    /// Whether `arm` is still in play.
    #[inline]
    pub fn is_active(&self, arm: usize) -> bool {
        self.records.get(arm).is_some_and(|record| !record.retired)
    }

    /// The rewards of `arm` so far.
    #[inline]
    pub fn rewards(&self, arm: usize) -> &Summary {
        self.records
            .get(arm)
            .map_or(&Summary::EMPTY, |record| &record.rewards)
    }

    /// The pulls of `arm`, outstanding ones included. Allocating by this count, not by the
    /// count of rewards, spreads requests while results are outstanding.
    #[inline]
    pub fn asked(&self, arm: usize) -> u64 {
        self.records.get(arm).map_or(0, |record| record.asked)
    }

    /// The rewards of all arms together.
    #[inline]
    pub fn total_told(&self) -> u64 {
        self.told
    }

    /// The pulls of all arms together, outstanding ones included.
    #[inline]
    pub fn total_asked(&self) -> u64 {
        self.asked
    }

    /// The budget, or the cap on pulls.
    #[inline]
    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// How many arms the run is to find.
    #[inline]
    pub fn top(&self) -> usize {
        self.top
    }

    /// The stopping rule's tolerance, or 0 if there is no rule.
    #[inline]
    pub fn epsilon(&self) -> f64 {
        self.epsilon
    }

    /// Whether `arm` is in play and not paused.
    #[inline]
    pub(crate) fn is_available(&self, arm: usize) -> bool {
        self.is_active(arm) && !self.is_paused(arm)
    }

    #[inline]
    pub(crate) fn is_paused(&self, arm: usize) -> bool {
        self.has_paused() && self.paused.binary_search(&arm).is_ok()
    }

    #[inline]
    pub(super) fn has_paused(&self) -> bool {
        !self.paused.is_empty()
    }

    /// Whether a part can begin: there is a choice to make, and every arm in play has a reward.
    pub(crate) fn is_warm(&self) -> bool {
        let has_reward = |&arm: &usize| -> bool { self.rewards(arm).count() > 0 };
        (1..self.active.len()).contains(&self.top) && self.active.iter().all(has_reward)
    }

    /// The retirements that may have depended on rewards.
    pub(super) fn late_retirements(&self) -> usize {
        self.arms() - self.active.len() - self.retired_unseen
    }

    /// The best mean in play. Means that are measured from it lose no digits to an offset.
    pub(crate) fn best_mean(&self) -> f64 {
        let means = self.active.iter().map(|&arm| self.rewards(arm).mean());
        means.fold(f64::MIN, f64::max)
    }

    #[inline]
    pub(super) fn record_ask(&mut self, arm: usize, count: u64) {
        self.records[arm].asked += count;
        self.asked += count;
    }

    /// Returns false, and changes nothing, for a pull that is not outstanding. If a retired arm's
    /// cancelled pull `is_spent`, it comes off the limit.
    #[inline]
    pub(super) fn record_tell(&mut self, pull: Pull, rewards: &Summary, is_spent: bool) -> bool {
        let Some(record) = self.records.get_mut(pull.arm) else {
            return false;
        };
        if pull.count > record.asked - record.rewards.count() || rewards.count() > pull.count {
            return false;
        }
        record.rewards.merge(rewards);
        self.told += rewards.count();
        let cancelled = pull.count - rewards.count();
        record.asked -= cancelled;
        self.asked -= cancelled;
        self.limit -= cancelled * u64::from(record.retired && is_spent);
        true
    }

    pub(super) fn retire(&mut self, arms: &[usize]) {
        for &arm in arms {
            if let Some(record) = self.records.get_mut(arm) {
                record.retired = true;
            }
        }
        self.active.retain(|&arm| !self.records[arm].retired);
        self.paused.retain(|&arm| !self.records[arm].retired);
        if self.asked == 0 {
            self.retired_unseen = self.arms() - self.active.len();
        }
    }

    pub(super) fn set_paused(&mut self, arm: usize, is_paused: bool) {
        match (self.paused.binary_search(&arm), is_paused) {
            (Ok(place), false) => drop(self.paused.remove(place)),
            (Err(place), true) if self.is_active(arm) => self.paused.insert(place, arm),
            _ => {}
        }
    }

    pub(super) fn extend(&mut self, pulls: u64) -> Result<()> {
        self.limit = check_size("pulls", self.limit.saturating_add(pulls), MAX_PULLS)?;
        Ok(())
    }

    /// Counts each arm's rewards from before the run, and raises the limit by as many.
    pub(super) fn add_earlier(&mut self, totals: &[Summary]) -> Result<()> {
        self.extend((totals.iter().map(Summary::count)).fold(0, u64::saturating_add))?;
        for (record, rewards) in self.records.iter_mut().zip(totals) {
            record.rewards.merge(rewards);
            record.asked += rewards.count();
            self.told += rewards.count();
            self.asked += rewards.count();
        }
        // Whoever retired an arm may have seen these.
        self.retired_unseen = 0;
        Ok(())
    }

    pub(super) fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        let shaped = self.setting == setting && self.records.len() == setting.arms();
        require_intact(
            shaped && self.limit <= MAX_PULLS,
            "the tally is for another problem",
        )?;

        let mut in_flight = vec![0_u128; self.arms()];
        for pull in outstanding {
            require_intact(
                pull.arm < self.arms(),
                "a pull of an unknown arm is outstanding",
            )?;
            in_flight[pull.arm] += u128::from(pull.count);
        }
        let (mut told, mut asked) = (0_u128, 0_u128);
        for (record, in_flight) in self.records.iter().zip(in_flight) {
            let count = u128::from(record.rewards.count());
            let adds_up = count + in_flight == u128::from(record.asked);
            require_intact(
                adds_up && record.rewards.is_intact(),
                "an arm's totals are impossible",
            )?;
            told += count;
            asked += u128::from(record.asked);
        }
        let adds_up = (told, asked) == (self.told.into(), self.asked.into());
        require_intact(
            adds_up && self.asked <= self.limit,
            "the pulls do not add up",
        )?;

        let mut listed = self.active.clone();
        listed.sort_unstable();
        let expected = (0..self.arms()).filter(|&arm| self.is_active(arm));
        require_intact(
            !listed.is_empty()
                && expected.eq(listed)
                && self.retired_unseen <= self.arms() - self.active.len()
                && self.paused.is_sorted_by(|a, b| a < b)
                && self.paused.iter().all(|&arm| self.is_active(arm)),
            "the arms in play are misrecorded",
        )
    }
}

#[cfg(test)]
impl Tally {
    /// Arms with a sigma of 1 that have each paid their mean `count` times, in play in order.
    pub(super) fn of_means(means: &[f64], count: u64, goal: Guarantee) -> Self {
        let problem = crate::instance::Problem::subgaussian(means.len(), 1.0);
        let mut tally = Self::new(problem.setting().unwrap(), MAX_PULLS, Some(goal));
        for (arm, &mean) in means.iter().enumerate() {
            tally.records.push(ArmTally::default());
            tally.active.push(arm);
            tally.pay(arm, mean, count);
        }
        tally
    }

    pub(super) fn pay(&mut self, arm: usize, reward: f64, count: u64) {
        self.record_ask(arm, count);
        let pull = Pull {
            arm,
            count,
            slot: 0,
        };
        assert!(self.record_tell(pull, &Summary::repeated(reward, count), false));
    }
}
