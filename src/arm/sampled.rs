//! Any distribution as an arm.

use super::{Arm, Number, Reward};
use rand::Rng;
use rand_distr::Distribution;
use std::marker::PhantomData;

/// An arm that draws from any `rand_distr` distribution, one reward at a time.
#[derive(Clone, Copy, Debug)]
pub struct Sampled<D, T, K = Number> {
    distribution: D,
    mean: Option<f64>,
    reward: PhantomData<fn() -> (T, K)>,
}

impl<D: Distribution<T>, T: Reward<K>, K> Sampled<D, T, K> {
    /// An arm whose true mean is not known.
    pub fn new(distribution: D) -> Self {
        Self {
            distribution,
            mean: None,
            reward: PhantomData,
        }
    }

    /// States the true mean, which a [simulation](crate::simulation) needs to judge its runs.
    #[must_use]
    pub fn with_mean(self, mean: f64) -> Self {
        Self {
            mean: Some(mean),
            ..self
        }
    }
}

impl<D: Distribution<T>, T: Reward<K>, K> Arm for Sampled<D, T, K> {
    #[inline]
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        self.distribution.sample(rng).into_f64()
    }

    fn mean(&self) -> Option<f64> {
        self.mean
    }
}
