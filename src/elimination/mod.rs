//! Algorithms that pull all survivors equally, drop the worst, and repeat.
//!
//! Each is a [`Schedule`]: a plain value that can be previewed, bounded and run.
//!
//! ```
//! use bestarm::elimination::Round;
//! use bestarm::prelude::*;
//!
//! let schedule = SequentialHalving::new(120).schedule(4)?;
//! let rounds = [Round { survivors: 4, pulls: 15 }, Round { survivors: 2, pulls: 30 }];
//! assert_eq!(schedule.rounds(), rounds);
//! # Ok::<(), bestarm::Error>(())
//! ```

mod error_bound;
mod good_arm_bound;
mod halving;
mod knockout;
mod one_by_one;
mod schedule;
mod search;
mod select;
mod sweeps;

pub(crate) use halving::Halving;
pub(crate) use knockout::Knockout;
pub(crate) use one_by_one::OneByOne;
pub use schedule::{Round, Schedule};
pub(crate) use schedule::{rounds_to_reach, shrink};
pub(crate) use search::{EliminationSearch, Scheduler, pull_one};
use sweeps::Sweeps;
