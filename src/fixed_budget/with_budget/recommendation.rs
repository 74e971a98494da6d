//! The best sample mean, unless it rests on a few lucky rewards.

use super::survey::{Level, Survey};
use crate::algorithm::SearchRng;
use crate::outcome::Standing;
use crate::strategy::{Recommendation, Tally};

/// From this many rewards on, a mean is taken at face value.
pub(super) const TRUSTED_PULLS: u64 = 16;

/// Ranks by sample mean, less the standard error in excess of that of [`TRUSTED_PULLS`] rewards.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CautiousMean;

impl Recommendation for CautiousMean {
    fn rank(&self, tally: &Tally, _: &mut SearchRng, standings: &mut [Standing]) {
        let survey = Survey::of(tally, tally.best_mean());
        let deviation = survey.observed_variance.sqrt();
        let standard_error = |pulls: u64| -> f64 { deviation / (pulls as f64).sqrt() };
        let penalties: [f64; TRUSTED_PULLS as usize] = std::array::from_fn(|pulls| {
            standard_error(pulls.max(1) as u64) - standard_error(TRUSTED_PULLS)
        });

        let (mut winner, mut best) = (None, Level::LOWEST);
        for &arm in tally.active() {
            let rewards = tally.rewards(arm);
            let mut level = Level::LOWEST;
            if rewards.count() > 0 {
                level = Level::of(rewards, survey.reference);
                let pulls = rewards.count().min(TRUSTED_PULLS) as usize;
                level.mean -= penalties.get(pulls).unwrap_or(&0.0);
            }
            if level.is_above(best) {
                (winner, best) = (Some(arm), level);
            }
            if let Some(standing) = standings.get_mut(arm) {
                standing.merit = level.mean;
            }
        }
        // A tie for first goes by the random order of the arms, not by rounding.
        if let Some(standing) = winner.and_then(|arm| standings.get_mut(arm)) {
            standing.merit = f64::MAX;
        }
    }
}
