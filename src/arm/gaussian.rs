//! The normal arm.

use super::Arm;
use crate::confidence::Domain;
use crate::error::{MAX_PULLS, Result, check_location, check_scale};
use crate::numeric::{increasing_root, ln_normal_density, normal_tail};
use crate::stats::Summary;
use rand::{Rng, RngExt};
use rand_distr::{ChiSquared, StandardNormal};

/// Smaller batches are quicker to draw one reward at a time.
const LEAST_BATCH: u64 = 5;

/// The chance of a reward this many deviations out is below the smallest `f64`.
const REACH: f64 = 40.0;

/// An arm with normally distributed rewards.
///
/// A batch of any size costs one normal draw for its mean and one chi-squared draw for its
/// sum of squares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gaussian {
    mean: f64,
    sigma: f64,
}

impl Gaussian {
    /// # Errors
    /// If `mean` is not finite, or the standard deviation `sigma` is not positive.
    pub fn new(mean: f64, sigma: f64) -> Result<Self> {
        Ok(Self {
            mean: check_location("a Gaussian mean", mean)?,
            sigma: check_scale("sigma", sigma)?,
        })
    }
}

impl Arm for Gaussian {
    #[inline]
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        self.mean + self.sigma * rng.sample::<f64, _>(StandardNormal)
    }

    #[inline]
    fn sample_summary<R: Rng + ?Sized>(
        &self,
        count: u64,
        domain: &Domain,
        rng: &mut R,
    ) -> Option<Summary> {
        let Self { mean, sigma } = *self;
        if !(LEAST_BATCH..=MAX_PULLS).contains(&count)
            || !domain.covers(mean - REACH * sigma, mean + REACH * sigma)
        {
            return None;
        }
        let n = count as i64 as f64;
        let z: f64 = rng.sample(StandardNormal);
        let chi_squared = rng.sample(ChiSquared::new(n - 1.0).ok()?);
        let squares = sigma * sigma * (chi_squared + z * z);
        Some(Summary::from_deviations(
            count,
            mean,
            sigma * n.sqrt() * z,
            squares,
        ))
    }

    fn mean(&self) -> Option<f64> {
        Some(self.mean)
    }

    fn clipped_mean(&self, low: f64, high: f64) -> Option<f64> {
        // The mean excess over a point this far from the mean, on the point's own side.
        let excess = |point: f64| -> f64 {
            let z = ((point - self.mean) / self.sigma).abs().min(REACH);
            self.sigma * (ln_normal_density(z).exp() - z * normal_tail(z))
        };
        Some(self.mean.max(low).min(high) + excess(low) - excess(high))
    }

    fn true_quantile(&self, level: f64) -> Option<f64> {
        let z = increasing_root(-REACH, REACH, |z| normal_tail(-z) - level);
        Some(self.mean + self.sigma * z)
    }
}
