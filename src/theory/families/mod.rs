//! Standard and hard instances, as vectors of means with the best arm first.
//!
//! ```
//! use bestarm::theory::families;
//!
//! assert_eq!(families::slippage(3, 0.5, 0.25)?, [0.5, 0.25, 0.25]);
//! assert_eq!(families::abm_benchmarks()[0].budgets, [2_000]);
//! # Ok::<(), bestarm::Error>(())
//! ```

mod benchmarks;
mod flipped;
mod shapes;

pub use benchmarks::{Benchmark, abm_benchmarks};
pub use flipped::FlippedFamily;
pub use shapes::{polynomial_gaps, slippage, two_level};

pub(super) use shapes::check_good;
