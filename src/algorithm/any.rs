//! An algorithm with its type erased.

use super::{Algorithm, Change, Pull, Search, Step};
use crate::error::Result;
use crate::instance::Setting;
use crate::outcome::{Guardrail, Report};
use crate::stats::Summary;
use std::sync::Arc;

type AnySearch = Box<dyn Search + Send>;

/// An algorithm of any kind, made by [`Algorithm::boxed`].
///
/// ```
/// use bestarm::prelude::*;
///
/// for algorithm in [SequentialHalving::new(300).boxed(), UniformSampling::new(300).boxed()] {
///     let mut coins = Bandit::bernoulli(&[0.1, 0.9, 0.2])?;
///     assert_eq!(algorithm.run(&mut coins, &mut rand::rng())?.best(), 1);
/// }
/// # Ok::<(), bestarm::Error>(())
/// ```
#[derive(Clone)]
pub struct AnyAlgorithm {
    name: &'static str,
    start: Arc<dyn Fn(Setting, u64) -> Result<AnySearch> + Send + Sync>,
}

impl AnyAlgorithm {
    pub(super) fn new<A: Algorithm<Search: Send> + Send + Sync + 'static>(algorithm: A) -> Self {
        Self {
            name: std::any::type_name::<A>(),
            start: Arc::new(move |setting, seed| Ok(Box::new(algorithm.start(setting, seed)?))),
        }
    }
}

impl std::fmt::Debug for AnyAlgorithm {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("AnyAlgorithm").field(&self.name).finish()
    }
}

impl Algorithm for AnyAlgorithm {
    type Search = AnySearch;

    fn start(&self, setting: Setting, seed: u64) -> Result<AnySearch> {
        (self.start)(setting, seed)
    }
}

impl<S: Search + ?Sized> Search for Box<S> {
    fn ask(&mut self, most: u64) -> Step {
        (**self).ask(most)
    }

    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        (**self).tell(pull, rewards);
    }

    fn tell_predicted(&mut self, pull: Pull, rewards: &Summary, prediction: f64) {
        (**self).tell_predicted(pull, rewards, prediction);
    }

    fn tell_guarded(
        &mut self,
        pull: Pull,
        rewards: &Summary,
        guardrails: &[f64],
        prediction: Option<f64>,
    ) {
        (**self).tell_guarded(pull, rewards, guardrails, prediction);
    }

    fn guardrails(&self) -> &[Guardrail] {
        (**self).guardrails()
    }

    fn is_next_pull_needed(&self) -> bool {
        (**self).is_next_pull_needed()
    }

    fn change(&mut self, change: Change<'_>) -> Result<()> {
        (**self).change(change)
    }

    fn withdraw(&mut self, pull: Pull) -> bool {
        (**self).withdraw(pull)
    }

    fn shares_examples(&self) -> bool {
        (**self).shares_examples()
    }

    fn judges_quantiles(&self) -> bool {
        (**self).judges_quantiles()
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        (**self).retire(arms)
    }

    fn report(&self, report: &mut Report) {
        (**self).report(report);
    }

    fn is_done(&self) -> bool {
        (**self).is_done()
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        (**self).restart(setting, seed)
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        (**self).validate(setting, outstanding)
    }
}
