//! Stopping on mixture evidence.

use crate::error::{Result, require_intact};
use crate::outcome::Guarantee;
use crate::strategy::contest::{Contest, Finding, Role, Standard};
use crate::strategy::{StoppingRule, Tally};

/// Stops once the evidence rules out that any other arm beats the leader by more than epsilon.
///
/// It is the rule of [`with_confidence`](crate::with_confidence), for use with any sampling
/// policy and any reward model. With probability at least `1 - delta` it certifies no arm whose
/// mean is more than epsilon below the best (for the top `k`, below the `k`-th best), whatever
/// the policy does. The proof is in `docs/guarantees.md`.
///
/// ```
/// use bestarm::prelude::*;
/// use bestarm::strategy::{Strategy, sampling::TopTwoSampling, stopping::EvidenceRule};
///
/// let algorithm = Strategy::new(TopTwoSampling::new(), EvidenceRule::new(1e-6));
/// let mut coins = Bandit::bernoulli(&[0.2, 0.8, 0.3])?;
/// assert_eq!(algorithm.run(&mut coins, &mut rand::rng())?.certified(), Some(1));
/// # Ok::<(), bestarm::Error>(())
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct EvidenceRule {
    contest: Contest,
    /// The place, among the arms in play, of the challenger that last held up a certificate.
    blocker: usize,
}

impl EvidenceRule {
    /// The rule for the very best arm.
    pub fn new(delta: f64) -> Self {
        let standard = Standard::Evidence {
            per_arm_order: false,
        };
        Self {
            contest: Contest::new(Guarantee::best_arm(delta), standard),
            blocker: 0,
        }
    }

    /// Accepts an arm whose mean is within `epsilon` of the best.
    #[must_use]
    pub fn epsilon(mut self, epsilon: f64) -> Self {
        self.contest.guarantee.epsilon = epsilon;
        self
    }

    /// Certifies the best `top` arms.
    #[must_use]
    pub fn top(mut self, top: usize) -> Self {
        self.contest.guarantee.rank = top;
        self
    }

    /// Stays valid if results are told in order only within each arm, with delays that may
    /// depend on the rewards. This takes more pulls, and neither `run` nor a study needs it.
    #[must_use]
    pub fn per_arm_order(mut self) -> Self {
        self.contest.standard = Standard::Evidence {
            per_arm_order: true,
        };
        self
    }
}

impl<P> StoppingRule<P> for EvidenceRule {
    fn guarantee(&self) -> Guarantee {
        self.contest.guarantee
    }

    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.contest.prepare(tally)
    }

    fn begin(&mut self, tally: &Tally) {
        self.contest.begin(tally);
        self.blocker = 0;
    }

    #[inline]
    fn check(&mut self, arm: usize, tally: &Tally, _: &P) -> Option<&[usize]> {
        let (contest, active) = (&mut self.contest, tally.active());
        contest.refresh(arm, tally);
        if contest.is_review_due(tally) {
            contest.review(tally);
        }
        let blocks = |contest: &mut Contest, arm: usize| -> bool {
            contest.role(arm) == Role::Open
                && matches!(contest.examine(arm, tally), Finding::Unchanged(_))
        };
        if !blocks(contest, arm) {
            while contest.verdict().is_none() && !blocks(contest, active[self.blocker]) {
                self.blocker = (self.blocker + 1) % active.len();
            }
        }
        contest.verdict()
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        self.contest.validate(tally)?;
        require_intact(
            self.blocker < tally.active().len(),
            "the blocking arm is unknown",
        )
    }
}
