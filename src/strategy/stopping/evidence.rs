//! Stopping on mixture evidence.

use crate::error::{Result, require_intact};
use crate::outcome::Guarantee;
use crate::strategy::census::{Census, is_wide};
use crate::strategy::scoreboard::{Criterion, EvidenceTerms, Finding, Role, Scoreboard};
use crate::strategy::{StoppingRule, Tally};

/// Stops once the evidence rules out that any other arm beats the leader by more than epsilon.
///
/// It takes any sampling policy and any reward model. It reads totals alone, so the arms must not
/// drift. If they may, use [`with_confidence`](crate::with_confidence).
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
/// Memory is linear in the arms. A pull takes time in proportion to `k`, amortised, for a `k` of
/// up to 32. Above that it takes log n, as [`Certifier`](crate::confidence::Certifier) is asked
/// now and then.
///
/// # Source
/// This crate's own; `docs/proofs/evidence.md` has the proof.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub struct EvidenceRule {
    goal: Guarantee,
    per_arm_order: bool,
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    passes: Passes,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Passes {
    board: Scoreboard,
    /// The place, among the arms in play, of the challenger that last held up a certificate.
    blocker: usize,
    /// In place of the board, for many leaders.
    census: Census,
}

impl EvidenceRule {
    /// The rule for the very best arm. A `delta` above 0.5 is an error from the run.
    pub fn new(delta: f64) -> Self {
        Self {
            goal: Guarantee::best_arm(delta),
            per_arm_order: false,
            passes: Passes::default(),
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

    fn terms(&self) -> EvidenceTerms {
        EvidenceTerms {
            delta: self.goal.delta,
            per_arm_order: self.per_arm_order,
            is_tuned: false,
        }
    }

    fn criterion(&self) -> Criterion {
        Criterion::Evidence(self.terms())
    }
}

impl<P> StoppingRule<P> for EvidenceRule {
    fn guarantee(&self) -> Guarantee {
        self.goal
    }

    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.goal.validate(tally.arms())?;
        if is_wide(tally.top()) {
            self.criterion().check(tally)
        } else {
            self.passes.board.prepare(self.criterion(), tally)
        }
    }

    fn begin(&mut self, tally: &Tally) {
        self.passes.blocker = 0;
        self.passes.census.begin();
        if !is_wide(tally.top()) {
            self.passes.board.begin(self.criterion(), tally);
        }
    }

    #[inline]
    fn check(&mut self, arm: usize, tally: &Tally, _: &P) -> Option<&[usize]> {
        if is_wide(tally.top()) {
            return (self.passes.census).check(self.terms(), tally);
        }
        if !self.passes.board.has_begun(tally) && tally.is_warm() {
            StoppingRule::<P>::begin(self, tally);
        }
        let (Passes { board, blocker, .. }, active) = (&mut self.passes, tally.active());
        if !board.has_begun(tally) || arm >= tally.arms() || *blocker >= active.len() {
            return None;
        }
        board.refresh(arm, tally);
        if board.is_review_due(tally) {
            board.review(tally);
        }
        let blocks = |board: &mut Scoreboard, arm: usize| -> bool {
            board.role(arm) == Role::Open
                && matches!(board.examine(arm, tally), Finding::Unchanged(_))
        };
        if !blocks(board, arm) {
            for _ in 0..active.len() {
                if board.verdict().is_some() || blocks(board, active[*blocker]) {
                    break;
                }
                *blocker = (*blocker + 1) % active.len();
            }
        }
        board.verdict()
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        self.goal.validate(tally.arms())?;
        if is_wide(tally.top()) {
            return self.criterion().check(tally);
        }
        self.passes.board.validate(self.criterion(), tally)?;
        let is_known = self.passes.blocker < tally.active().len();
        require_intact(is_known, "the blocking arm is unknown")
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
            rule.passes.blocker = blocker;
            assert_eq!(
                StoppingRule::<()>::validate(&rule, &tally).is_ok(),
                is_intact
            );
        }
    }
}
