//! The pair tests that a contest can be judged by.

use crate::confidence::{Demands, PairTest, RewardModel};
use crate::error::{Result, require};
use crate::outcome::Guarantee;
use crate::strategy::Tally;
use crate::strategy::stopping::{RatioTest, Threshold};

/// Which pair test to use, and at what risk.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Standard {
    /// No challenger ever passes.
    #[default]
    Unjudged,
    Evidence {
        delta: f64,
        per_arm_order: bool,
    },
    Ratio {
        delta: f64,
        threshold: Threshold,
    },
}

/// A [`Standard`], worked out for one setting.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Judge {
    /// The model under which the test measures distances.
    pub(super) model: RewardModel,
    pub(super) epsilon: f64,
    pub(super) demands: Demands,
    test: Test,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Test {
    Never,
    Evidence(PairTest),
    Ratio(RatioTest),
}

impl Default for Judge {
    fn default() -> Self {
        Self {
            model: RewardModel::Gaussian,
            epsilon: 0.0,
            demands: Demands::even(10.0),
            test: Test::Never,
        }
    }
}

impl Judge {
    pub(super) fn new(standard: Standard, tally: &Tally) -> Result<Self> {
        let (setting, epsilon, rank) = (tally.setting(), tally.epsilon(), tally.top());
        let mut judge = Self {
            epsilon,
            ..Self::default()
        };
        judge.model = setting.model().unwrap_or(judge.model);
        match standard {
            Standard::Unjudged => {}
            Standard::Evidence {
                delta,
                per_arm_order,
            } => {
                // A confidence given in place of delta would certify nearly anything.
                let range = "at most 0.5 (it is the chance of an error: 0.05 for 95% confidence)";
                require("delta", delta, delta <= 0.5, range)?;
                let model = setting.require_model("stopping on evidence")?;
                let test = PairTest::new(model, delta, setting.arms(), rank, per_arm_order);
                (judge.demands, judge.test) = (test.demands, Test::Evidence(test));
            }
            Standard::Ratio { delta, threshold } => {
                let goal = Guarantee::top(rank, delta, epsilon);
                judge.test = Test::Ratio(RatioTest::new(threshold, goal, setting, "TopTwo")?);
                // The ratio treats rewards in a range as if they were at its ends.
                if let Some((low, high)) = judge.model.range() {
                    judge.model = RewardModel::TwoValued { low, high };
                }
            }
        }
        Ok(judge)
    }

    /// Keeps the demands up with a threshold that grows.
    pub(super) fn update(&mut self, tally: &Tally, leader: usize) {
        if let Test::Ratio(test) = &self.test {
            let total = tally.total_told() as f64;
            let typical = total / tally.arms() as f64;
            let level = test.level(tally.rewards(leader).weight(), typical.max(1.0), total);
            self.demands = Demands::even(level);
        }
    }

    /// Zero or more only if the pair passes. Below zero, about how many nats are missing.
    pub(super) fn margin(&self, leader: usize, challenger: usize, tally: &Tally) -> f64 {
        let (leader, challenger) = (tally.rewards(leader), tally.rewards(challenger));
        match &self.test {
            Test::Never => f64::NEG_INFINITY,
            Test::Evidence(test) => test.margin(leader, challenger, self.epsilon),
            Test::Ratio(test) => {
                let level = test.level(
                    leader.weight(),
                    challenger.weight(),
                    tally.total_told() as f64,
                );
                test.statistic(leader, challenger) - level
            }
        }
    }
}
