//! The coin.

use super::Arm;
use super::binomial::Coin;
use crate::confidence::Domain;
use crate::error::{MAX_PULLS, Result, check_probability};
use crate::stats::Summary;
use rand::Rng;

/// An arm that pays 1 with a given probability, and otherwise 0.
///
/// A batch of any size costs one exact binomial draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bernoulli(Coin);

impl Bernoulli {
    /// # Errors
    /// If `probability` is not between 0 and 1.
    pub fn new(probability: f64) -> Result<Self> {
        check_probability("a Bernoulli mean", probability).map(|p| Self(Coin::new(p)))
    }
}

impl Arm for Bernoulli {
    #[inline]
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        f64::from(self.0.toss(rng))
    }

    #[inline(always)]
    fn sample_summary<R: Rng + ?Sized>(
        &self,
        count: u64,
        domain: &Domain,
        rng: &mut R,
    ) -> Option<Summary> {
        (domain.contains(0.0) && domain.contains(1.0) && count <= MAX_PULLS)
            .then(|| Summary::from_successes(self.0.count_heads(count, rng), count))
    }

    fn mean(&self) -> Option<f64> {
        Some(self.0.probability())
    }

    fn clipped_mean(&self, low: f64, high: f64) -> Option<f64> {
        let [zero, one] = [0.0_f64, 1.0].map(|reward| reward.max(low).min(high));
        Some(zero + self.0.probability() * (one - zero))
    }

    fn true_quantile(&self, level: f64) -> Option<f64> {
        Some(f64::from(level + self.0.probability() > 1.0))
    }
}
