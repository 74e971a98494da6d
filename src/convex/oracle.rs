//! The source of noisy slopes.

use rand::Rng;

/// Noisy subgradients of a convex function of one variable.
pub trait SubgradientOracle {
    /// The subgaussian parameter of the noise.
    fn sigma(&self) -> f64;

    /// A subgradient at `x`, plus fresh noise of mean 0. At a kink, any subgradient will do.
    fn subgradient<R: Rng + ?Sized>(&mut self, x: f64, rng: &mut R) -> f64;
}

/// The oracle that calls `subgradient`, whose answers have `sigma`-subgaussian noise of their own.
pub fn from_fn<F: FnMut(f64) -> f64>(sigma: f64, subgradient: F) -> FnOracle<F> {
    FnOracle { sigma, subgradient }
}

/// A closure as a [`SubgradientOracle`]; see [`from_fn`].
#[derive(Clone)]
pub struct FnOracle<F> {
    sigma: f64,
    subgradient: F,
}

impl<F: FnMut(f64) -> f64> SubgradientOracle for FnOracle<F> {
    fn sigma(&self) -> f64 {
        self.sigma
    }

    fn subgradient<R: Rng + ?Sized>(&mut self, x: f64, _rng: &mut R) -> f64 {
        (self.subgradient)(x)
    }
}

impl<F> std::fmt::Debug for FnOracle<F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FnOracle")
            .field("sigma", &self.sigma)
            .finish_non_exhaustive()
    }
}
