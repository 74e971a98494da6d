//! The leader and the outsider that are most in doubt, in log n time a change.

use super::{Leaders, Tally, Tournament};
use crate::algorithm::SearchRng;
use crate::confidence::Side;
use crate::error::Result;

/// The best means, ranked by how far they may be too high, and the rest by how far too low.
///
/// A *doubt* is an outsider's upper bound, or a leader's lower bound negated. It is worked out
/// from the arm, the side of that bound on which its mean should be, and its last doubt.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Frontier {
    leaders: Leaders,
    seats: Tournament,
    outsiders: Tournament,
}

impl Frontier {
    /// Seats the best means. [`Self::rank_all`] has to follow.
    pub(crate) fn rebuild(&mut self, tally: &Tally, rng: &mut SearchRng) {
        self.leaders.rebuild(tally.top(), tally);
        self.seats.rebuild(tally.top(), rng, |_| 0.0);
        self.outsiders.rebuild(tally.arms(), rng, |_| 0.0);
    }

    #[inline]
    pub(crate) fn is_built_for(&self, tally: &Tally) -> bool {
        self.leaders.is_built_for(tally)
    }

    #[inline]
    pub(crate) fn leaders(&self) -> &[usize] {
        self.leaders.arms()
    }

    /// Where the mean of `arm` should be: above the rest for a leader.
    #[inline]
    pub(crate) fn side(&self, arm: usize) -> Side {
        (self.leaders.seat_of(arm)).map_or(Side::Below, |_| Side::Above)
    }

    /// The leader and the outsider that are most in doubt, each with its doubt.
    #[inline]
    pub(crate) fn pair(&self) -> [(usize, f64); 2] {
        let (seat, doubt) = self.seats.winner();
        [(self.leaders()[seat], doubt), self.outsiders.winner()]
    }

    pub(crate) fn rank_all(&mut self, tally: &Tally, doubt: impl Fn(usize, Side, f64) -> f64) {
        let leaders = &self.leaders;
        (self.seats)
            .rekey(|seat| Tournament::in_play(doubt(leaders.arms()[seat], Side::Above, 0.0)));
        self.outsiders.rekey(|arm| {
            if leaders.is_outsider(arm, tally) {
                Tournament::in_play(doubt(arm, Side::Below, 0.0))
            } else {
                Tournament::OUT
            }
        });
    }

    /// Works out the doubt of `arm`, which is in play, afresh.
    #[inline]
    pub(crate) fn rank(&mut self, arm: usize, doubt: impl Fn(usize, Side, f64) -> f64) {
        let (ranking, place, side) = match self.leaders.seat_of(arm) {
            Some(seat) => (&mut self.seats, seat, Side::Above),
            None => (&mut self.outsiders, arm, Side::Below),
        };
        let key = doubt(arm, side, ranking.key(place));
        ranking.set(place, Tournament::in_play(key));
    }

    /// Notes that `arm`, which is in play, has new rewards.
    #[inline]
    pub(crate) fn update(
        &mut self,
        arm: usize,
        tally: &Tally,
        doubt: impl Fn(usize, Side, f64) -> f64 + Copy,
    ) {
        if let Some(swap) = self.leaders.update(arm, tally) {
            self.outsiders.set(swap.promoted, Tournament::OUT);
            self.rank(swap.promoted, doubt);
            self.rank(swap.demoted, doubt);
        }
        self.rank(arm, doubt);
    }

    pub(crate) fn validate(&self, tally: &Tally) -> Result<()> {
        self.leaders.validate(tally.top(), tally)?;
        self.seats.validate(tally.top())?;
        (self.outsiders).validate_field(tally.arms(), |arm| self.leaders.is_outsider(arm, tally))
    }
}
