//! The means of an instance, ranked, and how far each is from the best.

use crate::concentration::RewardFamily;
use crate::error::{MAX_MAGNITUDE, Result, check_arms, check_location, require, require_condition};

/// The means of an instance, validated and ranked. Larger is better.
///
/// Bounds that depend on the instance take one of these. Building it costs `n log n`.
#[derive(Clone, Debug, PartialEq)]
pub struct Gaps {
    by_arm: Vec<f64>,
    means: Vec<f64>,
    gaps: Vec<f64>,
}

impl Gaps {
    /// Ranks `means`, which may come in any order and may tie.
    ///
    /// # Errors
    /// If there are no means or more than [`MAX_ARMS`](crate::MAX_ARMS), if one is not finite, or
    /// if one differs from the best by less than 1e-100 without equalling it.
    pub fn new(means: &[f64]) -> Result<Self> {
        check_arms(means.len())?;
        for &mean in means {
            check_location("a mean", mean)?;
        }
        let by_arm = means.to_vec();
        let mut means = means.to_vec();
        means.sort_unstable_by(|a, b| b.total_cmp(a));
        let gaps: Vec<f64> = means.iter().map(|mean| means[0] - mean).collect();
        if let Some(&gap) = gaps.iter().find(|&&gap| gap > 0.0) {
            let holds = gap >= 1.0 / MAX_MAGNITUDE;
            require("a gap", gap, holds, "0 or at least 1e-100")?;
        }
        Ok(Self {
            by_arm,
            means,
            gaps,
        })
    }

    /// The number of arms, which is at least 1.
    pub fn arms(&self) -> usize {
        self.means.len()
    }

    /// The means in the order given.
    pub fn means_by_arm(&self) -> &[f64] {
        &self.by_arm
    }

    /// The means from the best to the worst.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// Each of [`Self::means`] subtracted from the best: 0 first, and then rising.
    pub fn gaps(&self) -> &[f64] {
        &self.gaps
    }

    /// How many arms are at most `epsilon` below the best. At 0 it counts those tied for best.
    pub fn within(&self, epsilon: f64) -> usize {
        self.gaps.partition_point(|&gap| gap <= epsilon)
    }

    /// Whether exactly one arm has the best mean.
    pub fn has_unique_best(&self) -> bool {
        self.within(0.0) == 1
    }

    pub(crate) fn require_unique_best(&self, subject: &'static str) -> Result<()> {
        require_condition(subject, self.has_unique_best(), "a unique best arm")
    }

    /// Checks `family`, and that it has a member for each mean.
    pub(crate) fn check_family(&self, family: RewardFamily) -> Result<()> {
        family.check_mean(self.means[0])?;
        family.check_mean(self.means[self.arms() - 1]).map(drop)
    }
}
