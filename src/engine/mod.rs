//! The engine behind both front doors and the monitor. `docs/proofs/engine.md` has its proof.
//!
//! A run is a *fold* over blocks of pulls. After each block, three parts that know nothing of each
//! other's insides take their turn:
//!
//! 1. The [`Evidence`] absorbs the block, and says how far any [`Claim`] is from being proved.
//! 2. The [question](Answer) lists the claims that its answer needs. This is the recommendation,
//!    and with a delta the stopping rule: the run ends when no claim is open.
//! 3. The [`allocation`] turns the open claims into the next shares. This is the sampling policy,
//!    and nothing in it can void a guarantee.

mod allocation;
mod blocks;
mod claim;
mod door;
mod error_budget;
mod fold;
mod means;
#[cfg(feature = "serde")]
mod migration;
mod model;
mod question;
mod ranks;
mod roster;
#[cfg(feature = "serde")]
mod saved;
mod settings;
mod stretches;
mod table;
pub(crate) mod tuning;

pub(crate) use allocation::{
    AMPLE_SCREENING, InFlight, SCREENING_PARTS, SMALL_FIELD, Wants, shares_for_open_claims,
};
pub(crate) use claim::{Belief, Claim, Evidence};
pub use door::DoorSearch;
pub(crate) use error_budget::{Family, RESERVE};
pub(crate) use fold::{Fold, Metric};
#[cfg(feature = "serde")]
pub(crate) use migration::OnBudget;
pub(crate) use model::Scale;
pub(crate) use question::Answer;
pub(crate) use roster::Roster;
pub(crate) use settings::{NoCosts, question_methods};
pub(crate) use table::Order;
