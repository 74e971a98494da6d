//! Standard errors that do not trust a variance from a few rewards.

use crate::confidence::{Evidence, RewardModel, Side};
use crate::strategy::Tally;

/// The other arms' standard deviation, for when variances are unknown. It steers, and no
/// guarantee rests on it.
///
/// Without it an arm whose first rewards lie close together would look settled and be starved,
/// and a constant arm would look unknown and take every pull.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct StandIn(f64);

impl StandIn {
    /// The pooled standard deviation, or if every arm is constant the spread of their values.
    pub(crate) fn typical(tally: &Tally) -> Self {
        if tally
            .setting()
            .model()
            .is_some_and(|model| model != RewardModel::Gaussian)
        {
            return Self(0.0);
        }
        let (best, mut spread, mut squares, mut freedom) = (tally.best_mean(), 0.0_f64, 0.0, 0.0);
        for rewards in tally.active().iter().map(|&arm| tally.rewards(arm)) {
            spread = spread.max(-rewards.mean_above(best));
            if rewards.sum_of_squares() > 0.0 {
                squares += rewards.sum_of_squares();
                freedom += rewards.weight() - 1.0;
            }
        }
        Self(if freedom > 0.0 {
            (squares / freedom).sqrt()
        } else {
            spread
        })
    }

    pub(crate) fn deviation(self) -> f64 {
        self.0
    }

    /// The standard error of the mean of `arm`, once its outstanding pulls are in.
    #[inline]
    pub(crate) fn standard_error(
        self,
        model: RewardModel,
        arm: usize,
        side: Side,
        tally: &Tally,
    ) -> f64 {
        let rewards = tally.rewards(arm);
        let mut evidence = Evidence::new(model, rewards, side);
        if model == RewardModel::Gaussian {
            // The floor fades fast, so an arm that really is quiet pays for only a few pulls.
            let floor = self.0 / (rewards.weight() * rewards.weight());
            evidence = evidence.if_constant(self.0).no_quieter_than(floor);
        }
        evidence.standard_error_at(tally.asked(arm) as i64 as f64)
    }
}
