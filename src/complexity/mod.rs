//! How hard an instance is: its gaps, its hardness and the best way to split pulls among its arms.
//!
//! ```
//! use bestarm::{complexity::Gaps, concentration::RewardFamily};
//!
//! let gaps = Gaps::new(&[0.45, 0.50, 0.40, 0.43])?;
//! assert_eq!(gaps.hardness().h2.round(), 800.0);
//!
//! let allocation = gaps.optimal_allocation(RewardFamily::Bernoulli)?;
//! assert_eq!(allocation.characteristic_time.round(), 990.0);
//! assert!(allocation.weights[1] > 0.41); // the best arm, in the order given
//! # Ok::<(), bestarm::Error>(())
//! ```

mod allocation;
mod gaps;
mod hardness;

pub use allocation::Allocation;
pub use gaps::Gaps;
pub use hardness::{Hardness, logbar};

pub(crate) use allocation::AllocationSolver;
