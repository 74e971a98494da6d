//! UCB within one random subset of the arms.

use super::bonus::Bonus;
use crate::algorithm::SearchRng;

use crate::error::{Result, require_intact};
use crate::stats::Summary;
use crate::strategy::Tournament;

/// Beyond any upper bound.
const FAR: f64 = 1e200;

/// Some arms, with the rewards of this bracket's own pulls.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct UcbBracket {
    members: Vec<Member>,
    ranking: Tournament,
    /// The member last asked for, until its key is brought up to date.
    stale: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Member {
    arm: usize,
    asked: u64,
    rewards: Summary,
    is_retired: bool,
}

impl Member {
    /// Arms never asked for come first, and those still awaiting a first reward take turns last.
    #[inline]
    fn key(&self, bonus: &mut Bonus) -> f64 {
        match (self.is_retired, self.asked, self.rewards.count()) {
            (true, _, _) => Tournament::OUT,
            (_, 0, _) => FAR,
            (_, asked, 0) => -FAR * asked as f64,
            (_, asked, _) => self.rewards.mean() + bonus.at(asked),
        }
    }
}

impl UcbBracket {
    /// Starts again with these arms, at least one.
    pub fn fill(&mut self, arms: &[usize], rng: &mut SearchRng) {
        self.members.clear();
        self.members.extend(arms.iter().map(|&arm| Member {
            arm,
            ..Member::default()
        }));
        self.ranking.rebuild(arms.len(), rng, |_| FAR);
        self.stale = None;
    }

    pub fn reserve(&mut self, size: usize) {
        self.members.clear();
        self.members.reserve_exact(size);
        self.ranking.reserve(size);
    }

    pub fn size(&self) -> usize {
        self.members.len()
    }

    /// The place and the arm of the next pull, unless every member is retired.
    #[inline]
    pub fn ask(&mut self, bonus: &mut Bonus) -> Option<(usize, usize)> {
        if let Some(place) = self.stale.take() {
            self.ranking.set(place, self.members[place].key(bonus));
        }
        let place = self.ranking.winner().0;
        let member = &mut self.members[place];
        if member.is_retired {
            return None;
        }
        member.asked += 1;
        self.stale = Some(place);
        Some((place, member.arm))
    }

    /// Whether the member at `place` is `arm`, and has a pull outstanding.
    #[inline]
    pub fn awaits(&self, place: usize, arm: usize) -> bool {
        let member = self.members.get(place);
        member.is_some_and(|member| member.arm == arm && member.rewards.count() < member.asked)
    }

    #[inline]
    pub fn tell(&mut self, place: usize, rewards: &Summary, bonus: &mut Bonus) {
        let member = &mut self.members[place];
        member.rewards.merge(rewards);
        self.stale.take_if(|stale| *stale == place);
        self.ranking.set(place, member.key(bonus));
    }

    pub fn retire(&mut self, is_retired: impl Fn(usize) -> bool) {
        for (place, member) in self.members.iter_mut().enumerate() {
            if !member.is_retired && is_retired(member.arm) {
                member.is_retired = true;
                self.ranking.set(place, Tournament::OUT);
            }
        }
    }

    /// Each arm that has rewards in this bracket, with those rewards.
    pub fn sampled(&self) -> impl Iterator<Item = (usize, &Summary)> {
        let members = self.members.iter();
        members
            .filter(|member| member.rewards.count() > 0)
            .map(|member| (member.arm, &member.rewards))
    }

    /// `is_retired` has one flag for each arm, and `asked` is the whole run's total.
    pub fn validate(&self, is_retired: &[bool], asked: u64) -> Result<()> {
        let is_possible = |member: &Member| -> bool {
            is_retired.get(member.arm) == Some(&member.is_retired)
                && member.rewards.is_intact()
                && (member.rewards.count()..=asked).contains(&member.asked)
        };
        let possible = self.size() > 0
            && self.members.iter().all(is_possible)
            && self.stale.is_none_or(|place| place < self.size());
        require_intact(possible, "a bracket's member is impossible")?;
        self.ranking
            .validate_field(self.size(), |place| !self.members[place].is_retired)
    }
}
