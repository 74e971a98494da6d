//! The sampling and stopping rules of LUCB.

use super::bounds::{Bounds, Side};
use crate::algorithm::SearchRng;
use crate::error::{Result, require_intact};
use crate::fixed_confidence::preset::Certifying;
use crate::strategy::{Choice, Leaders, SamplingPolicy, Tally, Tournament};

/// Pulls the leader and the outsider that are most in doubt, a pair at a time.
///
/// The rankings count outstanding pulls as if their rewards were at the mean, which spreads
/// requests. A verdict rests on the rewards alone.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LucbPolicy {
    delta: f64,
    /// For the heuristic bounds, the total of rewards up to which they serve.
    horizon: Option<u64>,
    bounds: Bounds,
    leaders: Leaders,
    /// The seats by negated lower bound, and the outsiders by upper bound.
    lower: Tournament,
    upper: Tournament,
    /// The second arm of the pair, until it is asked for.
    challenger: Option<usize>,
    /// The arm last chosen, until its bound is brought up to date.
    stale: Option<usize>,
    /// The total of rewards before which no further verdict is attempted.
    next_scan: u64,
    has_parted: bool,
}

impl LucbPolicy {
    pub(super) fn new(delta: f64, is_heuristic: bool) -> Self {
        Self {
            delta,
            horizon: is_heuristic.then_some(0),
            bounds: Bounds::default(),
            leaders: Leaders::default(),
            lower: Tournament::default(),
            upper: Tournament::default(),
            challenger: None,
            stale: None,
            next_scan: 0,
            has_parted: false,
        }
    }

    /// Works out every bound afresh.
    fn rank_all(&mut self, tally: &Tally) {
        self.horizon = self
            .horizon
            .map(|_| tally.total_told() + tally.total_told() / 8);
        self.bounds = Bounds::new(self.delta, self.horizon, tally);
        let (bounds, leaders) = (&self.bounds, &self.leaders);
        self.lower
            .rekey(|seat| key(bounds, Side::Lower, leaders.arms()[seat], tally, 0.0));
        self.upper.rekey(|arm| {
            if leaders.is_outsider(arm, tally) {
                key(bounds, Side::Upper, arm, tally, 0.0)
            } else {
                Tournament::OUT
            }
        });
    }

    #[inline]
    fn rank(&mut self, arm: usize, tally: &Tally) {
        if let Some(seat) = self.leaders.seat_of(arm) {
            let key = key(&self.bounds, Side::Lower, arm, tally, self.lower.key(seat));
            self.lower.set(seat, key);
        } else {
            let key = key(&self.bounds, Side::Upper, arm, tally, self.upper.key(arm));
            self.upper.set(arm, key);
        }
    }

    /// Looks for a verdict at the end of a round, or at any time while results are outstanding.
    #[inline]
    fn review(&mut self, tally: &Tally) {
        let overlap = self.lower.winner().1 + self.upper.winner().1;
        if overlap < self.bounds.scaled(tally.epsilon())
            && (self.challenger.is_none() || tally.total_told() < tally.total_asked())
            && tally.total_told() >= self.next_scan
        {
            self.confirm(tally);
        }
    }

    /// Checks the bounds of the rewards alone.
    #[cold]
    fn confirm(&mut self, tally: &Tally) {
        let mut doubts = [f64::NEG_INFINITY; 2];
        for &arm in tally.active() {
            let side = self
                .leaders
                .seat_of(arm)
                .map_or(Side::Upper, |_| Side::Lower);
            let doubt = self.bounds.doubt(side, tally.rewards(arm));
            doubts[side as usize] = doubts[side as usize].max(doubt);
        }
        self.has_parted = doubts[0] + doubts[1] < self.bounds.scaled(tally.epsilon());
        self.next_scan = tally.total_told() + tally.active().len() as u64 / 8;
    }
}

#[inline]
fn key(bounds: &Bounds, side: Side, arm: usize, tally: &Tally, guess: f64) -> f64 {
    Tournament::in_play(bounds.estimate(side, tally.rewards(arm), tally.asked(arm), guess))
}

impl SamplingPolicy for LucbPolicy {
    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        tally.setting().require_sigma("LUCB").map(drop)
    }

    fn begin(&mut self, tally: &Tally, rng: &mut SearchRng) {
        (self.challenger, self.stale, self.next_scan, self.has_parted) = (None, None, 0, false);
        self.leaders.rebuild(tally.top(), tally);
        self.lower.rebuild(tally.top(), rng, |_| 0.0);
        self.upper.rebuild(tally.arms(), rng, |_| 0.0);
        self.rank_all(tally);
        self.review(tally);
    }

    #[inline]
    fn choose(&mut self, tally: &Tally, _: u64, _: &mut SearchRng) -> Option<Choice> {
        if let Some(arm) = self.stale {
            self.rank(arm, tally);
        }
        let arm = self.challenger.take().unwrap_or_else(|| {
            self.challenger = Some(self.upper.winner().0);
            self.leaders.arms()[self.lower.winner().0]
        });
        self.stale = Some(arm);
        Some(Choice::once(arm))
    }

    #[inline]
    fn observe(&mut self, arm: usize, tally: &Tally, _: &mut SearchRng) {
        self.stale.take_if(|stale| *stale == arm);
        if let Some(swap) = self.leaders.update(arm, tally) {
            self.upper.set(swap.promoted, Tournament::OUT);
            self.rank(swap.promoted, tally);
            self.rank(swap.demoted, tally);
        }
        self.rank(arm, tally);
        if self
            .horizon
            .is_some_and(|horizon| tally.total_told() > horizon)
        {
            self.rank_all(tally);
        }
        self.has_parted = false;
        self.review(tally);
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        self.leaders.validate(tally.top(), tally)?;
        self.lower.validate(tally.top())?;
        self.upper
            .validate_field(tally.arms(), |arm| self.leaders.is_outsider(arm, tally))?;
        let mut chosen = self.challenger.iter().chain(&self.stale);
        require_intact(
            chosen.all(|&arm| tally.is_active(arm)),
            "the pair chosen is not in play",
        )
    }
}

impl Certifying for LucbPolicy {
    #[inline]
    fn verdict(&self) -> Option<&[usize]> {
        self.has_parted.then(|| self.leaders.arms())
    }
}
