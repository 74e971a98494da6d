//! Stopping on mixture evidence.

use crate::error::{Result, require_intact};
use crate::outcome::Guarantee;
use crate::strategy::contest::{Contest, Finding, Role, Standard};
use crate::strategy::{StoppingRule, Tally};

/// Stops once the evidence rules out that any other arm beats the leader by more than epsilon.
///
/// It is the rule of [`with_confidence`](crate::with_confidence), for use with any sampling
/// policy and any reward model.
///
/// # Guarantee
/// With probability at least `1 - delta` it certifies no arm whose mean is more than epsilon below
/// the best (for the top `k`, below the `k`-th best), whatever the policy does.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
/// use bestarm::strategy::{Strategy, sampling::TopTwoSampling, stopping::EvidenceRule};
///
/// let algorithm = Strategy::new(TopTwoSampling::new(), EvidenceRule::new(1e-9));
/// let mut coins = Bandit::bernoulli(&[0.2, 0.8, 0.3])?;
/// assert_eq!(algorithm.run(&mut coins, &mut rand::rng())?.certified(), Some(1));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// Time in proportion to `k` a pull, amortised, and memory linear in the arms.
///
/// # Source
/// This crate's own; `docs/proofs/evidence.md` has the proof.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct EvidenceRule {
    goal: Guarantee,
    per_arm_order: bool,
    contest: Contest,
    /// The place, among the arms in play, of the challenger that last held up a certificate.
    blocker: usize,
}

impl EvidenceRule {
    /// The rule for the very best arm. A `delta` above 0.5 is an error from the run.
    pub fn new(delta: f64) -> Self {
        Self {
            goal: Guarantee::best_arm(delta),
            per_arm_order: false,
            contest: Contest::default(),
            blocker: 0,
        }
    }

    crate::strategy::options!(epsilon, top);

    /// Stays valid if results are told in order only within each arm, with delays that may
    /// depend on the rewards. This takes more pulls, and neither `run` nor a study needs it.
    #[must_use]
    pub fn per_arm_order(self) -> Self {
        Self {
            per_arm_order: true,
            ..self
        }
    }
}

impl<P> StoppingRule<P> for EvidenceRule {
    fn guarantee(&self) -> Guarantee {
        self.goal
    }

    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.goal.validate(tally.arms())?;
        let (delta, per_arm_order) = (self.goal.delta, self.per_arm_order);
        self.contest.prepare(
            Standard::Evidence {
                delta,
                per_arm_order,
            },
            tally,
        )
    }

    fn begin(&mut self, tally: &Tally) {
        self.contest.begin(tally);
        self.blocker = 0;
    }

    #[inline]
    fn check(&mut self, arm: usize, tally: &Tally, _: &P) -> Option<&[usize]> {
        let (contest, active) = (&mut self.contest, tally.active());
        if !contest.has_begun(tally) || arm >= tally.arms() || self.blocker >= active.len() {
            return None;
        }
        contest.refresh(arm, tally);
        if contest.is_review_due(tally) {
            contest.review(tally);
        }
        let blocks = |contest: &mut Contest, arm: usize| -> bool {
            contest.role(arm) == Role::Open
                && matches!(contest.examine(arm, tally), Finding::Unchanged(_))
        };
        if !blocks(contest, arm) {
            for _ in 0..active.len() {
                if contest.verdict().is_some() || blocks(contest, active[self.blocker]) {
                    break;
                }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blocker_out_of_range_is_refused() {
        let mut rule = EvidenceRule::new(0.1);
        let tally = Tally::of_means(&[0.0; 3], 1, rule.goal);
        StoppingRule::<()>::prepare(&mut rule, &tally).unwrap();
        StoppingRule::<()>::begin(&mut rule, &tally);
        for (blocker, is_intact) in [(2, true), (3, false)] {
            rule.blocker = blocker;
            assert_eq!(
                StoppingRule::<()>::validate(&rule, &tally).is_ok(),
                is_intact
            );
        }
    }
}
