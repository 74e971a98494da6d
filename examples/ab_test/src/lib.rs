//! An A/B/n test on servers that hold no state. This library is the part to copy.
//!
//! Any number of [`Server`]s assign and log the visitors, and a [`Reviewer`] reads the log once a
//! day. All that they know is in one SQLite database, so any of them may restart at any moment.
//! Times are Unix times, in seconds.

mod database;
mod reviewer;
mod server;

pub use database::{CONTROL, DAY, Experiment, Verdict, WEEK};
pub use reviewer::{Reviewer, Status, WINDOW};
pub use server::{Server, hash};
