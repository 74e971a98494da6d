//! Minimising a convex function on an interval, from noisy slopes.
//!
//! [`SignSearch`] is the optimiser and [`SubgradientOracle`] is what it queries. [`lower_bounds`]
//! says how many queries any optimiser needs.

pub mod lower_bounds;
mod oracle;
mod power;
mod sign_search;

pub use oracle::{FnOracle, SubgradientOracle, from_fn};
pub use power::PowerFunction;
pub use sign_search::{Minimum, SignSearch};
