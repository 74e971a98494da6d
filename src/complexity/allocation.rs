//! The split of pulls that certifies the best arm soonest.
//!
//! Give the best arm weight 1 and arm `i` weight `x_i`. Let `a_i` and `b_i` be the divergences from
//! the two means to their weighted average. At the optimum every `a_i + x_i b_i` has the same value
//! `y`, and the ratios `a_i / b_i` sum to 1. Then `T* = (1 + sum x_i) / y`.

use super::Gaps;
use crate::concentration::{Coin, RewardFamily};
use crate::error::{MAX_MAGNITUDE, Result};

/// The optimal weights `w*` and the characteristic time `T*` (Stephens 2022, Eq. (3.2)).
#[derive(Clone, Debug, PartialEq)]
pub struct Allocation {
    /// The share of the pulls that each arm should get, in the order of the means given.
    pub weights: Vec<f64>,
    /// The pulls that this split needs for each nat of evidence against every other arm.
    pub characteristic_time: f64,
}

impl Gaps {
    /// The split of pulls that certifies the best arm soonest as `delta` tends to 0. Linear time.
    ///
    /// # Errors
    /// If the best arms tie, or a mean is not one of the family's.
    pub fn optimal_allocation(&self, family: RewardFamily) -> Result<Allocation> {
        self.check_family(family)?;
        self.require_unique_best("the optimal allocation")?;
        let mut solver = AllocationSolver::new(self.arms());
        let characteristic_time = solver.solve(family, self.means_by_arm(), 1e-8);
        Ok(Allocation {
            weights: solver.weights,
            characteristic_time,
        })
    }
}

/// Newton's method for the optimal weights, started from the last solution. It never allocates
/// after [`Self::new`].
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct AllocationSolver {
    weights: Vec<f64>,
    /// The best arm of the last solution, if there is one to start from.
    leader: Option<usize>,
    /// For each arm, `a_i + x_i b_i` and its elasticity in `x_i`. Scratch space for one step.
    #[cfg_attr(feature = "serde", serde(skip))]
    costs: Vec<(f64, f64)>,
}

/// Far more Newton steps than any instance takes.
const MAX_STEPS: usize = 200;

impl AllocationSolver {
    pub fn new(arms: usize) -> Self {
        Self {
            weights: vec![1.0 / arms as f64; arms],
            leader: None,
            costs: Vec::with_capacity(arms),
        }
    }

    /// Forgets the last solution.
    pub fn reset(&mut self) {
        self.leader = None;
    }

    /// The weights of the last solution, by arm. They sum to 1.
    #[inline]
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Solves for `means`, which are the family's (0 and 1 included), and returns `T*`.
    ///
    /// It stops after a step that changes no weight by more than the fraction `tolerance`, which
    /// leaves an error near its square. If the lead is tied, the weights are equal and `T*` is
    /// infinite.
    pub fn solve(&mut self, family: RewardFamily, means: &[f64], tolerance: f64) -> f64 {
        let (leader, lead) = leader_and_lead(means);
        let is_warm = self.leader.take() == Some(leader) && self.weights.len() == means.len();
        self.weights.resize(means.len(), 0.0);
        if means.len() == 1 || lead < 1.0 / MAX_MAGNITUDE {
            self.weights.fill(1.0 / means.len() as f64);
            return if means.len() == 1 { 0.0 } else { f64::INFINITY };
        }
        let time_per_weight = match family {
            RewardFamily::Gaussian { sigma } => {
                2.0 * (sigma / lead).powi(2) * self.solve_gaussian(means, leader, lead, tolerance)
            }
            RewardFamily::Bernoulli => {
                if is_warm {
                    let scale = 1.0 / self.weights[leader];
                    self.weights.iter_mut().for_each(|weight| *weight *= scale);
                } else {
                    self.solve_gaussian(means, leader, lead, 0.1);
                }
                self.solve_bernoulli(means, leader, tolerance)
            }
        };
        let total: f64 = self.weights.iter().sum();
        let scale = 1.0 / total;
        self.weights.iter_mut().for_each(|weight| *weight *= scale);
        self.leader = Some(leader);
        total * time_per_weight
    }

    /// Sets the weights to `x_i = r_i / (z - r_i)`, where `r_i = (lead / gap_i)²`, and returns the
    /// `z` at which their norm is 1. One over the norm is concave and nearly linear in `z`, so
    /// Newton's method climbs to it in a few steps from any lower bound.
    fn solve_gaussian(&mut self, means: &[f64], leader: usize, lead: f64, tolerance: f64) -> f64 {
        for (r, mean) in self.weights.iter_mut().zip(means) {
            *r = (lead / (means[leader] - mean)).powi(2);
        }
        self.weights[leader] = 0.0;
        let mut z = 2.0;
        for _ in 0..MAX_STEPS {
            let (mut square, mut slope) = (0.0, 0.0);
            for r in &self.weights {
                let inverse = 1.0 / (z - r);
                let x = r * inverse;
                square += x * x;
                slope += x * x * inverse;
            }
            let step = (square.sqrt() - 1.0) * square / slope;
            z += step;
            if step <= tolerance * z {
                break;
            }
        }
        self.weights.iter_mut().for_each(|r| *r /= z - *r);
        self.weights[leader] = 1.0;
        z
    }

    /// Moves the weights to the `x_i`, and returns `1 / y`.
    ///
    /// All the equations are linearised together, in `1 / x_i` and `1 / y`, in which the costs of
    /// Gaussian arms would be exactly linear. Only `1 / y` couples them, so a step takes linear time.
    fn solve_bernoulli(&mut self, means: &[f64], leader: usize, tolerance: f64) -> f64 {
        let best = Coin::new(means[leader]);
        self.costs.resize(means.len(), (0.0, 0.0));
        let rivals = (0..means.len()).filter(|&arm| arm != leader);
        let mut z = 0.0;
        for _ in 0..MAX_STEPS {
            let (mut ratios, mut pull, mut weighted_pull) = (0.0, 0.0, 0.0);
            for arm in rivals.clone() {
                let duel = BernoulliPair::new(best, means[arm], self.weights[arm]);
                let response = duel.ratio_slope * duel.inelasticity;
                ratios += duel.ratio;
                pull += response;
                weighted_pull += response * duel.cost;
                self.costs[arm] = (duel.cost, duel.inelasticity);
            }
            let excess = 2.0 * ratios * (ratios.sqrt() - 1.0);
            z = (pull + excess) / weighted_pull;
            let mut largest_change = 0.0_f64;
            for arm in rivals.clone() {
                let (cost, inelasticity) = self.costs[arm];
                let change = (z * cost - 1.0) * inelasticity;
                largest_change = largest_change.max(change.abs());
                self.weights[arm] /= (1.0 + change).clamp(0.25, 16.0);
            }
            if largest_change <= tolerance {
                break;
            }
        }
        z
    }
}

/// The best arm, and how far it is ahead of the next.
#[inline]
fn leader_and_lead(means: &[f64]) -> (usize, f64) {
    let (mut leader, mut best, mut second) = (0, f64::NEG_INFINITY, f64::NEG_INFINITY);
    for (arm, &mean) in means.iter().enumerate() {
        if mean > best {
            (leader, best, second) = (arm, mean, best);
        } else if mean > second {
            second = mean;
        }
    }
    (leader, best - second)
}

/// The best Bernoulli arm, at weight 1, against another at weight `x`.
struct BernoulliPair {
    /// `a + x b`.
    cost: f64,
    /// The derivative of `ln x` in `ln cost`.
    inelasticity: f64,
    /// `a / b`.
    ratio: f64,
    /// The derivative of `ratio` in `ln x`.
    ratio_slope: f64,
}

impl BernoulliPair {
    #[inline]
    fn new(best: Coin, mean: f64, x: f64) -> Self {
        let share = 1.0 / (1.0 + x);
        let rise = (best.heads - mean) * share;
        let fall = rise * x;
        let pooled = Coin {
            heads: mean + rise,
            tails: best.tails + fall,
        };
        let (a, b) = (best.kl(pooled, -fall), Coin::new(mean).kl(pooled, rise));
        let ratio = a / b;
        // -x b'/b, as a product of factors that cannot underflow together.
        let decay = rise / pooled.heads * (fall / (pooled.tails * b)) * share;
        Self {
            cost: a + x * b,
            inelasticity: 1.0 + ratio / x,
            ratio,
            ratio_slope: decay * (ratio + x),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;

    #[test]
    fn any_warm_start_reaches_the_cold_solution() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut warm = AllocationSolver::new(5);
        for _ in 0..20_000 {
            let pulls = 10_u64.pow(rng.random_range(0..12)) + 1;
            let mut means = [0; 5].map(|_| rng.random_range(0..=pulls) as f64 / pulls as f64);
            means[1] = means[0] * (1.0 - rng.random::<f64>().powi(8));
            let mut cold = AllocationSolver::new(5);
            cold.solve(RewardFamily::Bernoulli, &means, 1e-9);
            warm.solve(RewardFamily::Bernoulli, &means, 0.03);
            for (warm, cold) in warm.weights().iter().zip(cold.weights()) {
                assert!((warm / cold - 1.0).abs() < 3e-3, "{means:?}");
            }
        }
    }
}
