//! What a state machine says about its progress.

use super::{Guarantee, GuardrailReport, Question};
use crate::evidence::Record;
use crate::stats::Summary;

/// Why a run stopped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum StopReason {
    /// It has not stopped.
    #[default]
    Running,
    /// The budget or the schedule ran its course. Nothing is certified.
    Completed,
    /// A stopping rule certified the recommendation.
    Certified,
    /// The cap on pulls came before a certificate.
    PullCap,
    /// Time ran out.
    Deadline,
    /// The caller stopped it.
    Interrupted,
    /// The rewards plainly break the declared model, so nothing can be certified.
    ModelRefuted,
}

/// One arm's line in a [`Report`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Standing {
    /// Every reward that the state machine was told for this arm.
    pub rewards: Summary,
    /// Arms rank by this, then by mean, then by lot. It is minus infinity for a retired arm.
    pub merit: f64,
}

impl Standing {
    pub(crate) const RETIRED: f64 = f64::NEG_INFINITY;

    #[inline]
    pub(crate) fn is_retired(&self) -> bool {
        self.merit == Self::RETIRED
    }

    /// Marks `arms` as retired, and returns the test of whether an arm is.
    pub(crate) fn retire<'a>(
        standings: &'a mut [Self],
        arms: &[usize],
    ) -> impl Fn(usize) -> bool + use<'a> {
        for &arm in arms {
            if let Some(standing) = standings.get_mut(arm) {
                standing.merit = Self::RETIRED;
            }
        }
        |arm| standings[arm].is_retired()
    }

    /// The merit, with a NaN ranked last.
    #[inline]
    pub(super) fn merit_or_least(&self) -> f64 {
        self.merit.max(f64::NEG_INFINITY)
    }

    /// Whether restored fields are ones that a search can reach.
    pub(crate) fn is_intact(&self) -> bool {
        self.rewards.is_intact() && !self.merit.is_nan()
    }

    /// The mean; an arm without rewards ranks below every arm that has one.
    #[inline]
    pub(crate) fn mean_or_least(&self) -> f64 {
        if self.rewards.count() == 0 {
            f64::MIN
        } else {
            self.rewards.mean()
        }
    }
}

/// What a [`Search`](crate::algorithm::Search) fills in to make an [`Outcome`](crate::Outcome).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// One for each arm, in order. Those of highest merit are the recommendation.
    pub standings: Vec<Standing>,
    /// How many arms are in the answer. It starts as 1, and is 0 if no arm clears a bar.
    pub top: usize,
    /// What the answer is an answer to.
    pub question: Question,
    /// Why the search stopped, if it has.
    pub stop: StopReason,
    /// What a fixed-confidence search sets out to certify, whether or not it has yet.
    pub goal: Option<Guarantee>,
    /// Whether the search uses parameters that have no proof.
    pub heuristic: bool,
    /// The results that a study has, and has not yet told the search.
    pub(crate) held_back: u64,
    /// Whether every score that bears on the answer is known.
    pub(crate) is_exact: bool,
    /// Each arm's mean with the drift or the difficulty of its pulls taken out, or its quantile.
    /// It is empty if the sample means are all that there is, and NaN for an arm without rewards.
    pub(crate) estimates: Vec<f64>,
    /// What gaps between arms are worked out from.
    pub(crate) record: Record,
    pub(crate) details: Details,
}

/// What only some runs of a front door have to say.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
pub(crate) struct Details {
    /// One of each for each arm, or none.
    pub costs: Vec<f64>,
    pub prices: Vec<f64>,
    pub guardrails: Vec<GuardrailReport>,
    /// Whether a certificate is withheld because a stretch of the run contradicts it.
    pub has_changed: bool,
    /// Whether a certificate for the top k sets each of its arms against each of the others.
    pub proves_pairs: bool,
    /// How many scores were taken again and agreed, on a table that was not promised to be repeatable.
    pub repeats: Option<u64>,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            standings: Vec::new(),
            top: 1,
            stop: StopReason::Running,
            goal: None,
            heuristic: false,
            question: Question::Best,
            held_back: 0,
            is_exact: false,
            estimates: Vec::new(),
            record: Record::default(),
            details: Details::default(),
        }
    }
}

impl Report {
    /// Resets everything, and keeps the buffers.
    #[inline]
    pub(super) fn clear(&mut self) {
        self.standings.clear();
        self.estimates.clear();
        self.record.clear();
        self.details = Details::default();
        (self.top, self.question, self.stop) = (1, Question::Best, StopReason::Running);
        (self.goal, self.heuristic) = (None, false);
        (self.held_back, self.is_exact) = (0, false);
    }
}
