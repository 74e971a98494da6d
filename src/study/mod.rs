//! Live studies: ask for pulls, and tell their results whenever they arrive.
//!
//! A [`Study`] runs any algorithm on evaluations that are slow, parallel or unreliable, and can
//! be saved and resumed. Call it from your own service, or let a [`Driver`] run the loop.

mod ask_tell;
mod changes;
mod driver;
#[cfg(feature = "serde")]
mod facts;
#[cfg(feature = "serde")]
mod file;
mod ledger;
mod names;
mod origin;
mod progress;
#[cfg(feature = "serde")]
mod saved;
mod ticket;

pub use ask_tell::{Ask, Study};
pub use driver::{Driver, Failure};
pub use ledger::MAX_OPEN_TICKETS;
pub use progress::Progress;
#[cfg(feature = "serde")]
pub use saved::{Saved, SavedName};
pub use ticket::Ticket;
