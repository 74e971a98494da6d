//! What passes between a question and the evidence.

use super::{Family, Scale};

/// That one arm is ahead of a reference by more than a lead, or behind it by more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Claim {
    pub arm: usize,
    /// The arm that it is measured against. With none, that is a constant at 0.
    pub reference: Option<usize>,
    /// The claim is that `sign * (arm - reference) > lead`, where higher rewards are better.
    pub sign: f64,
    pub lead: f64,
    /// How far beyond the lead the difference is expected to be, before any reward. It only steers.
    pub slack: f64,
    /// Whether a difference of exactly the lead makes the answer wrong.
    pub is_strict: bool,
}

impl Claim {
    /// The arm that is said to be ahead, and the one behind.
    #[inline]
    pub(crate) fn sides(&self) -> [Option<usize>; 2] {
        match self.sign > 0.0 {
            true => [Some(self.arm), self.reference],
            false => [self.reference, Some(self.arm)],
        }
    }

    #[inline]
    pub(super) fn arms(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        self.reference.into_iter().chain([self.arm])
    }

    /// That the difference is strictly on the other side of the lead.
    pub(super) fn opposite(&self) -> Self {
        Self {
            sign: -self.sign,
            lead: 0.0 - self.lead,
            is_strict: true,
            ..*self
        }
    }

    /// The arm that joined last.
    #[inline]
    pub(super) fn newest(&self) -> usize {
        self.arm.max(self.reference.unwrap_or(0))
    }

    /// What tells it from any other claim about one metric.
    #[inline]
    pub(super) fn key(&self) -> ClaimKey {
        let [ahead, behind] = self
            .sides()
            .map(|side| side.map_or(u32::MAX, |arm| arm as u32));
        (ahead, behind, (self.lead + 0.0).to_bits())
    }
}

/// The arm ahead and the arm behind, or `u32::MAX` for the constant, and the bits of the lead.
pub(super) type ClaimKey = (u32, u32, u64);

/// What is believed of one arm, in the standard units of its evidence.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Belief {
    /// The rewards that it rests on. With none, the other fields are a guess from the other arms.
    pub count: f64,
    /// Of whatever the arm is judged by.
    pub mean: f64,
    /// That of one reward, or its like for a quantile.
    pub variance: f64,
    /// The variance of the error in `mean`.
    pub error: f64,
    /// Whether all of its rewards have been the same.
    pub is_silent: bool,
}

/// What the pulls so far say about one metric. Only [`shortfall`](Self::shortfall) carries a
/// guarantee; the rest steers.
pub(crate) trait Evidence {
    /// How far `claim` is from being proved, as one of `family`. At 0 or below it is proved.
    fn shortfall(&mut self, claim: &Claim, family: &Family<'_>) -> f64;

    /// A guess at the shortfall, where working it out would be costly.
    fn presume(&self, _claim: &Claim, _family: &Family<'_>) -> Option<f64> {
        None
    }

    /// Whether `claim` is open only until its reference has more rewards, given its `shortfall`.
    fn awaits_reference(&self, _claim: &Claim, _shortfall: f64) -> bool {
        false
    }

    fn scale(&self) -> Scale;

    fn belief(&self, arm: usize) -> Belief;

    /// What arms are chosen by, in standard units.
    fn merit(&self, arm: usize) -> f64;

    /// The mean of an ordinary arm, in standard units, or infinity if there is no telling.
    fn centre(&self) -> f64 {
        f64::INFINITY
    }

    /// The lead, in epsilons, that it takes to displace a champion.
    fn loyalty(&self, _epsilon: f64) -> f64 {
        0.0
    }

    /// Whether a stretch of the record proves the opposite of `claim`, one of so many `claims`.
    fn contradicts(&self, _claim: &Claim, _delta: f64, _claims: usize) -> bool {
        false
    }

    /// Whether `arm` is known to be in the top k, or outside it, whatever it is compared with.
    fn place(&self, _arm: usize) -> Option<bool> {
        None
    }

    /// By how much `claim` seems to hold, in standard units.
    #[inline(always)]
    fn edge(&self, claim: &Claim) -> f64 {
        let (scale, own) = (self.scale(), self.belief(claim.arm).mean);
        match claim.reference {
            Some(other) => {
                claim.sign * (own - self.belief(other).mean) - scale.distance(claim.lead)
            }
            None => claim.sign * (own - scale.position(claim.sign * claim.lead)),
        }
    }
}
