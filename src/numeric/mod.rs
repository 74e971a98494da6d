//! Root finding, quadrature, special functions, lots and hashing. Nothing here checks its arguments.

mod binomial;
mod condense;
mod hashing;
mod logarithms;
mod lot;
mod normal;
mod quadrature;
mod search;

pub(crate) use binomial::{ln_binomial_tail, ln_choose, stirling_error};
pub(crate) use condense::condense;
pub(crate) use hashing::FastMap;
#[cfg(feature = "serde")]
pub(crate) use hashing::in_order;
pub(crate) use logarithms::{ln_one_minus_exp, log_add_exp, log_sum_exp, rough_log2};
pub(crate) use lot::lot;
pub(crate) use normal::{ln_normal_density, ln_normal_tail, mills_ratio, normal_tail};
pub(crate) use quadrature::ln_integral;
pub(crate) use search::{first_integer, increasing_root, increasing_root_to};
