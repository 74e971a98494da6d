//! Random assignment in blocks with known shares: a fold that makes its own blocks.
//!
//! A *block* is a stretch of pulls whose shares are fixed before it begins. Whatever its moment
//! adds to every arm cancels when its arms are compared with each other.

mod block;
mod changes;
mod dealer;
#[cfg(feature = "serde")]
mod migration;
mod search;
mod slicer;

#[cfg(feature = "serde")]
pub(super) use migration::PendingBlock;

use super::allocation::{InFlight, Spender, Wants, plan_for_certificate};
use super::means::Means;
use super::ranks::MOST_REWARDS;
use super::{Fold, Order, Roster};
use crate::algorithm::SearchRng;
use crate::error::{Result, check_size, require_condition};
use crate::evidence::{Cell, Dealing};
use crate::numeric::lot;
use crate::outcome::StopReason;
use block::Block;
use dealer::Dealer;
use rand::SeedableRng;
use std::collections::VecDeque;

/// The most pairs of a top arm and another whose rewards are sorted, beyond one for each arm.
const MOST_RANKED_PAIRS: u64 = 1 << 18;

/// Simulated rewards that are declared normal are drawn one by one until each arm has about this many.
const NORMAL_SAMPLES: u64 = 1_000;

/// How the example of each round is drawn, where arms share examples.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct ExampleDraws {
    /// The fresh examples that nothing has seen. With none, any example may be drawn again.
    pub unseen: Option<Order>,
    /// The rounds so far.
    pub rounds: u64,
}

/// One run of either door, on anything but a repeatable table.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct BlockSearch {
    pub(super) fold: Fold,
    /// The blocks that lack results, oldest first. Only the last may lack pulls too.
    open: VecDeque<Block>,
    /// How many blocks have been planned. Each has a generator of its own.
    planned: u64,
    /// Whether the limit does not allow the next block.
    is_spent: bool,
    /// Whether a cycle has begun and not ended.
    is_mid_cycle: bool,
    pub(super) examples: ExampleDraws,
    dealer: Dealer,
    #[cfg_attr(feature = "serde", serde(skip))]
    buffers: Buffers,
}

#[derive(Clone, Debug, Default)]
struct Buffers {
    /// Blocks that have ended.
    blocks: Vec<Block>,
    cells: Vec<Cell>,
    in_flight: InFlight,
    wants: Wants,
    spender: Spender,
}

impl BlockSearch {
    /// A search that goes on from `roster`, with no evidence.
    pub(super) fn new(roster: Roster) -> Result<Self> {
        check(&roster)?;
        let is_planned = !roster.setting.problem().is_in_cycles();
        Ok(Self {
            fold: Fold::new(roster, is_planned)?,
            open: VecDeque::new(),
            planned: 0,
            is_spent: false,
            is_mid_cycle: false,
            examples: ExampleDraws::default(),
            dealer: Dealer::default(),
            buffers: Buffers::default(),
        })
    }

    /// Whether a block may leave out arms that its plan asks for.
    fn may_slice(&self) -> bool {
        let problem = self.fold.roster.setting.problem();
        !(problem.is_in_cycles()
            || problem.examples().is_some()
            || self.fold.metrics[0].means().is_some_and(Means::is_wide))
    }

    fn review(&mut self) {
        self.fold.review();
        self.dealer.slicer.forget_plan();
    }

    /// Reviews the answer after so many `changes` and `pulls`, unless that can wait.
    fn review_when_due(&mut self, changes: usize, pulls: u64) {
        if !(self.may_slice() && self.fold.postpone(changes, pulls)) {
            self.review();
        }
    }

    /// Gives the dealer its next plan, which is empty if no pull is wanted.
    fn plan_block(&mut self) {
        let may_slice = self.may_slice();
        let (dealer, roster) = (&mut self.dealer, &self.fold.roster);
        // The arms' lots come from the seed too, and must not follow the dealing.
        dealer.rng = SearchRng::seed_from_u64(lot(lot(roster.seed, u64::MAX), self.planned));
        (dealer.plan.weights)
            .retain(|&(arm, _)| self.is_mid_cycle && roster.is_available(arm as usize));
        if !dealer.plan.weights.is_empty() {
            return;
        }
        let leader = self.fold.answer.leader;
        if !(dealer.slicer).slice(&mut dealer.plan, leader, roster, &mut dealer.rng) {
            if self.fold.is_stale {
                self.review();
            }
            if self.fold.verdict != StopReason::Running {
                return;
            }
            self.count_in_flight();
            let (fold, buffers) = (&self.fold, &mut self.buffers);
            let Dealer {
                plan, rng, slicer, ..
            } = &mut self.dealer;
            plan.dealing = Dealing::Independent;
            match fold.roster.goal.delta {
                Some(_) => {
                    plan_for_certificate(fold, &buffers.in_flight, &mut buffers.wants, plan, rng)
                }
                None => buffers.spender.plan(fold, &buffers.in_flight, plan, rng),
            }
            if may_slice {
                slicer.divide(plan, fold.answer.leader, &fold.roster, rng);
            }
        }
        (self.dealer.plan).raise_to_least_share(&self.fold.roster, self.fold.is_even());
    }

    fn count_in_flight(&mut self) {
        let in_flight = &mut self.buffers.in_flight;
        in_flight.pulls = self.open.iter().map(|block| block.pulls).sum();
        in_flight.by_arm.clear();
        for block in &self.open {
            in_flight.by_arm.resize(self.fold.roster.arms(), 0.0);
            for cell in block.cells() {
                in_flight.by_arm[cell.arm] += (cell.share * block.pulls as f64) as f32;
            }
        }
    }

    /// Opens the next block, if there is one to open, for a driver that takes `most` pulls at once.
    fn open_block(&mut self, most: u64) -> bool {
        self.settle_finished();
        let problem = self.fold.roster.setting.problem();
        // On shared examples a block waits for the last, so that no result depends on the workers.
        let has_to_wait = problem.examples().is_some() && !self.open.is_empty();
        if self.is_spent || has_to_wait || self.fold.verdict != StopReason::Running {
            return false;
        }
        self.plan_block();
        let (fold, dealer, buffers) = (&self.fold, &mut self.dealer, &mut self.buffers);
        let (roster, plan) = (&fold.roster, &mut dealer.plan);
        if plan.weights.is_empty() {
            return false;
        }
        let mut room = u64::MAX;
        if problem.is_in_cycles() {
            (plan.dealing, plan.pulls) = (Dealing::Independent, u64::MAX);
        } else if problem.examples().is_some() {
            plan.dealing = Dealing::Paired;
            plan.weights
                .retain(|&(arm, _)| roster.can_afford(arm as usize));
            let unseen = self.examples.unseen.as_ref();
            let rounds = unseen.map_or(u64::MAX, |order| {
                (order.size() as u64).saturating_sub(self.examples.rounds)
            });
            room = rounds.saturating_mul(plan.weights.len() as u64);
        } else if fold.metrics.iter().any(|metric| metric.means().is_none()) {
            room = MOST_REWARDS.saturating_sub(roster.asked);
        }
        // A check of normality is content with the first rewards one by one, unless they look skewed.
        let is_batched = !fold.wants_samples()
            || (room == u64::MAX
                && roster.asked > NORMAL_SAMPLES * roster.arms() as u64
                && !fold.metrics[0].means().is_some_and(Means::has_suspect));
        let most = if is_batched && fold.metrics.len() == 1 && problem.examples().is_none() {
            most
        } else {
            0
        };
        self.is_spent = !dealer.open(most, room, roster);
        if !self.is_spent {
            let mut block = buffers.blocks.pop().unwrap_or_default();
            block.open(&dealer.plan, fold.metrics.len());
            block.is_void = std::mem::replace(&mut self.is_mid_cycle, problem.is_in_cycles());
            self.planned = self.planned.wrapping_add(1);
            self.open.push_back(block);
        }
        !self.is_spent
    }

    /// Settles the oldest blocks while they have all their results.
    fn settle_finished(&mut self) {
        while let Some(block) = self.open.front()
            && block.told == block.pulls
            && (self.dealer.undealt == 0 || self.open.len() > 1)
        {
            // Only `end_cycle` makes a cycle whole.
            self.open[0].is_void |= self.is_mid_cycle && self.open.len() == 1;
            self.settle_oldest(None);
            self.buffers.blocks.extend(self.open.pop_front());
        }
    }

    /// Folds in the settled pulls of the oldest block, of which the last may be `missing` its reward.
    fn settle_oldest(&mut self, missing: Option<usize>) {
        let (fold, Some(block)) = (&mut self.fold, self.open.front_mut()) else {
            return;
        };
        block
            .rewards()
            .for_each(|(arm, rewards)| fold.roster.totals[arm].merge(rewards));
        let mut is_news = false;
        for (metric, column) in block.columns.iter().enumerate().filter(|_| !block.is_void) {
            let period = block.period(metric, missing, &mut self.buffers.cells);
            if period.pulls > 0 && !period.cells.is_empty() {
                fold.absorb(metric, period, &column.samples);
                is_news = true;
            }
        }
        let pulls = block.told;
        block.forget_rewards();
        if (is_news || fold.is_stale) && fold.verdict == StopReason::Running {
            match self.dealer.slicer.is_needed() {
                true => self.review_when_due(1, pulls),
                false => self.review(),
            }
            if self.fold.verdict != StopReason::Running {
                self.dealer.stop();
            }
        }
    }

    fn is_out_of_pulls(&self) -> bool {
        let roster = &self.fold.roster;
        let is_broke = match roster.costs.is_empty() {
            true => !roster.can_afford(0),
            false => !roster.in_play().any(|arm| roster.can_afford(arm)),
        };
        self.open.is_empty() && (self.is_spent || is_broke)
    }
}

/// Checks that the goal of `roster` can be pursued in blocks.
fn check(roster: &Roster) -> Result<()> {
    let Roster { goal, setting, .. } = roster;
    for problem in roster.settings().map(|it| it.problem()) {
        let has_range = problem.model().is_some_and(|model| model.range().is_some());
        let is_by_mean = problem.quantile_level().is_none();
        let suits =
            (has_range || goal.delta.is_none()) && is_by_mean && problem.examples().is_none();
        let condition = "means of binary, bounded or clipped rewards, without shared examples";
        require_condition(
            "a study in cycles",
            suits || !problem.is_in_cycles(),
            condition,
        )?;
        if !is_by_mean && goal.delta.is_some() {
            let pairs = goal.top as u64 * (setting.arms() - goal.top) as u64;
            check_size(
                "pairs of arms to compare",
                pairs,
                MOST_RANKED_PAIRS.max(setting.arms() as u64),
            )?;
        } else if !is_by_mean {
            // A budget has to fit in memory. A cap need not: the run ends when the memory is full.
            let cheapest = roster.costs.iter().copied().reduce(f64::min).unwrap_or(1.0);
            check_size(
                "rewards to keep for a quantile",
                (goal.limit as f64 / cheapest) as u64,
                MOST_REWARDS,
            )?;
        }
    }
    Ok(())
}
