//! Arms that are judged by a quantile, behind both front doors.
//!
//! The arms that are still in question take part in round after round, each in a fresh random
//! order, and every reward is kept. Now and then a *review* reads them all and picks the arms of
//! the next rounds: those that a certificate still waits for, or those that a budget is best
//! spent on. No arm is ever dropped for good.

mod budget;
mod claims;
mod dealer;
mod field;
mod search;

pub(crate) use search::QuantileSearch;
