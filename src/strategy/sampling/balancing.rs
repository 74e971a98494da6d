//! Sampling for many leaders, in log n time a pull.

use super::StandIn;
use crate::algorithm::SearchRng;
use crate::confidence::{RewardModel, Side};
use crate::error::{Result, require_intact};
use crate::strategy::{Choice, Frontier, Tally};

/// A batch is this share of an arm's pulls, if the driver takes it.
const PULLS_PER_BATCH: u64 = 32;

/// The nats that a mixture over stakes costs, beyond the level of a test.
const MIXTURE_COST: f64 = 2.0;

/// Pulls the leader or the outsider that is most in doubt.
///
/// Under the optimal allocation the squared counts of the leaders add up to those of the
/// outsiders, so it pulls on the side that is behind.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Balancing {
    frontier: Frontier,
    bounds: RoughBounds,
    /// The squared counts of the leaders, less those of the outsiders.
    surplus: f64,
    /// The total of rewards at which everything is worked out afresh.
    next_review: u64,
    /// The arm last chosen, until its doubt is brought up to date.
    stale: Option<usize>,
}

/// A mean, give or take some standard errors.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct RoughBounds {
    origin: f64,
    /// How many standard errors, for a leader and for an outsider.
    errors: [f64; 2],
    stand_in: StandIn,
}

impl RoughBounds {
    #[inline]
    fn doubt(self, tally: &Tally) -> impl Fn(usize, Side, f64) -> f64 + Copy {
        let model = tally.setting().model().unwrap_or(RewardModel::Gaussian);
        move |arm: usize, side: Side, _: f64| -> f64 {
            if !tally.is_available(arm) {
                return f64::MIN;
            }
            let error = self.stand_in.standard_error(model, arm, side, tally);
            let mean = tally.rewards(arm).mean_above(self.origin);
            self.errors[side as usize] * error - side.signed(mean)
        }
    }
}

impl Balancing {
    pub(crate) fn begin(&mut self, delta: f64, tally: &Tally, rng: &mut SearchRng) {
        // A leader's evidence pays for the choice among the other arms, and the other way round.
        self.bounds.errors = [tally.arms() - tally.top(), tally.top()]
            .map(|others| (2.0 * ((others as f64).ln() - delta.ln() + MIXTURE_COST)).sqrt());
        self.frontier.rebuild(tally, rng);
        self.stale = None;
        self.review(tally);
    }

    #[inline]
    pub(crate) fn has_begun(&self, tally: &Tally) -> bool {
        self.frontier.is_built_for(tally)
    }

    fn review(&mut self, tally: &Tally) {
        self.bounds.origin = tally.best_mean();
        self.bounds.stand_in = StandIn::typical(tally);
        self.frontier.rank_all(tally, self.bounds.doubt(tally));
        let square = |&arm: &usize| -> f64 {
            (self.frontier.side(arm)).signed((tally.asked(arm) as f64).powi(2))
        };
        self.surplus = tally.active().iter().map(square).sum();
        let told = tally.total_told();
        self.next_review = told + (told / PULLS_PER_BATCH).max(tally.arms() as u64);
    }

    pub(crate) fn choose(&mut self, tally: &Tally, most: u64) -> Option<Choice> {
        if let Some(arm) = self.stale {
            self.frontier.rank(arm, self.bounds.doubt(tally));
        }
        let [(leader, _), (outsider, _)] = self.frontier.pair();
        let mut wishes = [leader, outsider];
        if self.surplus > 0.0 {
            wishes.reverse();
        }
        let arm = wishes.into_iter().find(|&arm| tally.is_available(arm))?;
        let count = (tally.asked(arm) / PULLS_PER_BATCH + 1).min(most);
        let growth = count as f64 * (2 * tally.asked(arm) + count) as f64;
        self.surplus += self.frontier.side(arm).signed(growth);
        self.stale = Some(arm);
        Some(Choice { arm, count })
    }

    pub(crate) fn observe(&mut self, arm: usize, tally: &Tally) {
        self.stale.take_if(|stale| *stale == arm);
        self.frontier.update(arm, tally, self.bounds.doubt(tally));
        if tally.total_told() >= self.next_review {
            self.review(tally);
        }
    }

    pub(crate) fn validate(&self, tally: &Tally) -> Result<()> {
        if !self.has_begun(tally) {
            return Ok(());
        }
        let is_known = self.stale.is_none_or(|arm| tally.is_active(arm));
        require_intact(is_known, "the last arm chosen is not in play")?;
        self.frontier.validate(tally)
    }
}
