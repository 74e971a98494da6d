//! Ready-made simulated instances.

use super::{Instance, Modelled, Problem, Simulated, forward_pulls, forward_truth};
use crate::arm::{Arm, Bernoulli, Finite, Gaussian};
use crate::confidence::{Domain, RewardModel};
use crate::error::{Error, Result, check_arms};

/// Simulated arms of one kind, with the reward model that fits them.
///
/// ```
/// use bestarm::prelude::*;
///
/// let coins = Bandit::bernoulli(&[0.50, 0.45, 0.40])?;
/// assert_eq!(coins.problem(), Problem::binary(3));
/// # Ok::<(), bestarm::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Bandit<A> {
    arms: Vec<A>,
    model: RewardModel,
}

impl Bandit<Bernoulli> {
    /// Coins with these probabilities of paying 1.
    ///
    /// # Errors
    /// If there are no means or too many, or one is not between 0 and 1.
    pub fn bernoulli(means: &[f64]) -> Result<Self> {
        let arms = arms_from(means, Bernoulli::new)?;
        Ok(Self {
            arms,
            model: RewardModel::BINARY,
        })
    }
}

impl Bandit<Gaussian> {
    /// Normal arms that share the standard deviation `sigma`, which algorithms are told.
    ///
    /// # Errors
    /// If there are no means or too many, one is not finite, or `sigma` is not positive.
    pub fn gaussian(means: &[f64], sigma: f64) -> Result<Self> {
        let arms = arms_from(means, |mean| Gaussian::new(mean, sigma))?;
        Ok(Self {
            arms,
            model: RewardModel::SubGaussian { sigma },
        })
    }
}

impl Bandit<Finite> {
    /// Arms that replay observed rewards. The model is binary if every reward is 0 or 1, and
    /// otherwise bounded by the least and the greatest reward.
    ///
    /// # Errors
    /// If there are no arms or too many.
    pub fn replay(arms: Vec<Finite>) -> Result<Self> {
        check_arms(arms.len())?;
        let ranges = arms.iter().map(Finite::range);
        let (low, high) = ranges
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .ok_or(Error::NoArms)?;
        let binary = Domain::of(Some(RewardModel::BINARY));
        let model = if arms.iter().all(|arm| arm.is_within(&binary)) {
            RewardModel::BINARY
        } else if low < high {
            RewardModel::Bounded { low, high }
        } else {
            // One constant has no range, and is subgaussian at any scale.
            RewardModel::SubGaussian { sigma: 1.0 }
        };
        Ok(Self { arms, model })
    }
}

impl<A> Bandit<A> {
    /// The arms, in order.
    pub fn arms(&self) -> &[A] {
        &self.arms
    }
}

fn arms_from<A>(means: &[f64], arm: impl Fn(f64) -> Result<A>) -> Result<Vec<A>> {
    let mut arms = Vec::with_capacity(check_arms(means.len())?);
    for &mean in means {
        arms.push(arm(mean)?);
    }
    Ok(arms)
}

impl<A: Arm> Instance for Bandit<A> {
    #[inline]
    fn problem(&self) -> Problem {
        self.arms.problem().with_model(self.model)
    }

    forward_pulls!(this => this.arms);
}

impl<A: Arm> Modelled for Bandit<A> {}

impl<A: Arm> Simulated for Bandit<A> {
    forward_truth!(this => this.arms);
}
