//! An arm with its type erased.

use super::Arm;
use crate::confidence::Domain;
use crate::stats::Summary;
use rand::Rng;
use std::sync::Arc;

/// An arm of any kind, made by [`Arm::boxed`].
#[derive(Clone)]
pub struct AnyArm(Arc<dyn DynArm + Send + Sync>);

impl AnyArm {
    pub(super) fn new(arm: impl Arm + Send + Sync + 'static) -> Self {
        Self(Arc::new(arm))
    }
}

impl std::fmt::Debug for AnyArm {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AnyArm")
            .field("mean", &self.mean())
            .finish_non_exhaustive()
    }
}

impl Arm for AnyArm {
    fn sample<R: Rng + ?Sized>(&self, mut rng: &mut R) -> f64 {
        self.0.dyn_sample(&mut rng)
    }

    fn sample_summary<R: Rng + ?Sized>(
        &self,
        count: u64,
        domain: &Domain,
        mut rng: &mut R,
    ) -> Option<Summary> {
        self.0.dyn_sample_summary(count, domain, &mut rng)
    }

    fn mean(&self) -> Option<f64> {
        self.0.dyn_mean()
    }

    fn clipped_mean(&self, low: f64, high: f64) -> Option<f64> {
        self.0.dyn_clipped_mean(low, high)
    }

    fn true_quantile(&self, level: f64) -> Option<f64> {
        self.0.dyn_true_quantile(level)
    }
}

/// [`Arm`] without the generic methods that rule out trait objects.
trait DynArm {
    fn dyn_sample(&self, rng: &mut dyn Rng) -> f64;
    fn dyn_sample_summary(&self, count: u64, domain: &Domain, rng: &mut dyn Rng)
    -> Option<Summary>;
    fn dyn_mean(&self) -> Option<f64>;
    fn dyn_clipped_mean(&self, low: f64, high: f64) -> Option<f64>;
    fn dyn_true_quantile(&self, level: f64) -> Option<f64>;
}

impl<A: Arm> DynArm for A {
    fn dyn_sample(&self, rng: &mut dyn Rng) -> f64 {
        self.sample(rng)
    }

    fn dyn_sample_summary(
        &self,
        count: u64,
        domain: &Domain,
        rng: &mut dyn Rng,
    ) -> Option<Summary> {
        self.sample_summary(count, domain, rng)
    }

    fn dyn_mean(&self) -> Option<f64> {
        self.mean()
    }

    fn dyn_clipped_mean(&self, low: f64, high: f64) -> Option<f64> {
        self.clipped_mean(low, high)
    }

    fn dyn_true_quantile(&self, level: f64) -> Option<f64> {
        self.true_quantile(level)
    }
}
