//! Top-two sampling, for use with any stopping rule.

use super::Challengers;
use crate::algorithm::SearchRng;
use crate::error::Result;
use crate::strategy::scoreboard::{Criterion, Scoreboard};
use crate::strategy::{Choice, SamplingPolicy, Tally};

/// Pulls the arm with the best sample mean, or the challenger that is least clearly worse.
///
/// Each of the two is pulled in proportion to its part of the uncertainty between them, which
/// steers the counts towards the optimal allocation without solving for it. Distances are
/// measured by a normal approximation, so the policy suits every reward model. It asks for batches
/// of a hundredth of an arm's pulls, if the driver takes them.
///
/// A pull costs `k + log n` time for the top `k` of `n` arms, amortised.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub struct TopTwoSampling {
    /// Nothing passes on this board, which only says who leads.
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    cache: (Scoreboard, Challengers),
}

impl TopTwoSampling {
    /// The policy, which takes its epsilon and its top `k` from the stopping rule.
    pub fn new() -> Self {
        Self::default()
    }
}

impl SamplingPolicy for TopTwoSampling {
    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.cache.0.prepare(Criterion::None, tally)
    }

    fn begin(&mut self, tally: &Tally, rng: &mut SearchRng) {
        let (board, sampler) = &mut self.cache;
        board.begin(Criterion::None, tally);
        sampler.begin(board, tally, rng);
    }

    #[inline]
    fn choose(&mut self, tally: &Tally, most: u64, rng: &mut SearchRng) -> Option<Choice> {
        if !self.cache.0.has_begun(tally) {
            tally.is_warm().then(|| self.begin(tally, rng))?;
        }
        let (board, sampler) = &mut self.cache;
        board.next_pull(sampler, tally, most)
    }

    #[inline]
    fn observe(&mut self, arm: usize, tally: &Tally, _: &mut SearchRng) {
        let (board, sampler) = &mut self.cache;
        board.observe(sampler, arm, tally);
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        let (board, sampler) = &self.cache;
        board.validate(Criterion::None, tally)?;
        sampler.validate(board, tally)
    }
}
