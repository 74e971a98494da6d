//! The upper confidence bound of lil'UCB.

use crate::concentration::IteratedLogRadius;
use crate::error::Result;
use crate::stats::Summary;
use crate::strategy::Tally;
use crate::strategy::sampling::Index;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Constants {
    Proven,
    Heuristic,
    Original,
}

/// The radius at the level w / `shares`.
pub(super) fn proven_radius(delta: f64, shares: f64, sigma: f64) -> IteratedLogRadius {
    IteratedLogRadius::new(delta.min(0.2), 4.0 * shares, sigma)
}

/// An arm's mean plus its bonus.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LilIndex {
    delta: f64,
    constants: Constants,
    bonus: Bonus,
    /// Means are measured from here, so that an offset cannot round the bonus away.
    origin: f64,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Bonus {
    Proven(IteratedLogRadius),
    /// The root of `factor (nats + ln ln(stretch t + 2)) / t`.
    Unproven {
        factor: f64,
        nats: f64,
        stretch: f64,
    },
}

impl LilIndex {
    pub(super) fn new(delta: f64, constants: Constants) -> Self {
        Self {
            delta,
            constants,
            bonus: Bonus::new(delta, constants, 1.0),
            origin: 0.0,
        }
    }
}

impl Bonus {
    fn new(delta: f64, constants: Constants, sigma: f64) -> Self {
        match constants {
            Constants::Proven => Self::Proven(proven_radius(delta, 1.0, 2.0 * sigma)),
            Constants::Heuristic => Self::Unproven {
                factor: 2.0 * (1.5 * sigma).powi(2),
                nats: 5_f64.ln() - delta.ln(),
                stretch: 1.0,
            },
            Constants::Original => Self::Unproven {
                factor: 2.02 * (2.2 * sigma).powi(2),
                nats: (1005_f64.ln() - delta.ln()) / 1.01,
                stretch: 1.01,
            },
        }
    }

    #[inline]
    fn at(&self, pulls: u64) -> f64 {
        match *self {
            Self::Proven(radius) => radius.at(pulls),
            Self::Unproven {
                factor,
                nats,
                stretch,
            } => {
                let t = pulls as i64 as f64;
                (factor / t * (nats + (stretch * t + 2.0).ln().ln())).sqrt()
            }
        }
    }
}

impl Index for LilIndex {
    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        let sigma = tally.setting().require_sigma("lil'UCB")?;
        self.bonus = Bonus::new(self.delta, self.constants, sigma);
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
