//! Tail bounds, divergences and radii that hold at all times.
//!
//! ```
//! use bestarm::concentration::{bernoulli_kl_upper, hoeffding_tail};
//!
//! // The mean of 1,000 rewards in [0, 1] is rarely 0.05 too high.
//! assert!(hoeffding_tail(1_000, 0.05, 0.0, 1.0)?.value() < 0.007);
//!
//! // After 10 clicks in 1,000 views, a 95% upper bound on the rate.
//! assert!(bernoulli_kl_upper(0.01, 20f64.ln() / 1_000.0)? < 0.02);
//! # Ok::<(), bestarm::Error>(())
//! ```

mod divergence;
mod inverse;
mod probability;
mod radius;
mod tails;

pub use divergence::{
    RewardFamily, bernoulli_kl, bretagnolle_huber, gaussian_kl, required_evidence,
};
pub use inverse::{bernoulli_kl_lower, bernoulli_kl_upper, gaussian_kl_distance};
pub use probability::LogProbability;
pub use radius::{hoeffding_radius, iterated_log_radius};
pub use tails::{
    MillsRatio, gaussian_tail, gaussian_tail_bound, hoeffding_tail, martingale_tail, mills_ratio,
    overtaking_bound, subgaussian_tail,
};

pub(crate) use divergence::{Coin, kl};
pub(crate) use inverse::{kl_lower, kl_upper};
pub(crate) use radius::{HoeffdingRadius, IteratedLogRadius};
pub(crate) use tails::ln_overtaking;
