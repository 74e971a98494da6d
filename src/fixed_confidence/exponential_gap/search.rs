//! The state machine of Exponential-Gap Elimination.

use super::ExponentialGapElimination;
use crate::algorithm::{Pull, Search, SearchRng, Step};
use crate::elimination::{Knockout, Round};
use crate::error::{MAX_PULLS, Result, check_budget_for, require_intact};
use crate::fixed_confidence::median_elimination::plan_halves;
use crate::fixed_confidence::naive::pulls_to_order;
use crate::instance::Setting;
use crate::outcome::{Report, Standing, StopReason};
use crate::stats::Summary;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use std::f64::consts::LN_2;

/// By this round, one phase would take more than [`MAX_PULLS`].
const LAST_ROUND: u32 = 30;

/// One run. Each round is two phases, and each phase is one schedule for the knockout.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ExponentialGapSearch {
    algorithm: ExponentialGapElimination,
    sigma: f64,
    round: u32,
    phase: Phase,
    knockout: Knockout,
    survivors: Vec<usize>,
    /// An arm's merit is the last round that it reached.
    standings: Vec<Standing>,
    /// Each arm's rewards in this round's first phase.
    estimates: Vec<Summary>,
    asked: u64,
    told: u64,
    /// A retired survivor may have knocked out the best of the rest.
    has_lost_a_survivor: bool,
    rng: SearchRng,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Phase {
    Estimating,
    FindingReference,
    Decided,
    /// The next phase is past the limit on pulls, whatever the cap.
    OutOfReach,
}

impl ExponentialGapSearch {
    pub(super) fn start(
        algorithm: ExponentialGapElimination,
        setting: Setting,
        seed: u64,
    ) -> Result<Self> {
        let mut search = Self {
            algorithm,
            sigma: 1.0,
            round: 0,
            phase: Phase::Decided,
            knockout: Knockout::default(),
            survivors: Vec::new(),
            standings: Vec::new(),
            estimates: Vec::new(),
            asked: 0,
            told: 0,
            has_lost_a_survivor: false,
            rng: SearchRng::seed_from_u64(seed),
        };
        search.restart(setting, seed).map(|()| search)
    }

    /// This round's epsilon, in sigmas.
    fn margin(&self) -> f64 {
        0.5_f64.powi(self.round as i32 + 1)
    }

    fn is_pulling(&self) -> bool {
        matches!(self.phase, Phase::Estimating | Phase::FindingReference)
    }

    fn next_round(&mut self) {
        self.round += 1;
        for &arm in &self.survivors {
            self.standings[arm].merit = f64::from(self.round);
            self.estimates[arm] = Summary::EMPTY;
        }
        if self.survivors.len() > 1 {
            self.open(Phase::Estimating);
        } else {
            self.phase = Phase::Decided;
        }
    }

    fn open(&mut self, phase: Phase) {
        let (survivors, margin) = (self.survivors.len(), self.margin());
        let nats = (50.0 * f64::from(self.round).powi(3)).ln() - self.algorithm.goal.delta.ln();
        let schedule = self.knockout.schedule_mut();
        if phase == Phase::Estimating {
            let pulls = pulls_to_order(margin, 2.0 * (LN_2 + nats));
            schedule.reset(1, false).push(Round { survivors, pulls });
        } else {
            plan_halves((survivors, 1), margin / 2.0, nats, schedule);
        }
        if schedule.total_pulls() > MAX_PULLS {
            self.phase = Phase::OutOfReach;
            return;
        }
        self.phase = phase;
        self.knockout.enter(self.survivors.iter().copied());
        self.knockout.begin(&mut self.rng);
    }

    /// Moves on, if the knockout has all the rewards that it asked for.
    fn advance(&mut self) {
        if !self.is_pulling() || !self.knockout.round_is_complete() {
            return;
        }
        self.knockout.cut(&mut self.rng);
        match (self.knockout.is_finished(), self.phase) {
            (false, _) => {}
            (true, Phase::Estimating) => self.open(Phase::FindingReference),
            (true, _) => {
                // If the last arms of the knockout were retired, the round is played again.
                let reference = self.knockout.survivors().next();
                reference.into_iter().for_each(|arm| self.drop_behind(arm));
                self.next_round();
            }
        }
    }

    fn drop_behind(&mut self, reference: usize) {
        let margin = self.margin() * self.sigma;
        if margin / 2.0 <= self.algorithm.goal.epsilon {
            self.survivors.retain(|&arm| arm == reference);
        } else {
            let origin = self.estimates[reference].mean();
            let mean = |arm: usize| -> f64 { self.estimates[arm].mean_above(origin) };
            self.survivors
                .retain(|&arm| mean(arm) >= mean(reference) - margin);
        }
    }
}

impl Search for ExponentialGapSearch {
    fn ask(&mut self, most: u64) -> Step {
        let cap = self.algorithm.max_pulls;
        if self.is_done() {
            return Step::Done;
        }
        if self.asked == cap {
            return Step::Wait;
        }
        // Shares of what is left keep the last round's pulls even.
        let share = (cap - self.asked).div_ceil(self.survivors.len() as u64);
        let step = self.knockout.ask(most.min(share));
        if let Step::Pull(pull) = step {
            self.asked += pull.count;
        }
        step
    }

    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        if pull.arm >= self.standings.len()
            || !(rewards.count()..=self.asked - self.told).contains(&pull.count)
            || self.is_pulling() && !self.knockout.tell(pull, rewards)
        {
            return;
        }
        self.told += rewards.count();
        self.asked -= pull.count - rewards.count();
        self.standings[pull.arm].rewards.merge(rewards);
        if self.phase == Phase::Estimating {
            self.estimates[pull.arm].merge(rewards);
        }
        self.advance();
    }

    fn is_next_pull_needed(&self) -> bool {
        self.is_pulling() && self.knockout.has_unasked()
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        if self.is_done() {
            return 0;
        }
        let is_retired = Standing::retire(&mut self.standings, arms);
        let before = self.survivors.len();
        self.survivors.retain(|&arm| !is_retired(arm));
        self.has_lost_a_survivor |= self.survivors.len() < before;
        self.knockout.retire(is_retired);
        if self.survivors.len() > 1 {
            self.advance();
        } else {
            self.next_round();
        }
        arms.len()
    }

    fn report(&self, report: &mut Report) {
        report.standings.extend_from_slice(&self.standings);
        report.goal = Some(self.algorithm.goal);
        report.stop = match self.phase {
            Phase::Decided if self.has_lost_a_survivor => StopReason::Completed,
            Phase::Decided => StopReason::Certified,
            _ if self.is_done() => StopReason::PullCap,
            _ => StopReason::Running,
        };
    }

    fn is_done(&self) -> bool {
        !self.is_pulling() || self.told == self.algorithm.max_pulls
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        let arms = setting.arms();
        self.algorithm.goal.check(setting)?;
        check_budget_for(self.algorithm.max_pulls, arms, 1)?;
        self.sigma = setting.require_sigma("Exponential-Gap Elimination")?;
        self.rng = SearchRng::seed_from_u64(seed);
        (self.round, self.asked, self.told, self.has_lost_a_survivor) = (0, 0, 0, false);
        self.survivors.clear();
        self.survivors.extend(0..arms);
        self.survivors.shuffle(&mut self.rng);
        self.standings.clear();
        self.standings.resize(arms, Standing::default());
        self.estimates.resize(arms, Summary::EMPTY);
        self.next_round();
        Ok(())
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        let (arms, cap) = (setting.arms(), self.algorithm.max_pulls);
        self.algorithm.goal.validate(arms)?;
        let is_possible = |(arm, estimate): (&Standing, &Summary)| -> bool {
            arm.is_intact() && estimate.is_intact()
        };
        let possible = (self.standings.len(), self.estimates.len()) == (arms, arms)
            && self.standings.iter().zip(&self.estimates).all(is_possible);
        require_intact(possible, "an arm's totals are impossible")?;

        let told: u128 = self
            .standings
            .iter()
            .map(|arm| u128::from(arm.rewards.count()))
            .sum();
        let open: u128 = outstanding.iter().map(|pull| u128::from(pull.count)).sum();
        let adds_up = (told, told + open) == (self.told.into(), self.asked.into());
        require_intact(
            adds_up && self.asked <= cap.min(MAX_PULLS),
            "the pulls do not add up",
        )?;

        let mut listed = vec![false; arms];
        let is_new = |&arm: &usize| -> bool {
            arm < arms
                && !self.standings[arm].is_retired()
                && !std::mem::replace(&mut listed[arm], true)
        };
        let intact = self.survivors.iter().all(is_new)
            && (1..=LAST_ROUND).contains(&self.round)
            && (!self.is_pulling() || self.survivors.len() > 1 && !self.knockout.is_finished());
        require_intact(intact, "the survivors are misrecorded")?;
        if self.is_pulling() {
            self.knockout.validate(arms, outstanding.iter().copied())?;
        }
        Ok(())
    }
}
