//! Which arms a budget is spent on: those whose side of the answer is most in doubt.

use super::books::{Books, Round};
use crate::numeric::lot;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A round adds one part in this many to what has been spent.
const GROWTH: f64 = 30.0;

/// The least number of scores in a round, so that several workers have something to do.
const LEAST_ROUND: f64 = 4.0;

/// The weight of the logarithm of an arm's scores, which spreads them over arms in equal doubt.
const SPREAD: f64 = 1.5;

/// The row that the others are measured against is kept this many times as long as theirs.
const ANCHOR_LEAD: f64 = 1.0;

/// The buffers of the planner. It has no state.
#[derive(Clone, Debug, Default)]
pub(super) struct Spender {
    /// The bits of a non-negative doubt order as the number does.
    queue: BinaryHeap<Reverse<(u64, u64, usize)>>,
    targets: Vec<usize>,
    is_chosen: Vec<bool>,
}

/// The means that arms inside and outside the answer are compared with, and the arm behind them.
struct Border {
    for_chosen: f64,
    for_others: f64,
    anchor: Option<usize>,
}

impl Spender {
    pub(super) fn review(books: &mut Books) {
        match books.hurdle() {
            Some(hurdle) => books.choose_above(hurdle, |it, arm| it.seems_to_beat(arm, hurdle)),
            None => books.choose_top(|books, arm| (true, books.estimate(arm).merit)),
        }
    }

    fn border(&self, books: &Books) -> Border {
        if let Some(hurdle) = books.hurdle() {
            let height = books.estimate_of(hurdle);
            return Border {
                for_chosen: height,
                for_others: height,
                anchor: hurdle.control,
            };
        }
        let anchor = books.answer.last().copied();
        let others = books.in_play().filter(|&arm| !self.is_chosen[arm]);
        let means = others.map(|arm| books.estimate(arm).merit);
        Border {
            for_chosen: means.fold(f64::MIN, f64::max),
            for_others: anchor.map_or(0.0, |arm| books.estimate(arm).mean),
            anchor,
        }
    }

    /// Plans a round that costs at most `left`, after `spent`.
    pub(super) fn plan(&mut self, books: &Books, spent: f64, mut left: f64, round: &mut Round) {
        books.mark_answer(&mut self.is_chosen);
        self.targets.clear();
        (self.targets).extend((0..books.arms()).map(|arm| books.length(arm)));
        let growing = || (0..books.arms()).filter(|&arm| books.can_grow(arm));
        let unknown = |arm: usize| -> f64 {
            books.examples() as f64 - books.table.rows[arm].settled.weight()
        };
        let cost_of_all: f64 = growing().map(|arm| unknown(arm) * books.cost(arm)).sum();
        if cost_of_all <= left {
            // Everything will be scored. Rounds only give a run that is cut short an answer.
            return round.extend(growing().map(|arm| (arm, 1 + books.length(arm) * 3 / 2)));
        }
        for arm in growing().filter(|&arm| books.length(arm) == 0) {
            if books.cost(arm) <= left {
                left -= books.cost(arm);
                self.targets[arm] = 1;
            }
        }
        if growing().all(|arm| self.targets[arm] == books.length(arm)) {
            self.share_out(books, spent / GROWTH, left);
        }
        let due = growing().filter(|&arm| self.targets[arm] > books.length(arm));
        round.extend(due.map(|arm| (arm, self.targets[arm])));
    }

    /// Gives one score after another to the arm in most doubt, for about the cost `wanted`.
    fn share_out(&mut self, books: &Books, wanted: f64, left: f64) {
        let border = self.border(books);
        let anchor = border.anchor.filter(|&arm| books.can_grow(arm));
        let anchor_error = border.anchor.map_or(0.0, |arm| books.estimate(arm).error);
        let size = books.size().map_or(f64::INFINITY, |size| size as f64);
        let cheapest = books.costs.iter().copied().reduce(f64::min).unwrap_or(1.0);
        let is_chosen = &self.is_chosen;
        let entry = |arm: usize, length: usize| -> Reverse<(u64, u64, usize)> {
            let (estimate, length) = (books.estimate(arm), length.max(1) as f64);
            let mean = estimate.mean;
            let distance = match is_chosen[arm] {
                true => mean - border.for_chosen,
                false => border.for_others - mean,
            };
            let error = estimate.variance * (1.0 / length - 1.0 / size) + anchor_error;
            let squared = distance.max(0.0).powi(2) / error.max(f64::MIN_POSITIVE);
            let certainty = squared + SPREAD * libm::log(length * (books.cost(arm) / cheapest));
            let lot = lot(books.seed, arm as u64);
            Reverse((certainty.to_bits(), lot, arm))
        };
        self.queue.clear();
        let rivals = (0..books.arms()).filter(|&arm| books.can_grow(arm) && Some(arm) != anchor);
        (self.queue).extend(rivals.map(|arm| entry(arm, books.length(arm))));

        let (mut cost, mut scores, mut longest) = (0.0, 0.0, 0);
        while cost < wanted || scores < LEAST_ROUND {
            let next = self.queue.peek().map(|&Reverse((_, _, arm))| arm);
            longest = longest.max(next.map_or(usize::MAX, |arm| self.targets[arm]));
            let lagging = anchor.filter(|&arm| {
                let (length, is_affordable) = (self.targets[arm], cost + books.cost(arm) <= left);
                let is_short = length as f64 <= ANCHOR_LEAD * longest as f64;
                is_short && is_affordable && length < books.table.size(arm)
            });
            let Some(arm) = lagging.or_else(|| self.queue.pop().and(next)) else {
                return;
            };
            if cost + books.cost(arm) > left {
                continue;
            }
            (cost, scores) = (cost + books.cost(arm), scores + 1.0);
            self.targets[arm] += 1;
            if lagging.is_none() && self.targets[arm] < books.table.size(arm) {
                self.queue.push(entry(arm, self.targets[arm]));
            }
        }
    }
}
