//! The state machine that runs any strategy.

use super::sampling::RoundRobin;
use super::{Choice, Recommendation, SamplingPolicy, StoppingRule, Tally};
use crate::algorithm::{Pull, Search, SearchRng, Step};
use crate::error::{Result, check_budget_for, require_intact};
use crate::instance::Setting;
use crate::outcome::{Report, Standing, StopReason};
use crate::stats::Summary;
use rand::SeedableRng;

/// One run of a [`Strategy`](super::Strategy) or a [`BudgetStrategy`](super::BudgetStrategy).
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct StrategySearch<P, S, R> {
    policy: P,
    rule: Option<S>,
    recommendation: R,
    tally: Tally,
    rng: SearchRng,
    /// The arms in play that still lack their warm-up rewards.
    cold_arms: usize,
    warm_up_turns: RoundRobin,
    /// The arms settled on; empty until then.
    verdict: Vec<usize>,
}

impl<P: SamplingPolicy, S: StoppingRule<P>, R: Recommendation> StrategySearch<P, S, R> {
    pub(super) fn start(
        (policy, rule, recommendation): (P, Option<S>, R),
        limit: u64,
        setting: Setting,
        seed: u64,
    ) -> Result<Self> {
        let tally = Tally::new(setting, limit, rule.as_ref().map(S::guarantee));
        let mut search = Self {
            policy,
            rule,
            recommendation,
            tally,
            rng: SearchRng::seed_from_u64(seed),
            cold_arms: 0,
            warm_up_turns: RoundRobin::new(),
            verdict: Vec::new(),
        };
        search.restart(setting, seed).map(|()| search)
    }

    fn top(&self) -> usize {
        self.rule.as_ref().map_or(1, |rule| rule.guarantee().rank)
    }

    fn warm_up(&self) -> u64 {
        self.policy.warm_up().max(1)
    }

    fn count_cold_arms(&self) -> usize {
        let is_cold = |&&arm: &&usize| -> bool { self.tally.rewards(arm).count() < self.warm_up() };
        self.tally.active().iter().filter(is_cold).count()
    }

    /// Takes stock at the start, at the end of the warm-up, and when an arm is retired.
    fn regroup(&mut self) {
        self.cold_arms = self.count_cold_arms();
        if self.tally.active().len() <= self.top() {
            self.verdict.extend_from_slice(self.tally.active());
        } else if self.cold_arms == 0 {
            self.policy.begin(&self.tally, &mut self.rng);
            if let Some(rule) = &mut self.rule {
                rule.begin(&self.tally);
            }
        }
    }

    fn is_spent(&self) -> bool {
        self.tally.total_told() == self.tally.limit()
    }
}

impl<P: SamplingPolicy, S: StoppingRule<P>, R: Recommendation> Search for StrategySearch<P, S, R> {
    #[inline]
    fn ask(&mut self, most: u64) -> Step {
        if !self.verdict.is_empty() {
            return Step::Done;
        }
        let most = most.min(self.tally.limit() - self.tally.total_asked());
        if most == 0 {
            return if self.is_spent() {
                Step::Done
            } else {
                Step::Wait
            };
        }
        let choice = if self.cold_arms > 0 {
            self.warm_up_turns.next_of(self.tally.active())
        } else {
            self.policy.choose(&self.tally, most, &mut self.rng)
        };
        let Some(Choice { arm, count }) = choice.filter(|choice| self.tally.is_active(choice.arm))
        else {
            return Step::Wait;
        };
        let count = count.min(most).max(1);
        self.tally.record_ask(arm, count);
        Step::Pull(Pull {
            arm,
            count,
            slot: 0,
        })
    }

    #[inline]
    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        let arm = pull.arm;
        if !self.tally.record_tell(pull, rewards)
            || !self.verdict.is_empty()
            || !self.tally.is_active(arm)
        {
            return;
        }
        if self.cold_arms == 0 {
            self.policy.observe(arm, &self.tally, &mut self.rng);
        } else {
            let count = self.tally.rewards(arm).count();
            let warmed = (count - rewards.count() + 1..=count).contains(&self.warm_up());
            self.cold_arms -= usize::from(warmed);
            if self.cold_arms > 0 {
                return;
            }
            self.regroup();
        }
        if let Some(rule) = &mut self.rule
            && let Some(certified) = rule.check(arm, &self.tally, &self.policy)
        {
            self.verdict.extend_from_slice(certified);
        }
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        if !self.verdict.is_empty() {
            return 0;
        }
        let spare = self.tally.active().len().saturating_sub(self.top());
        let arms = &arms[..arms.len().min(spare)];
        self.tally.retire(arms);
        self.regroup();
        arms.len()
    }

    fn report(&self, report: &mut Report) {
        let standing = |arm: usize| -> Standing {
            Standing {
                rewards: *self.tally.rewards(arm),
                merit: 0.0,
            }
        };
        report
            .standings
            .extend((0..self.tally.arms()).map(standing));
        self.recommendation
            .rank(&self.tally, &mut self.rng.clone(), &mut report.standings);
        for (arm, standing) in report.standings.iter_mut().enumerate() {
            standing.merit = match (self.tally.is_active(arm), standing.merit.is_nan()) {
                (false, _) => Standing::RETIRED,
                (true, true) => f64::MIN,
                (true, false) => standing.merit.clamp(f64::MIN, f64::MAX),
            };
        }
        for (arms, merit) in [
            (self.policy.dropped(), f64::MIN),
            (&self.verdict, f64::INFINITY),
        ] {
            for &arm in arms.iter().filter(|&&arm| self.tally.is_active(arm)) {
                report.standings[arm].merit = merit;
            }
        }
        report.top = self.top();
        report.goal = self.rule.as_ref().map(S::guarantee);
        report.heuristic = self.rule.as_ref().is_some_and(S::is_heuristic);
        report.stop = match (&self.rule, !self.verdict.is_empty(), self.is_spent()) {
            (_, false, false) => StopReason::Running,
            (None, _, _) => StopReason::Completed,
            (Some(_), true, _) => StopReason::Certified,
            (Some(_), false, true) => StopReason::PullCap,
        };
    }

    fn is_done(&self) -> bool {
        !self.verdict.is_empty() || self.is_spent()
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        let arms = setting.arms();
        if let Some(rule) = &self.rule {
            rule.guarantee().validate(arms)?;
        }
        check_budget_for(self.tally.limit(), arms, self.top())?;
        self.rng = SearchRng::seed_from_u64(seed);
        self.tally.reset(setting, &mut self.rng);
        self.policy.prepare(&self.tally)?;
        if let Some(rule) = &mut self.rule {
            rule.prepare(&self.tally)?;
        }
        self.warm_up_turns = RoundRobin::new();
        self.verdict.clear();
        self.verdict.reserve(self.top());
        self.regroup();
        Ok(())
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        self.tally.validate(setting, outstanding)?;
        if let Some(rule) = &self.rule {
            rule.guarantee().validate(setting.arms())?;
        }
        require_intact(self.tally.top() == self.top(), "the goal is misrecorded")?;
        if !self.verdict.is_empty() {
            let in_play = self.verdict.iter().all(|&arm| self.tally.is_active(arm));
            return require_intact(
                in_play && self.verdict.len() == self.top(),
                "the verdict is impossible",
            );
        }
        require_intact(
            self.tally.active().len() > self.top(),
            "too few arms are in play",
        )?;
        require_intact(
            self.cold_arms == self.count_cold_arms(),
            "the warm-up is miscounted",
        )?;
        if self.cold_arms > 0 {
            // Nothing is built yet, so only the parameters can be wrong.
            let (mut policy, mut rule) = (self.policy.clone(), self.rule.clone());
            policy.prepare(&self.tally)?;
            return rule
                .as_mut()
                .map_or(Ok(()), |rule| rule.prepare(&self.tally));
        }
        self.policy.validate(&self.tally)?;
        self.rule
            .as_ref()
            .map_or(Ok(()), |rule| rule.validate(&self.tally))
    }
}
