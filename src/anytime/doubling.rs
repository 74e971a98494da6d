//! The state machine that repeats Sequential Halving on a doubling budget.

use super::checks::validate_arms;
use crate::algorithm::{Pull, Search, SearchRng, Step};
use crate::elimination::{Halving, Knockout, Schedule, pull_one, rounds_to_reach};
use crate::error::{
    Error, MAX_ARMS, MAX_PULLS, Result, check_arms, check_budget, check_size, require_intact,
};
use crate::instance::Setting;
use crate::outcome::{Report, Standing, StopReason};
use crate::stats::Summary;
use rand::SeedableRng;
use rand::seq::SliceRandom;

/// The most rounds of one pass.
const MOST_ROUNDS: usize = MAX_ARMS.ilog2() as usize;

/// A smaller first pass would leave parallel workers idle, and save next to nothing.
const SMALL_START: u64 = 64;

/// The budgets of the passes. Each pass halves as many arms as its budget can pull once a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Doubling {
    /// Whether to begin with a few arms, not with all, and to fit the last pass to the cap.
    pub starts_small: bool,
    pub max_pulls: u64,
}

impl Doubling {
    /// The budget of the first pass.
    fn first_budget(&self, arms: usize) -> Result<u64> {
        let (least, first) = match (check_arms(arms)?, self.starts_small) {
            (1, _) => (0, 0),
            (_, true) => (2, self.max_pulls.min(SMALL_START) as usize),
            (_, false) => (arms, arms * rounds_to_reach(arms, 1, 2)),
        };
        check_budget(self.max_pulls, least as u64).map(|_| first as u64)
    }

    /// Writes the schedule of the pass that is due `budget`, and says whether there is one.
    fn plan(&self, arms: usize, budget: u64, spent: u64, schedule: &mut Schedule) -> bool {
        let left = self.max_pulls.saturating_sub(spent);
        let budget = match self.starts_small {
            true if left < budget => return false,
            true if left / 3 < budget => left,
            _ => budget,
        };
        let affordable =
            |rounds: usize| -> usize { (budget / rounds as u64).min(1 << rounds) as usize };
        let size = (1..=MOST_ROUNDS).map(affordable).fold(0, usize::max);
        let size = size.min(arms);
        size > 1 && left > 0 && Halving::new(budget).plan(size, schedule).is_ok()
    }

    /// The schedule of the last pass to finish within `pulls` pulls.
    pub fn last_finished(&self, arms: usize, pulls: u64) -> Result<Schedule> {
        let pulls = check_size("pulls", pulls, MAX_PULLS)?.min(self.max_pulls);
        let (mut budget, mut spent) = (self.first_budget(arms)?, 0);
        let (mut finished, mut next) = (Schedule::blank(), Schedule::blank());
        while self.plan(arms, budget, spent, &mut next) {
            let least = spent + next.total_pulls();
            if least > pulls && spent == 0 {
                let budget = pulls;
                return Err(Error::BudgetTooSmall { budget, least });
            } else if least > pulls {
                break;
            }
            (budget, spent) = (doubled(budget), least);
            std::mem::swap(&mut finished, &mut next);
        }
        Ok(finished)
    }
}

fn doubled(budget: u64) -> u64 {
    budget.saturating_mul(2).min(MAX_PULLS)
}

/// One run of [`AnytimeHalving`](super::AnytimeHalving) or
/// [`BracketedHalving`](super::BracketedHalving).
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DoublingSearch {
    doubling: Doubling,
    /// The arms in play, in a random order. A pass takes the first few.
    order: Vec<usize>,
    knockout: Knockout,
    /// The budget that the pass under way is due.
    budget: u64,
    asked: u64,
    told: u64,
    /// The last round in which each arm was pulled, from 1.
    reached: Vec<u8>,
    /// An arm's merit is the round that it reached in the last finished pass.
    standings: Vec<Standing>,
    has_finished_a_pass: bool,
    rng: SearchRng,
}

impl DoublingSearch {
    pub(super) fn start(doubling: Doubling, setting: Setting, seed: u64) -> Result<Self> {
        let mut search = Self {
            doubling,
            order: Vec::new(),
            knockout: Knockout::default(),
            budget: 0,
            asked: 0,
            told: 0,
            reached: Vec::new(),
            standings: Vec::new(),
            has_finished_a_pass: false,
            rng: SearchRng::seed_from_u64(seed),
        };
        search.restart(setting, seed).map(|()| search)
    }

    /// Leaves the knockout finished if there is no further pass.
    fn open_pass(&mut self) {
        let (arms, schedule) = (self.order.len(), self.knockout.schedule_mut());
        if self.doubling.plan(arms, self.budget, self.told, schedule) {
            let size = schedule.arms();
            self.knockout.enter(self.order[..size].iter().copied());
            self.knockout.begin(&mut self.rng);
        }
    }

    fn current_round(&self) -> u8 {
        self.knockout.round().min(MOST_ROUNDS) as u8 + 1
    }

    fn cut(&mut self) {
        self.knockout.cut(&mut self.rng);
        if !self.knockout.is_finished() {
            return;
        }
        for winner in self.knockout.survivors() {
            self.reached[winner] = self.current_round();
        }
        for &arm in self.order.iter().take(self.knockout.schedule().arms()) {
            self.standings[arm].merit = f64::from(self.reached[arm]);
        }
        (self.has_finished_a_pass, self.budget) = (true, doubled(self.budget));
        self.open_pass();
    }
}

impl Search for DoublingSearch {
    #[inline]
    fn ask(&mut self, most: u64) -> Step {
        let left = self.doubling.max_pulls - self.asked;
        if self.is_done() {
            return Step::Done;
        } else if left == 0 {
            return Step::Wait;
        }
        let step = self.knockout.ask(most.min(left));
        if let Step::Pull(pull) = step {
            self.asked += pull.count;
        }
        step
    }

    #[inline]
    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        if !self.knockout.tell(pull, rewards) {
            return;
        }
        self.told += pull.count;
        self.standings[pull.arm].rewards.merge(rewards);
        self.reached[pull.arm] = self.current_round();
        if self.knockout.round_is_complete() {
            self.cut();
        }
    }

    #[inline]
    fn pull_each(
        &mut self,
        most: u64,
        evaluate: impl FnMut(usize) -> Result<f64>,
    ) -> Result<Option<u64>> {
        let most = most.min(self.doubling.max_pulls - self.asked);
        let (sweeps @ 1.., false) = (self.knockout.whole_sweeps(most), self.is_done()) else {
            return pull_one(self, evaluate);
        };
        let round = self.current_round();
        let pulls = self
            .knockout
            .pull_sweeps(sweeps, evaluate, |arm, rewards| {
                self.asked += rewards.count();
                self.told += rewards.count();
                self.standings[arm].rewards.merge(rewards);
                self.reached[arm] = round;
            })?;
        if self.knockout.round_is_complete() {
            self.cut();
        }
        Ok(Some(pulls))
    }

    #[inline]
    fn is_next_pull_needed(&self) -> bool {
        self.knockout.has_unasked()
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        if self.is_done() || arms.len() >= self.order.len() {
            return 0;
        }
        let is_retired = Standing::retire(&mut self.standings, arms);
        self.order.retain(|&arm| !is_retired(arm));
        self.knockout.retire(is_retired);
        if self.knockout.round_is_complete() {
            self.cut();
        }
        arms.len()
    }

    fn report(&self, report: &mut Report) {
        report.standings.extend_from_slice(&self.standings);
        if !self.has_finished_a_pass {
            for &arm in &self.order {
                report.standings[arm].merit = f64::from(self.reached[arm]);
            }
            for arm in self.knockout.survivors() {
                report.standings[arm].merit = f64::from(self.current_round());
            }
        }
        if self.is_done() {
            report.stop = StopReason::Completed;
        }
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.knockout.is_finished() || self.told == self.doubling.max_pulls || self.order.len() == 1
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        let arms = setting.arms();
        self.budget = self.doubling.first_budget(arms)?;
        self.rng = SearchRng::seed_from_u64(seed);
        (self.asked, self.told, self.has_finished_a_pass) = (0, 0, false);
        self.order.clear();
        self.order.extend(0..arms);
        self.order.shuffle(&mut self.rng);
        self.reached.clear();
        self.reached.resize(arms, 0);
        self.standings.clear();
        self.standings.resize(arms, Standing::default());

        // An empty pass over all of the arms sizes the buffers, so that no later pass allocates.
        let rounds = self.knockout.schedule_mut().reset(1, false);
        rounds.reserve(MOST_ROUNDS);
        self.knockout.reserve(arms);
        self.knockout.enter(0..arms);
        self.knockout.begin(&mut self.rng);
        self.open_pass();
        Ok(())
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        let arms = setting.arms();
        validate_arms(setting, &self.standings, &self.order, self.told)?;
        let in_flight = outstanding.iter().map(|pull| pull.count);
        let adds_up = self.reached.len() == arms
            && in_flight.fold(self.told, u64::saturating_add) == self.asked
            && self.asked <= self.doubling.max_pulls
            && self.doubling.first_budget(arms).is_ok();
        require_intact(adds_up, "the pulls do not add up")?;

        self.knockout.validate(arms, outstanding.iter().copied())?;
        let is_retired = |arm: usize| -> bool { self.standings[arm].is_retired() };
        let fits = !self.knockout.survivors().any(is_retired);
        require_intact(fits, "a survivor is retired")
    }
}
