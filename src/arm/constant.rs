//! The arm without noise.

use super::Arm;
use crate::confidence::Domain;
use crate::error::{MAX_PULLS, Result, check_location};
use crate::stats::Summary;
use rand::Rng;

/// An arm that always pays the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constant(f64);

impl Constant {
    /// # Errors
    /// If `reward` is NaN or beyond [`MAX_MAGNITUDE`](crate::MAX_MAGNITUDE).
    pub fn new(reward: f64) -> Result<Self> {
        check_location("a constant reward", reward).map(Self)
    }
}

impl Arm for Constant {
    fn sample<R: Rng + ?Sized>(&self, _: &mut R) -> f64 {
        self.0
    }

    fn sample_summary<R: Rng + ?Sized>(
        &self,
        count: u64,
        domain: &Domain,
        _: &mut R,
    ) -> Option<Summary> {
        (domain.contains(self.0) && (1..=MAX_PULLS).contains(&count))
            .then(|| Summary::repeated(self.0, count))
    }

    fn mean(&self) -> Option<f64> {
        Some(self.0)
    }

    fn clipped_mean(&self, low: f64, high: f64) -> Option<f64> {
        Some(self.0.max(low).min(high))
    }

    fn true_quantile(&self, _: f64) -> Option<f64> {
        Some(self.0)
    }
}
