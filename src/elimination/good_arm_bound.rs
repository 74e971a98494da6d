//! How far below a good arm a schedule can end. `docs/proofs/elimination.md` has the proof.

use super::Schedule;
use crate::complexity::Gaps;
use crate::concentration::LogProbability;
use crate::error::{Result, check_rank, check_scale, require_condition};
use crate::numeric::ln_choose;

/// The fall from the mean of a good arm to that of the winner, in units of sigma. It has a mean
/// of at most `drift`, and exceeds `drift + x` with probability at most
/// `tails * exp(-x² / (4 spread))`.
struct Fall {
    drift: f64,
    spread: f64,
    tails: f64,
}

impl Fall {
    fn ln_reaching(&self, depth: f64) -> f64 {
        if self.spread == 0.0 {
            return f64::NEG_INFINITY;
        }
        let excess = (depth - self.drift).max(0.0);
        self.tails.ln() - excess * excess / (4.0 * self.spread)
    }
}

impl Schedule {
    /// Bounds the chance that the winner's mean is `epsilon` or more below the `rank`-th best,
    /// whatever the means of the `sigma`-subgaussian arms.
    ///
    /// # Errors
    /// Unless there is one finalist, `rank` is from 1 to the number of arms, and `epsilon` and
    /// `sigma` are positive.
    pub fn good_arm_bound(&self, rank: usize, epsilon: f64, sigma: f64) -> Result<LogProbability> {
        let depth = check_scale("epsilon", epsilon)? / check_scale("sigma", sigma)?;
        self.validate()?;
        Ok(LogProbability::from_ln(self.fall(rank)?.ln_reaching(depth)))
    }

    /// Bounds how far, on average, the winner's mean is below the `rank`-th best, whatever the
    /// means of the `sigma`-subgaussian arms. At rank 1 that is the simple regret.
    ///
    /// # Errors
    /// As for [`Self::good_arm_bound`].
    pub fn shortfall_bound(&self, rank: usize, sigma: f64) -> Result<f64> {
        self.validate()?;
        Ok(check_scale("sigma", sigma)? * self.fall(rank)?.drift)
    }

    /// Bounds the chance that the winner's mean is `epsilon` or more below the best. The more
    /// arms are within `epsilon`, the smaller it is.
    ///
    /// # Errors
    /// As for [`Self::good_arm_bound`], or if the number of means is not the schedule's.
    pub fn epsilon_error_bound(
        &self,
        gaps: &Gaps,
        epsilon: f64,
        sigma: f64,
    ) -> Result<LogProbability> {
        self.check_instance(gaps, sigma)?;
        check_scale("epsilon", epsilon)?;
        let good = gaps.gaps().partition_point(|&gap| gap < epsilon);
        let ln_bound = self.least_over_ranks(good, |rank, fall| {
            fall.ln_reaching((epsilon - gaps.gaps()[rank - 1]) / sigma)
        })?;
        Ok(LogProbability::from_ln(ln_bound))
    }

    /// Bounds the simple regret: how far, on average, the winner's mean is below the best.
    ///
    /// # Errors
    /// As for [`Self::error_bound`], or if there is more than one finalist.
    pub fn regret_bound(&self, gaps: &Gaps, sigma: f64) -> Result<f64> {
        let from_errors = self.error_bound(gaps, sigma)?.value() * gaps.gaps()[self.arms() - 1];
        let from_falls = self.least_over_ranks(self.arms(), |rank, fall| {
            gaps.gaps()[rank - 1] + sigma * fall.drift
        })?;
        Ok(from_errors.min(from_falls))
    }

    /// Every rank gives a valid bound, so ranks a few percent apart are enough to try.
    fn least_over_ranks(&self, most: usize, bound: impl Fn(usize, Fall) -> f64) -> Result<f64> {
        let lower =
            |&rank: &usize| -> Option<usize> { (rank > 1).then(|| rank - rank.div_ceil(32)) };
        std::iter::successors(Some(most), lower).try_fold(f64::INFINITY, |least, rank| {
            Ok(least.min(bound(rank, self.fall(rank)?)))
        })
    }

    fn fall(&self, rank: usize) -> Result<Fall> {
        require_condition(
            "the good-arm bound",
            self.finalists() == 1,
            "a single finalist",
        )?;
        check_rank("rank", rank, self.arms())?;
        let choose = |from: usize, size: usize| -> f64 { ln_choose(from as u64, size as u64) };

        let (mut drift, mut variances, mut deviations, mut risky_cuts) = (0.0, 0.0, 0.0, 0.0);
        let mut good = rank;
        for cut in self.cuts() {
            // We follow the `good`-th best survivor. Its successor is worse only if `losers` good
            // arms are dropped while `winners` bad ones are kept.
            let next = good
                .div_ceil(cut.survivors.div_ceil(cut.kept))
                .min(cut.kept);
            let (losers, winners) = (good - next + 1, cut.kept - next + 1);
            if winners <= cut.survivors - good {
                let size = losers.min(winners);
                let ln_candidates = if self.reuses_samples() {
                    choose(self.arms(), size) + choose(self.arms() - size, size)
                } else {
                    choose(good, size) + choose(cut.survivors - good, size)
                };
                let ln_ratio =
                    (ln_candidates - choose(losers, size) - choose(winners, size)).max(0.0);
                let variance = 1.0 / (size as f64 * cut.samples as f64);
                drift += 2.0 * ((ln_ratio + 1.0) * variance).sqrt();
                variances += variance;
                deviations += variance.sqrt();
                risky_cuts += 1.0;
            }
            good = next;
        }
        // Reused samples make the rounds dependent, which leaves only a union bound.
        let (spread, tails) = if self.reuses_samples() {
            (deviations * deviations, risky_cuts)
        } else {
            (variances, 1.0)
        };
        Ok(Fall {
            drift,
            spread,
            tails,
        })
    }
}
