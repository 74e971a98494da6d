//! The ways in which a study can change.

use crate::stats::Summary;

/// A change to a [`Search`](super::Search). The study has checked its arms, sizes and rewards, and
/// has negated the rewards if the user minimises.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Change<'a> {
    /// This many more pulls of budget, or of cap.
    Extend(u64),
    /// This many more arms, numbered after the others.
    AddArms(usize),
    /// More arms, with what a pull of each costs and with each one's price. Either list is empty if
    /// the study has no such thing.
    AddPricedArms {
        /// What a pull of each costs.
        costs: &'a [f64],
        /// What using each would cost.
        prices: &'a [f64],
    },
    /// The end of a cycle. Later pulls belong to the next.
    EndCycle,
    /// No pulls of this arm, which is in play, until it is resumed. It stays in the comparison.
    Pause(usize),
    /// The end of this arm's pause.
    Resume(usize),
    /// Each arm's totals from before a stationary study, which has asked for nothing yet. They
    /// do not count against the budget or the cap.
    EarlierTotals(&'a [Summary]),
    /// The arm, example and score of evaluations from before a study on shared examples, which
    /// has asked for nothing yet. They do not count against the budget or the cap.
    EarlierScores(&'a [(usize, usize, f64)]),
}

impl Change<'_> {
    /// What a search that refuses this change does not support.
    pub(crate) fn refusal(&self) -> &'static str {
        match self {
            Self::Extend(_) => "more pulls: use `with_budget` or `with_confidence`",
            Self::EndCycle => "cycles: use `with_budget` or `with_confidence`",
            Self::AddArms(_) | Self::AddPricedArms { .. } => {
                "new arms: use `with_budget` or `with_confidence`"
            }
            Self::Pause(_) | Self::Resume(_) => "pauses: use `with_budget` or `with_confidence`",
            Self::EarlierTotals(_) | Self::EarlierScores(_) => {
                "earlier results: use `with_budget` or `with_confidence`"
            }
        }
    }
}
