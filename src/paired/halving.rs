//! Sequential Halving on shared examples.

use crate::algorithm::{Algorithm, FixedBudgetAlgo, Pull, Report, Search, Step, inherent_run};
use crate::elimination::{EliminationSearch, Halving, Schedule, Scheduler};
use crate::engine::Order;
use crate::error::{MAX_MAGNITUDE, MAX_PULLS, Result, check_budget, require_intact};
use crate::instance::{Problem, Setting};
use crate::numeric::first_integer;
use crate::stats::Summary;

/// The number of examples, or the error of a paired algorithm on a problem without any.
fn examples_of(setting: Setting) -> Result<usize> {
    setting.check_sharing(true)?;
    Ok(setting.examples().unwrap_or(1))
}

/// Spends a budget of evaluations on shared examples, dropping the worse half of the arms after
/// each round.
///
/// Survivors are always compared on the same examples, and on all of them so far. It needs no
/// reward model. Pick it for a schedule that is known in advance, with a bound on its error.
/// [`with_budget`](crate::with_budget) misses the best arm less often.
///
/// # Guarantee
/// The budget is never exceeded, and with `arms * examples` or more the answer is exact. For
/// scores in a range of width `w`, the chance of missing the best arm is at most the
/// [`error_bound`](Schedule::error_bound) of its [`schedule`](Self::schedule) at
/// `sigma = w / sqrt(2)`.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// // Examples differ far more than the prompts do.
/// let mut prompts = from_examples(20, 500, |arm, example| 100 * example + arm);
/// let outcome = PairedHalving::new(200).run(&mut prompts, &mut rand::rng())?;
/// assert_eq!(outcome.best(), 19);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// Constant time an evaluation, and memory in proportion to the scores, which it keeps.
///
/// # Source
/// Karnin, Koren and Somekh (2013), with samples kept and drawn without replacement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PairedHalving {
    budget: u64,
    top: usize,
}

impl PairedHalving {
    /// For at most `budget` evaluations, and at least one for each arm.
    pub fn new(budget: u64) -> Self {
        Self { budget, top: 1 }
    }

    /// Stops at `top` arms and recommends them all.
    #[must_use]
    pub fn top(self, top: usize) -> Self {
        Self { top, ..self }
    }

    /// The schedule that runs on `arms` arms and `examples` examples.
    ///
    /// A round that uses up the examples is the last. What it and later rounds cannot spend goes
    /// to the earlier ones, where mistakes are still possible.
    ///
    /// # Errors
    /// If such a run could not start.
    pub fn schedule(&self, arms: usize, examples: usize) -> Result<Schedule> {
        self.preview(Problem::new(arms).shared_examples(examples))
    }

    inherent_run!(Instance);
}

impl Scheduler for PairedHalving {
    fn plan(&self, setting: Setting, schedule: &mut Schedule) -> Result<()> {
        let examples = examples_of(setting)? as u64;
        // The cost of halving on a nominal budget, cut short where the examples run out.
        let mut plan_with = |nominal: u64| -> Result<u64> {
            let halving = Halving {
                top: self.top,
                reuses_samples: true,
                ..Halving::new(nominal)
            };
            halving.plan(setting.arms(), schedule)?;
            let mut unseen = examples;
            schedule.rounds_mut().retain_mut(|round| {
                round.pulls = round.pulls.min(unseen);
                unseen -= round.pulls;
                round.pulls > 0
            });
            Ok(schedule.total_pulls())
        };
        plan_with(self.budget)?;
        let spare = MAX_PULLS - check_budget(self.budget, 0)?;
        let overspends = |extra: u64| -> bool {
            !plan_with(self.budget + extra).is_ok_and(|cost| cost <= self.budget)
        };
        let extra = first_integer(spare, overspends).map_or(spare, |too_much| too_much - 1);
        plan_with(self.budget + extra).map(drop)
    }
}

impl Algorithm for PairedHalving {
    type Search = PairedHalvingSearch;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        let mut search = PairedHalvingSearch {
            elimination: EliminationSearch::start(*self, setting, seed)?,
            order: Order::default(),
            places: Vec::new(),
            scores: Vec::new(),
            is_of_population: false,
        };
        search.begin(setting, seed).map(|()| search)
    }
}

impl FixedBudgetAlgo for PairedHalving {
    fn budget(&self) -> u64 {
        self.budget
    }
}

/// One run of [`PairedHalving`]: an ordinary elimination, with an example put to each pull.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PairedHalvingSearch {
    elimination: EliminationSearch<PairedHalving>,
    order: Order,
    places: Vec<Place>,
    /// Each arm's scores, in the order of the examples. Release 0.1 kept none.
    #[cfg_attr(
        feature = "serde",
        serde(default, deserialize_with = "crate::saving::version_1::added")
    )]
    scores: Vec<Vec<f64>>,
    #[cfg_attr(
        feature = "serde",
        serde(default, deserialize_with = "crate::saving::version_1::added")
    )]
    is_of_population: bool,
}

/// Where an arm is in the order of the examples, and in the elimination's current round.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Place {
    asked: usize,
    slot: usize,
}

impl PairedHalvingSearch {
    fn begin(&mut self, setting: Setting, seed: u64) -> Result<()> {
        self.order.reset(examples_of(setting)?, &[], seed, 0);
        self.scores.resize_with(setting.arms(), Vec::new);
        self.scores.iter_mut().for_each(Vec::clear);
        self.is_of_population = setting.problem().has_fresh_examples();
        self.places.clear();
        self.places.resize(setting.arms(), Place::default());
        Ok(())
    }

    /// `pull` as the elimination asked for it.
    fn as_asked(&self, pull: Pull) -> Pull {
        let place = self.places.get(pull.arm);
        let slot = place.map_or(usize::MAX, |place| place.slot);
        Pull { slot, ..pull }
    }
}

impl Search for PairedHalvingSearch {
    #[inline]
    fn ask(&mut self, _: u64) -> Step {
        let step = self.elimination.ask(1);
        let Step::Pull(Pull { arm, slot, .. }) = step else {
            return step;
        };
        let position = self.places[arm].asked;
        let asked = position.saturating_add(1);
        self.places[arm] = Place { asked, slot };
        Step::Pull(self.order.pull(arm, position))
    }

    #[inline]
    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        if let (Some(scores), 1) = (self.scores.get_mut(pull.arm), rewards.count()) {
            // After a cancelled pull, the rest are out of step with the order.
            if self.order.drawn().get(scores.len()) == Some(&(pull.slot as u32)) {
                scores.push(rewards.mean());
            }
        }
        self.elimination.tell(self.as_asked(pull), rewards);
    }

    fn is_next_pull_needed(&self) -> bool {
        self.elimination.is_next_pull_needed()
    }

    fn is_done(&self) -> bool {
        self.elimination.is_done()
    }

    fn shares_examples(&self) -> bool {
        true
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        self.elimination.retire(arms)
    }

    fn report(&self, report: &mut Report) {
        self.elimination.report(report);
        let size = self.order.size() as u64;
        let mut in_play = report.standings.iter().filter(|arm| !arm.is_retired());
        report.is_exact = !self.is_of_population && in_play.all(|arm| arm.rewards.count() == size);
        let Some(longest) = self.scores.iter().max_by_key(|scores| scores.len()) else {
            return;
        };
        let level = longest.iter().sum::<f64>() / longest.len() as f64;
        for (scores, standing) in self.scores.iter().zip(&report.standings) {
            let lead: f64 = scores.iter().zip(longest).map(|(own, led)| own - led).sum();
            report.estimates.push(level + lead / scores.len() as f64);
            (report.record.scores).push_prefix(standing.rewards, 0, scores);
        }
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        self.elimination.restart(setting, seed)?;
        self.begin(setting, seed)
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        let fits = (self.order).covers(setting.examples(), setting.arms(), outstanding);
        require_intact(fits, "the examples are not the problem's")?;
        let is_possible = [0, setting.arms()].contains(&self.scores.len())
            && self
                .scores
                .iter()
                .flatten()
                .all(|score| score.abs() <= MAX_MAGNITUDE);
        require_intact(is_possible, "a score is impossible")?;
        let has_places = self.places.len() == setting.arms();
        require_intact(has_places, "an arm has no place in the order of examples")?;
        let asked: Vec<Pull> = outstanding
            .iter()
            .map(|&pull| self.as_asked(pull))
            .collect();
        self.elimination.validate(setting, &asked)
    }
}
