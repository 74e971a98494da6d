//! Exact errors and bounds for pulling every arm equally often.
//!
//! `pulls` is always the number for each arm.
//!
//! ```
//! use bestarm::{complexity::Gaps, theory::uniform};
//!
//! let loss = uniform::gaussian_loss(&Gaps::new(&[1.0, 0.5, 0.0])?, 20, 1.0)?;
//! assert_eq!(loss.error.to_string(), "5.73e-2");
//! # Ok::<(), bestarm::Error>(())
//! ```

mod exact;
mod shortlist;

pub use exact::{Loss, gaussian_loss};
pub use shortlist::Shortlist;

use crate::error::{Result, check_budget, check_scale};

/// The standard deviation of a mean of `pulls` rewards.
fn standard_error(pulls: u64, sigma: f64) -> Result<f64> {
    Ok(check_scale("sigma", sigma)? / (check_budget(pulls, 1)? as f64).sqrt())
}
