//! The state machine of a paired race: every contender on one example, then on the next.

use super::field::Field;
use crate::algorithm::{Pull, Report, Search, Standing, Step};
use crate::engine::Order;
use crate::error::{Error, Result, check_budget, require_intact};
use crate::evidence::examples::Range;
use crate::instance::Setting;
use crate::outcome::{Guarantee, Scope, StopReason};
use crate::stats::Summary;

/// A race that release 0.1 began.
///
/// Requests may run any number of examples ahead of the results. Those of an arm that has left
/// by then are counted and change nothing, so the verdict depends on the seed alone.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(in crate::paired) struct ReleasedRace {
    field: Field,
    order: Order,
    /// The merit of an arm that has left is the number of examples that it lasted.
    standings: Vec<Standing>,
    max_pulls: u64,
    asked: u64,
    /// The position in the order, and the index of the contender, to ask for next.
    position: usize,
    to_ask: usize,
    /// The index of the contender whose score on the current example comes next.
    to_hear: usize,
    /// A retired contender may have knocked out the best of the rest.
    has_lost_contender: bool,
}

impl ReleasedRace {
    /// Whether the rest of the next example is affordable. A part would be paid for in vain.
    #[inline]
    fn can_ask(&self) -> bool {
        let unasked = self.field.contenders.len() - self.to_ask;
        self.position < self.field.examples() && unasked as u64 <= self.max_pulls - self.asked
    }

    /// Whether a contender's score is outstanding.
    #[inline]
    fn is_waiting(&self) -> bool {
        (self.field.seen(), self.to_hear) < (self.position, self.to_ask)
    }

    /// Keeps both cursors on their arms while `change` takes contenders out.
    fn thin_out(&mut self, change: impl FnOnce(&mut Field, &mut [Standing])) {
        let arm_at = |index: usize| -> usize { self.field.contenders[index].arm };
        let (to_ask, to_hear) = (arm_at(self.to_ask), arm_at(self.to_hear));
        change(&mut self.field, &mut self.standings);
        self.to_hear = self.field.index_from(to_hear);
        self.move_to(self.field.index_from(to_ask));
    }

    #[inline]
    fn move_to(&mut self, to_ask: usize) {
        self.to_ask = to_ask;
        if to_ask == self.field.contenders.len() {
            (self.position, self.to_ask) = (self.position + 1, 0);
        }
    }

    #[inline]
    fn settle_if_due(&mut self) {
        if self.to_hear == self.field.contenders.len() {
            self.to_hear = 0;
            self.field.settle();
            self.judge();
        }
    }

    fn judge(&mut self) {
        let lasted = self.field.seen() as f64;
        self.thin_out(|field, standings| field.judge(|arm| standings[arm].merit = lasted));
    }

    #[inline]
    fn verdict(&self) -> StopReason {
        match (self.field.contenders.len(), self.has_lost_contender) {
            (1, false) => StopReason::Certified,
            (1, true) => StopReason::Completed,
            _ if !self.is_waiting() && !self.can_ask() => StopReason::PullCap,
            _ => StopReason::Running,
        }
    }

    /// Checks that the outstanding pulls will bring each contender up to the cursor, in turn.
    fn awaits(&self, outstanding: &[Pull]) -> bool {
        let contenders = &self.field.contenders;
        let contends = |pull: &&Pull| -> bool {
            let next = contenders.get(self.field.index_from(pull.arm));
            next.is_some_and(|contender| contender.arm == pull.arm)
        };
        let mut next = self.to_hear;
        let in_turn = outstanding.iter().filter(contends).all(|pull| {
            next += 1;
            contenders[(next - 1) % contenders.len()].arm == pull.arm
        });
        let position = self.field.seen() + next / contenders.len();
        in_turn && (position, next % contenders.len()) == (self.position, self.to_ask)
    }
}

impl Search for ReleasedRace {
    #[inline]
    fn ask(&mut self, _: u64) -> Step {
        if self.is_done() {
            return Step::Done;
        } else if !self.can_ask() {
            return Step::Wait;
        }
        let arm = self.field.contenders[self.to_ask].arm;
        let pull = self.order.pull(arm, self.position);
        self.asked += 1;
        self.move_to(self.to_ask + 1);
        Step::Pull(pull)
    }

    #[inline]
    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        let (Some(standing), 1) = (self.standings.get_mut(pull.arm), rewards.count()) else {
            return;
        };
        standing.rewards.merge(rewards);
        let is_awaited = self.is_waiting() && !self.is_done();
        let next = &mut self.field.contenders[self.to_hear];
        if next.arm == pull.arm && is_awaited {
            next.latest = rewards.mean();
            self.to_hear += 1;
            self.settle_if_due();
        }
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.verdict() != StopReason::Running
    }

    fn shares_examples(&self) -> bool {
        true
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        for (taken, &arm) in arms.iter().enumerate() {
            if arm >= self.standings.len() || self.is_done() {
                return taken;
            }
            self.standings[arm].merit = Standing::RETIRED;
            let mut was_contender = false;
            self.thin_out(|field, _| was_contender = field.withdraw(arm));
            self.has_lost_contender |= was_contender && self.field.seen() > 0;
            self.settle_if_due();
        }
        arms.len()
    }

    fn report(&self, report: &mut Report) {
        report.standings.extend_from_slice(&self.standings);
        let seen = self.field.seen() as f64;
        for contender in &self.field.contenders {
            report.standings[contender.arm].merit = seen + 1.0;
        }
        // Means would be unfair to the arms that still lack the latest example.
        if seen > 0.0 {
            report.standings[self.field.leader()].merit = seen + 2.0;
        }
        let scope = Scope::TheseExamples;
        report.goal = Some(Guarantee {
            scope,
            ..self.field.goal()
        });
        report.stop = self.verdict();
    }

    fn restart(&mut self, _: Setting, _: u64) -> Result<()> {
        Err(Error::Unsupported {
            user: "a race that release 0.1 saved",
            what: "a restart",
        })
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        let (arms, examples) = (setting.arms(), self.order.size());
        let fits = self.order.covers(setting.examples(), arms, outstanding);
        require_intact(fits, "the examples are not the problem's")?;
        self.field
            .validate(arms, examples, Range::required(setting)?.width)?;
        let is_possible = |arm: &Standing| -> bool {
            arm.rewards.is_intact()
                && arm.rewards.count() <= examples as u64
                && arm.merit <= self.field.seen() as f64
        };
        let contenders = &self.field.contenders;
        let possible = self.standings.len() == arms
            && self.standings.iter().all(is_possible)
            && !(contenders.iter()).any(|contender| self.standings[contender.arm].is_retired());
        require_intact(possible, "an arm's totals are impossible")?;

        let in_range = check_budget(self.max_pulls, self.asked).is_ok()
            && self.position <= examples
            && self.to_ask.max(self.to_hear) < contenders.len();
        require_intact(in_range, "the race's position is impossible")?;
        let adds_up = self.is_done() || self.awaits(outstanding);
        require_intact(adds_up, "the race's pulls do not add up")
    }
}
