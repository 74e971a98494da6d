//! The upper confidence bound of lil'UCB.

use crate::error::Result;
use crate::fixed_confidence::lil_radius::{Curve, LilRadius};
use crate::stats::Summary;
use crate::strategy::Tally;
use crate::strategy::sampling::Index;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Tuning {
    Proven,
    Heuristic,
    Original,
}

impl Tuning {
    /// What is added to the mean.
    pub(super) fn bonus(self, delta: f64, sigma: f64) -> LilRadius {
        match self {
            Self::Proven => LilRadius::proven(delta.min(0.2), 4.0, 2.0 * sigma),
            Self::Heuristic => LilRadius {
                factor: 2.0 * (1.5 * sigma).powi(2),
                nats: 5_f64.ln() - delta.ln(),
                curve: Curve::Heuristic,
            },
            Self::Original => LilRadius {
                factor: 2.02 * (2.2 * sigma).powi(2),
                nats: (1005_f64.ln() - delta.ln()) / 1.01,
                curve: Curve::Original,
            },
        }
    }
}

/// An arm's mean plus its bonus.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LilIndex {
    delta: f64,
    constants: Tuning,
    bonus: LilRadius,
    /// Means are measured from here, so that an offset cannot round the bonus away.
    origin: f64,
}

impl LilIndex {
    pub(super) fn new(delta: f64, constants: Tuning) -> Self {
        Self {
            delta,
            constants,
            bonus: constants.bonus(delta, 1.0),
            origin: 0.0,
        }
    }
}

impl Index for LilIndex {
    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        let sigma = tally.setting().require_sigma("lil'UCB")?;
        self.bonus = self.constants.bonus(self.delta, sigma);
        Ok(())
    }

    fn begin(&mut self, tally: &Tally) {
        self.origin = tally.best_mean();
    }

    #[inline]
    fn value(&self, rewards: &Summary, asked: u64) -> f64 {
        rewards.mean_above(self.origin) + self.bonus.at(asked)
    }
}
