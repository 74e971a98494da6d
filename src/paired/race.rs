//! The state machine of a paired race: every contender on one example, then on the next.

use super::contest::Contest;
use super::order::{Order, examples_of};
use super::racing::PairedRacing;
use crate::algorithm::{Pull, Report, Search, Standing, Step};
use crate::error::{Error, Result, check_budget, check_budget_for, check_size, require_intact};
use crate::instance::Setting;
use crate::outcome::{Guarantee, StopReason};
use crate::stats::Summary;

/// One run of [`PairedRacing`].
///
/// Requests may run any number of examples ahead of the results. Those of an arm that has left
/// by then are counted and change nothing, so the verdict depends on the seed alone.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PairedRacingSearch {
    contest: Contest,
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

fn width_of(setting: Setting) -> Result<f64> {
    let range = setting.model().and_then(|model| model.range());
    range
        .map(|(low, high)| high - low)
        .ok_or(Error::ModelRequired {
            user: "PairedRacing",
            needs: "scores in a known range: declare them binary or bounded",
        })
}

impl PairedRacingSearch {
    pub(super) fn start(
        goal: Guarantee,
        max_pulls: u64,
        setting: Setting,
        seed: u64,
    ) -> Result<Self> {
        let mut search = Self {
            contest: Contest::new(goal),
            order: Order::default(),
            standings: Vec::new(),
            max_pulls,
            asked: 0,
            position: 0,
            to_ask: 0,
            to_hear: 0,
            has_lost_contender: false,
        };
        search.restart(setting, seed).map(|()| search)
    }

    /// Whether the rest of the next example is affordable. A part would be paid for in vain.
    #[inline]
    fn can_ask(&self) -> bool {
        let unasked = self.contest.contenders.len() - self.to_ask;
        self.position < self.contest.examples() && unasked as u64 <= self.max_pulls - self.asked
    }

    /// Whether a contender's score is outstanding.
    #[inline]
    fn is_waiting(&self) -> bool {
        (self.contest.seen(), self.to_hear) < (self.position, self.to_ask)
    }

    /// Keeps both cursors on their arms while `change` takes contenders out.
    fn thin_out(&mut self, change: impl FnOnce(&mut Contest, &mut [Standing])) {
        let arm_at = |index: usize| -> usize { self.contest.contenders[index].arm };
        let (to_ask, to_hear) = (arm_at(self.to_ask), arm_at(self.to_hear));
        change(&mut self.contest, &mut self.standings);
        self.to_hear = self.contest.index_from(to_hear);
        self.move_to(self.contest.index_from(to_ask));
    }

    #[inline]
    fn move_to(&mut self, to_ask: usize) {
        self.to_ask = to_ask;
        if to_ask == self.contest.contenders.len() {
            (self.position, self.to_ask) = (self.position + 1, 0);
        }
    }

    #[inline]
    fn settle_if_due(&mut self) {
        if self.to_hear == self.contest.contenders.len() {
            self.to_hear = 0;
            self.contest.settle();
            self.judge();
        }
    }

    fn judge(&mut self) {
        let lasted = self.contest.seen() as f64;
        self.thin_out(|contest, standings| contest.judge(|arm| standings[arm].merit = lasted));
    }

    #[inline]
    fn verdict(&self) -> StopReason {
        match (self.contest.contenders.len(), self.has_lost_contender) {
            (1, false) => StopReason::Certified,
            (1, true) => StopReason::Completed,
            _ if !self.is_waiting() && !self.can_ask() => StopReason::PullCap,
            _ => StopReason::Running,
        }
    }

    /// Checks that the outstanding pulls will bring each contender up to the cursor, in turn.
    fn awaits(&self, outstanding: &[Pull]) -> bool {
        let contenders = &self.contest.contenders;
        let contends = |pull: &&Pull| -> bool {
            let next = contenders.get(self.contest.index_from(pull.arm));
            next.is_some_and(|contender| contender.arm == pull.arm)
        };
        let mut next = self.to_hear;
        let in_turn = outstanding.iter().filter(contends).all(|pull| {
            next += 1;
            contenders[(next - 1) % contenders.len()].arm == pull.arm
        });
        let position = self.contest.seen() + next / contenders.len();
        in_turn && (position, next % contenders.len()) == (self.position, self.to_ask)
    }
}

impl Search for PairedRacingSearch {
    #[inline]
    fn ask(&mut self, _: u64) -> Step {
        if self.is_done() {
            return Step::Done;
        } else if !self.can_ask() {
            return Step::Wait;
        }
        let arm = self.contest.contenders[self.to_ask].arm;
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
        let next = &mut self.contest.contenders[self.to_hear];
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
            self.thin_out(|contest, _| was_contender = contest.withdraw(arm));
            self.has_lost_contender |= was_contender && self.contest.seen() > 0;
            self.settle_if_due();
        }
        arms.len()
    }

    fn report(&self, report: &mut Report) {
        report.standings.extend_from_slice(&self.standings);
        let seen = self.contest.seen() as f64;
        for contender in &self.contest.contenders {
            report.standings[contender.arm].merit = seen + 1.0;
        }
        // Means would be unfair to the arms that still lack the latest example.
        if seen > 0.0 {
            report.standings[self.contest.leader()].merit = seen + 2.0;
        }
        report.goal = Some(self.contest.goal());
        report.stop = self.verdict();
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        let (arms, examples) = (setting.arms(), examples_of(setting)?);
        let width = width_of(setting)?;
        self.contest.goal().validate(arms)?;
        let most_arms = PairedRacing::MAX_ARMS as u64;
        check_size("arms in a paired race", arms as u64, most_arms)?;
        check_budget_for(self.max_pulls, arms, 1)?;

        self.contest.reset(arms, examples, width, seed);
        self.order.reset(examples, seed);
        self.standings.clear();
        self.standings.resize(arms, Standing::default());
        (self.asked, self.position, self.to_ask, self.to_hear) = (0, 0, 0, 0);
        self.has_lost_contender = false;
        self.judge();
        Ok(())
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        let (arms, examples) = (setting.arms(), examples_of(setting)?);
        self.order.validate(setting, outstanding)?;
        self.contest.validate(arms, examples, width_of(setting)?)?;
        let is_possible = |arm: &Standing| -> bool {
            arm.rewards.is_intact()
                && arm.rewards.count() <= examples as u64
                && arm.merit <= self.contest.seen() as f64
        };
        let contenders = &self.contest.contenders;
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
