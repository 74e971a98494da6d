//! The three parts of a strategy.

use super::Tally;
use crate::algorithm::SearchRng;
use crate::error::Result;
use crate::outcome::{Guarantee, Standing};

/// The arm that a [`SamplingPolicy`] pulls next, and how often.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// An arm that is still in play.
    pub arm: usize,
    /// The pulls wanted. The engine cuts this down to what the driver and the budget allow.
    pub count: u64,
}

impl Choice {
    /// One pull of `arm`.
    #[inline]
    pub fn once(arm: usize) -> Self {
        Self { arm, count: 1 }
    }
}

/// Chooses which arm to pull.
///
/// Only [`choose`](Self::choose) is required. The other methods serve policies that keep state.
/// One that wraps another has to pass them all on.
pub trait SamplingPolicy: Clone {
    /// Checks the parameters, and forgets any earlier run. It comes before the first pull. A
    /// run that is loaded during its warm-up also calls it, on a copy, for the checks.
    ///
    /// # Errors
    /// If a parameter makes no sense, or the setting does not suit the policy.
    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        let _ = tally;
        Ok(())
    }

    /// The rewards that every arm has before the policy takes over.
    fn warm_up(&self) -> u64 {
        1
    }

    /// Builds the policy's state from the tally: after the warm-up, and again whenever an arm
    /// is retired. At least two arms are in play.
    fn begin(&mut self, tally: &Tally, rng: &mut SearchRng) {
        let _ = (tally, rng);
    }

    /// The next pull, or `None` to wait for an outstanding result. At most `most` pulls will
    /// be granted.
    fn choose(&mut self, tally: &Tally, most: u64, rng: &mut SearchRng) -> Option<Choice>;

    /// Notes that `arm`, which is in play, has new rewards in the tally.
    #[inline]
    fn observe(&mut self, arm: usize, tally: &Tally, rng: &mut SearchRng) {
        let _ = (arm, tally, rng);
    }

    /// The arms that the policy has ruled out. They rank last, whatever their means.
    fn dropped(&self) -> &[usize] {
        &[]
    }

    /// Checks state that was loaded from a file, if [`begin`](Self::begin) has built any.
    ///
    /// # Errors
    /// If the state is inconsistent in any way that could make a later call panic or hang.
    fn validate(&self, tally: &Tally) -> Result<()> {
        let _ = tally;
        Ok(())
    }
}

/// Decides when the rewards certify an answer.
///
/// A rule that is valid under any sampling implements this for every policy `P`. One that
/// belongs to a single policy names it, and may read its state.
pub trait StoppingRule<P>: Clone {
    /// What a certificate promises. Its `rank` is the number of arms certified.
    fn guarantee(&self) -> Guarantee;

    /// Whether that promise lacks a proof.
    fn is_heuristic(&self) -> bool {
        false
    }

    /// Whether the promise holds, at the same delta, for whichever arms are left after some are
    /// retired. If not, a certificate pays delta for each set that could have been the best.
    fn survives_retirements(&self) -> bool {
        false
    }

    /// As [`SamplingPolicy::prepare`]. The engine has checked the guarantee's values.
    ///
    /// # Errors
    /// If a parameter makes no sense, or the setting does not suit the rule.
    fn prepare(&mut self, tally: &Tally) -> Result<()>;

    /// As [`SamplingPolicy::begin`], and after it. More than `rank` arms are in play.
    fn begin(&mut self, tally: &Tally) {
        let _ = tally;
    }

    /// Notes that `arm` has new rewards, after the policy has. Returns the `rank` certified
    /// arms once there are any.
    fn check<'a>(&'a mut self, arm: usize, tally: &Tally, policy: &'a P) -> Option<&'a [usize]>;

    /// As [`SamplingPolicy::validate`].
    ///
    /// # Errors
    /// If the state is inconsistent in any way that could make a later call panic or hang.
    fn validate(&self, tally: &Tally) -> Result<()> {
        let _ = tally;
        Ok(())
    }
}

/// Ranks the arms. Certified arms always come first, so it cannot spoil a guarantee.
pub trait Recommendation: Clone {
    /// Sets a finite merit for each arm in play. Arms may have no rewards yet. `rng` is a copy,
    /// so looking at an outcome never changes a run.
    fn rank(&self, tally: &Tally, rng: &mut SearchRng, standings: &mut [Standing]);
}

/// The stopping rule of a [`BudgetStrategy`](super::BudgetStrategy), which has none.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum NoRule {}

impl<P> StoppingRule<P> for NoRule {
    fn guarantee(&self) -> Guarantee {
        match *self {}
    }

    fn prepare(&mut self, _: &Tally) -> Result<()> {
        match *self {}
    }

    fn check(&mut self, _: usize, _: &Tally, _: &P) -> Option<&[usize]> {
        match *self {}
    }
}
