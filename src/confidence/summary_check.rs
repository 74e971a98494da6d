//! The check that totals could have come from a model.

use super::RewardModel;
use crate::error::{Error, Result};
use crate::stats::Summary;

impl RewardModel {
    /// Checks that rewards which this model allows could have this `summary`, up to rounding in
    /// the sixth digit.
    ///
    /// # Errors
    /// [`Error::ImpossibleSummary`], which says why not, or an error about the model itself.
    pub fn check_summary(&self, summary: &Summary) -> Result<()> {
        const ROUNDING: f64 = 1e-5;
        self.validate()?;
        let impossible =
            |reason: String| -> Result<()> { Err(Error::ImpossibleSummary { reason }) };
        if !summary.is_intact() {
            return impossible("sums that are out of range".to_owned());
        }
        let (Some((low, high)), 1..) = (self.range(), summary.count()) else {
            return Ok(());
        };
        let (count, mean, width) = (summary.count(), summary.mean(), high - low);
        let nearer_end = summary.mean_above(low).min(-summary.mean_above(high)) / width;
        let blur = 4.0 * f64::EPSILON * mean.abs() / width;
        if nearer_end < -blur {
            return impossible(format!("a mean of {mean:?}, outside {low:?} to {high:?}"));
        }
        let most = nearer_end * (1.0 - nearer_end);
        let variance = summary.sum_of_squares() / summary.weight() / width / width;
        let slack = ROUNDING * (most + (mean.abs() / width).min(1.0)) + blur;
        let two_valued = matches!(self, Self::TwoValued { .. });
        let rarer = nearer_end * summary.weight();
        if two_valued && (rarer - rarer.round()).abs() > slack * summary.weight() {
            impossible(format!(
                "a mean of {mean:?} from {count} rewards of {low:?} or {high:?}"
            ))
        } else if variance > most + slack || (two_valued && variance < most - slack) {
            let between = if two_valued { "or" } else { "to" };
            impossible(format!(
                "a variance of {:?} with a mean of {mean:?}, \
                 from {count} rewards of {low:?} {between} {high:?}",
                summary.variance()
            ))
        } else {
            Ok(())
        }
    }
}
