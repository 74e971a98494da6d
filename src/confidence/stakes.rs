//! The stakes that evidence is averaged over, and their weights.
//!
//! A stake suits one size of effect. The ladder of stakes is infinite and geometric, so every
//! gap is found in the end, but only the few rungs that suit the data are ever evaluated.
//! Leaving out the rest can only understate the evidence.

use super::RewardModel;

/// How many neighbouring rungs are evaluated.
pub(super) const WINDOW: usize = 5;

/// Stakes outside `1 / LARGEST_STAKE..=LARGEST_STAKE` are never evaluated, which keeps every
/// term finite and makes an underflowed variance harmless.
const LARGEST_STAKE: f64 = 1e30;

/// Weights on the whole numbers that total 1: the cells of a Student distribution with two
/// degrees of freedom, whose heavy tails make a surprising effect cost only a few more nats.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Weights {
    centre: f64,
    width: f64,
}

impl Weights {
    /// The weights of `first`, `first + 1`, and so on.
    #[inline]
    pub(super) fn starting_at<const COUNT: usize>(&self, first: i32) -> [f64; COUNT] {
        let below = |cell: usize| -> f64 {
            let edge = f64::from(first + cell as i32) - 0.5 - self.centre;
            0.5 * edge / (edge * edge + self.width * self.width).sqrt()
        };
        let mut previous = below(0);
        std::array::from_fn(|cell| {
            let next = below(cell + 1);
            next - std::mem::replace(&mut previous, next)
        })
    }
}

/// Rung `j` has the stake `exp(j * step)`.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Ladder {
    step: f64,
    ratio: f64,
    pub(super) weights: Weights,
}

impl Ladder {
    /// A ladder fine enough for evidence of about `log_level` nats. Stronger evidence is more
    /// sensitive to the stake, so it needs closer rungs.
    pub(super) fn new(model: RewardModel, log_level: f64) -> Self {
        let step = 1.7 / (log_level + 3.0).sqrt();
        // A range hides how small the variance is, so its stakes are larger and more spread.
        let (typical, width) = match model {
            RewardModel::TwoValued { .. } => (0.25_f64, 2.0),
            RewardModel::Bounded { .. } => (0.5, 2.6),
            RewardModel::SubGaussian { .. } | RewardModel::Gaussian => (0.15, 2.2),
        };
        Self {
            step,
            ratio: step.exp(),
            weights: Weights {
                centre: typical.ln() / step,
                width: width / step,
            },
        }
    }

    /// The same rungs, with the weight around the stake `typical`, give or take `width` in its
    /// logarithm.
    pub(super) fn around(self, typical: f64, width: f64) -> Self {
        let weights = self.offsets(typical.ln(), width);
        Self { weights, ..self }
    }

    /// Weights on the number of rungs between two stakes, for a logarithm of their ratio that
    /// is about `centre`, give or take `width`.
    pub(super) fn offsets(&self, centre: f64, width: f64) -> Weights {
        Weights {
            centre: centre / self.step,
            width: width / self.step,
        }
    }

    #[inline]
    pub(super) fn stake(&self, rung: i32) -> f64 {
        (f64::from(rung) * self.step).exp()
    }

    /// The first of the rungs around `stake`, and the stakes of all of them.
    #[inline]
    pub(super) fn window(&self, stake: f64) -> (i32, [f64; WINDOW]) {
        let position = stake.clamp(1.0 / LARGEST_STAKE, LARGEST_STAKE).ln() / self.step;
        // The shift makes truncation round down, which is cheaper than `floor`.
        let first = i32::from((position + 4096.0) as u16) - 4096 - WINDOW as i32 / 2;
        let mut next = self.stake(first);
        let stakes = std::array::from_fn(|_| {
            let stake = next;
            next *= self.ratio;
            stake
        });
        (first, stakes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_are_positive_and_total_one() {
        for level in [0.0, 3.0, 750.0] {
            let ladder = Ladder::new(RewardModel::BINARY, level);
            for weights in [ladder.weights, ladder.offsets(0.7, 0.4)] {
                let cells: [f64; 8000] = weights.starting_at(-4000);
                assert!(cells.iter().all(|&weight| weight > 0.0));
                assert!((0.999..=1.0).contains(&cells.iter().sum::<f64>()));
            }
        }
    }

    #[test]
    fn the_window_surrounds_the_stake() {
        let ladder = Ladder::new(RewardModel::BINARY, 750.0);
        for stake in [1e-29, 0.3, 1.5, 1e29] {
            let (_, stakes) = ladder.window(stake);
            assert!(stakes[WINDOW / 2] <= stake && stake < stakes[WINDOW / 2 + 1]);
        }
    }
}
