//! Slices, arrays and vectors of arms as instances.

use super::{Instance, Problem, Simulated, forward_pulls, summarize};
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
}

impl<A: Arm> Instance for Vec<A> {
    #[inline]
    fn problem(&self) -> Problem {
        self.as_slice().problem()
    }

    forward_pulls!(this => this[..]);
}

impl<A: Arm> Simulated for Vec<A> {
    fn true_means(&self) -> Result<Vec<f64>> {
        self.as_slice().true_means()
    }
}

impl<A: Arm, const N: usize> Instance for [A; N] {
    #[inline]
    fn problem(&self) -> Problem {
        self.as_slice().problem()
    }

    forward_pulls!(this => this[..]);
}

impl<A: Arm, const N: usize> Simulated for [A; N] {
    fn true_means(&self) -> Result<Vec<f64>> {
        self.as_slice().true_means()
    }
}
