//! The pair tests that a challenger may have to pass.

use crate::confidence::{Demands, PairTest, RewardModel};
use crate::error::Result;
use crate::outcome::Guarantee;
use crate::strategy::Tally;
use crate::strategy::stopping::{RatioTest, Threshold};

/// Who needs a reward model, in an error.
const EVIDENCE_USER: &str = "stopping on evidence";
const RATIO_USER: &str = "TopTwo";

/// The nats that a sampler takes a separate stopping rule to need.
const TYPICAL_LEVEL: f64 = 10.0;

/// Which pair test to use, and at what risk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Criterion {
    /// No challenger ever passes.
    None,
    Evidence(EvidenceTerms),
    Ratio {
        delta: f64,
        threshold: Threshold,
    },
}

/// Which form of the evidence rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct EvidenceTerms {
    pub delta: f64,
    pub per_arm_order: bool,
    /// Whether the stakes suit the tolerance.
    pub is_tuned: bool,
}

impl EvidenceTerms {
    pub(crate) fn test(self, tally: &Tally) -> Result<PairTest> {
        let model = tally.setting().require_model(EVIDENCE_USER)?;
        let test = PairTest::new(
            model,
            self.delta,
            tally.arms(),
            tally.top(),
            self.per_arm_order,
        );
        Ok(if self.is_tuned {
            test.tuned_for(tally.epsilon())
        } else {
            test
        })
    }
}

impl Criterion {
    /// Checks that the setting suits the test.
    pub(crate) fn check(self, tally: &Tally) -> Result<()> {
        let setting = tally.setting();
        match self {
            Self::None => Ok(()),
            Self::Evidence(_) => setting.require_model(EVIDENCE_USER).map(drop),
            Self::Ratio { .. } => setting.require_sigma(RATIO_USER).map(drop),
        }
    }
}

/// A [`Criterion`], worked out for one setting.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Hurdle {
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

impl Default for Hurdle {
    fn default() -> Self {
        Self {
            model: RewardModel::Gaussian,
            epsilon: 0.0,
            demands: Demands::even(TYPICAL_LEVEL),
            test: Test::Never,
        }
    }
}

impl Hurdle {
    pub(super) fn new(criterion: Criterion, tally: &Tally) -> Result<Self> {
        let (setting, epsilon, rank) = (tally.setting(), tally.epsilon(), tally.top());
        let mut hurdle = Self {
            epsilon,
            ..Self::default()
        };
        hurdle.model = setting.model().unwrap_or(hurdle.model);
        match criterion {
            Criterion::None => {}
            Criterion::Evidence(terms) => {
                let test = terms.test(tally)?;
                (hurdle.demands, hurdle.test) = (test.demands, Test::Evidence(test));
            }
            Criterion::Ratio { delta, threshold } => {
                let goal = Guarantee::top(rank, delta, epsilon);
                hurdle.test = Test::Ratio(RatioTest::new(threshold, goal, setting, RATIO_USER)?);
                // The ratio treats rewards in a range as if they were at its ends.
                if let Some((low, high)) = hurdle.model.range() {
                    hurdle.model = RewardModel::TwoValued { low, high };
                }
            }
        }
        Ok(hurdle)
    }

    #[inline]
    pub(super) fn has_test(&self) -> bool {
        !matches!(self.test, Test::Never)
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
