//! Sampling for many leaders, in log n time a pull.

use super::StandIn;
use crate::algorithm::SearchRng;
use crate::confidence::{PairTest, Side};
use crate::error::{Result, require_intact};
use crate::strategy::scoreboard::EvidenceTerms;
use crate::strategy::{Choice, Frontier, Tally};

/// A batch is this share of an arm's pulls, if the driver takes it. Bounds and shares are worked
/// out afresh when the rewards have grown by as much.
const PULLS_PER_BATCH: u64 = 32;

/// Stands in for an unbounded reach, so that outstanding pulls still shrink it.
const LONGEST_REACH: f64 = 1e150;

/// Pulls the leader or the outsider whose own confidence bound is most in doubt.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Balancing {
    frontier: Frontier,
    bounds: OwnBounds,
    /// The leaders' share of the pulls, and the pulls that they are owed.
    share: f64,
    credit: f64,
    /// The total of rewards at which the share is worked out afresh.
    next_review: u64,
    /// The arm last chosen, until its doubt is brought up to date.
    stale: Option<usize>,
}

/// For each arm, the bound that its evidence proves alone, as of a recent count.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct OwnBounds {
    test: Option<PairTest>,
    origin: f64,
    stand_in: StandIn,
    reaches: Vec<Reach>,
}

/// The distance from an arm's mean to its bound.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Reach {
    distance: f64,
    count: u64,
    is_leader: bool,
}

/// The rewards by which the reach of `arm` may fall behind, between reviews.
#[inline]
fn lag(arm: usize, tally: &Tally) -> u64 {
    tally.rewards(arm).count() / PULLS_PER_BATCH
}

impl OwnBounds {
    /// The stored reach of `arm` if it lacks at most `lag` rewards, and otherwise a new one.
    #[inline]
    fn reach(&self, arm: usize, side: Side, lag: u64, tally: &Tally) -> Reach {
        let (stored, rewards) = (self.reaches[arm], tally.rewards(arm));
        let (count, is_leader) = (rewards.count(), side == Side::Above);
        let is_recent = stored.is_leader == is_leader && count.saturating_sub(stored.count) <= lag;
        let Some(test) = self.test.as_ref().filter(|_| !is_recent) else {
            return stored;
        };
        let distance = test.reach_alone(rewards, side, self.stand_in.deviation());
        Reach {
            distance: distance.min(LONGEST_REACH),
            count,
            is_leader,
        }
    }

    #[inline]
    fn doubt(&self, tally: &Tally) -> impl Fn(usize, Side, f64) -> f64 + Copy {
        move |arm: usize, side: Side, _: f64| -> f64 {
            if tally.is_paused(arm) {
                return f64::MIN;
            }
            let reach = self.reach(arm, side, lag(arm, tally), tally);
            let shrinkage = (reach.count as f64 / tally.asked(arm) as f64).sqrt();
            reach.distance * shrinkage - side.signed(tally.rewards(arm).mean_above(self.origin))
        }
    }
}

impl Balancing {
    pub(crate) fn begin(&mut self, terms: EvidenceTerms, tally: &Tally, rng: &mut SearchRng) {
        let bounds = &mut self.bounds;
        bounds.test = terms.test(tally).ok();
        bounds.origin = tally.best_mean();
        bounds.reaches.clear();
        bounds.reaches.resize(tally.arms(), Reach::default());
        self.frontier.rebuild(tally, rng);
        (self.credit, self.stale) = (0.0, None);
        self.review(tally);
    }

    #[inline]
    pub(crate) fn has_begun(&self, tally: &Tally) -> bool {
        self.frontier.is_built_for(tally)
    }

    /// Under the optimal allocation, each side's pulls go as the root of its number of arms in
    /// doubt. That number is taken as the squared sum of its counts over their sum of squares.
    fn review(&mut self, tally: &Tally) {
        self.bounds.stand_in = StandIn::typical(tally);
        let mut sums = [(0.0, 0.0); 2];
        for &arm in tally.active() {
            let side = self.frontier.side(arm);
            self.bounds.reaches[arm] = self.bounds.reach(arm, side, 0, tally);
            let (sum, squares) = &mut sums[side as usize];
            let count = tally.rewards(arm).weight();
            (*sum, *squares) = (*sum + count, *squares + count * count);
        }
        let [leaders, outsiders] = sums.map(|(sum, squares): (f64, f64)| sum / squares.sqrt());
        self.share = leaders / (leaders + outsiders);
        self.frontier.rank_all(tally, self.bounds.doubt(tally));
        let told = tally.total_told();
        self.next_review = told + (told / PULLS_PER_BATCH).max(tally.arms() as u64);
    }

    pub(crate) fn choose(&mut self, tally: &Tally, most: u64) -> Option<Choice> {
        if let Some(arm) = self.stale {
            self.frontier.rank(arm, self.bounds.doubt(tally));
        }
        let [(leader, _), (outsider, _)] = self.frontier.pair();
        let mut wishes = [(leader, self.share - 1.0), (outsider, self.share)];
        if self.credit < 0.0 {
            wishes.reverse();
        }
        let (arm, earnings) = wishes
            .into_iter()
            .find(|&(arm, _)| tally.is_available(arm))?;
        let count = (tally.asked(arm) / PULLS_PER_BATCH + 1).min(most);
        self.credit += earnings * count as f64;
        self.stale = Some(arm);
        Some(Choice { arm, count })
    }

    pub(crate) fn observe(&mut self, arm: usize, tally: &Tally) {
        self.stale.take_if(|stale| *stale == arm);
        let (side, lag) = (self.frontier.side(arm), lag(arm, tally));
        self.bounds.reaches[arm] = self.bounds.reach(arm, side, lag, tally);
        self.frontier.update(arm, tally, self.bounds.doubt(tally));
        if tally.total_told() >= self.next_review {
            self.review(tally);
        }
    }

    pub(crate) fn validate(&self, tally: &Tally) -> Result<()> {
        if !self.has_begun(tally) {
            return Ok(());
        }
        let intact = self.bounds.reaches.len() == tally.arms()
            && self.stale.is_none_or(|arm| tally.is_active(arm));
        require_intact(intact, "the bounds of the arms are misrecorded")?;
        self.frontier.validate(tally)
    }
}
