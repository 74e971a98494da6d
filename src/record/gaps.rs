//! What a history proves about the gaps between its arms, at any time and under drift.

use super::history::History;
use super::intervals::widest_gap;
use super::reading::Reading;
use crate::confidence::{Interval, RewardModel};
use crate::error::{Result, check_arm, check_delta, require_intact};
use crate::instance::Setting;

/// Pairs are tested one by one while there are at most this many for each arm.
const PAIRS_PER_ARM: usize = 8;

/// Arms that are proved not to be among the best, with no slack.
///
/// A search drops a poor arm on few pulls, against whichever arms led at the time. The history may
/// then say little about that arm and the final leader.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Beaten {
    /// In order.
    pub arms: Vec<usize>,
    /// The chance that one of the best is ever among them.
    pub delta: f64,
}

impl Beaten {
    pub(super) fn validate(&self, arms: usize) -> Result<()> {
        let holds = self.arms.is_sorted_by(|a, b| a < b)
            && self
                .arms
                .last()
                .is_none_or(|&arm| arm < arms && self.delta > 0.0);
        require_intact(holds, "the beaten arms are impossible")
    }

    /// The `challengers` that may still be among the best, for a claim at `delta`.
    fn survivors(&self, challengers: &[usize], delta: f64) -> Vec<usize> {
        let stands =
            |arm: &usize| -> bool { self.delta > delta || self.arms.binary_search(arm).is_err() };
        challengers.iter().copied().filter(stands).collect()
    }
}

impl History {
    /// [`Reading::gap`], with its arguments checked.
    pub(crate) fn gap(&self, setting: Setting, a: usize, b: usize, delta: f64) -> Result<Interval> {
        let model = check_pair(setting, a, b, delta, "`gap`")?;
        Ok(self.reading(setting, model).gap(a, b, delta))
    }

    /// [`Reading::lift`], with its arguments checked.
    pub(crate) fn lift(
        &self,
        setting: Setting,
        a: usize,
        b: usize,
        delta: f64,
    ) -> Result<Interval> {
        let model = check_pair(setting, a, b, delta, "`lift`")?;
        self.reading(setting, model).lift(a, b, delta)
    }

    /// The least epsilon for which no challenger is more than epsilon better than a leader
    /// throughout. Arms that are in neither list count as retired. If any is `beaten`, the two
    /// chances of error add.
    pub(crate) fn least_epsilon(
        &self,
        setting: Setting,
        leaders: &[usize],
        challengers: &[usize],
        beaten: &Beaten,
        delta: f64,
    ) -> Result<f64> {
        let (model, arms) = (
            setting.require_model("a certified epsilon")?,
            setting.arms(),
        );
        let level = -check_delta(delta)?.ln();
        let mut named = leaders.iter().chain(challengers);
        named.try_for_each(|&arm| check_arm(arm, arms).map(drop))?;
        let survivors = beaten.survivors(challengers, delta);
        if leaders.len().saturating_mul(survivors.len()) > PAIRS_PER_ARM * arms {
            let level = level + (2.0 * arms as f64).ln();
            let epsilon = self.crowd_epsilon(setting, model, leaders, &survivors, level);
            return Ok(epsilon.clamp(0.0, widest_gap(model)));
        }
        // After a retirement, which arms are the best of the rest may depend on the rewards.
        let claims = if leaders.len() + challengers.len() < arms {
            arms as f64 * (arms - 1) as f64
        } else {
            leaders.len() as f64 * challengers.len() as f64
        };
        let reading = self.reading(setting, model);
        let (level, mut epsilon) = (level + claims.ln(), 0.0f64);
        for &leader in leaders {
            for &challenger in &survivors {
                let bound = reading.least_gap(leader, challenger, level);
                epsilon = epsilon.max(0.0 - bound);
                if epsilon >= widest_gap(model) {
                    return Ok(widest_gap(model));
                }
            }
        }
        Ok(epsilon)
    }

    /// The history as it stands, with nothing rounded or unknown.
    pub(crate) fn reading(&self, setting: Setting, model: RewardModel) -> Reading<'_> {
        Reading {
            setting,
            model,
            lowest: self,
            highest: None,
        }
    }
}

/// The model, for a call named `user` that compares two arms.
pub(crate) fn check_pair(
    setting: Setting,
    a: usize,
    b: usize,
    delta: f64,
    user: &'static str,
) -> Result<RewardModel> {
    check_arm(a, setting.arms())?;
    check_arm(b, setting.arms())?;
    check_delta(delta)?;
    setting.require_model(user)
}
