//! The least mean pulls that certify the top k, or the arms that clear a bar.
//!
//! Each arm is moved alone until the answer has to change, which its own pulls must rule out.
//! `docs/proofs/theory.md` has the argument.

use crate::complexity::Gaps;
use crate::concentration::{RewardFamily, kl, required_evidence};
use crate::error::Result;

/// Prices the ruling out of other means for one arm.
pub(super) struct Doubt {
    family: RewardFamily,
    epsilon: f64,
    /// The nats that rule out a mean, where the answer about the arm is forced.
    forced: f64,
    /// The same where either answer is right, so that each may be given half the time.
    free: f64,
}

impl Doubt {
    pub(super) fn new(family: RewardFamily, epsilon: f64, delta: f64) -> Result<Self> {
        Ok(Self {
            family,
            epsilon,
            forced: required_evidence(delta)?,
            free: kl(0.5, delta),
        })
    }

    /// For the best `top` arms, where `1 < top`.
    pub(super) fn top_pulls(&self, gaps: &Gaps, top: usize) -> f64 {
        let means = gaps.means();
        let Some(&next) = means.get(top) else {
            return 0.0;
        };
        let (last, epsilon) = (means[top - 1], self.epsilon);
        let mut pulls = 0.0;
        if last - next > epsilon {
            // The answer is forced, and is wrong if one of its arms sinks well below the next.
            let sinking = |&mean: &f64| -> f64 { self.pulls(mean, next - epsilon) };
            pulls += means[..top].iter().map(sinking).sum::<f64>();
        }
        if means[top - 2] - last > epsilon {
            // An arm that rises well above the last of the top takes its place.
            let outside = means.iter().filter(|&&mean| last - mean > epsilon);
            pulls += (outside.map(|&mean| self.pulls(mean, last + epsilon))).sum::<f64>();
        }
        pulls
    }

    /// For an arm against a bar.
    pub(super) fn bar_pulls(&self, mean: f64, bar: f64) -> f64 {
        self.crossing_pulls(mean, mean - bar, 1.0)
    }

    /// For every arm against the control.
    pub(super) fn control_pulls(&self, means: &[f64], control: usize, margin: f64) -> f64 {
        let level = means[control];
        let others = (means.iter().enumerate()).filter(|&(arm, _)| arm != control);
        let (others, control) = others.fold((0.0, 0.0_f64), |(sum, most), (_, &mean)| {
            let lead = mean - level - margin;
            let own = self.crossing_pulls(mean, lead, 1.0);
            (sum + own, most.max(self.crossing_pulls(level, lead, -1.0)))
        });
        others + control
    }

    /// The pulls of an arm whose `mean` enters a `lead` over the bar with this `sign`.
    fn crossing_pulls(&self, mean: f64, lead: f64, sign: f64) -> f64 {
        let rejected = self.pulls(mean, mean - sign * lead);
        let accepted = self.pulls(mean, mean + sign * (self.epsilon - lead));
        if lead > self.epsilon {
            rejected
        } else if lead <= 0.0 {
            accepted
        } else {
            rejected.min(accepted) * self.free / self.forced
        }
    }

    /// None are needed against a mean that the family does not have on both sides.
    fn pulls(&self, mean: f64, other: f64) -> f64 {
        match self.family {
            RewardFamily::Bernoulli if other <= 0.0 || other >= 1.0 => 0.0,
            family => self.forced / family.kl(mean, other),
        }
    }
}
