//! The state machine that runs any schedule.

use super::{Knockout, Schedule};
use crate::algorithm::{Pull, Search, SearchRng, Step};
use crate::error::{MAX_PULLS, Result, require_intact};
use crate::instance::{Problem, Setting};
use crate::outcome::{Guarantee, Report, Standing, StopReason};
use crate::stats::Summary;
use rand::{RngExt, SeedableRng};

/// An algorithm that is one schedule for each setting. Its search is an [`EliminationSearch`].
pub trait Scheduler: Clone {
    /// Whether the first round's arms are drawn with replacement, instead of being all of them.
    const SUBSAMPLES: bool = false;

    /// Writes the schedule for `setting`.
    fn plan(&self, setting: Setting, schedule: &mut Schedule) -> Result<()>;

    /// What finishing the schedule certifies.
    fn goal(&self) -> Option<Guarantee> {
        None
    }

    /// The schedule for `problem`, in a buffer of its own.
    fn preview(&self, problem: Problem) -> Result<Schedule> {
        let mut schedule = Schedule::blank();
        self.plan(problem.setting()?, &mut schedule)
            .map(|()| schedule)
    }
}

/// One run of an elimination algorithm.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct EliminationSearch<S> {
    scheduler: S,
    knockout: Knockout,
    /// An arm's merit is the last round in which it was pulled, from 1.
    standings: Vec<Standing>,
    rng: SearchRng,
}

impl<S: Scheduler> EliminationSearch<S> {
    #[inline]
    pub(crate) fn start(scheduler: S, setting: Setting, seed: u64) -> Result<Self> {
        let mut search = Self {
            scheduler,
            knockout: Knockout::default(),
            standings: Vec::new(),
            rng: SearchRng::seed_from_u64(seed),
        };
        search.begin(setting).map(|()| search)
    }

    fn begin(&mut self, setting: Setting) -> Result<()> {
        let arms = setting.arms();
        (self.scheduler.goal()).map_or(Ok(()), |goal| goal.check(setting))?;
        self.scheduler.plan(setting, self.knockout.schedule_mut())?;
        let entrants = 0..self.knockout.schedule().arms();
        if S::SUBSAMPLES {
            self.knockout
                .enter(entrants.map(|_| self.rng.random_range(0..arms)));
        } else {
            self.knockout.enter(entrants);
        }
        self.knockout.begin(&mut self.rng);
        self.standings.clear();
        self.standings.resize(arms, Standing::default());
        Ok(())
    }

    #[inline]
    fn merit_of_survivors(&self) -> f64 {
        f64::from(self.knockout.round() as u32 + 1)
    }

    #[inline]
    fn cut_if_due(&mut self) {
        if self.knockout.round_is_complete() {
            self.knockout.cut(&mut self.rng);
        }
    }
}

#[inline]
fn credit(standing: &mut Standing, rewards: &Summary, merit: f64) {
    standing.rewards.merge(rewards);
    if !standing.is_retired() {
        standing.merit = merit;
    }
}

/// [`Search::pull_each`] for one pull, where a whole sweep does not fit.
#[inline(never)]
pub(crate) fn pull_one(
    search: &mut impl Search,
    mut evaluate: impl FnMut(usize) -> Result<f64>,
) -> Result<Option<u64>> {
    let Step::Pull(pull) = search.ask(1) else {
        return Ok(None);
    };
    search.tell(pull, &Summary::repeated(evaluate(pull.arm)?, 1));
    Ok(Some(1))
}

impl<S: Scheduler> Search for EliminationSearch<S> {
    #[inline(always)]
    fn ask(&mut self, most: u64) -> Step {
        self.knockout.ask(most)
    }

    #[inline(always)]
    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        if !self.knockout.tell(pull, rewards) {
            return;
        }
        let merit = self.merit_of_survivors();
        credit(&mut self.standings[pull.arm], rewards, merit);
        self.cut_if_due();
    }

    #[inline]
    fn pull_each(
        &mut self,
        most: u64,
        evaluate: impl FnMut(usize) -> Result<f64>,
    ) -> Result<Option<u64>> {
        let sweeps @ 1.. = self.knockout.whole_sweeps(most) else {
            return pull_one(self, evaluate);
        };
        let (merit, standings) = (self.merit_of_survivors(), &mut self.standings);
        let pulls = self
            .knockout
            .pull_sweeps(sweeps, evaluate, |arm, rewards| {
                credit(&mut standings[arm], rewards, merit);
            })?;
        self.cut_if_due();
        Ok(Some(pulls))
    }

    #[inline]
    fn is_next_pull_needed(&self) -> bool {
        self.knockout.has_unasked()
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        if self.knockout.is_finished() {
            return 0;
        }
        self.knockout
            .retire(Standing::retire(&mut self.standings, arms));
        self.cut_if_due();
        arms.len()
    }

    fn report(&self, report: &mut Report) {
        report.standings.extend_from_slice(&self.standings);
        for arm in self.knockout.survivors() {
            report.standings[arm].merit = self.merit_of_survivors();
        }
        report.top = self.knockout.schedule().finalists();
        report.goal = self.scheduler.goal();
        // A retired survivor may have knocked out the best of the rest, so nothing is certified.
        let certifies = report.goal.is_some() && !self.knockout.has_retired();
        report.stop = match (self.knockout.is_finished(), certifies) {
            (false, _) => StopReason::Running,
            (true, false) => StopReason::Completed,
            (true, true) => StopReason::Certified,
        };
    }

    fn is_done(&self) -> bool {
        self.knockout.is_finished()
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        self.rng = SearchRng::seed_from_u64(seed);
        self.begin(setting)
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        let pulls: u128 = self
            .standings
            .iter()
            .map(|arm| u128::from(arm.rewards.count()))
            .sum();
        let possible = self.standings.len() == setting.arms()
            && self.standings.iter().all(Standing::is_intact)
            && pulls <= self.knockout.schedule().total_pulls().min(MAX_PULLS).into();
        require_intact(possible, "an arm's totals are impossible")?;
        let planned = self
            .scheduler
            .preview(setting.into())
            .is_ok_and(|schedule| {
                schedule.arms() == self.knockout.schedule().arms()
                    && schedule.finalists() == self.knockout.schedule().finalists()
            });
        require_intact(planned, "the schedule is not the algorithm's")?;
        self.knockout
            .validate(setting.arms(), outstanding.iter().copied())
    }
}
