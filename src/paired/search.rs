//! The state machine behind both front doors on shared examples.

use super::apart::Bounds;
use super::books::{Books, Round};
use super::budget::Spender;
use super::fit::Fit;
use super::table::{Row, Status, Table};
use super::together::Race;
use crate::algorithm::{Change, Goal, Pull, Report, Search, Step};
use crate::confidence::check_pairs;
use crate::error::{
    Error, MAX_PULLS, Result, check_arm, check_budget, check_size, require_condition,
    require_intact,
};
use crate::instance::Setting;
use crate::outcome::{Question, StopReason};
use crate::record::scores::Range;
use crate::stats::Summary;

/// With at most this many examples for each arm, scoring a leader on all of them is cheap.
const FEW_EXAMPLES: f64 = 40.0;

/// How examples are chosen and judged.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Method {
    Budget(#[cfg_attr(feature = "serde", serde(skip))] Spender),
    Together(Race),
    Apart(Bounds),
}

/// One run on shared examples.
///
/// It works in rounds. A round is planned from the rounds before it and is paid for in full, so
/// neither the answer nor its cost depends on the number of workers, or on how slow any is.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ExampleSearch {
    pub(super) books: Books,
    pub(super) method: Method,
    pub(super) stop: StopReason,
    /// The limit before any extension.
    first_limit: u64,
    /// Whether every arm has to meet the examples in one order.
    keeps_one_order: bool,
    round: Round,
    outstanding: usize,
    /// Whether any of the round has been handed out, and any pull since arms were last added.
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
                table: Table::default(),
                cohorts: Vec::new(),
                answer: Vec::new(),
                fit: Fit::default(),
            },
            method: Method::Together(Race::default()),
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
    fn check(&self, setting: Setting) -> Result<()> {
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
            check_pairs(goal.top, setting.arms())?;
        }
        Ok(())
    }

    /// Picks the method, and keeps its buffers if it is the last run's.
    fn choose_method(&mut self) {
        let books = &self.books;
        let is_small = books.size().is_some_and(|size| {
            let has_no_pairs = matches!(books.goal.question, Question::BetterThan { .. });
            has_no_pairs || size as f64 <= FEW_EXAMPLES * books.setting.arms() as f64
        });
        let is_apart = is_small && !self.keeps_one_order;
        match (&mut self.method, books.goal.delta.map(|_| is_apart)) {
            (Method::Budget(_), None) => {}
            (Method::Together(race), Some(false)) => race.reset(),
            (Method::Apart(bounds), Some(true)) => bounds.reset(),
            (method, None) => *method = Method::Budget(Spender::default()),
            (method, Some(false)) => *method = Method::Together(Race::default()),
            (method, Some(true)) => *method = Method::Apart(Bounds::default()),
        }
    }

    pub(super) fn is_apart(&self) -> bool {
        matches!(self.method, Method::Apart(_))
    }

    /// Goes on to the next pull, or the end, once every result of a round is in.
    fn advance(&mut self) {
        while self.outstanding == 0 {
            if self.next_pull().is_some() {
                self.stop = StopReason::Running;
                return;
            }
            let is_unaffordable = !self.round.is_empty();
            if self.review() {
                self.round.clear();
                return;
            }
            if is_unaffordable && !matches!(self.method, Method::Budget(_)) {
                self.stop = StopReason::PullCap;
                return;
            }
            if !self.plan() {
                self.stop = self.reason_to_rest();
                return;
            }
        }
    }

    /// Takes in the scores so far, and says whether they end the run.
    fn review(&mut self) -> bool {
        let books = &mut self.books;
        books.table.close_round();
        if let Method::Apart(bounds) = &mut self.method {
            bounds.settle(books);
        }
        books.refit();
        let is_certified = match &mut self.method {
            Method::Together(race) => race.review(books),
            Method::Apart(bounds) => bounds.review(books),
            Method::Budget(_) => {
                Spender::review(books);
                let has_choice = match books.hurdle() {
                    Some(hurdle) => books.candidates(hurdle).next().is_some(),
                    None => books.in_play().count() > books.goal.top,
                };
                self.stop = StopReason::Completed;
                return !has_choice;
            }
        };
        self.stop = StopReason::Certified;
        is_certified
    }

    /// Plans the next round, and says whether there is anything to do.
    fn plan(&mut self) -> bool {
        let (books, round) = (&mut self.books, &mut self.round);
        round.clear();
        self.has_begun_round = false;
        let left = books.goal.limit as f64 - self.spent;
        let mut has_moved = false;
        match &mut self.method {
            Method::Budget(spender) => spender.plan(books, self.spent, left, round),
            Method::Together(race) => has_moved = race.plan(books, round),
            Method::Apart(bounds) => bounds.plan(books, round),
        }
        if books.goal.least_share > 0.0 && !round.is_empty() {
            let planned = round
                .iter()
                .map(|&(arm, target)| target - books.length(arm));
            let total = (0..books.arms())
                .map(|arm| books.length(arm))
                .chain(planned);
            let least = (books.goal.least_share * total.sum::<usize>() as f64).ceil() as usize;
            let newest = |arm: usize| -> bool {
                let is_racing = matches!(self.method, Method::Together(_));
                !is_racing || books.table.rows[arm].order + 1 == books.cohorts.len()
            };
            let short = (0..books.arms()).filter(|&arm| books.length(arm) < least && newest(arm));
            for arm in short.filter(|&arm| books.can_grow(arm) && books.cost(arm) <= left) {
                round.push_front((arm, least));
            }
        }
        for &(arm, target) in &*round {
            books.table.draw_to(books.table.rows[arm].order, target);
        }
        if let Method::Together(race) = &mut self.method {
            race.note_draws(books);
        }
        has_moved || !round.is_empty()
    }

    /// Why nothing more can be planned: it is still running if it waits for a paused arm.
    fn reason_to_rest(&self) -> StopReason {
        let books = &self.books;
        let is_awaited = |arm: usize| -> bool {
            let is_affordable = self.spent + books.cost(arm) <= books.goal.limit as f64;
            books.table.rows[arm].status == Status::Paused
                && books.length(arm) < books.table.size(arm)
                && is_affordable
        };
        match (0..books.arms()).any(is_awaited) {
            true => StopReason::Running,
            false if books.goal.delta.is_some() && books.size().is_some() => StopReason::PullCap,
            false => StopReason::Completed,
        }
    }

    /// The next pull of the round, if it has one that is within the limit.
    #[inline]
    fn next_pull(&mut self) -> Option<Pull> {
        while let Some(&(arm, target)) = self.round.front() {
            let table = &mut self.books.table;
            let is_available = table.rows[arm].is_available();
            match is_available
                .then(|| table.next_unknown(arm, target))
                .flatten()
            {
                Some(example) => {
                    let is_within =
                        self.spent + self.books.cost(arm) <= self.books.goal.limit as f64;
                    let (count, slot) = (1, example as usize);
                    return is_within.then_some(Pull { arm, count, slot });
                }
                None => self.round.pop_front(),
            };
        }
        None
    }

    fn add_arms(&mut self, count: usize) -> Result<()> {
        let condition = "arms without costs, since those of the new ones are unknown";
        require_condition("adding arms", self.books.costs.is_empty(), condition)?;
        let old = self.books.arms();
        let problem = self.books.setting.problem();
        let setting = problem.with_arms(old.saturating_add(count)).setting()?;
        self.check(setting)?;

        let (is_apart, books) = (self.is_apart(), &mut self.books);
        let (examples, seed) = (books.examples(), books.seed);
        books.setting = setting;
        // Arms that join one straight after another share a part of delta.
        if self.has_begun_cohort || books.table.rows[old - 1].known.count() > 0 {
            books.cohorts.push(old);
            if !is_apart {
                // An example that has been seen is no fair draw from the population any more.
                let seen = books
                    .size()
                    .map_or_else(|| books.table.used_examples(), |_| Vec::new());
                books
                    .table
                    .shuffle(books.cohorts.len() - 1, examples, &seen, seed);
            }
        }
        let cohort = books.cohorts.len() - 1;
        (books.cohorts[cohort], self.has_begun_cohort) = (setting.arms(), false);
        for arm in old..setting.arms() {
            let order = if is_apart { arm } else { cohort };
            books.table.rows.push(Row {
                order,
                ..Row::default()
            });
            if is_apart {
                books.table.shuffle(arm, examples, &[], seed);
            }
        }
        Ok(())
    }

    fn add_earlier_scores(&mut self, scores: &[(usize, usize, f64)]) -> Result<()> {
        let (is_apart, books) = (self.is_apart(), &mut self.books);
        let is_fresh = self.spent == 0.0 && books.table.rows.iter().all(|row| row.disturbed == 0);
        require_condition(
            "earlier scores",
            is_fresh,
            "a study that has asked for nothing",
        )?;
        let mut cells: Vec<(usize, usize)> = scores.iter().map(|it| (it.0, it.1)).collect();
        cells.sort_unstable();
        let is_new = |&(arm, example): &(usize, usize)| -> bool {
            arm < books.arms() && example < books.examples()
        };
        let is_new = cells.iter().all(is_new)
            && cells.is_sorted_by(|a, b| a < b)
            && !books.table.has_any(&cells);
        require_condition(
            "earlier scores",
            is_new,
            "each arm and example at most once",
        )?;

        for &(arm, example, score) in scores {
            books.table.record(arm, example as u32, score);
        }
        // An arm with an order of its own is sampled only where it is unknown.
        for arm in (0..books.arms()).filter(|_| is_apart) {
            let (examples, skipped) = (books.examples(), books.table.spare_examples(arm));
            books.table.shuffle(arm, examples, &skipped, books.seed);
            books.table.rows[arm].skipped = books.table.rows[arm].known;
        }
        Ok(())
    }

    /// Goes on after a change, from a fresh plan unless the round is under way.
    fn resume(&mut self) {
        if !self.has_begun_round {
            self.round.clear();
        }
        self.advance();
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

    fn change(&mut self, change: Change<'_>) -> Result<()> {
        match change {
            Change::Extend(more) => {
                let limit = self.books.goal.limit.saturating_add(more);
                self.books.goal.limit = check_size("pulls", limit, MAX_PULLS)?;
            }
            Change::AddArms(0) => {}
            Change::AddArms(count) => self.add_arms(count)?,
            Change::Pause(arm) | Change::Resume(arm) => {
                let arm = check_arm(arm, self.books.arms())?;
                let row = &mut self.books.table.rows[arm];
                require_condition("a pause", row.is_in_play(), "an arm that is in play")?;
                row.status = match change {
                    Change::Pause(_) => Status::Paused,
                    _ => Status::Available,
                };
            }
            Change::EarlierScores(scores) => self.add_earlier_scores(scores)?,
            Change::EarlierTotals(_) => {
                return Err(Error::Unsupported {
                    user: "a study on shared examples",
                    what: "earlier totals: give the score of each example",
                });
            }
        }
        // Only new arms or scores can overturn a verdict.
        let is_news = matches!(change, Change::AddArms(1..) | Change::EarlierScores(_));
        if is_news || self.stop != StopReason::Certified {
            self.resume();
        }
        Ok(())
    }

    #[inline]
    fn shares_examples(&self) -> bool {
        true
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        let books = &mut self.books;
        let control = books.hurdle().and_then(|hurdle| hurdle.control);
        let room = books.in_play().count().saturating_sub(books.goal.top);
        let is_blind = books
            .table
            .rows
            .iter()
            .all(|row| row.asked == 0 && row.known.count() == 0);
        let mut taken = 0;
        for &arm in arms.iter().take(room) {
            match books.table.rows.get_mut(arm) {
                Some(row) if row.is_in_play() && control != Some(arm) => {
                    row.status = if is_blind {
                        Status::NeverRan
                    } else {
                        Status::Retired
                    };
                }
                _ => break,
            }
            taken += 1;
        }
        if taken > 0 {
            books
                .answer
                .retain(|&arm| books.table.rows[arm].is_in_play());
            self.resume();
        }
        taken
    }

    fn report(&self, report: &mut Report) {
        super::report::fill(self, report);
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.stop != StopReason::Running
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        self.check(setting)?;
        self.books.goal.check(setting, &self.books.costs)?;
        let (books, arms) = (&mut self.books, setting.arms());
        let one_each = match books.costs.as_slice() {
            _ if books.goal.question == Question::Best && books.goal.top == arms => 0,
            [] => arms as u64,
            costs => costs.iter().sum::<f64>().ceil() as u64,
        };
        books.goal.limit = check_budget(self.first_limit, one_each)?;
        (books.setting, books.seed) = (setting, seed);
        self.choose_method();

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

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        let (books, arms) = (&self.books, setting.arms());
        require_intact(books.setting == setting, "the search is of another problem")?;
        self.check(setting)?;
        check_budget(books.goal.limit, self.first_limit)?;
        let is_in_play =
            |&arm: &usize| -> bool { arm < arms && books.table.rows[arm].is_in_play() };
        let control = books.hurdle().and_then(|hurdle| hurdle.control);
        let fits = books.cohorts.last() == Some(&arms)
            && books.cohorts.is_sorted_by(|a, b| 0 < *a && a < b)
            && books.in_play().count() >= books.goal.top
            && books.answer.len() <= arms
            && books.answer.iter().chain(&control).all(is_in_play)
            && (0.0..=books.goal.limit as f64).contains(&self.spent);
        require_intact(fits, "the books of the search are impossible")?;
        let is_possible = match &self.method {
            Method::Budget(_) => {
                books.goal.delta.is_none() && books.table.orders.len() == books.cohorts.len()
            }
            Method::Together(race) => books.goal.delta.is_some() && race.is_intact(books),
            Method::Apart(bounds) => {
                books.goal.delta.is_some() && books.size().is_some() && bounds.is_intact(books)
            }
        };
        require_intact(is_possible, "the evidence of the search is impossible")?;
        let is_a_score = |pull: &Pull| -> bool { pull.arm < arms && pull.slot < books.examples() };
        let adds_up = outstanding.len() == self.outstanding
            && outstanding.iter().all(is_a_score)
            && self.round.iter().all(|&(arm, _)| arm < arms);
        require_intact(adds_up, "the pulls of the search do not add up")
    }
}
