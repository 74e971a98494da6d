//! Putting the parts together into an algorithm.

use super::{
    BestMean, Composed, Engine, NoRule, Recommendation, SamplingPolicy, StoppingRule,
    StrategySearch,
};
use crate::algorithm::{
    Algorithm, DEFAULT_MAX_PULLS, FixedBudgetAlgo, FixedConfidenceAlgo, inherent_run,
};
use crate::error::Result;
use crate::instance::Setting;
use crate::outcome::Guarantee;

/// A fixed-confidence algorithm: `policy` samples until `rule` certifies.
///
/// It has the guarantee of its rule. The [module](super) has an example.
#[derive(Clone, Copy, Debug)]
pub struct Strategy<P, S, R = BestMean> {
    policy: P,
    rule: S,
    recommendation: R,
    max_pulls: u64,
}

impl<P: SamplingPolicy, S: StoppingRule<P>> Strategy<P, S> {
    /// Until there is a certificate, it recommends the best sample mean.
    pub fn new(policy: P, rule: S) -> Self {
        Self {
            policy,
            rule,
            recommendation: BestMean,
            max_pulls: DEFAULT_MAX_PULLS,
        }
    }
}

impl<P: SamplingPolicy, S: StoppingRule<P>, R: Recommendation> Strategy<P, S, R> {
    /// Ranks the arms that are not certified by `recommendation`.
    pub fn recommend<T: Recommendation>(self, recommendation: T) -> Strategy<P, S, T> {
        let Self {
            policy,
            rule,
            max_pulls,
            ..
        } = self;
        Strategy {
            policy,
            rule,
            recommendation,
            max_pulls,
        }
    }

    /// Gives up, without a certificate, after this many pulls in place of [`DEFAULT_MAX_PULLS`].
    #[must_use]
    pub fn max_pulls(self, max_pulls: u64) -> Self {
        Self { max_pulls, ..self }
    }

    inherent_run!(Modelled);
}

impl<P: SamplingPolicy, S: StoppingRule<P>, R: Recommendation> Algorithm for Strategy<P, S, R> {
    type Search = StrategySearch<P, S, R>;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        let Self {
            policy,
            rule,
            recommendation,
            max_pulls,
        } = self.clone();
        let rule = Some(rule);
        let parts = Composed {
            policy,
            rule,
            recommendation,
        };
        Engine::new(parts, max_pulls, setting, seed)
    }
}

impl<P: SamplingPolicy, S: StoppingRule<P>, R: Recommendation> FixedConfidenceAlgo
    for Strategy<P, S, R>
{
    fn guarantee(&self) -> Guarantee {
        self.rule.guarantee()
    }
}

/// A fixed-budget algorithm: `policy` spends the budget, and `recommendation` picks the arm.
///
/// It never exceeds the budget, and certifies nothing.
#[derive(Clone, Copy, Debug)]
pub struct BudgetStrategy<P, R> {
    policy: P,
    recommendation: R,
    budget: u64,
}

impl<P: SamplingPolicy, R: Recommendation> BudgetStrategy<P, R> {
    /// The budget has to allow one pull of every arm.
    pub fn new(policy: P, recommendation: R, budget: u64) -> Self {
        Self {
            policy,
            recommendation,
            budget,
        }
    }

    inherent_run!(Instance);
}

impl<P: SamplingPolicy, R: Recommendation> Algorithm for BudgetStrategy<P, R> {
    type Search = StrategySearch<P, NoRule, R>;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        let Self {
            policy,
            recommendation,
            budget,
        } = self.clone();
        let parts = Composed {
            policy,
            rule: None,
            recommendation,
        };
        Engine::new(parts, budget, setting, seed)
    }
}

impl<P: SamplingPolicy, R: Recommendation> FixedBudgetAlgo for BudgetStrategy<P, R> {
    fn budget(&self) -> u64 {
        self.budget
    }
}
