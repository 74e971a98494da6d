//! The best k arms: each of them against each of the others.

use super::{Inquiry, OpenClaim};
use crate::engine::error_budget::Union;
use crate::engine::{Evidence, Family};
use std::cmp::Ordering;

/// With more arms than this on both sides of the answer, its pairs are too many to list.
const NARROW: usize = 32;

/// Whether the `top` of so many `arms` has too many pairs to list.
pub(in crate::engine) fn is_wide(top: usize, arms: usize) -> bool {
    top.min(arms.saturating_sub(top)) > NARROW
}

impl<E: Evidence> Inquiry<'_, E> {
    pub(super) fn choose_top(&mut self) {
        let (roster, evidence) = (self.roster, &self.metrics[0]);
        let (top, mut ranking) = (roster.goal.top, std::mem::take(&mut self.answer.ranking));
        ranking.clear();
        ranking.extend(roster.in_play().map(|arm| match evidence.place(arm) {
            Some(true) => (f64::INFINITY, arm),
            Some(false) => (f64::NEG_INFINITY, arm),
            None => (evidence.merit(arm) + 0.0, arm),
        }));
        let order = |a: &(f64, usize), b: &(f64, usize)| -> Ordering {
            (b.0.total_cmp(&a.0)).then_with(|| roster.lot(b.1).cmp(&roster.lot(a.1)))
        };
        // The weakest leader and the strongest rival end up side by side.
        let (_, &mut (_, weakest), rivals) = ranking.select_nth_unstable_by(top - 1, order);
        if !rivals.is_empty() {
            rivals.select_nth_unstable_by(0, order);
        }
        self.answer
            .selected
            .extend(ranking[..top].iter().map(|&(_, arm)| arm));
        self.answer.leader = Some(weakest);

        let seats = ranking[..top].iter().filter(|it| it.0.is_finite()).count();
        ranking.retain(|it| it.0.is_finite());
        let (leaders, rivals) = ranking.split_at(seats);
        let mut family = roster.errors.family(1.0, Union::Against(top));
        // While every retired arm is proved to be no better, the race with it in still stands.
        let stands = roster.errors.cohorts.len() == 1
            && (roster.retired())
                .all(|arm| leaders.iter().all(|it| self.is_cleared(arm, it.1, &family)));
        if !stands {
            family = roster.errors.family(1.0, Union::AnyPair);
        }
        // Where one open claim for each arm is enough to steer by, the closest opponent comes first.
        let is_brief = roster.goal.delta.is_none() || is_wide(top, roster.arms());
        let mut doubted = Vec::new();
        for &(_, rival) in rivals {
            for &(_, leader) in leaders.iter().rev() {
                if self.require(rival, leader, &family) && is_brief {
                    doubted.push(rival);
                    break;
                }
            }
        }
        for &(_, leader) in leaders.iter().rev().skip(1) {
            let _ = doubted
                .iter()
                .any(|&rival| self.require(rival, leader, &family));
        }
        self.answer.ranking = ranking;
    }

    fn is_cleared(&mut self, rival: usize, leader: usize, family: &Family<'_>) -> bool {
        let epsilon = self.roster.goal.epsilon;
        self.is_proved(0, &Self::trails(rival, leader, epsilon, epsilon), family)
    }

    /// Opens the claim about a pair unless it is proved, and returns whether it did.
    #[inline]
    fn require(&mut self, rival: usize, leader: usize, family: &Family<'_>) -> bool {
        let epsilon = self.roster.goal.epsilon;
        let claim = Self::trails(rival, leader, epsilon, epsilon);
        let lack = self.lack_of_lead(&claim, family);
        if let Some(lack) = lack {
            self.answer.open.push(OpenClaim::new(&claim, 0, lack));
        }
        lack.is_some()
    }
}
