//! The cycle of a search: plan a round, hand it out, and review it.

use super::{ExampleSearch, Method};
use crate::algorithm::Pull;
use crate::outcome::StopReason;
use crate::paired::budget::Spender;
use crate::paired::scoresheet::Status;

impl ExampleSearch {
    /// What is left of the budget or the cap.
    #[inline]
    fn left(&self) -> f64 {
        self.books.goal.limit as f64 - self.spent
    }

    /// Goes on to the next pull, or the end, once every result of a round is in.
    pub(super) fn advance(&mut self) {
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
        // Only now, so that the bets in front of a hole stand.
        books.table.reopen_holes();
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
        let left = self.left();
        let (books, round) = (&mut self.books, &mut self.round);
        round.clear();
        self.has_begun_round = false;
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
            let is_affordable = books.cost(arm) <= self.left();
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
    pub(super) fn next_pull(&mut self) -> Option<Pull> {
        while let Some(&(arm, target)) = self.round.front() {
            let table = &mut self.books.table;
            let is_available = table.rows[arm].is_available();
            match is_available
                .then(|| table.next_unknown(arm, target))
                .flatten()
            {
                Some(example) => {
                    let is_within = self.books.cost(arm) <= self.left();
                    let (count, slot) = (1, example as usize);
                    return is_within.then_some(Pull { arm, count, slot });
                }
                None => self.round.pop_front(),
            };
        }
        None
    }
}
