//! Slices, arrays and vectors of arms as instances.

use super::{Instance, Problem, Simulated, forward_pulls, forward_truth, summarize, unknown_truth};
use crate::arm::Arm;
use crate::confidence::Domain;
use crate::error::{Error, Result, check_arm, check_location};
use crate::stats::Summary;
use rand::Rng;

impl<A: Arm> Instance for [A] {
    #[inline]
    fn problem(&self) -> Problem {
        Problem::new(self.len())
    }

    #[inline]
    fn pull<R: Rng + ?Sized>(&mut self, arm: usize, rng: &mut R) -> Result<f64> {
        Ok(self[check_arm(arm, self.len())?].sample(rng))
    }

    #[inline]
    fn is_timeless(&self) -> bool {
        true
    }

    #[inline(always)]
    fn pull_many<R: Rng + ?Sized>(
        &mut self,
        arm: usize,
        count: u64,
        domain: &Domain,
        rng: &mut R,
    ) -> Result<Summary> {
        let source = &self[check_arm(arm, self.len())?];
        match source.sample_summary(count, domain, rng) {
            Some(summary) => Ok(summary),
            None => summarize(arm, count, domain, || Ok(source.sample(rng))),
        }
    }
}

impl<A: Arm> Simulated for [A] {
    fn true_means(&self) -> Result<Vec<f64>> {
        let mean_of = |arm: &A| -> Result<f64> {
            let mean = arm.mean().ok_or(Error::ConditionNotMet {
                subject: "a simulation",
                condition: "the true mean of every arm; state it with `Sampled::with_mean`",
            })?;
            check_location("a true mean", mean)
        };
        self.iter().map(mean_of).collect()
    }

    fn true_values(&self, problem: &Problem) -> Result<Vec<f64>> {
        let range = problem.model().and_then(|model| model.range());
        let clip = range.filter(|_| problem.is_clipped());
        let (low, high) = clip.unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
        let value_of = |arm: &A| -> Option<f64> {
            match problem.quantile_level() {
                Some(level) => Some(arm.true_quantile(level)?.max(low).min(high)),
                None => arm.clipped_mean(low, high),
            }
        };
        if clip.is_none() && problem.quantile_level().is_none() {
            return self.true_means();
        }
        let checked = |arm: &A| -> Result<f64> {
            check_location("a true value", value_of(arm).ok_or_else(unknown_truth)?)
        };
        self.iter().map(checked).collect()
    }
}

impl<A: Arm> Instance for Vec<A> {
    #[inline]
    fn problem(&self) -> Problem {
        self.as_slice().problem()
    }

    forward_pulls!(this => this[..]);
}

impl<A: Arm> Simulated for Vec<A> {
    forward_truth!(this => this.as_slice());
}

impl<A: Arm, const N: usize> Instance for [A; N] {
    #[inline]
    fn problem(&self) -> Problem {
        self.as_slice().problem()
    }

    forward_pulls!(this => this[..]);
}

impl<A: Arm, const N: usize> Simulated for [A; N] {
    forward_truth!(this => this.as_slice());
}
