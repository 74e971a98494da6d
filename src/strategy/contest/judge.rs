//! The pair tests that a contest can be judged by.

use crate::confidence::{Demands, PairTest, RewardModel};
use crate::error::Result;
use crate::instance::Setting;
use crate::outcome::Guarantee;
use crate::strategy::Tally;

/// Which pair test to use.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Standard {
    /// No challenger ever passes.
    Unjudged,
    Evidence { per_arm_order: bool },
    Published,
    Heuristic,
}

/// A [`Standard`], worked out for one setting.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Judge {
    /// The model under which the test measures distances.
    pub(super) model: RewardModel,
    pub(super) demands: Demands,
    test: Test,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Test {
    Never,
    Evidence(PairTest),
}

impl Default for Judge {
    fn default() -> Self {
        Self { model: RewardModel::Gaussian, demands: Demands::even(10.0), test: Test::Never }
    }
}

impl Judge {
    pub(super) fn new(standard: Standard, goal: Guarantee, setting: Setting) -> Result<Self> {
        Ok(match standard {
            Standard::Evidence { per_arm_order } => {
                let model = setting.require_model("the evidence rule")?;
                let test = PairTest::new(model, goal.delta, setting.arms(), goal.rank, per_arm_order);
                Self { model, demands: test.demands, test: Test::Evidence(test) }
            }
            _ => Self { model: setting.model().unwrap_or(RewardModel::Gaussian), ..Self::default() },
        })
    }

    pub(super) fn update(&mut self, _tally: &Tally, _leader: usize) {}

    /// Zero or more only if the pair passes. Below zero, about how many nats are missing.
    pub(super) fn margin(&self, leader: usize, challenger: usize, epsilon: f64, tally: &Tally) -> f64 {
        let (leader, challenger) = (tally.rewards(leader), tally.rewards(challenger));
        match &self.test {
            Test::Never => f64::NEG_INFINITY,
            Test::Evidence(test) => test.margin(leader, challenger, epsilon),
        }
    }
}
