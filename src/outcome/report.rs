//! What a state machine says about its progress.

use crate::error::{Result, check_delta, check_epsilon, check_top};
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
}

/// The promise of a fixed-confidence algorithm: with probability at least `1 - delta`, it
/// certifies no arm whose mean is more than `epsilon` worse than the `rank`-th best mean.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Guarantee {
    /// The chance of a wrong certificate.
    pub delta: f64,
    /// The tolerance, in the units of the rewards.
    pub epsilon: f64,
    /// 1 for the best arm; k for the top k.
    pub rank: usize,
}

impl Guarantee {
    /// The very best arm, with no tolerance.
    pub fn best_arm(delta: f64) -> Self {
        Self {
            delta,
            epsilon: 0.0,
            rank: 1,
        }
    }

    /// Checks the three values against a problem with `arms` arms.
    pub(crate) fn validate(&self, arms: usize) -> Result<()> {
        check_delta(self.delta)?;
        check_epsilon(self.epsilon)?;
        check_top(self.rank, arms).map(drop)
    }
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
    /// How many arms are recommended. It starts as 1.
    pub top: usize,
    /// Why the search stopped, if it has.
    pub stop: StopReason,
    /// What a fixed-confidence search sets out to certify, whether or not it has yet.
    pub goal: Option<Guarantee>,
    /// Whether the search uses parameters that have no proof.
    pub heuristic: bool,
    /// The results that a study has, and has not yet told the search.
    pub(crate) held_back: u64,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            standings: Vec::new(),
            top: 1,
            stop: StopReason::Running,
            goal: None,
            heuristic: false,
            held_back: 0,
        }
    }
}

impl Report {
    /// Resets everything, and keeps the buffer.
    #[inline]
    pub(super) fn clear(&mut self) {
        let mut standings = std::mem::take(&mut self.standings);
        standings.clear();
        *self = Self {
            standings,
            ..Self::default()
        };
    }
}
