//! The best sample mean, unless it rests on a few lucky rewards.

use super::survey::Survey;
use crate::algorithm::SearchRng;
use crate::outcome::Standing;
use crate::strategy::{Recommendation, Tally};

/// Ranks by the estimates of a survey, which are the sample means once pulls are ample.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CautiousMean;

impl Recommendation for CautiousMean {
    fn rank(&self, tally: &Tally, _: &mut SearchRng, standings: &mut [Standing]) {
        let mut survey = Survey::of(tally, tally.best_mean(), tally.total_told());
        if !survey.has_seen_noise {
            survey.doubt = 0.0;
        }
        standings.iter_mut().for_each(|arm| arm.merit = f64::MIN);
        let (leader, _) = survey.lead(tally, |arm, level| standings[arm].merit = level.mean);
        // A tie for first goes by the random order of the arms, not by rounding.
        standings[leader].merit = f64::MAX;
    }
}
