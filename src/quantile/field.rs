//! The arms of a run, their rewards, and how they rank.

use crate::algorithm::Goal;
use crate::blocks::Status;
use crate::error::{Result, require_intact};
use crate::instance::Setting;
use crate::numeric::lot;
use crate::outcome::Question;
use crate::record::{Estimate, MOST_PER_ROUND, Samples, Series};
use crate::stats::Summary;

/// Cheap arms get several pulls a round only if the limit allows this many such rounds.
const LEAST_UNEVEN_ROUNDS: f64 = 16.0;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Entry {
    pub totals: Summary,
    pub status: Status,
}

/// The facts of a run. Higher rewards are better.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Field {
    pub setting: Setting,
    pub goal: Goal,
    /// Empty if every pull costs 1.
    pub costs: Vec<f64>,
    pub seed: u64,
    pub entries: Vec<Entry>,
    pub samples: Samples,
}

impl Field {
    pub(super) fn new(goal: Goal, costs: &[f64], setting: Setting, seed: u64) -> Self {
        // A comparison costs least with pulls in inverse proportion to the roots of their costs.
        let dearest = costs.iter().copied().fold(0.0, f64::max);
        let pulls =
            |cost: f64| -> f64 { (dearest / cost).sqrt().round().min(MOST_PER_ROUND as f64) };
        let round: f64 = costs.iter().map(|&cost| cost * pulls(cost)).sum();
        let is_uneven = goal.least_share == 0.0
            && !matches!(goal.question, Question::BetterThan { .. })
            && round * LEAST_UNEVEN_ROUNDS <= goal.limit as f64;
        let series = |arm: usize| -> Series {
            let cost = costs.get(arm).filter(|_| is_uneven);
            Series::new(cost.map_or(1, |&cost| pulls(cost) as usize))
        };
        Self {
            setting,
            goal,
            costs: costs.to_vec(),
            seed,
            entries: vec![Entry::default(); setting.arms()],
            samples: Samples {
                arms: (0..setting.arms()).map(series).collect(),
                finished: 0,
            },
        }
    }

    /// Takes on the new arms of `setting`.
    pub(super) fn grow(&mut self, setting: Setting) {
        self.setting = setting;
        self.entries.resize(setting.arms(), Entry::default());
        self.samples.arms.resize(setting.arms(), Series::new(1));
    }

    pub(super) fn is_in_play(&self, arm: usize) -> bool {
        (self.entries.get(arm)).is_some_and(|entry| entry.status != Status::Retired)
    }

    pub(super) fn is_available(&self, arm: usize) -> bool {
        (self.entries.get(arm)).is_some_and(|entry| entry.status == Status::Available)
    }

    pub(super) fn in_play(&self) -> impl Iterator<Item = usize> {
        (0..self.entries.len()).filter(|&arm| self.is_in_play(arm))
    }

    pub(super) fn cost(&self, arm: usize) -> f64 {
        self.costs.get(arm).copied().unwrap_or(1.0)
    }

    pub(super) fn per_round(&self, arm: usize) -> usize {
        self.samples.arms[arm].per_round()
    }

    /// What it costs for `arm` to take part in a round.
    pub(super) fn stake(&self, arm: usize) -> f64 {
        self.cost(arm) * self.per_round(arm) as f64
    }

    pub(super) fn control(&self) -> Option<usize> {
        match self.goal.question {
            Question::BetterThanArm { control, .. } => Some(control),
            _ => None,
        }
    }

    /// With no more arms than this, there is nothing to ask.
    pub(super) fn fewest_arms(&self) -> usize {
        match self.goal.question {
            Question::Best => self.goal.top,
            Question::BetterThan { .. } => 0,
            Question::BetterThanArm { .. } => 1,
        }
    }

    pub(super) fn estimates(&self) -> Vec<Estimate> {
        // The arm that is still being pulled, and has been for longest, shares the most rounds.
        let seniority = |&arm: &usize| -> (u32, usize) {
            let (series, finished) = (&self.samples.arms[arm], self.samples.finished);
            (
                series.end().min(finished),
                series.pulls_in(finished) / series.per_round(),
            )
        };
        let anchor = match self.goal.question {
            _ if self.setting.is_stationary() => None,
            Question::Best => self.in_play().max_by_key(seniority),
            _ => self.control(),
        };
        self.samples.estimates(self.setting, anchor)
    }

    /// The arms in play, best first, with ties broken by lot.
    pub(super) fn ranking(&self, estimates: &[Estimate]) -> Vec<usize> {
        let score = |arm: usize| -> f64 { estimates[arm].smoothed.max(f64::MIN) + 0.0 };
        let lot = |arm: usize| -> u64 { lot(!self.seed, arm as u64) };
        let mut ranking: Vec<usize> = self.in_play().collect();
        ranking.sort_unstable_by(|&a, &b| {
            score(b)
                .total_cmp(&score(a))
                .then_with(|| lot(a).cmp(&lot(b)))
        });
        ranking
    }

    /// What an arm has to beat, unless it is the other arms.
    pub(super) fn bar(&self, estimates: &[Estimate]) -> Option<f64> {
        match self.goal.question {
            Question::Best => None,
            Question::BetterThan { value } => Some(self.setting.problem().orient_value(value)),
            Question::BetterThanArm { control, margin } => {
                Some(estimates[control].quantile + margin)
            }
        }
    }

    pub(super) fn validate(&self, setting: Setting) -> Result<()> {
        let arms = setting.arms();
        let fits = self.setting == setting
            && (self.entries.len(), self.samples.arms.len()) == (arms, arms);
        require_intact(fits, "the rewards are for another problem")?;
        self.goal.validate(setting, &self.costs)?;
        self.samples.validate(arms)?;
        let is_possible = |(entry, series): (&Entry, &Series)| -> bool {
            entry.totals.is_intact() && entry.totals.count() <= series.pulls() as u64
        };
        let possible = self.entries.iter().zip(&self.samples.arms).all(is_possible)
            && self.in_play().count() >= self.goal.top
            && self
                .control()
                .is_none_or(|control| self.is_in_play(control));
        require_intact(possible, "an arm's totals are impossible")
    }
}
