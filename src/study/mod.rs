//! Live studies: ask for pulls, and tell their results whenever they arrive.
//!
//! A [`Study`] runs any algorithm on evaluations that are slow, parallel or unreliable, and can
//! be saved and resumed. Call it from your own service, or let a [`Driver`] run the loop.

mod ask_tell;
mod driver;
#[cfg(feature = "serde")]
mod facts;
mod ledger;
#[cfg(feature = "serde")]
mod saved;
mod ticket;

pub use ask_tell::{Ask, Study};
pub use driver::Driver;
pub use ledger::{MAX_OPEN_TICKETS, Progress};
#[cfg(feature = "serde")]
pub use saved::SavedName;
pub use ticket::Ticket;
