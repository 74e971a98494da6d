//! Which rows a budget is spent on: those whose claims are in most doubt.

use super::{Round, TableSearch};
use crate::engine::Evidence;
use crate::engine::tuning::tuning;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A round adds one part in this many to what has been spent.
const GROWTH: f64 = 30.0;

/// The least number of scores in a round, so that several workers have something to do.
const LEAST_ROUND: f64 = 4.0;

/// An arm's closest claim: its edge, and the variances of a score and of the reference's estimate.
#[derive(Clone, Copy)]
struct Doubt {
    edge: f64,
    variance: f64,
    reference_error: f64,
}

impl TableSearch {
    /// What it would cost to score the rest of the table.
    pub(super) fn cost_of_the_rest(&self) -> f64 {
        let sheet = &self.sheets[0].sheet;
        let unknown =
            |arm: usize| -> f64 { sheet.examples() as f64 - sheet.table.rows[arm].known.weight() };
        self.roster
            .available()
            .map(|arm| unknown(arm) * self.roster.cost(arm))
            .sum()
    }

    pub(super) fn plan_budget(&self, round: &mut Round) {
        let (roster, sheet, mut left) = (&self.roster, &self.sheets[0].sheet, self.roster.left());
        let growing = (0..roster.arms()).filter(|&arm| self.can_grow(arm));
        if self.cost_of_the_rest() <= left {
            // Everything will be scored. Rounds only give a run that is cut short an answer.
            return round.extend(growing.map(|arm| (arm, 1 + sheet.length(arm) * 3 / 2)));
        }
        for arm in growing.clone().filter(|&arm| sheet.length(arm) == 0) {
            if roster.cost(arm) <= left {
                left -= roster.cost(arm);
                round.push_back((arm, 1));
            }
        }
        if round.is_empty() {
            let targets = self.share_out(roster.spent / GROWTH, left);
            round.extend(
                growing
                    .map(|arm| (arm, targets[arm]))
                    .filter(|&(arm, target)| target > sheet.length(arm)),
            );
        }
    }

    /// Gives one score after another to the arm in most doubt, for about the cost `wanted`, and returns
    /// the length of each row. The leader's or the control's is kept the longest.
    fn share_out(&self, wanted: f64, left: f64) -> Vec<usize> {
        let (roster, sheet) = (&self.roster, &self.sheets[0].sheet);
        let size = sheet.size().map_or(f64::INFINITY, |size| size as f64);
        let certainty = |doubt: Doubt, length: usize| -> f64 {
            let error =
                doubt.variance * (1.0 / length.max(1) as f64 - 1.0 / size) + doubt.reference_error;
            doubt.edge.max(0.0).powi(2) / error.max(f64::MIN_POSITIVE)
        };
        let mut doubts: Vec<Option<Doubt>> = vec![None; roster.arms()];
        for open in &self.answer.open {
            let (claim, evidence) = (&open.claim(), &self.sheets[open.metric()]);
            let edge = match claim.reference.filter(|_| sheet.is_crowded) {
                Some(leader) if evidence.belief(claim.arm).count > 0.0 => {
                    sheet.estimate(leader).merit - sheet.estimate(claim.arm).merit
                }
                _ => evidence.edge(claim),
            };
            for (arm, other) in claim
                .arms()
                .map(|arm| (arm, claim.arms().find(|&other| other != arm)))
            {
                let doubt = Doubt {
                    edge,
                    variance: evidence.belief(arm).variance,
                    reference_error: other.map_or(0.0, |other| evidence.belief(other).error),
                };
                let length = sheet.length(arm);
                if doubts[arm]
                    .is_none_or(|known| certainty(doubt, length) < certainty(known, length))
                {
                    doubts[arm] = Some(doubt);
                }
            }
        }
        let spread = if sheet.is_crowded {
            tuning().spread_in_a_crowd
        } else {
            tuning().spread
        };
        let cheapest = roster.costs.iter().copied().reduce(f64::min).unwrap_or(1.0);
        // The bits of a number that is not negative order as the number does.
        let entry = |arm: usize, length: usize| -> Reverse<(u64, u64, usize)> {
            let effort = spread * libm::log(length.max(1) as f64 * (roster.cost(arm) / cheapest));
            let price = doubts[arm].map_or(f64::MAX, |doubt| certainty(doubt, length)) + effort;
            Reverse((price.to_bits(), roster.lot(arm), arm))
        };
        let anchor = self.answer.leader.filter(|&arm| self.can_grow(arm));
        let mut targets: Vec<usize> = (0..roster.arms()).map(|arm| sheet.length(arm)).collect();
        let rivals = (0..roster.arms()).filter(|&arm| self.can_grow(arm) && Some(arm) != anchor);
        let mut queue: BinaryHeap<Reverse<(u64, u64, usize)>> =
            rivals.map(|arm| entry(arm, targets[arm])).collect();

        let (mut cost, mut scores, mut longest) = (0.0, 0.0, 0);
        while cost < wanted || scores < LEAST_ROUND {
            let next = queue.peek().map(|&Reverse((_, _, arm))| arm);
            longest = longest.max(next.map_or(usize::MAX, |arm| targets[arm]));
            let lagging = anchor.filter(|&arm| {
                targets[arm] <= longest
                    && cost + roster.cost(arm) <= left
                    && targets[arm] < sheet.table.size(arm)
            });
            let Some(arm) = lagging.or_else(|| queue.pop().and(next)) else {
                break;
            };
            if cost + roster.cost(arm) <= left {
                (cost, scores) = (cost + roster.cost(arm), scores + 1.0);
                targets[arm] += 1;
                if lagging.is_none() && targets[arm] < sheet.table.size(arm) {
                    queue.push(entry(arm, targets[arm]));
                }
            }
        }
        targets
    }
}
