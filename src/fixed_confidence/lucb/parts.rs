//! The sampling and stopping rules of LUCB.

use super::bounds::Bounds;
use crate::algorithm::SearchRng;
use crate::confidence::Side;
use crate::error::{Result, require_intact};
use crate::outcome::Guarantee;
use crate::strategy::{Choice, Frontier, Parts, Tally};

/// Heuristic bounds serve until the rewards have grown by one part in this many.
const REWARDS_PER_RENEWAL: u64 = 8;

/// A scan of all the arms waits for one reward for every so many of them.
const ARMS_PER_WAIT: u64 = 8;

/// Pulls the leader and the outsider that are most in doubt, a pair at a time.
///
/// The rankings count outstanding pulls as if their rewards were at the mean, which spreads
/// requests. A verdict rests on the rewards alone.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub struct LucbParts {
    goal: Guarantee,
    is_heuristic: bool,
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    ranking: Ranking,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Ranking {
    bounds: Bounds,
    /// For the heuristic bounds, the total of rewards up to which they serve.
    horizon: Option<u64>,
    frontier: Frontier,
    /// The second arm of the pair, until it is asked for.
    challenger: Option<usize>,
    /// The arm last chosen, until its bound is brought up to date.
    stale: Option<usize>,
    /// The total of rewards before which no further verdict is attempted.
    next_scan: u64,
}

#[inline]
fn rough_doubt(bounds: &Bounds, tally: &Tally) -> impl Fn(usize, Side, f64) -> f64 + Copy {
    |arm: usize, side: Side, guess: f64| -> f64 {
        bounds.estimate(side, tally.rewards(arm), tally.asked(arm), guess)
    }
}

impl LucbParts {
    pub(crate) fn new(goal: Guarantee, is_heuristic: bool) -> Self {
        Self {
            goal,
            is_heuristic,
            ranking: Ranking::default(),
        }
    }

    /// Works out every bound afresh.
    fn rank_all(&mut self, tally: &Tally) {
        let (ranking, told) = (&mut self.ranking, tally.total_told());
        ranking.horizon = (self.is_heuristic).then_some(told + told / REWARDS_PER_RENEWAL);
        ranking.bounds = Bounds::new(self.goal.delta, ranking.horizon, tally);
        (ranking.frontier).rank_all(tally, rough_doubt(&ranking.bounds, tally));
    }
}

impl Ranking {
    /// The stopping rule: whether the exact bounds of the rewards alone have parted.
    #[cold]
    fn has_parted(&self, tally: &Tally) -> bool {
        let mut doubts = [f64::NEG_INFINITY; 2];
        for &arm in tally.active() {
            let side = self.frontier.side(arm);
            let doubt = self.bounds.doubt(side, tally.rewards(arm));
            doubts[side as usize] = doubts[side as usize].max(doubt);
        }
        doubts[0] + doubts[1] < self.bounds.scaled(tally.epsilon())
    }
}

impl Parts for LucbParts {
    fn guarantee(&self) -> Option<Guarantee> {
        Some(self.goal)
    }

    fn is_heuristic(&self) -> bool {
        self.is_heuristic
    }

    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        tally.setting().require_sigma("LUCB").map(drop)
    }

    #[inline(never)]
    fn begin(&mut self, tally: &Tally, rng: &mut SearchRng) {
        let ranking = &mut self.ranking;
        (ranking.challenger, ranking.stale, ranking.next_scan) = (None, None, 0);
        ranking.frontier.rebuild(tally, rng);
        self.rank_all(tally);
    }

    #[inline]
    fn choose(&mut self, tally: &Tally, _: u64, rng: &mut SearchRng) -> Option<Choice> {
        if !self.ranking.frontier.is_built_for(tally) {
            self.begin(tally, rng);
        }
        let ranking = &mut self.ranking;
        if let Some(arm) = ranking.stale {
            (ranking.frontier).rank(arm, rough_doubt(&ranking.bounds, tally));
        }
        ranking.stale = ranking.challenger.take().or_else(|| {
            let [(leader, _), (outsider, _)] = ranking.frontier.pair();
            ranking.challenger = Some(outsider);
            Some(leader)
        });
        ranking.stale.map(Choice::once)
    }

    #[inline]
    fn observe(&mut self, arm: usize, tally: &Tally, rng: &mut SearchRng) {
        let ranking = &mut self.ranking;
        if !ranking.frontier.is_built_for(tally) {
            return self.begin(tally, rng);
        }
        ranking.stale.take_if(|stale| *stale == arm);
        (ranking.frontier).update(arm, tally, rough_doubt(&ranking.bounds, tally));
        if (ranking.horizon).is_some_and(|horizon| tally.total_told() > horizon) {
            self.rank_all(tally);
        }
    }

    /// Looks for a verdict at the end of a round, or at any time while results are outstanding.
    #[inline]
    fn check(&mut self, _: usize, tally: &Tally) -> Option<&[usize]> {
        let (ranking, told) = (&mut self.ranking, tally.total_told());
        let [(_, leader), (_, outsider)] = ranking.frontier.pair();
        let is_due = leader + outsider < ranking.bounds.scaled(tally.epsilon())
            && (ranking.challenger.is_none() || told < tally.total_asked())
            && told >= ranking.next_scan;
        if !is_due {
            return None;
        }
        ranking.next_scan = told + tally.active().len() as u64 / ARMS_PER_WAIT;
        (ranking.has_parted(tally)).then(|| ranking.frontier.leaders())
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        let ranking = &self.ranking;
        if !ranking.frontier.is_built_for(tally) {
            return self.clone().prepare(tally);
        }
        ranking.frontier.validate(tally)?;
        let mut chosen = ranking.challenger.iter().chain(&ranking.stale);
        let in_play = chosen.all(|&arm| tally.is_active(arm));
        require_intact(in_play, "the pair chosen is not in play")
    }
}
