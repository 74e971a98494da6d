//! The state machine that deals blocks for a method.

use super::books::{Entry, Status};
use super::dealer::Dealer;
use super::{Block, Books, Event, Method};
use crate::algorithm::{Change, Goal, Pull, Report, Search, SearchRng, Standing, Step};
use crate::confidence::RewardModel;
use crate::error::{Error, MAX_PULLS, Result, check_size, require_condition, require_intact};
use crate::instance::Setting;
use crate::numeric::lot;
use crate::outcome::{Question, StopReason};
use crate::stats::Summary;
use rand::SeedableRng;
use std::collections::VecDeque;

/// On a budget, pulls are needed while less than one part in this many of it awaits a result.
const FRESH_PARTS: u64 = 4;

/// The pulls that are dealt ahead of their evaluations, so that their reads from memory overlap.
const HAND: usize = 64;

/// One run of a [`Method`].
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BlockSearch<M> {
    pub(super) books: Books,
    pub(super) method: M,
    /// The blocks that lack results, oldest first. Only the last may lack pulls too.
    pub(super) open: VecDeque<Block>,
    /// How many blocks have been planned. Each has a generator of its own.
    planned: u64,
    /// Whether the limit does not allow the block that the method wants.
    is_spent: bool,
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    dealer: Dealer,
    /// Finished blocks, for their buffers.
    #[cfg_attr(feature = "serde", serde(skip))]
    spare: Vec<Block>,
}

impl<M: Method> BlockSearch<M> {
    pub(crate) fn start(goal: Goal, costs: &[f64], setting: Setting, seed: u64) -> Result<Self> {
        let mut search = Self {
            books: Books::new(goal, costs, setting),
            method: M::default(),
            open: VecDeque::new(),
            planned: 0,
            is_spent: false,
            dealer: Dealer::default(),
            spare: Vec::new(),
        };
        search.restart(setting, seed).map(|()| search)
    }

    pub(crate) fn books(&self) -> &Books {
        &self.books
    }

    /// Opens the next block, if there is one to open, for a driver that takes `most` pulls at once.
    fn open_block(&mut self, most: u64) -> bool {
        self.settle_finished();
        if self.is_spent || self.method.is_finished(&self.books) {
            return false;
        }
        let Self { books, dealer, .. } = self;
        // The arms' lots come from the seed too, and must not follow the dealing.
        dealer.rng = SearchRng::seed_from_u64(lot(lot(books.seed, u64::MAX), self.planned));
        self.method.plan(books, &mut dealer.plan, &mut dealer.rng);
        if dealer.plan.is_empty() {
            return false;
        }
        let mut block = self.spare.pop().unwrap_or_default();
        self.is_spent = !dealer.open(&mut block, most, books);
        if self.is_spent {
            self.spare.push(block);
        } else {
            self.planned = self.planned.wrapping_add(1);
            books.expect(&block);
            self.open.push_back(block);
        }
        !self.is_spent
    }

    /// Settles the oldest blocks while they have all their results.
    fn settle_finished(&mut self) {
        while let Some(block) = self.open.front()
            && block.told == block.pulls
            && (self.dealer.undealt == 0 || self.open.len() > 1)
            && let Some(mut block) = self.open.pop_front()
        {
            let books = &mut self.books;
            books.count(&block, self.open.is_empty());
            block.close();
            if block.pulls > 0 {
                block.add_to(&mut books.history, books.goal.delta.is_none());
                self.method.settle(&block, books);
            }
            if self.method.is_finished(books) {
                self.dealer.stop();
            }
            self.spare.push(block);
        }
    }

    /// Ends the block that is being dealt, since its shares may no longer serve.
    fn announce(&mut self, event: Event<'_>) {
        self.dealer.stop();
        self.dealer.plan.clear();
        self.is_spent = false;
        self.method.adapt(event, &self.books);
        self.settle_finished();
    }

    fn is_out_of_pulls(&self) -> bool {
        let books = &self.books;
        let is_broke = match books.costs.is_empty() {
            true => !books.can_afford(0),
            false => !books.in_play().any(|arm| books.can_afford(arm)),
        };
        self.open.is_empty() && (self.is_spent || is_broke)
    }
}

impl<M: Method> Search for BlockSearch<M> {
    #[inline]
    fn ask(&mut self, most: u64) -> Step {
        let is_dealing = self.dealer.undealt > 0 || self.open_block(most);
        let (true, Some(block)) = (is_dealing, self.open.back_mut()) else {
            return if self.is_done() {
                Step::Done
            } else {
                Step::Wait
            };
        };
        let (slot, count) = self.dealer.next(most.max(1));
        let arm = block.cells[slot].arm;
        block.pulls += count;
        self.books.asked += count;
        self.books.spent += self.books.cost(arm) * count as i64 as f64;
        Step::Pull(Pull { arm, count, slot })
    }

    #[inline]
    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        let Some(block) = self.open.front_mut().filter(|block| {
            (block.cells.get(pull.slot)).is_some_and(|cell| cell.arm == pull.arm)
                && rewards.count() <= pull.count
                && pull.count <= block.pulls - block.told
        }) else {
            return;
        };
        block.record(pull.slot, rewards);
        block.told += pull.count;
        if let cancelled @ 1.. = pull.count - rewards.count() {
            block.incomplete.insert(pull.arm);
            self.books.asked -= cancelled;
            self.books.spent -= self.books.cost(pull.arm) * cancelled as f64;
            self.is_spent = false;
        }
        if block.told == block.pulls {
            self.settle_finished();
        }
    }

    fn tell_predicted(&mut self, pull: Pull, rewards: &Summary, prediction: f64) {
        // A stated sigma is that of the rewards, and a poor prediction would add to it.
        let has_sigma = matches!(
            self.books.setting.model(),
            Some(RewardModel::SubGaussian { .. })
        );
        if let Some(block) = self
            .open
            .front_mut()
            .filter(|_| !(has_sigma && M::CERTIFIES))
        {
            block.note_prediction(prediction);
        }
        self.tell(pull, rewards);
    }

    #[inline]
    fn pull_each(
        &mut self,
        most: u64,
        mut evaluate: impl FnMut(usize) -> Result<f64>,
    ) -> Result<Option<u64>> {
        let is_dealing = self.dealer.undealt > 0 || self.open_block(0);
        let (true, Some(block)) = (is_dealing, self.open.back_mut()) else {
            return Ok(None);
        };
        let (wanted, mut made, mut result) = (self.dealer.undealt.min(most), 0, Ok(()));
        let mut hand = [(0, 0); HAND];
        while made < wanted && result.is_ok() {
            let hand = &mut hand[..(wanted - made).min(HAND as u64) as usize];
            self.dealer.deal_hand(hand, &block.cells);
            let mut played = 0;
            for &(slot, arm) in &*hand {
                match evaluate(arm as usize) {
                    Ok(reward) => block.cells[slot as usize].rewards.push(reward),
                    Err(error) => {
                        result = Err(error);
                        break;
                    }
                }
                played += 1;
            }
            self.books
                .pay_for(hand[..played].iter().map(|&(_, arm)| arm as usize));
            made += played as u64;
        }
        (block.pulls, block.told) = (block.pulls + made, block.told + made);
        self.dealer.undealt -= made;
        self.settle_finished();
        result.map(|()| Some(made))
    }

    fn withdraw(&mut self, pull: Pull) -> bool {
        self.tell(pull, &Summary::EMPTY);
        true
    }

    fn is_next_pull_needed(&self) -> bool {
        let books = &self.books;
        match books.goal.delta {
            // No verdict comes before the end of a block.
            Some(_) => self.dealer.undealt > 0 && self.open.len() == 1,
            None => books.asked - books.told < books.goal.limit / FRESH_PARTS,
        }
    }

    fn change(&mut self, change: Change<'_>) -> Result<()> {
        let (arms, books) = (self.books.arms(), &mut self.books);
        let mut event = Event::Rescheduled;
        match change {
            Change::Extend(more) => {
                let limit = books.goal.limit.saturating_add(more);
                books.goal.limit = check_size("pulls", limit, MAX_PULLS)?;
            }
            Change::AddArms(count) => {
                let condition = "arms without costs, since those of the new ones are unknown";
                require_condition("adding arms", books.costs.is_empty(), condition)?;
                let problem = books.setting.problem();
                let setting = problem.with_arms(arms.saturating_add(count)).setting()?;
                books.goal.validate(setting, &[])?;
                books.setting = setting;
                books.entries.resize(arms + count, Entry::default());
                event = Event::Joined(arms);
            }
            Change::Pause(arm) | Change::Resume(arm) => {
                require_condition("a pause", books.is_in_play(arm), "an arm that is in play")?;
                books.entries[arm].status = match change {
                    Change::Pause(_) => Status::Paused,
                    _ => Status::Available,
                };
            }
            Change::EarlierTotals(totals) => {
                let fits = books.setting.is_stationary() && totals.len() == arms;
                let condition = "a stationary problem, and totals for each arm";
                require_condition("starting from earlier totals", fits, condition)?;
                let entries = books.entries.iter_mut().zip(totals);
                entries.for_each(|(entry, earlier)| entry.rewards.merge(earlier));
                event = Event::EarlierTotals;
            }
            Change::EarlierScores(_) => {
                return Err(Error::Unsupported {
                    user: "a problem without shared examples",
                    what: "earlier scores",
                });
            }
        }
        self.announce(event);
        Ok(())
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        let books = &mut self.books;
        let (control, least) = match books.goal.question {
            Question::BetterThanArm { control, .. } => (Some(control), 1),
            _ => (None, books.goal.top),
        };
        let mut taken = 0;
        for &arm in arms
            .iter()
            .take(books.in_play().count().saturating_sub(least))
        {
            if !books.is_in_play(arm) || control == Some(arm) {
                break;
            }
            books.entries[arm].status = Status::Retired;
            taken += 1;
        }
        if taken > 0 {
            // Whether or not it has a pull to cancel, or the bets would depend on the draws.
            for block in &mut self.open {
                let retired = block.cells.iter().map(|cell| cell.arm);
                block
                    .incomplete
                    .extend(retired.filter(|&arm| !books.is_in_play(arm)));
            }
            self.announce(Event::Retired(&arms[..taken]));
        }
        taken
    }

    fn report(&self, report: &mut Report) {
        let books = &self.books;
        let standing = |entry: &Entry| -> Standing {
            Standing {
                rewards: entry.rewards,
                merit: 0.0,
            }
        };
        report.standings.extend(books.entries.iter().map(standing));
        let history = &mut report.record.history;
        history.copy_from(&books.history);
        if let Some(block) = self.open.front().filter(|block| block.told > 0) {
            (block.rewards())
                .for_each(|(arm, rewards)| report.standings[arm].rewards.merge(rewards));
            if block.incomplete.is_empty() {
                block.add_to(history, books.goal.delta.is_none());
            }
        }
        (report.top, report.question) = (books.goal.top, books.goal.question);
        report.stop = match (self.is_done(), books.goal.delta) {
            (false, _) => StopReason::Running,
            (true, None) => StopReason::Completed,
            (true, Some(_)) => StopReason::PullCap,
        };
        self.method.report(books, report);
        for (arm, standing) in report.standings.iter_mut().enumerate() {
            standing.merit = match books.is_in_play(arm) {
                true => standing.merit.max(f64::MIN),
                false => Standing::RETIRED,
            };
        }
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.method.is_finished(&self.books) || self.is_out_of_pulls()
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        self.books.reset(setting, seed)?;
        self.planned = 0;
        self.spare.extend(self.open.drain(..));
        self.dealer.stop();
        self.dealer.plan.clear();
        self.is_spent = false;
        self.method.begin(&self.books)
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        let books = &self.books;
        books.validate(setting)?;
        let is_dealable = self.dealer.is_intact(self.open.back(), books);
        require_intact(is_dealable, "the shares of the next pulls are impossible")?;

        let (mut pulls, mut asked) = (outstanding.iter(), u128::from(books.told));
        for block in &self.open {
            require_intact(block.is_intact(books.arms()), "an open block is impossible")?;
            let is_its_own = |pull: &Pull| -> bool {
                pull.count == 1 && (block.cells.get(pull.slot)).is_some_and(|it| it.arm == pull.arm)
            };
            let awaits = (block.told..block.pulls).all(|_| pulls.next().is_some_and(is_its_own));
            require_intact(awaits, "a block's pulls do not add up")?;
            let rewards: u64 = block.rewards().map(|(_, rewards)| rewards.count()).sum();
            asked += u128::from(block.pulls - block.told + rewards);
        }
        let adds_up = pulls.next().is_none() && asked == books.asked.into();
        require_intact(adds_up, "the pulls do not add up")?;
        self.method.validate(books)
    }
}
