//! What a change to a study does to the blocks under way.

use super::{BlockSearch, check};
use crate::algorithm::Change;
use crate::engine::Metric;
use crate::error::{Error, Result, require_condition};
use crate::evidence::{Cell, Dealing};
use crate::outcome::StopReason;
use crate::stats::Summary;

impl BlockSearch {
    pub(super) fn apply(&mut self, change: Change<'_>) -> Result<()> {
        let roster = &self.fold.roster;
        match change {
            Change::EarlierScores(_) => {
                let (user, what) = ("a problem without a repeatable table", "earlier scores");
                return Err(Error::Unsupported { user, what });
            }
            Change::EarlierTotals(totals) => {
                let is_plain = matches!(self.fold.metrics[..], [Metric::Means(_)]);
                let fits =
                    roster.setting.is_stationary() && totals.len() == roster.arms() && is_plain;
                let condition = "stationary means with no guardrail, and totals for each arm";
                require_condition("starting from earlier totals", fits, condition)?;
            }
            _ => {}
        }
        let arms = roster.arms();
        self.fold.roster.change(change, check)?;
        self.is_spent = false;
        // Only an earlier release's answer has this verdict, which any change may lift.
        if self.fold.verdict == StopReason::PullCap && self.fold.roster.arms() == arms {
            self.review();
        }
        match change {
            Change::EndCycle => self.end_cycle(),
            Change::EarlierTotals(totals) => {
                (self.fold.roster.totals.iter_mut().zip(totals))
                    .for_each(|(own, earlier)| own.merge(earlier));
                self.steer_by(0, totals);
            }
            Change::Pause(arm) if self.dealer.plan.weights().any(|it| it.0 == arm) => {
                self.dealer.stop()
            }
            // Within a cycle the shares stay as they are for as long as they can.
            Change::Pause(_) => {}
            _ if self.is_mid_cycle => {}
            _ => self.dealer.stop(),
        }
        if self.fold.roster.arms() > arms {
            self.fold.adapt(&[], self.open.len());
            self.review_when_due(1, 0);
        }
        self.settle_finished();
        Ok(())
    }

    fn end_cycle(&mut self) {
        // A cycle that ran into the limit has lost its last visitors.
        if let Some(block) = self.open.back_mut().filter(|_| self.is_mid_cycle) {
            block.is_void |= self.dealer.undealt == 0;
        }
        self.is_mid_cycle = false;
        self.dealer.stop();
    }

    /// Lets the estimates of a `metric` start from each arm's `earlier` rewards, which prove nothing.
    pub(in crate::engine) fn steer_by(&mut self, metric: usize, earlier: &[Summary]) {
        if let Metric::Means(means) = &mut self.fold.metrics[metric] {
            let cell = |(arm, &rewards): (usize, &Summary)| -> Cell {
                Cell {
                    arm,
                    share: 1.0,
                    rewards,
                }
            };
            means.earlier = earlier.iter().enumerate().map(cell).collect();
            means.rebuild(&self.fold.roster, metric == 0);
        }
        self.review();
    }

    pub(super) fn take_out(&mut self, arms: &[usize]) -> usize {
        let taken = self.fold.roster.retire(arms);
        if taken > 0 {
            let leaving = &arms[..taken];
            if !self.is_mid_cycle
                || self
                    .dealer
                    .plan
                    .weights()
                    .any(|it| !self.fold.roster.is_in_play(it.0))
            {
                self.dealer.stop();
            }
            // Whether or not it has a pull to cancel, or the bets would depend on the draws.
            let verdict = self.fold.verdict;
            self.make_absent(leaving, None);
            // No new verdict counts until the accounts have allowed for the retirement.
            self.fold.verdict = verdict;
            self.is_spent = false;
            self.fold.adapt(leaving, self.open.len());
            // An answer stays right when an arm that it does not rest on leaves.
            if leaving.iter().any(|&arm| self.fold.answer.rests_on(arm)) {
                self.review();
            } else if verdict != StopReason::Certified {
                self.review_when_due(taken, 0);
            }
            self.settle_finished();
        }
        taken
    }

    /// Leaves `arms` out of the pulls that are not yet settled. The last settled pull may be `missing`
    /// its reward.
    ///
    /// The pulls before that point are folded in first, so that their bets stand whatever the reason
    /// for the change. A cycle is never split, so an arm is left out of the whole of it.
    pub(super) fn make_absent(&mut self, arms: &[usize], missing: Option<usize>) {
        let is_in_cycles = self.fold.roster.setting.problem().is_in_cycles();
        if let Some(block) = self.open.front()
            && block.dealing == Dealing::Independent
            && !is_in_cycles
        {
            self.settle_oldest(missing);
        }
        for block in &mut self.open {
            for &arm in arms {
                if block
                    .cells()
                    .binary_search_by_key(&arm, |cell| cell.arm)
                    .is_ok()
                {
                    block.absent.insert(arm);
                    block
                        .columns
                        .iter_mut()
                        .filter(|_| block.dealing != Dealing::Paired)
                        .for_each(|column| {
                            column.samples.retain(|sample| sample.0 as usize != arm);
                        });
                }
            }
        }
    }
}
