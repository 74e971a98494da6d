//! The k arms with the best means, in log n time a change.

use super::{Tally, Tournament};
use crate::error::{Result, require_intact};

/// Each leader has a seat, from 0 to k - 1. It keeps it until an outsider's mean is strictly
/// better. Other ties go by the tally's random order.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Leaders {
    seated: Vec<usize>,
    /// Each arm's seat, or [`NO_SEAT`].
    seats: Vec<u32>,
    /// The seats by negated mean, and the outsiders by mean.
    weakest: Tournament,
    strongest: Tournament,
    reference: f64,
}

const NO_SEAT: u32 = u32::MAX;

/// A seat that has changed hands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Swap {
    pub promoted: usize,
    pub demoted: usize,
}

impl Leaders {
    /// Seats the best `top` arms. More than that are in play, and each has a reward.
    pub(crate) fn rebuild(&mut self, top: usize, tally: &Tally) {
        let reference = tally.best_mean();
        let mean = |arm: usize| -> f64 { tally.rewards(arm).mean_above(reference) };
        let key = |arm: usize| -> f64 {
            if tally.is_active(arm) {
                mean(arm)
            } else {
                Tournament::OUT
            }
        };
        self.reference = reference;
        self.strongest
            .rebuild_in_order(tally.arms(), tally.active(), key);
        self.seats.clear();
        self.seats.resize(tally.arms(), NO_SEAT);
        self.seated.clear();
        for seat in 0..top {
            let (arm, _) = self.strongest.winner();
            self.strongest.set(arm, Tournament::OUT);
            self.seats[arm] = seat as u32;
            self.seated.push(arm);
        }
        self.weakest
            .rebuild_in_order(top, &[], |seat| -mean(self.seated[seat]));
    }

    #[inline]
    pub(crate) fn is_built_for(&self, tally: &Tally) -> bool {
        self.seats.len() == tally.arms()
    }

    /// The leaders, by seat.
    #[inline]
    pub(crate) fn arms(&self) -> &[usize] {
        &self.seated
    }

    /// The leader with the least mean.
    pub(crate) fn weakest(&self) -> usize {
        self.seated[self.weakest.winner().0]
    }

    #[inline]
    pub(crate) fn seat_of(&self, arm: usize) -> Option<usize> {
        let seat = self.seats[arm];
        (seat != NO_SEAT).then_some(seat as usize)
    }

    /// Whether `arm` is in play and has no seat.
    #[inline]
    pub(crate) fn is_outsider(&self, arm: usize, tally: &Tally) -> bool {
        self.seats[arm] == NO_SEAT && tally.is_active(arm)
    }

    /// Notes that `arm`, which is in play, has new rewards.
    #[inline]
    pub(crate) fn update(&mut self, arm: usize, tally: &Tally) -> Option<Swap> {
        let mean = Tournament::in_play(tally.rewards(arm).mean_above(self.reference));
        match self.seat_of(arm) {
            Some(seat) => self.weakest.set(seat, -mean),
            None => self.strongest.set(arm, mean),
        }
        let ((seat, negated), (promoted, rival)) = (self.weakest.winner(), self.strongest.winner());
        (rival > -negated).then(|| {
            let demoted = std::mem::replace(&mut self.seated[seat], promoted);
            (self.seats[promoted], self.seats[demoted]) = (seat as u32, NO_SEAT);
            self.weakest.set(seat, -rival);
            self.strongest.set(promoted, Tournament::OUT);
            self.strongest.set(demoted, Tournament::in_play(-negated));
            Swap { promoted, demoted }
        })
    }

    pub(crate) fn validate(&self, top: usize, tally: &Tally) -> Result<()> {
        let is_seated = |(seat, &arm): (usize, &usize)| -> bool {
            tally.is_active(arm) && self.seat_of(arm) == Some(seat)
        };
        let intact = (self.seated.len(), self.seats.len()) == (top, tally.arms())
            && self.seated.iter().enumerate().all(is_seated)
            && self.seats.iter().filter(|&&seat| seat != NO_SEAT).count() == top;
        require_intact(intact, "the leaders are misrecorded")?;
        self.weakest.validate(top)?;
        self.strongest
            .validate_field(tally.arms(), |arm| self.is_outsider(arm, tally))
    }
}
