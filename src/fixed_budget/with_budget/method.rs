//! The course of a run on a budget: screening, then blocks that favour the arms in doubt.

use super::answer::answer;
use super::askers::Askers;
use super::contest::{Contest, Stage};
use super::demand::{Demand, Demands};
use super::evidence::{Evidence, has_earlier_totals};
use super::standardized::Standardized;
use super::veto::{HeadToHead, Objectors};
use crate::algorithm::{Report, SearchRng};
use crate::blocks::{Allotment, Block, Books, Event, Method};
use crate::error::{Result, require_intact};
use crate::outcome::Question;
use crate::record::Dealing;

/// One part in this many of the budget is shared equally.
pub(super) const SCREENING_PARTS: u64 = 5;

/// A block is one part in this many of the budget.
const BLOCK_PARTS: f64 = 32.0;

/// Towards the end it is one part in this many of what is left, so that an arm which comes back
/// late has time to prove itself; but no less than one in the second figure of the budget.
const CLOSING_PARTS: f64 = 5.0;
const FINEST_PARTS: f64 = 250.0;

/// The fewest pulls in a block, but for the last.
const SHORTEST_BLOCK: f64 = 4.0;

/// Objections to the leader are heard in this last part of the budget, when it seldom changes.
const OBJECTION_PART: f64 = 0.5;

/// The method of [`with_budget`](super::with_budget) on ordinary arms.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Challenge {
    /// Whether each block has a level of its own, as it does once drift has been seen.
    have_levels: bool,
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    evidence: Evidence,
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    objectors: Objectors,
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    askers: Askers,
    #[cfg_attr(feature = "serde", serde(skip))]
    demands: Demands,
    #[cfg_attr(feature = "serde", serde(skip))]
    means: Vec<f64>,
    /// The pulls that every arm in play is known to have had, which spares a search.
    #[cfg_attr(feature = "serde", serde(skip))]
    screened: f64,
}

impl Challenge {
    fn stage(&self, books: &Books) -> Stage {
        let (budget, left) = (books.goal.limit as f64, books.left());
        let mean_cost = books.mean_cost();
        let closing = (left / CLOSING_PARTS).max(budget / FINEST_PARTS);
        let length = (budget / BLOCK_PARTS).min(closing);
        let length = length.max(SHORTEST_BLOCK * mean_cost);
        let earlier = (self.evidence.rewards - books.told() as f64).max(0.0);
        Stage {
            length: if left < 1.5 * length { left } else { length },
            pulls_each: (budget / mean_cost + earlier) / books.arms() as f64,
            mean_cost,
            have_levels: self.have_levels,
            is_survey: true,
        }
    }

    /// Plans rounds of the arms that lack their screening pulls, if any do.
    fn screen(&mut self, books: &Books, stage: Stage, plan: &mut Allotment) -> bool {
        let wanted = screening_pulls(books);
        if self.screened >= wanted {
            return false;
        }
        let lack = |arm: usize| -> f64 {
            (wanted - books.rewards(arm).weight() - books.pending(arm)).round()
        };
        let is_short = |arm: usize| -> bool { lack(arm) > 0.0 && books.can_afford(arm) };
        let (mut rounds, mut cost) = (0.0_f64, 0.0);
        for arm in books.available().filter(|&arm| is_short(arm)) {
            plan.give(arm, 1);
            (rounds, cost) = (rounds.max(lack(arm)), cost + books.cost(arm));
        }
        if plan.is_empty() {
            if (books.in_play()).all(|arm| books.rewards(arm).weight() >= wanted) {
                self.screened = wanted;
            }
            return false;
        }
        // A newcomer can be told from its moment only beside an arm that is known.
        let arms = plan.weights().count();
        if arms < books.arms()
            && let Some(anchor) = Contest::new(books, &self.evidence, stage).anchor()
            && books.is_available(anchor)
            && !is_short(anchor)
            && cost + books.cost(anchor) <= books.left()
        {
            plan.give(anchor, 1);
            cost += books.cost(anchor);
        }
        let rounds = rounds.min(stage.length / cost).max(1.0) as u64;
        plan.pulls = rounds * plan.weights().count() as u64;
        true
    }

    /// Works out what each arm gets of the next block.
    fn gather_demands(&mut self, books: &Books, mut stage: Stage) {
        let Self {
            askers,
            objectors,
            demands,
            ..
        } = self;
        // An objector may have been left off the list.
        if !objectors.arms.is_empty() {
            askers.clear();
        }
        stage.is_survey = askers.widen_if_stale(stage.length, books);
        let contest = Contest::new(books, &self.evidence, stage);
        let bar = contest.bar(askers, &mut self.means);
        if books.left() < OBJECTION_PART * books.goal.limit as f64
            && let Some(check) = HeadToHead::of(books, self.evidence.scale)
            && let Some(leader) = bar.anchor
        {
            objectors.update(leader, check);
        }
        let stretch = contest.demand(bar, &objectors.arms, askers, demands);
        demands.clear_market(stretch);
        if stage.is_survey {
            askers.narrow(demands.arms(), stretch, books);
        }
    }

    fn build_if_lost(&mut self, books: &Books) {
        if !self.evidence.is_built(books) {
            self.evidence.rebuild(books, self.have_levels);
        }
    }
}

impl Method for Challenge {
    fn begin(&mut self, books: &Books) -> Result<()> {
        (self.have_levels, self.screened) = (false, 0.0);
        self.evidence.rebuild(books, false);
        self.objectors.clear();
        self.askers.clear();
        self.demands.reserve(books.arms());
        Ok(())
    }

    fn plan(&mut self, books: &Books, plan: &mut Allotment, rng: &mut SearchRng) {
        self.build_if_lost(books);
        plan.clear();
        plan.dealing = Dealing::Rounds;
        let stage = self.stage(books);
        if self.screen(books, stage, plan) {
            return;
        }
        let affordable = books.available().filter(|&arm| books.can_afford(arm));
        if self.evidence.rewards == 0.0 {
            affordable.for_each(|arm| plan.give(arm, 1));
            plan.pulls = (stage.length / stage.mean_cost) as u64;
            return;
        }
        if self.evidence.prior.has_repeats || books.asked() > books.told() {
            self.gather_demands(books, stage);
        } else {
            // Second rewards of some arms at random tell the noise from the spread of the means.
            self.demands.clear();
            (affordable.clone()).for_each(|arm| self.demands.push(Demand::fixed(arm, 1.0)));
        }
        self.demands.deal(stage.length, books, plan, rng);
        if plan.is_empty() {
            // Only amounts beyond the reach of floating point come to this.
            affordable.for_each(|arm| plan.give(arm, 1));
        }
    }

    fn settle(&mut self, block: &Block, books: &Books) {
        if !self.evidence.is_built(books) {
            self.evidence.rebuild(books, self.have_levels);
        } else if self.have_levels {
            self.evidence.read_levelled(&block.cells, books);
        } else if needs_levels(block, books, &mut self.evidence) {
            self.have_levels = true;
            self.evidence.rebuild(books, true);
        } else {
            let arms = block.cells.iter().map(|cell| cell.arm);
            self.evidence.read_totals(arms, books);
        }
    }

    fn adapt(&mut self, event: Event<'_>, books: &Books) {
        self.screened = 0.0;
        self.objectors.clear();
        self.askers.clear();
        match event {
            Event::Joined(first) if self.evidence.tallies.len() == first => {
                (self.evidence.tallies).resize(books.arms(), Standardized::default());
            }
            Event::Retired(_) if self.evidence.is_built(books) => self.evidence.refit(books),
            Event::Rescheduled => {}
            _ => self.evidence.rebuild(books, self.have_levels),
        }
    }

    #[inline]
    fn is_finished(&self, books: &Books) -> bool {
        let settled = match books.goal.question {
            Question::Best => books.goal.top,
            Question::BetterThan { .. } => 0,
            Question::BetterThanArm { .. } => 1,
        };
        books.in_play().nth(settled).is_none()
    }

    fn report(&self, books: &Books, report: &mut Report) {
        if !self.have_levels {
            answer(books, None, report);
        } else if self.evidence.is_built(books) {
            answer(books, Some(&self.evidence), report);
        } else {
            let mut evidence = Evidence::default();
            evidence.rebuild(books, true);
            answer(books, Some(&evidence), report);
        }
    }

    fn validate(&self, books: &Books) -> Result<()> {
        let fits = self.evidence.tallies.is_empty() || self.evidence.is_built(books);
        require_intact(
            fits && self.askers.is_intact(books),
            "the estimates are for other arms",
        )
    }
}

/// The pulls that every arm gets, whatever its rewards.
pub(super) fn screening_pulls(books: &Books) -> f64 {
    let each =
        (books.goal.limit / SCREENING_PARTS) as f64 / (books.mean_cost() * books.arms() as f64);
    each.floor().max(1.0)
}

/// Predictions move a block's level as drift does. Earlier totals have no blocks, so they rule
/// levels out.
fn needs_levels(block: &Block, books: &Books, evidence: &mut Evidence) -> bool {
    if block.is_predicted() {
        !has_earlier_totals(books)
    } else {
        !books.setting.is_stationary() && evidence.detects_drift(&block.cells)
    }
}
