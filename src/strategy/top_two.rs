//! A pair test, with the sampler that pulls only what the test has not settled.

use super::census::{Census, is_wide};
use super::sampling::{Balancing, Challengers};
use super::scoreboard::{Criterion, EvidenceTerms, Scoreboard};
use super::stopping::Threshold;
use super::{Choice, Engine, Parts, Tally};
use crate::algorithm::SearchRng;
use crate::confidence::RewardModel;
use crate::error::Result;
use crate::instance::Setting;
use crate::outcome::Guarantee;

/// The share of delta that is kept for arms that are added.
const RESERVE: f64 = 0.05;

/// Certifies stationary arms from their totals alone, by the evidence rule.
pub type TotalsSearch = Engine<TopTwoParts<true>>;

impl TotalsSearch {
    /// A run that gives up after `limit` pulls.
    pub(crate) fn start(goal: Guarantee, limit: u64, setting: Setting, seed: u64) -> Result<Self> {
        let parts = TopTwoParts {
            added: Some(0),
            ..TopTwoParts::with(goal, None)
        };
        Self::new(parts, limit, setting, seed)
    }
}

/// The parts of [`TotalsSearch`], which is behind a front door, and of [`TopTwo`](crate::TopTwo).
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub struct TopTwoParts<const IS_DOOR: bool> {
    goal: Guarantee,
    /// That of the likelihood ratio. Without one, the test is the evidence rule.
    threshold: Option<Threshold>,
    /// The arms added since the start. It is `None` for a run that kept no delta for any, as in
    /// release 0.1, and such a run also keeps that release's stakes.
    added: Option<usize>,
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    narrow: (Scoreboard, Challengers),
    /// In place of `narrow`, for the evidence rule with many leaders.
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    wide: (Census, Balancing),
}

impl<const IS_DOOR: bool> TopTwoParts<IS_DOOR> {
    pub(crate) fn with(goal: Guarantee, threshold: Option<Threshold>) -> Self {
        Self {
            goal,
            threshold,
            added: None,
            narrow: Default::default(),
            wide: Default::default(),
        }
    }

    /// Each number of added arms has a test of its own, and their deltas add up to the goal's.
    fn terms(&self, tally: &Tally) -> EvidenceTerms {
        let share = match self.added {
            None => 1.0,
            Some(0) => 1.0 - RESERVE,
            Some(added) => {
                // New arms may be designed after seeing rewards, so any of them may be a top arm.
                let (added, top, arms) = (added as f64, tally.top() as f64, tally.arms() as f64);
                let share =
                    RESERVE / (added * (added + 1.0)) * top / (top + added) * (1.0 - top / arms);
                // The separate rule pays twice, as an arm now counts on both of its sides.
                let is_separate = tally.setting().model() == Some(RewardModel::Gaussian);
                if is_separate { share / 2.0 } else { share }
            }
        };
        EvidenceTerms {
            delta: self.goal.delta * share,
            per_arm_order: false,
            is_tuned: self.added.is_some(),
        }
    }

    fn criterion(&self, tally: &Tally) -> Criterion {
        let delta = self.goal.delta;
        match self.threshold {
            Some(threshold) => Criterion::Ratio { delta, threshold },
            None => Criterion::Evidence(self.terms(tally)),
        }
    }

    #[inline]
    fn is_wide(&self) -> bool {
        is_wide(self.goal.rank) && self.threshold.is_none()
    }

    /// Rebuilds a cache that another release saved.
    #[inline]
    fn begin_if_lost(&mut self, tally: &Tally, rng: &mut SearchRng) {
        if !(self.narrow.0.has_begun(tally) || self.is_wide() && self.wide.1.has_begun(tally)) {
            self.begin(tally, rng);
        }
    }
}

impl<const IS_DOOR: bool> Parts for TopTwoParts<IS_DOOR> {
    const ACCEPTS_CHANGES: bool = IS_DOOR;

    fn guarantee(&self) -> Option<Guarantee> {
        Some(self.goal)
    }

    fn is_heuristic(&self) -> bool {
        self.threshold == Some(Threshold::Heuristic)
    }

    fn add_arms(&mut self, count: usize) -> bool {
        self.added = self.added.map(|added| added.saturating_add(count));
        self.added.is_some()
    }

    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        if self.is_wide() {
            self.criterion(tally).check(tally)
        } else {
            self.narrow.0.prepare(self.criterion(tally), tally)
        }
    }

    #[inline(never)]
    fn begin(&mut self, tally: &Tally, rng: &mut SearchRng) {
        if self.is_wide() {
            self.wide.0.begin();
            self.wide.1.begin(self.terms(tally), tally, rng);
        } else {
            self.narrow.0.begin(self.criterion(tally), tally);
            let (board, sampler) = &mut self.narrow;
            sampler.begin(board, tally, rng);
        }
    }

    #[inline]
    fn choose(&mut self, tally: &Tally, most: u64, rng: &mut SearchRng) -> Option<Choice> {
        self.begin_if_lost(tally, rng);
        if self.is_wide() {
            return self.wide.1.choose(tally, most);
        }
        let (board, sampler) = &mut self.narrow;
        board.next_pull(sampler, tally, most)
    }

    #[inline]
    fn observe(&mut self, arm: usize, tally: &Tally, rng: &mut SearchRng) {
        self.begin_if_lost(tally, rng);
        if self.is_wide() {
            return self.wide.1.observe(arm, tally);
        }
        let (board, sampler) = &mut self.narrow;
        board.observe(sampler, arm, tally);
    }

    #[inline]
    fn check(&mut self, _: usize, tally: &Tally) -> Option<&[usize]> {
        if self.is_wide() {
            self.wide.0.check(self.terms(tally), tally)
        } else {
            self.narrow.0.verdict()
        }
    }

    fn review(&mut self, tally: &Tally) -> Option<&[usize]> {
        if !self.is_wide() {
            let (board, sampler) = &mut self.narrow;
            board.examine_in_order(sampler, tally);
        }
        self.check(0, tally)
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        if self.is_wide() {
            self.criterion(tally).check(tally)?;
            return self.wide.1.validate(tally);
        }
        let (board, sampler) = &self.narrow;
        board.validate(self.criterion(tally), tally)?;
        sampler.validate(board, tally)
    }
}
