//! The state machine behind both front doors on shared examples.

mod change;
mod report;
mod rounds;
mod validate;

use super::apart::Bounds;
use super::books::{Books, Round};
use super::budget::Spender;
use super::fit::Fit;
use super::scoresheet::Scoresheet;
use super::together::Lockstep;
use crate::algorithm::{Change, Goal, Pull, Report, Search, Step};
use crate::error::{Error, MAX_ARMS, Result, check_budget, check_size};
use crate::instance::Setting;
use crate::outcome::{Question, StopReason};
use crate::record::scores::{Range, table_size};
use crate::stats::Summary;

/// With at most this many examples for each arm, scoring a leader on all of them is cheap.
const FEW_EXAMPLES: usize = 40;

/// A race for the top arms keeps an account for each pair of a leader and another arm.
const MAX_PAIRS: u64 = MAX_ARMS as u64;

/// How examples are chosen and judged.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Method {
    Budget(#[cfg_attr(feature = "serde", serde(skip))] Spender),
    Together(Lockstep),
    Apart(Bounds),
}

/// One run on shared examples.
///
/// It works in rounds. A round is planned from the rounds before it and is paid for in full, so
/// neither the answer nor its cost depends on the number of workers, or on how slow any is.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ExampleSearch {
    books: Books,
    method: Method,
    stop: StopReason,
    /// The limit before any extension.
    first_limit: u64,
    /// Whether every arm has to meet the examples in one order.
    keeps_one_order: bool,
    round: Round,
    outstanding: usize,
    /// Whether any of the round has been handed out, and anything learnt since arms were last added.
    has_begun_round: bool,
    has_begun_cohort: bool,
    spent: f64,
}

impl ExampleSearch {
    pub(crate) fn start(goal: Goal, costs: &[f64], setting: Setting, seed: u64) -> Result<Self> {
        Self::begin(goal, costs, false, setting, seed)
    }

    pub(super) fn begin(
        goal: Goal,
        costs: &[f64],
        keeps_one_order: bool,
        setting: Setting,
        seed: u64,
    ) -> Result<Self> {
        let mut search = Self {
            books: Books {
                setting,
                goal,
                seed,
                costs: costs.to_vec(),
                table: Scoresheet::default(),
                cohorts: Vec::new(),
                answer: Vec::new(),
                fit: Fit::default(),
            },
            method: Method::Together(Lockstep::default()),
            stop: StopReason::Running,
            first_limit: goal.limit,
            keeps_one_order,
            round: Round::new(),
            outstanding: 0,
            has_begun_round: false,
            has_begun_cohort: false,
            spent: 0.0,
        };
        search.restart(setting, seed).map(|()| search)
    }

    /// Checks that the goal can be pursued in `setting`.
    fn check(&self, setting: Setting, is_apart: bool) -> Result<()> {
        let goal = self.books.goal;
        setting.check_sharing(true)?;
        goal.validate(setting, &self.books.costs)?;
        if setting.problem().quantile_level().is_some() {
            return Err(Error::Unsupported {
                user: "a search on shared examples",
                what: "quantiles: score 1 where a value is met, and compare the means of that",
            });
        }
        if goal.delta.is_some() {
            Range::required(setting)?;
            let pairs = if is_apart {
                0
            } else {
                goal.top as u64 * (setting.arms() - goal.top) as u64
            };
            check_size("pairs of a top arm and another", pairs, MAX_PAIRS)?;
        }
        Ok(())
    }

    /// Whether a certificate in `setting` is cheapest with an order of the examples for each arm.
    fn suits_apart(&self, setting: Setting) -> bool {
        let has_no_pairs = matches!(self.books.goal.question, Question::BetterThan { .. });
        let is_small = |size: usize| -> bool { size <= FEW_EXAMPLES * setting.arms() };
        let size = table_size(setting).filter(|_| !self.keeps_one_order);
        size.is_some_and(|size| has_no_pairs || is_small(size))
    }

    /// Picks the method, and keeps its buffers if it is the last run's.
    fn choose_method(&mut self, is_apart: bool) {
        match (&mut self.method, self.books.goal.delta.map(|_| is_apart)) {
            (Method::Budget(_), None) => {}
            (Method::Together(race), Some(false)) => race.reset(self.books.setting.arms()),
            (Method::Apart(bounds), Some(true)) => bounds.reset(),
            (method, None) => *method = Method::Budget(Spender::default()),
            (method, Some(false)) => *method = Method::Together(Lockstep::default()),
            (method, Some(true)) => *method = Method::Apart(Bounds::default()),
        }
    }

    fn is_apart(&self) -> bool {
        matches!(self.method, Method::Apart(_))
    }
}

impl Search for ExampleSearch {
    #[inline]
    fn ask(&mut self, _: u64) -> Step {
        if self.is_done() {
            return Step::Done;
        }
        let Some(pull) = self.next_pull() else {
            return Step::Wait;
        };
        self.books.table.rows[pull.arm].asked += 1;
        self.round.rotate_left(1);
        self.spent += self.books.cost(pull.arm);
        self.outstanding += 1;
        (self.has_begun_round, self.has_begun_cohort) = (true, true);
        Step::Pull(pull)
    }

    #[inline]
    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        if self.outstanding == 0 || pull.arm >= self.books.arms() {
            return;
        }
        self.outstanding -= 1;
        match rewards.count() {
            1 => (self.books.table).record(pull.arm, pull.slot as u32, rewards.mean()),
            // A cancelled pull may still be made and paid for, unlike one that is taken back.
            _ if self.books.table.rows[pull.arm].is_in_play() => {
                self.spent = (self.spent - self.books.cost(pull.arm)).max(0.0);
            }
            _ => {}
        }
        self.advance();
    }

    fn withdraw(&mut self, pull: Pull) -> bool {
        self.tell(pull, &Summary::EMPTY);
        true
    }

    #[inline]
    fn is_next_pull_needed(&self) -> bool {
        !self.round.is_empty()
    }

    #[inline]
    fn shares_examples(&self) -> bool {
        true
    }

    fn report(&self, report: &mut Report) {
        self.fill(report);
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.stop != StopReason::Running
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        let is_apart = self.suits_apart(setting);
        self.check(setting, is_apart)?;
        self.books.goal.check(setting, &self.books.costs)?;
        let (books, arms) = (&mut self.books, setting.arms());
        let one_each = match books.costs.as_slice() {
            _ if books.goal.question == Question::Best && books.goal.top == arms => 0,
            [] => arms as u64,
            costs => costs.iter().sum::<f64>().ceil() as u64,
        };
        books.goal.limit = check_budget(self.first_limit, one_each)?;
        (books.setting, books.seed) = (setting, seed);
        self.choose_method(is_apart);

        let (is_apart, books) = (self.is_apart(), &mut self.books);
        let (orders, examples) = (if is_apart { arms } else { 1 }, books.examples());
        books.table.reset(arms, orders);
        for order in 0..orders {
            books.table.shuffle(order, examples, &[], seed);
            books.table.rows[order].order = order;
        }
        books.cohorts.clear();
        books.cohorts.push(arms);
        books.answer.clear();
        self.round.clear();
        (self.outstanding, self.spent, self.has_begun_cohort) = (0, 0.0, false);
        self.advance();
        Ok(())
    }

    fn change(&mut self, change: Change<'_>) -> Result<()> {
        self.apply(change)
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        self.take_out(arms)
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        self.check_restored(setting, outstanding)
    }
}
