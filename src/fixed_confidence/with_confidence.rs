//! The fixed-confidence front door.

use super::preset::{OwnVerdict, strategy_preset};
use crate::algorithm::DEFAULT_MAX_PULLS;
use crate::confidence::check_pairs;
use crate::outcome::Guarantee;
use crate::strategy::contest::Standard;
use crate::strategy::sampling::TopTwoSampling;
use crate::strategy::{BestMean, options};

/// Finds the best arm, with a chance of at most `delta` of certifying a wrong one.
///
/// For 95% confidence `delta` is 0.05; one above 0.5 is an error.
///
/// This is the crate's best method when you want a certificate: it needs no tuning, takes every
/// reward model, and stops sooner than the published rules that have a proof. If the pulls are
/// fixed in advance, use [`with_budget`](crate::with_budget). If the best arms may tie, set an
/// [`epsilon`](WithConfidence::epsilon), or the run will go on to its cap.
///
/// # Guarantee
/// Suppose that rewards are independent, and that each arm's have one mean and obey the declared
/// model. Then with probability at least `1 - delta`, no arm is certified whose mean is more than
/// epsilon worse than the best (for the top `k`, than the `k`-th best).
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut coins = Bandit::bernoulli(&[0.30, 0.60, 0.45])?;
/// let outcome = bestarm::with_confidence(1e-9).epsilon(0.02).run(&mut coins, &mut rand::rng())?;
/// assert_eq!(outcome.certified(), Some(1));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// Memory is linear in the number of arms `n`. A pull takes `k + log n` time, amortised, and
/// allocates nothing. It refuses a `k (n - k)` above 2^26. For a `k` in the thousands use
/// [`Lucb`](crate::Lucb), whose pulls take `log n` time at any `k`.
///
/// # Source
/// It samples by [`TopTwoSampling`] and stops by
/// [`EvidenceRule`](crate::strategy::stopping::EvidenceRule), and no longer pulls an arm that
/// the rule has cleared. The rule is this crate's own; `docs/proofs/evidence.md` has the proof.
pub fn with_confidence(delta: f64) -> WithConfidence {
    WithConfidence {
        goal: Guarantee::best_arm(delta),
        max_pulls: DEFAULT_MAX_PULLS,
    }
}

/// The algorithm that [`with_confidence`] makes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WithConfidence {
    goal: Guarantee,
    max_pulls: u64,
}

impl WithConfidence {
    options!(epsilon, top);

    fn parts(&self) -> (TopTwoSampling, OwnVerdict, BestMean) {
        let standard = Standard::Evidence {
            delta: self.goal.delta,
            per_arm_order: false,
        };
        let rule = OwnVerdict {
            goal: self.goal,
            is_heuristic: false,
        };
        (TopTwoSampling::judged(standard), rule, BestMean)
    }
}

strategy_preset!(WithConfidence: TopTwoSampling, OwnVerdict, BestMean; check_pairs);
