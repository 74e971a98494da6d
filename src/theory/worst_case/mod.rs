//! Lower bounds that hold on the worst member of a family, for every algorithm.
//!
//! They say nothing about any one member: always answering arm 0 is perfect where arm 0 is best.
//! Each function names its family, so that a claimed bound can be put to the test.
//!
//! ```
//! use bestarm::theory::{families::FlippedFamily, worst_case::{Constants, flipped_error}};
//!
//! // With 100 pulls, every algorithm errs 8% of the time on one of these ten problems.
//! let family = FlippedFamily::polynomial(10, 1.0)?;
//! assert!(flipped_error(&family, 100, Constants::Sharpened)?.value() > 0.08);
//! # Ok::<(), bestarm::Error>(())
//! ```

mod flips;
mod needles;
mod orders;

pub use flips::{
    Constants, flipped_error, flipped_error_by_problem, known_hardness_error, reflected_error,
    unknown_hardness_error,
};
pub use needles::{NeedleRegret, minimax_regret, needle_error, pac_pulls, uniform_sampling_regret};
pub use orders::{small_budget_error, unverifiable_pulls};
