//! The state machine that runs any strategy.

use super::sampling::RoundRobin;
use super::{Choice, Composed, Parts, Tally};
use crate::algorithm::{Change, Pull, Search, SearchRng, Step};
use crate::error::{Error, Result, check_budget_for, require_intact};
use crate::instance::Setting;
use crate::outcome::{Guarantee, Report, Standing, StopReason};
use crate::stats::Summary;
use rand::SeedableRng;

/// One run of a [`Strategy`](super::Strategy) or a [`BudgetStrategy`](super::BudgetStrategy).
pub type StrategySearch<P, S, R> = Engine<Composed<P, S, R>>;

/// Keeps the tally, the warm-up, the limit and the verdict, and leaves the rest to its parts.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Engine<T> {
    parts: T,
    tally: Tally,
    rng: SearchRng,
    /// The arms in play that still lack their warm-up rewards.
    cold_arms: usize,
    warm_up_turns: RoundRobin,
    /// The arms settled on; empty until then.
    verdict: Vec<usize>,
}

impl<T: Parts> Engine<T> {
    /// A run of `parts`, whose budget or cap is `limit`.
    pub(crate) fn new(parts: T, limit: u64, setting: Setting, seed: u64) -> Result<Self> {
        let mut search = Self {
            tally: Tally::new(setting, limit, parts.guarantee()),
            parts,
            rng: SearchRng::seed_from_u64(seed),
            cold_arms: 0,
            warm_up_turns: RoundRobin::new(),
            verdict: Vec::new(),
        };
        search.restart(setting, seed).map(|()| search)
    }

    /// What the run set out to certify, before any retirement.
    pub(crate) fn goal(&self) -> Option<Guarantee> {
        self.parts.guarantee()
    }

    /// The budget or the cap.
    #[cfg(feature = "serde")]
    pub(crate) fn limit(&self) -> u64 {
        self.tally.limit()
    }

    /// What a certificate would prove now, if anything.
    fn promise(&self) -> Option<Guarantee> {
        let retirements = if self.parts.survives_retirements() {
            0
        } else {
            self.tally.late_retirements()
        };
        Some(Guarantee {
            retired: self.tally.arms() - self.tally.active().len(),
            ..self.goal()?.after_retiring(retirements)?
        })
    }

    fn count_cold_arms(&self) -> usize {
        let warm_up = self.parts.warm_up();
        let is_cold = |&&arm: &&usize| -> bool { self.tally.rewards(arm).count() < warm_up };
        self.tally.active().iter().filter(is_cold).count()
    }

    /// Takes stock at the start, at the end of the warm-up, and when the arms change.
    fn regroup(&mut self) {
        self.cold_arms = self.count_cold_arms();
        if self.tally.active().len() <= self.tally.top() {
            self.verdict.extend_from_slice(self.tally.active());
        } else if self.cold_arms == 0 {
            self.parts.begin(&self.tally, &mut self.rng);
        }
    }

    /// While an arm is paused the warm-up may not end, so then no arm gets more than it needs.
    fn next_to_warm_up(&mut self) -> Option<Choice> {
        let (tally, warm_up) = (&self.tally, self.parts.warm_up());
        let is_wanted = |&arm: &usize| -> bool {
            !tally.has_paused() || tally.is_available(arm) && tally.asked(arm) < warm_up
        };
        // The rest of this round, and all of the next.
        (0..2 * tally.active().len())
            .filter_map(|_| (self.warm_up_turns).next_of(tally.active(), tally, &mut self.rng))
            .find(is_wanted)
            .map(Choice::once)
    }

    fn is_spent(&self) -> bool {
        self.tally.total_told() == self.tally.limit()
    }
}

impl<T: Parts> Search for Engine<T> {
    // A call on every pull would add a third to its time, and several loops ask and tell.
    #[inline(always)]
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
            self.next_to_warm_up()
        } else {
            self.parts.choose(&self.tally, most, &mut self.rng)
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

    #[inline(always)]
    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        let arm = pull.arm;
        if !self.tally.record_tell(pull, rewards, T::ACCEPTS_CHANGES)
            || !self.verdict.is_empty()
            || !self.tally.is_active(arm)
        {
            return;
        }
        if self.cold_arms == 0 {
            self.parts.observe(arm, &self.tally, &mut self.rng);
        } else {
            let count = self.tally.rewards(arm).count();
            let warmed = (count - rewards.count() + 1..=count).contains(&self.parts.warm_up());
            self.cold_arms -= usize::from(warmed);
            if self.cold_arms > 0 {
                return;
            }
            self.regroup();
        }
        if let Some(certified) = self.parts.check(arm, &self.tally) {
            self.verdict.extend_from_slice(certified);
        }
    }

    fn is_next_pull_needed(&self) -> bool {
        if self.cold_arms > 0 {
            return self.tally.total_asked() < self.tally.active().len() as u64;
        }
        self.parts.is_next_pull_needed(&self.tally)
    }

    fn withdraw(&mut self, pull: Pull) -> bool {
        T::ACCEPTS_CHANGES
            && self
                .tally
                .record_tell(pull, &Summary::EMPTY, T::ACCEPTS_CHANGES)
    }

    fn change(&mut self, change: Change<'_>) -> Result<()> {
        let refuse = |user: &'static str, what: &'static str| -> Result<()> {
            Err(Error::Unsupported { user, what })
        };
        match change {
            _ if !T::ACCEPTS_CHANGES => return refuse("this algorithm", change.refusal()),
            Change::Extend(pulls) => return self.tally.extend(pulls),
            Change::Pause(arm) => self.tally.set_paused(arm, true),
            Change::Resume(arm) => self.tally.set_paused(arm, false),
            Change::EarlierTotals(totals) => self.tally.add_earlier(totals)?,
            Change::AddArms(count) => {
                let arms = self.tally.arms().saturating_add(count);
                let setting = self.tally.setting().problem().with_arms(arms).setting()?;
                if !self.parts.add_arms(count) {
                    return refuse(
                        "a study saved by release 0.1",
                        "new arms: start a new study",
                    );
                }
                self.tally.grow(setting, &mut self.rng);
                self.verdict.clear();
                self.warm_up_turns = RoundRobin::new();
            }
            Change::EarlierScores(_) => return refuse("a study of independent pulls", "scores"),
            Change::AddPricedArms { .. } | Change::EndCycle => {
                return refuse("this algorithm", change.refusal());
            }
        }
        if self.verdict.is_empty() {
            self.regroup();
        }
        if self.verdict.is_empty()
            && self.cold_arms == 0
            && let Some(certified) = self.parts.review(&self.tally)
        {
            self.verdict.extend_from_slice(certified);
        }
        Ok(())
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        if self.is_done() && !T::ACCEPTS_CHANGES {
            return 0;
        }
        let spare = self.tally.active().len().saturating_sub(self.tally.top());
        let arms = &arms[..arms.len().min(spare)];
        self.tally.retire(arms);
        if self.verdict.is_empty() || !self.verdict.iter().all(|&arm| self.tally.is_active(arm)) {
            self.verdict.clear();
            self.warm_up_turns = RoundRobin::new();
            self.regroup();
        }
        arms.len()
    }

    fn report(&self, report: &mut Report) {
        let standing = |arm: usize| -> Standing {
            Standing {
                rewards: *self.tally.rewards(arm),
                merit: 0.0,
            }
        };
        let standings = &mut report.standings;
        standings.extend((0..self.tally.arms()).map(standing));
        (self.parts).rank(&self.tally, &mut self.rng.clone(), standings);
        for (arm, standing) in standings.iter_mut().enumerate() {
            standing.merit = match (self.tally.is_active(arm), standing.merit.is_nan()) {
                (false, _) => Standing::RETIRED,
                (true, true) => f64::MIN,
                (true, false) => standing.merit.clamp(f64::MIN, f64::MAX),
            };
        }
        for (arms, merit) in [
            (self.parts.dropped(), f64::MIN),
            (&self.verdict, f64::INFINITY),
        ] {
            for &arm in arms.iter().filter(|&&arm| self.tally.is_active(arm)) {
                standings[arm].merit = merit;
            }
        }
        report.top = self.tally.top();
        report.goal = self.promise();
        report.heuristic = self.parts.is_heuristic();
        report.stop = match (!self.verdict.is_empty(), self.is_spent()) {
            (false, false) => StopReason::Running,
            (true, _) if report.goal.is_some() => StopReason::Certified,
            (false, true) if self.goal().is_some() => StopReason::PullCap,
            _ => StopReason::Completed,
        };
    }

    fn is_done(&self) -> bool {
        !self.verdict.is_empty() || self.is_spent()
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        self.goal().map_or(Ok(()), |goal| goal.check(setting))?;
        check_budget_for(self.tally.limit(), setting.arms(), self.tally.top())?;
        self.rng = SearchRng::seed_from_u64(seed);
        self.tally.reset(setting, &mut self.rng);
        self.parts.prepare(&self.tally)?;
        self.warm_up_turns = RoundRobin::new();
        self.verdict.clear();
        self.verdict.reserve(self.tally.top());
        self.regroup();
        Ok(())
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        let (tally, goal) = (&self.tally, self.goal());
        tally.validate(setting, outstanding)?;
        goal.map_or(Ok(()), |goal| goal.validate(setting.arms()))?;
        let aim = goal.map_or((1, 0.0), |goal| (goal.rank, goal.epsilon));
        let agrees = (tally.top(), tally.epsilon()) == aim;
        require_intact(agrees, "the goal is misrecorded")?;
        let may_pause = T::ACCEPTS_CHANGES || !tally.has_paused();
        require_intact(may_pause, "this algorithm has no paused arms")?;
        if !self.verdict.is_empty() {
            let possible = self.verdict.len() == tally.top()
                && self.verdict.iter().all(|&arm| tally.is_active(arm));
            return require_intact(possible, "the verdict is impossible");
        }
        let has_choice = tally.active().len() > tally.top();
        require_intact(has_choice, "too few arms are in play")?;
        let adds_up = self.cold_arms == self.count_cold_arms();
        require_intact(adds_up, "the warm-up is miscounted")?;
        if self.cold_arms > 0 {
            // Nothing is built yet, so only the parameters can be wrong.
            self.parts.clone().prepare(tally)
        } else {
            self.parts.validate(tally)
        }
    }
}
