//! A claim that an answer waits for.

use crate::engine::{Claim, Evidence};

/// Stands for the constant as a reference.
const NO_ARM: u32 = u32::MAX;

/// It is packed, since a crowd has one for each arm, and each review writes them all.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OpenClaim {
    pub shortfall: f64,
    lead: f64,
    slack: f64,
    arm: u32,
    reference: u32,
    metric: u32,
    sign: i8,
    is_strict: bool,
}

impl OpenClaim {
    #[inline(always)]
    pub(in crate::engine) fn new(claim: &Claim, metric: usize, shortfall: f64) -> Self {
        Self {
            shortfall,
            lead: claim.lead,
            slack: claim.slack,
            arm: claim.arm as u32,
            reference: claim.reference.map_or(NO_ARM, |arm| arm as u32),
            metric: metric as u32,
            sign: if claim.sign > 0.0 { 1 } else { -1 },
            is_strict: claim.is_strict,
        }
    }

    #[inline(always)]
    pub(crate) fn claim(&self) -> Claim {
        Claim {
            arm: self.arm as usize,
            reference: (self.reference != NO_ARM).then_some(self.reference as usize),
            sign: self.sign.into(),
            lead: self.lead,
            slack: self.slack,
            is_strict: self.is_strict,
        }
    }

    /// The main metric is 0, and each guardrail's follows.
    #[inline(always)]
    pub(crate) fn metric(&self) -> usize {
        self.metric as usize
    }

    /// How soon it should be proved: its edge, in deviations of one reward.
    #[inline]
    pub(in crate::engine) fn promise(&self, metrics: &[impl Evidence]) -> f64 {
        let (evidence, claim) = (&metrics[self.metric()], self.claim());
        let variance: f64 = claim.arms().map(|arm| evidence.belief(arm).variance).sum();
        evidence.edge(&claim) / variance.max(f64::MIN_POSITIVE).sqrt()
    }
}
