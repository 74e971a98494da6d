//! What the engine runs: a way to sample, and a way to stop.

use super::{BestMean, Choice, Recommendation, SamplingPolicy, StoppingRule, Tally};
use crate::algorithm::SearchRng;
use crate::error::Result;
use crate::outcome::{Guarantee, Standing};

/// The parts of a strategy, as one value. Each method is as in [`SamplingPolicy`],
/// [`StoppingRule`] or [`Recommendation`].
///
/// Those three keep sampling and stopping apart. Implement this instead where the sampler has to
/// read what the rule has settled, so as not to pull those arms.
pub trait Parts: Clone {
    /// Whether arms can be paused, the cap raised, and earlier totals added.
    const ACCEPTS_CHANGES: bool = false;

    /// `None` on a budget.
    fn guarantee(&self) -> Option<Guarantee>;

    fn is_heuristic(&self) -> bool {
        false
    }

    fn survives_retirements(&self) -> bool {
        false
    }

    fn warm_up(&self) -> u64 {
        1
    }

    /// Notes that `count` arms are about to be added, or returns false if none can be.
    fn add_arms(&mut self, _count: usize) -> bool {
        false
    }

    fn prepare(&mut self, tally: &Tally) -> Result<()>;

    fn begin(&mut self, tally: &Tally, rng: &mut SearchRng);

    fn choose(&mut self, tally: &Tally, most: u64, rng: &mut SearchRng) -> Option<Choice>;

    fn observe(&mut self, arm: usize, tally: &Tally, rng: &mut SearchRng);

    fn check(&mut self, arm: usize, tally: &Tally) -> Option<&[usize]>;

    /// As `check`, after `begin` and with no new rewards.
    fn review(&mut self, tally: &Tally) -> Option<&[usize]> {
        self.check(tally.active()[0], tally)
    }

    /// As [`Search::is_next_pull_needed`](crate::algorithm::Search::is_next_pull_needed).
    fn is_next_pull_needed(&self, _: &Tally) -> bool {
        false
    }

    fn dropped(&self) -> &[usize] {
        &[]
    }

    fn rank(&self, tally: &Tally, rng: &mut SearchRng, standings: &mut [Standing]) {
        BestMean.rank(tally, rng, standings);
    }

    fn validate(&self, tally: &Tally) -> Result<()>;
}

/// A policy, a rule unless the run is on a budget, and a recommendation.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Composed<P, S, R> {
    pub(super) policy: P,
    pub(super) rule: Option<S>,
    pub(super) recommendation: R,
}

impl<P: SamplingPolicy, S: StoppingRule<P>, R: Recommendation> Parts for Composed<P, S, R> {
    fn guarantee(&self) -> Option<Guarantee> {
        self.rule.as_ref().map(S::guarantee)
    }

    fn is_heuristic(&self) -> bool {
        self.rule.as_ref().is_some_and(S::is_heuristic)
    }

    fn survives_retirements(&self) -> bool {
        self.rule.as_ref().is_some_and(S::survives_retirements)
    }

    fn warm_up(&self) -> u64 {
        self.policy.warm_up().max(1)
    }

    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.policy.prepare(tally)?;
        (self.rule.iter_mut()).try_for_each(|rule| rule.prepare(tally))
    }

    fn begin(&mut self, tally: &Tally, rng: &mut SearchRng) {
        self.policy.begin(tally, rng);
        self.rule.iter_mut().for_each(|rule| rule.begin(tally));
    }

    #[inline]
    fn choose(&mut self, tally: &Tally, most: u64, rng: &mut SearchRng) -> Option<Choice> {
        self.policy.choose(tally, most, rng)
    }

    #[inline]
    fn observe(&mut self, arm: usize, tally: &Tally, rng: &mut SearchRng) {
        self.policy.observe(arm, tally, rng);
    }

    #[inline]
    fn check(&mut self, arm: usize, tally: &Tally) -> Option<&[usize]> {
        self.rule.as_mut()?.check(arm, tally, &self.policy)
    }

    fn dropped(&self) -> &[usize] {
        self.policy.dropped()
    }

    fn rank(&self, tally: &Tally, rng: &mut SearchRng, standings: &mut [Standing]) {
        self.recommendation.rank(tally, rng, standings);
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        self.policy.validate(tally)?;
        self.rule.iter().try_for_each(|rule| rule.validate(tally))
    }
}
