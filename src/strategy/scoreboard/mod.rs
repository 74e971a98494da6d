//! The leaders and the passes, on which a certificate rests. A sampler only reads them.

mod criterion;
mod guided;
#[cfg(test)]
mod tests;

pub(crate) use criterion::{Criterion, EvidenceTerms};

use super::Tally;
use super::census::is_wide;
use super::sampling::StandIn;
use crate::confidence::{RewardModel, Side, check_pairs};
use crate::error::{Result, require_intact};
use criterion::Hurdle;

/// Below this progress a pair is not worth the cost of its test.
pub(crate) const FIRST_TEST: f64 = 0.9;

/// After a failed test, passing is expected to need at most this many times the progress so far,
/// which counts up to `MOST_PROGRESS`. The next test comes after `RETEST_SHARE` of the way.
const MOST_GROWTH: f64 = 1.4;
const MOST_PROGRESS: f64 = 2.0;
const RETEST_SHARE: f64 = 0.25;

/// Each review brings a challenger's next test this much closer, since an old test says less and
/// less about when one is due.
const FORGETTING: f64 = 0.01;

/// A review waits until the rewards have grown by one part in this many.
const REWARDS_PER_REVIEW: u64 = 32;

/// The rewards that pay for withdrawing one pass.
const REWARDS_PER_WITHDRAWAL: u64 = 2;

/// The leaders, and which challengers have passed the pair test against all of them.
///
/// Once no challenger is open, the leaders are certified. Which arms lead, and when a pair is
/// tested, affect the pulls but never the guarantee.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Scoreboard {
    hurdle: Hurdle,
    /// Means are measured from here, so that a large offset costs no accuracy.
    origin: f64,
    stand_in: StandIn,
    leaders: Vec<usize>,
    entries: Vec<Entry>,
    open: usize,
    /// The rewards told when passes were last withdrawn, and when leaders were last reviewed.
    reopened_at: u64,
    reviewed_at: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Role {
    Leader,
    Open,
    Passed,
    #[default]
    Retired,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Entry {
    role: Role,
    estimate: RoughMean,
    /// An open challenger is tested at a progress of `next_test`, and should pass at `goal`.
    next_test: f64,
    goal: f64,
}

impl Entry {
    fn open(&mut self) {
        (self.role, self.next_test, self.goal) = (Role::Open, FIRST_TEST, 1.0);
    }
}

/// An arm's mean, and its standard error once the outstanding pulls are in.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct RoughMean {
    mean: f64,
    error: f64,
}

/// How a challenger stands against the leader that it is closest to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Matchup {
    /// That leader's place in the list of leaders.
    pub(crate) seat: usize,
    /// The gap in sample means, plus epsilon, over the gap that passing needs.
    pub(crate) progress: f64,
    /// The leader's part of the gap that passing needs, from 0 to 1.
    pub(crate) leader_share: f64,
    overtakes: bool,
}

/// What [`Scoreboard::examine`] made of a challenger.
pub(crate) enum Finding {
    Unchanged(Matchup),
    Passed,
    /// It took a leader's seat. If `reopened`, every pass was withdrawn.
    Promoted {
        demoted: usize,
        reopened: bool,
    },
}

impl Scoreboard {
    /// Checks that the setting suits the test, and forgets any earlier run.
    pub(crate) fn prepare(&mut self, criterion: Criterion, tally: &Tally) -> Result<()> {
        if is_wide(tally.top()) {
            check_pairs(tally.top(), tally.arms())?;
        }
        criterion.check(tally)?;
        self.leaders.clear();
        self.entries.clear();
        Ok(())
    }

    /// Starts afresh from the arms in play.
    pub(crate) fn begin(&mut self, criterion: Criterion, tally: &Tally) {
        let Ok(hurdle) = Hurdle::new(criterion, tally) else {
            return self.entries.clear();
        };
        self.hurdle = hurdle;
        let active = tally.active();
        let (leaders, challengers) = active.split_at(tally.top());
        leaders.clone_into(&mut self.leaders);
        self.entries.clear();
        self.entries.resize(tally.arms(), Entry::default());
        leaders
            .iter()
            .for_each(|&arm| self.entries[arm].role = Role::Leader);
        challengers.iter().for_each(|&arm| self.entries[arm].open());
        self.open = challengers.len();
        self.reopened_at = tally.total_told();
        self.origin = tally.rewards(leaders[0]).mean();
        active.iter().for_each(|&arm| self.refresh(arm, tally));
        self.review(tally);
    }

    /// Whether [`begin`](Self::begin) has seen these arms. It has not, if another release saved the run.
    #[inline]
    pub(crate) fn has_begun(&self, tally: &Tally) -> bool {
        self.entries.len() == tally.arms()
    }

    #[inline]
    pub(crate) fn leaders(&self) -> &[usize] {
        &self.leaders
    }

    /// The leaders, once every challenger has passed.
    #[inline]
    pub(crate) fn verdict(&self) -> Option<&[usize]> {
        (self.open == 0).then_some(&self.leaders)
    }

    #[inline]
    pub(crate) fn role(&self, arm: usize) -> Role {
        self.entries[arm].role
    }

    /// Whether a challenger can pass at all.
    #[inline]
    pub(crate) fn has_test(&self) -> bool {
        self.hurdle.has_test()
    }

    /// The nats of likelihood ratio that a progress of 1 stands for.
    #[inline]
    pub(crate) fn level(&self) -> f64 {
        self.hurdle.demands.level
    }

    /// Brings the estimate of `arm`, which has rewards, up to date.
    #[inline]
    pub(crate) fn refresh(&mut self, arm: usize, tally: &Tally) {
        let (entry, rewards) = (&mut self.entries[arm], tally.rewards(arm));
        let side = if entry.role == Role::Leader {
            Side::Above
        } else {
            Side::Below
        };
        entry.estimate = RoughMean {
            mean: rewards.mean_above(self.origin),
            error: (self.stand_in).standard_error(self.hurdle.model, arm, side, tally),
        };
    }

    /// A review takes linear time, so it waits for as many rewards as there are arms.
    #[inline]
    pub(crate) fn is_review_due(&self, tally: &Tally) -> bool {
        let told = tally.total_told();
        told.saturating_sub(self.reviewed_at)
            >= (told / REWARDS_PER_REVIEW).max(tally.arms() as u64)
    }

    /// Seats the best sample means as the leaders.
    pub(crate) fn review(&mut self, tally: &Tally) {
        self.reviewed_at = tally.total_told();
        self.hurdle.update(tally, self.leaders[0]);
        if self.hurdle.model == RewardModel::Gaussian {
            self.stand_in = StandIn::typical(tally);
            (tally.active().iter()).for_each(|&arm| self.refresh(arm, tally));
        }
        let weakest = |this: &Self| -> (usize, f64) {
            let means = this
                .leader_estimates()
                .map(|leader| leader.mean)
                .enumerate();
            means.fold((0, f64::INFINITY), |a, b| if b.1 < a.1 { b } else { a })
        };
        let (mut seat, mut bar) = weakest(self);
        for &arm in tally.active() {
            let entry = &mut self.entries[arm];
            entry.next_test = (entry.next_test - FORGETTING).max(FIRST_TEST);
            if entry.estimate.mean > bar
                && matches!(entry.role, Role::Open | Role::Passed)
                && self.promote(arm, seat, tally).is_some()
            {
                (seat, bar) = weakest(self);
            }
        }
    }

    #[inline]
    pub(crate) fn leader_estimates(&self) -> impl Iterator<Item = RoughMean> {
        self.leaders.iter().map(|&arm| self.entries[arm].estimate)
    }

    /// The matchup of `challenger` against leaders with these estimates.
    #[inline]
    pub(crate) fn matchup(
        &self,
        challenger: usize,
        leaders: impl Iterator<Item = RoughMean>,
    ) -> Matchup {
        let challenger = self.entries[challenger].estimate;
        let mut closest = Matchup {
            seat: 0,
            progress: f64::MAX,
            leader_share: 0.5,
            overtakes: false,
        };
        for (seat, leader) in leaders.enumerate() {
            let (gap, leader_share) = self
                .hurdle
                .demands
                .widest_gap(leader.error, challenger.error);
            let lead = leader.mean - challenger.mean;
            let progress = (lead + self.hurdle.epsilon) / gap;
            if seat == 0 || progress < closest.progress {
                closest = Matchup {
                    seat,
                    progress,
                    leader_share,
                    overtakes: lead < 0.0,
                };
            }
        }
        closest
    }

    /// Promotes or tests a `challenger`, if either is due.
    #[inline]
    pub(crate) fn examine(&mut self, challenger: usize, tally: &Tally) -> Finding {
        let matchup = self.matchup(challenger, self.leader_estimates());
        if matchup.overtakes
            && let Some(promotion) = self.promote(challenger, matchup.seat, tally)
        {
            return promotion;
        }
        let entry = &mut self.entries[challenger];
        if entry.role == Role::Open {
            if matchup.progress >= entry.next_test && self.passes(challenger, &matchup, tally) {
                return Finding::Passed;
            }
        } else if matchup.progress < FIRST_TEST {
            // The data no longer bear out its pass.
            entry.open();
            self.open += 1;
        }
        Finding::Unchanged(matchup)
    }

    /// Tests `arm` if it is an open challenger, whether or not a test is due.
    fn test_if_open(&mut self, arm: usize, tally: &Tally) {
        if self.role(arm) == Role::Open {
            self.passes(arm, &self.matchup(arm, self.leader_estimates()), tally);
        }
    }

    /// The progress that a `challenger` is expected to need still.
    #[inline]
    pub(crate) fn shortfall(&self, challenger: usize, matchup: &Matchup) -> f64 {
        (self.entries[challenger].goal - matchup.progress).max(0.0)
    }

    fn passes(&mut self, challenger: usize, matchup: &Matchup, tally: &Tally) -> bool {
        let (before, after) = self.leaders.split_at(matchup.seat);
        let mut margins = after
            .iter()
            .chain(before)
            .map(|&leader| self.hurdle.margin(leader, challenger, tally));
        // Written so that a NaN fails.
        let missing = margins.find(|margin| !(0.0..).contains(margin));
        let level = self.level();
        let entry = &mut self.entries[challenger];
        if let Some(margin) = missing {
            // Evidence grows as the square of progress. Noise may bring a pass well before that.
            let progress = matchup.progress.min(MOST_PROGRESS);
            let growth = (level / (level + margin).max(0.0)).sqrt().min(MOST_GROWTH);
            entry.goal = progress * growth;
            entry.next_test = progress + RETEST_SHARE * (entry.goal - progress);
        } else {
            entry.role = Role::Passed;
            self.open -= 1;
        }
        missing.is_none()
    }

    /// Swaps a `challenger` with a leader.
    ///
    /// With no tolerance, a pass holds whoever leads. With one, every challenger has to pass
    /// again, so the swap waits until enough rewards have come to pay for those tests.
    fn promote(&mut self, challenger: usize, seat: usize, tally: &Tally) -> Option<Finding> {
        let passed = tally
            .active()
            .len()
            .saturating_sub(self.leaders.len() + self.open);
        let reopened = passed > 0 && self.hurdle.epsilon > 0.0;
        if reopened {
            if tally.total_told().saturating_sub(self.reopened_at)
                < REWARDS_PER_WITHDRAWAL * passed as u64
            {
                return None;
            }
            for entry in self
                .entries
                .iter_mut()
                .filter(|entry| entry.role == Role::Passed)
            {
                entry.open();
                self.open += 1;
            }
            self.reopened_at = tally.total_told();
        }
        self.open += usize::from(self.role(challenger) == Role::Passed);
        let demoted = std::mem::replace(&mut self.leaders[seat], challenger);
        self.entries[challenger].role = Role::Leader;
        self.entries[demoted].open();
        self.refresh(challenger, tally);
        self.refresh(demoted, tally);
        Some(Finding::Promoted { demoted, reopened })
    }

    pub(crate) fn validate(&self, criterion: Criterion, tally: &Tally) -> Result<()> {
        Self::default().prepare(criterion, tally)?;
        if self.entries.is_empty() {
            return Ok(());
        }
        let having = |role: Role| -> Vec<usize> {
            (0..self.entries.len())
                .filter(|&arm| self.role(arm) == role)
                .collect()
        };
        let mut leaders = self.leaders.clone();
        leaders.sort_unstable();
        let intact = self.entries.len() == tally.arms()
            && having(Role::Retired)
                .into_iter()
                .eq((0..tally.arms()).filter(|&arm| !tally.is_active(arm)))
            && having(Role::Leader) == leaders
            && having(Role::Open).len() == self.open
            && self.open > 0
            && self.leaders.len() == tally.top();
        require_intact(intact, "the leaders and challengers are inconsistent")
    }
}
