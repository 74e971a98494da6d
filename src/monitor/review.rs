//! What the totals show, and what to do next.

use crate::confidence::Interval;

/// The answer of [`Monitor::review`](super::Monitor::review), in the user's units and sign.
#[derive(Clone, Debug, PartialEq)]
pub struct Review {
    pub(super) leader: Option<usize>,
    pub(super) is_certified: bool,
    pub(super) intervals: Vec<Interval>,
    pub(super) split: Vec<f64>,
}

impl Review {
    /// The arm with the best mean so far; `None` while there are several and none has a reward.
    pub fn leader(&self) -> Option<usize> {
        self.leader
    }

    /// The leader, if it is certified to be within epsilon of the best.
    pub fn certified(&self) -> Option<usize> {
        self.leader.filter(|_| self.is_certified)
    }

    /// An interval for each arm's mean. They may overlap although the leader is certified,
    /// because comparing two arms takes less evidence than pinning down each.
    pub fn intervals(&self) -> &[Interval] {
        &self.intervals
    }

    /// Each arm's share of the traffic until the next review. The shares total 1.
    ///
    /// A share is positive for the leader, and for every arm that may still be more than epsilon
    /// better. A certified leader gets everything. No guarantee depends on following the split.
    pub fn split(&self) -> &[f64] {
        &self.split
    }
}
