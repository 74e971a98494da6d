//! The fixed-confidence front door.

use crate::algorithm::{Algorithm, DEFAULT_MAX_PULLS, FixedConfidenceAlgo, Goal, inherent_run};
use crate::engine::{DoorSearch, NoCosts, question_methods};
use crate::error::Result;
use crate::instance::Setting;
use crate::outcome::{Guarantee, MaybeConstraints, Scope};

/// Finds the best arm, with a chance of at most `delta` of certifying a wrong one.
///
/// For 95% confidence `delta` is 0.05; one above 0.5 is an error. This is the call to use when you
/// want a certificate: it needs no tuning, and takes every reward model, quantiles and shared
/// examples. If the pulls are fixed in advance, use [`with_budget`](crate::with_budget). If the
/// best arms may tie, set an [`epsilon`](WithConfidence::epsilon), or the run will go on to its cap.
///
/// It also finds the [`top`](WithConfidence::top) few, or every arm that is
/// [`better_than`](WithConfidence::better_than) a value or [a control](WithConfidence::better_than_arm).
///
/// # Guarantee
/// Suppose that rewards obey the declared model, and that one arm is best throughout. Then with
/// probability at least `1 - delta`, no arm is certified that is more than epsilon worse
/// throughout. The means may drift: in any way for binary and bounded rewards, and in the ways that
/// `docs/reference/with-confidence.md` lists for the others.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut coins = Bandit::bernoulli(&[0.30, 0.60, 0.45])?;
/// let outcome = with_confidence(1e-9).epsilon(0.02).run(&mut coins, &mut rand::rng())?;
/// assert_eq!(outcome.certified(), Some(1));
///
/// let outcome = with_confidence(1e-9).better_than_arm(0).run(&mut coins, &mut rand::rng())?;
/// assert!(outcome.is_certified() && outcome.selected().len() == 2);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// A pull takes constant time, amortised. Memory grows with the arms times the logarithm of the
/// pulls.
///
/// # Source
/// This crate's own: it assigns pulls at random, and bets on one arm against another within each
/// block of pulls. `docs/proofs/engine.md` has the proofs.
pub fn with_confidence(delta: f64) -> WithConfidence {
    WithConfidence {
        goal: Goal::new(Some(delta), DEFAULT_MAX_PULLS),
        costs: [],
        constraints: (),
    }
}

/// The algorithm that [`with_confidence`] makes. `C` holds its [`costs`](Self::costs), and `X`
/// its [guardrails](Self::subject_to) and prices, if any.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct WithConfidence<C = NoCosts, X = ()> {
    goal: Goal,
    costs: C,
    #[cfg_attr(feature = "serde", serde(default))]
    constraints: X,
}

impl<C: AsRef<[f64]>, X: MaybeConstraints> WithConfidence<C, X> {
    /// Settles for an arm whose mean is within `epsilon` of the best, in the units of the rewards.
    /// Against a value or a control, it may leave out an arm that is better by that little.
    ///
    /// A positive `epsilon` lets a run end although arms tie.
    #[must_use]
    pub fn epsilon(mut self, epsilon: f64) -> Self {
        self.goal.epsilon = epsilon;
        self
    }

    /// Gives up, without a certificate, after this many pulls in place of [`DEFAULT_MAX_PULLS`].
    #[must_use]
    pub fn max_pulls(mut self, max_pulls: u64) -> Self {
        self.goal.limit = max_pulls;
        self
    }

    question_methods!(WithConfidence);
    inherent_run!(Modelled);
}

impl<C: AsRef<[f64]>, X: MaybeConstraints> Algorithm for WithConfidence<C, X> {
    type Search = DoorSearch;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        DoorSearch::start(
            self.goal,
            self.costs.as_ref(),
            self.constraints.to_constraints(),
            false,
            setting,
            seed,
        )
    }
}

impl<C: AsRef<[f64]>, X: MaybeConstraints> FixedConfidenceAlgo for WithConfidence<C, X> {
    fn guarantee(&self) -> Guarantee {
        let promise = self.goal.guarantee(Scope::Drifting);
        promise.unwrap_or(Guarantee::best_arm(f64::NAN))
    }
}
