//! The state machine that deals blocks and hears their results.

use super::{BlockSearch, check};
use crate::algorithm::{Change, Pull, Report, Search, Step};
use crate::confidence::RewardModel;
use crate::error::{Result, require_intact};
use crate::evidence::Dealing;
use crate::instance::Setting;
use crate::numeric::lot;
use crate::outcome::{Question, Scope, StopReason};
use crate::stats::Summary;

/// On a budget, pulls are needed while less than one part in this many of it awaits a result.
const FRESH_PARTS: u64 = 4;

/// The pulls that are dealt ahead of their evaluations, so that their reads from memory overlap.
const HAND: usize = 64;

impl BlockSearch {
    /// The example of the round that the `pulls`-th pull of a block of so many `arms` is in.
    fn example(&mut self, pulls: u64, arms: usize) -> usize {
        let (draws, roster) = (&mut self.examples, &self.fold.roster);
        draws.rounds += u64::from(pulls.is_multiple_of(arms as u64));
        let round = draws.rounds.saturating_sub(1);
        match &mut draws.unseen {
            Some(order) => order.pull(0, round as usize).slot,
            None => {
                let examples = roster.setting.examples().unwrap_or(1) as u128;
                ((u128::from(lot(lot(roster.seed, u64::MAX / 2), round)) * examples) >> 64) as usize
            }
        }
    }

    /// Whether taking predictions off the rewards can help. A stated sigma is that of the rewards,
    /// and a value to beat knows nothing of predictions.
    fn takes_predictions(&self) -> bool {
        let roster = &self.fold.roster;
        let has_sigma = matches!(
            roster.setting.model(),
            Some(RewardModel::SubGaussian { .. })
        );
        !(has_sigma && roster.goal.delta.is_some()
            || matches!(roster.goal.question, Question::BetterThan { .. }))
    }

    /// Checks a search that was just loaded, and works out whatever is not saved.
    #[cfg(feature = "serde")]
    pub(in crate::engine) fn restore(&mut self) -> Result<()> {
        self.fold.restore()?;
        let (roster, metrics) = (&self.fold.roster, self.fold.metrics.len());
        check(roster)?;
        let is_possible = self
            .open
            .iter()
            .all(|block| block.is_intact(roster.arms(), metrics))
            && self
                .dealer
                .is_intact(self.open.back().map(|block| block.cells()), roster)
            && self.examples.rounds <= crate::error::MAX_PULLS
            && (self.examples.unseen.as_ref()).is_none_or(|order| {
                roster
                    .setting
                    .examples()
                    .is_some_and(|all| order.is_of(all))
                    && (order.size() > 0 || self.dealer.undealt == 0)
            });
        require_intact(is_possible, "an open block is impossible")
    }
}

impl Search for BlockSearch {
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
        let (mut slot, count) = self.dealer.next(most.max(1));
        let (arm, arms, earlier) = (block.cells()[slot].arm, block.cells().len(), block.pulls);
        block.pulls += count;
        self.fold.roster.pay(arm, count);
        if block.dealing == Dealing::Paired {
            slot = self.example(earlier, arms);
        }
        Step::Pull(Pull { arm, count, slot })
    }

    #[inline]
    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        self.tell_guarded(pull, rewards, &[], None);
    }

    fn tell_predicted(&mut self, pull: Pull, rewards: &Summary, prediction: f64) {
        self.tell_guarded(pull, rewards, &[], Some(prediction));
    }

    #[inline]
    fn tell_guarded(
        &mut self,
        pull: Pull,
        rewards: &Summary,
        guardrails: &[f64],
        prediction: Option<f64>,
    ) {
        let prediction = prediction.filter(|_| self.takes_predictions());
        let wants_samples = self.fold.wants_samples();
        let Some(block) = self
            .open
            .front_mut()
            .filter(|block| pull.count <= block.pulls - block.told)
        else {
            return;
        };
        let slot = match block.cells().get(pull.slot) {
            Some(cell) if cell.arm == pull.arm => Ok(pull.slot),
            _ => block
                .cells()
                .binary_search_by_key(&pull.arm, |cell| cell.arm),
        };
        let Some(slot) = slot.ok().filter(|_| rewards.count() <= pull.count) else {
            return;
        };
        if let Some(prediction) = prediction {
            block.note_prediction(prediction);
        }
        block.told += pull.count;
        let is_absent = !block.absent.is_empty() && block.absent.contains(&pull.arm);
        if rewards.count() == 0 {
            self.fold.roster.refund(pull.arm);
            self.is_spent = false;
            if !is_absent {
                self.make_absent(&[pull.arm], Some(pull.arm));
            }
        } else if is_absent {
            self.fold.roster.totals[pull.arm].merge(rewards);
        } else {
            block.record(slot, rewards);
            if wants_samples && rewards.count() == 1 {
                block.columns[0]
                    .samples
                    .push((pull.arm as u32, rewards.mean()));
            }
            for (column, &value) in block.columns[1..].iter_mut().zip(guardrails) {
                column.cells[slot].rewards.push(value);
                column
                    .samples
                    .extend(wants_samples.then_some((pull.arm as u32, value)));
            }
        }
        if self
            .open
            .front()
            .is_some_and(|block| block.told == block.pulls)
        {
            self.settle_finished();
        }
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
        let (column, wants_samples) = (&mut block.columns[0], self.fold.wants_samples());
        let (roster, wanted) = (&mut self.fold.roster, self.dealer.undealt.min(most));
        let (mut made, mut result, mut hand) = (0, Ok(()), [(0, 0); HAND]);
        while made < wanted && result.is_ok() {
            let hand = &mut hand[..(wanted - made).min(HAND as u64) as usize];
            self.dealer.deal_hand(hand, &column.cells);
            let mut played = 0;
            for &(slot, arm) in &*hand {
                match evaluate(arm as usize) {
                    Ok(reward) => {
                        column.cells[slot as usize].rewards.push(reward);
                        if wants_samples {
                            column.samples.push((arm, reward));
                        }
                    }
                    Err(error) => {
                        result = Err(error);
                        break;
                    }
                }
                played += 1;
            }
            match roster.costs.is_empty() {
                true => roster.pay(0, played as u64),
                false => hand[..played]
                    .iter()
                    .for_each(|&(_, arm)| roster.pay(arm as usize, 1)),
            }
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
        let roster = &self.fold.roster;
        match roster.goal.delta {
            _ if roster.setting.examples().is_some() => self.dealer.undealt > 0,
            // No verdict comes before the end of a block.
            Some(_) => self.dealer.undealt > 0 && self.open.len() == 1,
            None => {
                self.open.iter().map(|block| block.pulls).sum::<u64>()
                    < roster.goal.limit / FRESH_PARTS
            }
        }
    }

    fn change(&mut self, change: Change<'_>) -> Result<()> {
        self.apply(change)
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        self.take_out(arms)
    }

    fn report(&self, report: &mut Report) {
        let (fold, roster) = (&self.fold, &self.fold.roster);
        let (unseen, problem) = (self.examples.unseen.as_ref(), roster.setting.problem());
        let stop = match fold.verdict {
            StopReason::Running if !self.is_done() => StopReason::Running,
            StopReason::Running
                if unseen.is_some_and(|order| self.examples.rounds >= order.size() as u64) =>
            {
                StopReason::Completed
            }
            StopReason::Running => roster.exhausted(),
            verdict => verdict,
        };
        let scope = match problem.examples() {
            Some(_) if problem.has_fresh_examples() => Scope::Population,
            Some(_) => Scope::ExpectedScores,
            None if roster.settings().any(|it| it.is_stationary()) => Scope::Stationary,
            None => Scope::Drifting,
        };
        roster.report(scope, stop, report);
        for (arm, rewards) in self
            .open
            .front()
            .into_iter()
            .flat_map(|block| block.rewards())
        {
            report.standings[arm].rewards.merge(rewards);
        }
        fold.report(report);
        // A run that version 1 saved has only totals so far, which without estimates give its gaps.
        if let Some(means) = fold.metrics[0].means()
            && scope == Scope::Stationary
            && means.history.is_empty()
            && !means.earlier.is_empty()
        {
            report.estimates.clear();
        }
        // Bets on each pull hold at any moment, unless only whole cycles count.
        let has_range = problem.model().is_some_and(|model| model.range().is_some());
        if let Some(block) = self.open.front()
            && (has_range || problem.quantile_level().is_some())
            && block.told > 0
            && block.dealing == Dealing::Independent
            && !problem.is_in_cycles()
        {
            let mut cells = Vec::new();
            let (period, samples) = (block.period(0, None, &mut cells), &block.columns[0].samples);
            if !period.cells.is_empty() {
                (report.record.history).push(
                    period,
                    if problem.quantile_level().is_some() {
                        samples
                    } else {
                        &[]
                    },
                );
            }
        }
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.fold.verdict != StopReason::Running || self.is_out_of_pulls()
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        self.fold.roster.reset(setting, seed)?;
        check(&self.fold.roster)?;
        (self.planned, self.is_spent, self.is_mid_cycle) = (0, false, false);
        self.buffers.blocks.extend(self.open.drain(..));
        self.dealer.stop();
        self.dealer.slicer.reset();
        self.fold.reset(!setting.problem().is_in_cycles())
    }

    fn validate(&self, _: Setting, outstanding: &[Pull]) -> Result<()> {
        let mut pulls = outstanding.iter();
        for block in &self.open {
            let is_its_own = |pull: &Pull| -> bool {
                pull.count == 1
                    && block
                        .cells()
                        .binary_search_by_key(&pull.arm, |cell| cell.arm)
                        .is_ok()
            };
            let awaits = (block.told..block.pulls).all(|_| pulls.next().is_some_and(is_its_own));
            require_intact(awaits, "a block's pulls do not add up")?;
        }
        require_intact(pulls.next().is_none(), "the pulls do not add up")
    }
}
