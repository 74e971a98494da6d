//! The two classes of functions on which the optimiser's rate is known to be right.

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::SubgradientOracle;
use crate::error::{Result, check_location, check_scale, require};

/// A simulated oracle for `scale |x - minimiser|^power / power`, with Gaussian noise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PowerFunction {
    scale: f64,
    power: f64,
    minimiser: f64,
    sigma: f64,
}

impl PowerFunction {
    /// `|x - minimiser|^power / power` (Stephens 2022, Example 3.2).
    ///
    /// # Errors
    /// If `power` is outside `(1, 2]`, `minimiser` is not finite, or `sigma` is not positive.
    pub fn new(power: f64, minimiser: f64, sigma: f64) -> Result<Self> {
        Ok(Self {
            scale: 1.0,
            power: check_power(power)?,
            minimiser: check_location("the minimiser", minimiser)?,
            sigma: check_scale("sigma", sigma)?,
        })
    }

    /// `curvature (x - minimiser)² / 2` (Stephens 2022, Example 3.1).
    ///
    /// # Errors
    /// If `curvature` or `sigma` is not positive, or `minimiser` is not finite.
    pub fn quadratic(curvature: f64, minimiser: f64, sigma: f64) -> Result<Self> {
        let scale = check_scale("the curvature", curvature)?;
        Ok(Self {
            scale,
            ..Self::new(2.0, minimiser, sigma)?
        })
    }

    /// The value at `x`, without noise. The least value is 0.
    ///
    /// # Errors
    /// If `x` is not finite.
    pub fn value(&self, x: f64) -> Result<f64> {
        let distance = (check_location("x", x)? - self.minimiser).abs();
        Ok(self.scale * distance.powf(self.power) / self.power)
    }
}

impl SubgradientOracle for PowerFunction {
    fn sigma(&self) -> f64 {
        self.sigma
    }

    #[inline]
    fn subgradient<R: Rng + ?Sized>(&mut self, x: f64, rng: &mut R) -> f64 {
        let mut slope = x - self.minimiser;
        if self.power < 2.0 {
            slope = slope.abs().powf(self.power - 1.0).copysign(slope);
        }
        self.scale * slope + self.sigma * rng.sample::<f64, _>(StandardNormal)
    }
}

pub(super) fn check_power(power: f64) -> Result<f64> {
    require(
        "the power",
        power,
        power > 1.0 && power <= 2.0,
        "above 1 and at most 2",
    )
}
