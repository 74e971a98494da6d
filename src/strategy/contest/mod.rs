//! Leaders against challengers: what the top-two sampler and the evidence rule both track.

mod judge;

pub(crate) use judge::{Judge, Standard};

use super::Tally;
use crate::confidence::{Evidence, Side, check_pairs};
use crate::error::{Result, check_epsilon, require_intact};
use crate::outcome::Guarantee;

/// Below this progress a pair is not worth the cost of its test.
const FIRST_TEST: f64 = 0.75;

/// The leaders, and which challengers have passed the pair test against all of them.
///
/// A challenger that has passed stays passed, so once none is open the leaders are certified.
/// Which arms lead, and when a pair is tested, affect the pulls but never the guarantee.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Contest {
    pub(crate) guarantee: Guarantee,
    pub(crate) standard: Standard,
    judge: Judge,
    /// Means are measured from here, so that a large offset costs no accuracy.
    origin: f64,
    leaders: Vec<usize>,
    roles: Vec<Role>,
    open: usize,
    /// The rewards told when passes were last withdrawn, and when leaders were last reviewed.
    reopened_at: u64,
    reviewed_at: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Role {
    Leader,
    /// A challenger, to be tested at a progress of `next_test`, and expected to pass at `goal`.
    Open {
        next_test: f64,
        goal: f64,
    },
    Passed,
    Retired,
}

const FRESH: Role = Role::Open {
    next_test: FIRST_TEST,
    goal: 1.0,
};

/// An arm's mean, and its standard error once the outstanding pulls are in.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Estimate {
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

/// What [`Contest::examine`] made of a challenger.
pub(crate) enum Finding {
    Open(Matchup),
    Passed,
    /// It took a leader's seat. If `reopened`, every pass was withdrawn.
    Promoted {
        demoted: usize,
        reopened: bool,
    },
}

impl Contest {
    pub(crate) fn new(guarantee: Guarantee, standard: Standard) -> Self {
        Self {
            guarantee,
            standard,
            judge: Judge::default(),
            origin: 0.0,
            leaders: Vec::new(),
            roles: Vec::new(),
            open: 0,
            reopened_at: 0,
            reviewed_at: 0,
        }
    }

    pub(crate) fn prepare(&mut self, tally: &Tally) -> Result<()> {
        check_pairs(self.guarantee.rank, tally.arms())?;
        check_epsilon(self.guarantee.epsilon)?;
        self.judge = Judge::new(self.standard, self.guarantee, tally.setting())?;
        self.leaders.clear();
        self.leaders.reserve(self.guarantee.rank);
        self.roles.clear();
        self.roles.reserve(tally.arms());
        Ok(())
    }

    /// Starts afresh from the arms in play. At least one of them is left as a challenger.
    pub(crate) fn begin(&mut self, tally: &Tally) {
        let active = tally.active();
        let (leaders, challengers) = active.split_at(self.guarantee.rank.min(active.len() - 1));
        self.leaders.clear();
        self.leaders.extend_from_slice(leaders);
        self.roles.clear();
        self.roles.resize(tally.arms(), Role::Retired);
        leaders
            .iter()
            .for_each(|&arm| self.roles[arm] = Role::Leader);
        challengers.iter().for_each(|&arm| self.roles[arm] = FRESH);
        self.open = challengers.len();
        self.reopened_at = tally.total_told();
        self.origin = tally.rewards(leaders[0]).mean();
        self.review(tally);
    }

    pub(crate) fn leaders(&self) -> &[usize] {
        &self.leaders
    }

    /// The leaders, once every challenger has passed.
    #[inline]
    pub(crate) fn verdict(&self) -> Option<&[usize]> {
        (self.open == 0).then_some(&self.leaders)
    }

    #[inline]
    pub(crate) fn is_open(&self, arm: usize) -> bool {
        matches!(self.roles[arm], Role::Open { .. })
    }

    /// The nats of likelihood ratio that a progress of 1 stands for.
    #[inline]
    pub(crate) fn level(&self) -> f64 {
        self.judge.demands.joint
    }

    /// A review takes linear time, so it waits for as many rewards as there are arms.
    #[inline]
    pub(crate) fn is_review_due(&self, tally: &Tally) -> bool {
        let told = tally.total_told();
        told.saturating_sub(self.reviewed_at) >= (told / 32).max(tally.arms() as u64)
    }

    /// Seats the best sample means as the leaders.
    pub(crate) fn review(&mut self, tally: &Tally) {
        self.reviewed_at = tally.total_told();
        self.judge.update(tally, self.leaders[0]);
        let weakest = |this: &Self| {
            let means = this.leaders.iter().map(|&arm| this.mean(arm, tally));
            means
                .enumerate()
                .fold((0, f64::INFINITY), |a, b| if b.1 < a.1 { b } else { a })
        };
        let (mut seat, mut bar) = weakest(self);
        for &arm in tally.active() {
            if let Role::Open { next_test, .. } = &mut self.roles[arm] {
                // An old test says less and less about when the next one is due.
                *next_test = (*next_test - 0.01).max(FIRST_TEST);
                if self.mean(arm, tally) > bar && self.promote(arm, seat, tally).is_some() {
                    (seat, bar) = weakest(self);
                }
            }
        }
    }

    #[inline]
    fn mean(&self, arm: usize, tally: &Tally) -> f64 {
        tally.rewards(arm).mean_above(self.origin)
    }

    #[inline]
    fn estimate(&self, arm: usize, side: Side, tally: &Tally) -> Estimate {
        let evidence = Evidence::new(self.judge.model, tally.rewards(arm), side);
        Estimate {
            mean: self.mean(arm, tally),
            error: evidence
                .standard_error_at(tally.asked(arm) as i64 as f64)
                .min(1e150),
        }
    }

    #[inline]
    pub(crate) fn leader_estimates(&self, tally: &Tally) -> impl Iterator<Item = Estimate> {
        self.leaders
            .iter()
            .map(move |&arm| self.estimate(arm, Side::Above, tally))
    }

    /// The matchup of `challenger` against leaders with these estimates.
    #[inline]
    pub(crate) fn matchup(
        &self,
        challenger: usize,
        leaders: impl Iterator<Item = Estimate>,
        tally: &Tally,
    ) -> Matchup {
        let challenger = self.estimate(challenger, Side::Below, tally);
        let mut closest = Matchup {
            seat: 0,
            progress: f64::MAX,
            leader_share: 0.5,
            overtakes: false,
        };
        for (seat, leader) in leaders.enumerate() {
            let (own, other) = self
                .judge
                .demands
                .widest_gap(leader.error, challenger.error);
            let (lead, per_gap) = (leader.mean - challenger.mean, 1.0 / (own + other));
            let progress = (lead + self.guarantee.epsilon) * per_gap;
            if progress < closest.progress {
                closest = Matchup {
                    seat,
                    progress,
                    leader_share: own * per_gap,
                    overtakes: lead < 0.0,
                };
            }
        }
        closest
    }

    /// Promotes or tests an open `challenger`, if either is due.
    #[inline]
    pub(crate) fn examine(&mut self, challenger: usize, tally: &Tally) -> Finding {
        let matchup = self.matchup(challenger, self.leader_estimates(tally), tally);
        if matchup.overtakes
            && let Some(promotion) = self.promote(challenger, matchup.seat, tally)
        {
            return promotion;
        }
        let due = matches!(self.roles[challenger], Role::Open { next_test, .. } if matchup.progress >= next_test);
        if due && self.passes(challenger, &matchup, tally) {
            Finding::Passed
        } else {
            Finding::Open(matchup)
        }
    }

    /// The progress that an open `challenger` is expected to need still.
    #[inline]
    pub(crate) fn shortfall(&self, challenger: usize, matchup: &Matchup) -> f64 {
        match self.roles[challenger] {
            Role::Open { goal, .. } => (goal - matchup.progress).max(0.0),
            _ => 0.0,
        }
    }

    fn passes(&mut self, challenger: usize, matchup: &Matchup, tally: &Tally) -> bool {
        let (before, after) = self.leaders.split_at(matchup.seat);
        let mut margins = after.iter().chain(before).map(|&leader| {
            self.judge
                .margin(leader, challenger, self.guarantee.epsilon, tally)
        });
        // Written so that a NaN fails.
        let missing = margins.find(|margin| !(0.0..).contains(margin));
        self.roles[challenger] = match missing {
            Some(margin) => {
                // Evidence grows as the square of progress. The next test comes a little early.
                let progress = matchup.progress.min(2.0);
                let shortfall = progress
                    * ((self.level() / (self.level() + margin).max(0.0)).sqrt() - 1.0).min(0.4);
                Role::Open {
                    next_test: progress + 0.75 * shortfall,
                    goal: progress + shortfall,
                }
            }
            None => Role::Passed,
        };
        self.open -= usize::from(missing.is_none());
        missing.is_none()
    }

    /// Swaps an open `challenger` with a leader.
    ///
    /// With no tolerance, an arm that has passed is out whoever leads. With one, it has to pass
    /// again, so the swap waits until enough rewards have come to pay for those tests.
    fn promote(&mut self, challenger: usize, seat: usize, tally: &Tally) -> Option<Finding> {
        let challengers = tally.active().len() - self.leaders.len();
        let passed = challengers - self.open;
        let reopened = passed > 0 && self.guarantee.epsilon > 0.0;
        if reopened {
            if tally.total_told().saturating_sub(self.reopened_at) < 2 * passed as u64 {
                return None;
            }
            let roles = self.roles.iter_mut();
            roles
                .filter(|role| **role == Role::Passed)
                .for_each(|role| *role = FRESH);
            (self.open, self.reopened_at) = (challengers, tally.total_told());
        }
        let demoted = std::mem::replace(&mut self.leaders[seat], challenger);
        (self.roles[challenger], self.roles[demoted]) = (Role::Leader, FRESH);
        Some(Finding::Promoted { demoted, reopened })
    }

    pub(crate) fn validate(&self, tally: &Tally) -> Result<()> {
        let having = |wanted: fn(&Role) -> bool| {
            let roles = self.roles.iter().enumerate();
            roles.filter_map(move |(arm, role)| wanted(role).then_some(arm))
        };
        let mut leaders = self.leaders.clone();
        leaders.sort_unstable();
        let intact = self.roles.len() == tally.arms()
            && having(|role| *role != Role::Retired)
                .eq((0..tally.arms()).filter(|&arm| tally.is_active(arm)))
            && having(|role| *role == Role::Leader).eq(leaders)
            && having(|role| matches!(role, Role::Open { .. })).count() == self.open
            && self.open > 0
            && self.guarantee.rank > 0
            && self.leaders.len() == self.guarantee.rank.min(tally.active().len() - 1);
        require_intact(intact, "the leaders and challengers are inconsistent")
    }
}
