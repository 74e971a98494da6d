//! Simulated arms: distributions of rewards.
//!
//! A slice, array or `Vec` of arms is an [`Instance`](crate::Instance). To mix kinds, call
//! [`Arm::boxed`] on each.
//!
//! ```
//! use bestarm::arm::{Bernoulli, Constant, Sampled};
//! use bestarm::prelude::*;
//!
//! let mut arms = [
//!     Bernoulli::new(0.3)?.boxed(),
//!     Constant::new(0.9)?.boxed(),
//!     Sampled::new(rand_distr::Beta::new(2.0, 5.0)?).boxed(),
//! ];
//! let outcome = SequentialHalving::new(600).run(&mut arms, &mut rand::rng())?;
//! assert_eq!(outcome.best(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod any;
mod bernoulli;
mod binomial;
mod constant;
mod finite;
mod gaussian;
mod reward;
mod sampled;

pub use any::AnyArm;
pub use bernoulli::Bernoulli;
pub use constant::Constant;
pub use finite::Finite;
pub use gaussian::Gaussian;
pub use reward::{NonNumber, Number, Reward};
pub use sampled::Sampled;

use crate::confidence::Domain;
use crate::stats::Summary;
use rand::Rng;

/// A source of independent, identically distributed rewards.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an arm",
    note = "wrap a distribution in `arm::Sampled::new`, and a list of means in `Bandit::bernoulli` or `Bandit::gaussian`"
)]
pub trait Arm {
    /// Draws one reward.
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64;

    /// Draws the summary of `count` rewards in one step, with its exact distribution.
    ///
    /// Returns `None` to have the rewards drawn and checked one by one. It must do so if any
    /// reward could fall outside `domain`, because a summary would hide that reward.
    fn sample_summary<R: Rng + ?Sized>(
        &self,
        count: u64,
        domain: &Domain,
        rng: &mut R,
    ) -> Option<Summary> {
        let _ = (count, domain, rng);
        None
    }

    /// The true mean, if it is known. Algorithms never see it.
    fn mean(&self) -> Option<f64> {
        None
    }

    /// The true mean of the rewards once they are clipped to `low..=high`, if it is known.
    fn clipped_mean(&self, low: f64, high: f64) -> Option<f64> {
        let _ = (low, high);
        None
    }

    /// The least value that a share `level` of the rewards do not exceed, if it is known.
    fn true_quantile(&self, level: f64) -> Option<f64> {
        let _ = level;
        None
    }

    /// Erases the arm's type, so that it can stand beside arms of other kinds.
    fn boxed(self) -> AnyArm
    where
        Self: Sized + Send + Sync + 'static,
    {
        AnyArm::new(self)
    }
}
