//! Leaders against challengers: what the top-two sampler and the evidence rule both track.

mod judge;

pub(crate) use judge::Standard;

use super::Tally;
use crate::confidence::{Evidence, Side, check_pairs};
use crate::error::{Result, require_intact};
use judge::Judge;

/// Below this progress a pair is not worth the cost of its test.
pub(crate) const FIRST_TEST: f64 = 0.9;

/// The leaders, and which challengers have passed the pair test against all of them.
///
/// Once no challenger is open, the leaders are certified. Which arms lead, and when a pair is
/// tested, affect the pulls but never the guarantee.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Contest {
    judge: Judge,
    /// Means are measured from here, so that a large offset costs no accuracy.
    origin: f64,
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
    estimate: Estimate,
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
    Unchanged(Matchup),
    Passed,
    /// It took a leader's seat. If `reopened`, every pass was withdrawn.
    Promoted {
        demoted: usize,
        reopened: bool,
    },
}

impl Contest {
    /// Sets up the pair test for the tally's goal, and forgets any earlier run.
    pub(crate) fn prepare(&mut self, standard: Standard, tally: &Tally) -> Result<()> {
        check_pairs(tally.top(), tally.arms())?;
        self.judge = Judge::new(standard, tally)?;
        self.leaders.clear();
        self.entries.clear();
        Ok(())
    }

    /// Starts afresh from the arms in play.
    pub(crate) fn begin(&mut self, tally: &Tally) {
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

    /// Whether [`begin`](Self::begin) has seen these arms. A user's own policy or rule may wrap
    /// ours and forget to pass that call on.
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

    /// The nats of likelihood ratio that a progress of 1 stands for.
    #[inline]
    pub(crate) fn level(&self) -> f64 {
        self.judge.demands.level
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
        let evidence = Evidence::new(self.judge.model, rewards, side);
        entry.estimate = Estimate {
            mean: rewards.mean_above(self.origin),
            error: evidence.standard_error_at(tally.asked(arm) as i64 as f64),
        };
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
            // An old test says less and less about when the next one is due.
            entry.next_test = (entry.next_test - 0.01).max(FIRST_TEST);
            if entry.estimate.mean > bar
                && matches!(entry.role, Role::Open | Role::Passed)
                && self.promote(arm, seat, tally).is_some()
            {
                (seat, bar) = weakest(self);
            }
        }
    }

    #[inline]
    pub(crate) fn leader_estimates(&self) -> impl Iterator<Item = Estimate> {
        self.leaders.iter().map(|&arm| self.entries[arm].estimate)
    }

    /// The matchup of `challenger` against leaders with these estimates.
    #[inline]
    pub(crate) fn matchup(
        &self,
        challenger: usize,
        leaders: impl Iterator<Item = Estimate>,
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
                .judge
                .demands
                .widest_gap(leader.error, challenger.error);
            let lead = leader.mean - challenger.mean;
            let progress = (lead + self.judge.epsilon) / gap;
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
            .map(|&leader| self.judge.margin(leader, challenger, tally));
        // Written so that a NaN fails.
        let missing = margins.find(|margin| !(0.0..).contains(margin));
        let level = self.level();
        let entry = &mut self.entries[challenger];
        if let Some(margin) = missing {
            // Evidence grows as the square of progress. Noise may bring a pass well before that.
            let progress = matchup.progress.min(2.0);
            let growth = (level / (level + margin).max(0.0)).sqrt().min(1.4);
            entry.goal = progress * growth;
            entry.next_test = progress + 0.25 * (entry.goal - progress);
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
        let reopened = passed > 0 && self.judge.epsilon > 0.0;
        if reopened {
            if tally.total_told().saturating_sub(self.reopened_at) < 2 * passed as u64 {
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

    pub(crate) fn validate(&self, tally: &Tally) -> Result<()> {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::Guarantee;

    fn begun(means: &[f64], rank: usize, epsilon: f64) -> (Contest, Tally) {
        let (delta, per_arm_order) = (0.1, false);
        let tally = Tally::of_means(means, 100, Guarantee::top(rank, delta, epsilon));
        let mut contest = Contest::default();
        contest
            .prepare(
                Standard::Evidence {
                    delta,
                    per_arm_order,
                },
                &tally,
            )
            .unwrap();
        contest.begin(&tally);
        (contest, tally)
    }

    /// Arm 0 leads, arm 1 is close behind it, and the three others have passed.
    fn nearly_over(epsilon: f64) -> (Contest, Tally) {
        let (mut contest, tally) = begun(&[1.0, 0.99, -1.0, -1.0, -1.0], 1, epsilon);
        for arm in 2..5 {
            assert!(matches!(contest.examine(arm, &tally), Finding::Passed));
        }
        (contest, tally)
    }

    /// Gives `arm` more rewards and examines it. Returns the roles of the first three arms.
    fn pay(
        (contest, tally): &mut (Contest, Tally),
        arm: usize,
        reward: f64,
        count: u64,
    ) -> [Role; 3] {
        tally.pay(arm, reward, count);
        contest.refresh(arm, tally);
        contest.examine(arm, tally);
        contest.validate(tally).unwrap();
        [0, 1, 2].map(|arm| contest.role(arm))
    }

    #[test]
    fn the_best_means_are_seated() {
        let (mut contest, _) = begun(&[0.5, 0.1, 0.6, 0.3, 0.9, 0.4], 3, 0.0);
        contest.leaders.sort_unstable();
        assert_eq!(contest.leaders, [0, 2, 4]);
    }

    /// A pass against one leader proves nothing about a worse one, unless epsilon is 0.
    #[test]
    fn passes_outlive_their_leader_only_without_a_tolerance() {
        use Role::{Leader, Open, Passed};
        assert_eq!(
            pay(&mut nearly_over(0.0), 1, 2.0, 2),
            [Open, Leader, Passed]
        );

        // The change waits for two rewards for each pass that it withdraws.
        let mut run = nearly_over(0.1);
        assert_eq!(pay(&mut run, 1, 2.0, 5), [Leader, Open, Passed]);
        assert_eq!(pay(&mut run, 1, 2.0, 1), [Open, Leader, Open]);
    }

    #[test]
    fn an_arm_that_has_passed_can_come_back() {
        use Role::{Leader, Open, Passed};
        for (reward, roles) in [
            (-1.0, [Leader, Open, Passed]),
            (2.8, [Leader, Open, Open]),
            (3.2, [Open, Open, Leader]),
        ] {
            assert_eq!(pay(&mut nearly_over(0.0), 2, reward, 100), roles);
        }
    }

    #[test]
    fn each_inconsistency_is_refused() {
        let damages: [fn(&mut Contest); 6] = [
            |it| {
                it.entries.push(Entry {
                    role: Role::Passed,
                    ..Entry::default()
                })
            },
            |it| it.entries[2].role = Role::Retired,
            |it| it.leaders[0] = 2,
            |it| it.open += 1,
            |it| (it.entries[1].role, it.open) = (Role::Passed, 0),
            |it| (it.entries[2].role, it.leaders) = (Role::Leader, vec![0, 2]),
        ];
        for (index, damage) in damages.into_iter().enumerate() {
            let (mut contest, tally) = nearly_over(0.0);
            damage(&mut contest);
            assert!(contest.validate(&tally).is_err(), "{index}");
        }
    }
}
