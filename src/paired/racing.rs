//! Paired racing, as users configure it.

#[cfg(feature = "serde")]
use super::version_1::ReleasedRace;
use crate::algorithm::{
    Algorithm, Change, DEFAULT_MAX_PULLS, FixedConfidenceAlgo, Goal, Pull, Report, Search, Step,
    inherent_run,
};
use crate::engine::DoorSearch;
use crate::error::{Result, check_size};
use crate::instance::Setting;
use crate::outcome::{Constraints, Guarantee};
use crate::stats::Summary;
use crate::strategy::options;

/// Scores the arms side by side on shared examples, drops each as soon as it is beaten, and
/// certifies the last one.
///
/// Scores must be binary or bounded, and a tighter range saves evaluations. Pick it if all arms
/// have to meet the examples in one order. Otherwise [`with_confidence`](crate::with_confidence)
/// runs this race on large sets, and needs fewer evaluations on small ones.
///
/// # Guarantee
/// With probability at least `1 - delta`, it certifies no arm whose mean over all the examples
/// is more than epsilon below the best. The scores may be any fixed table: the chance is over
/// the order of the examples alone. The claim is about these examples, unless they are
/// [fresh](crate::Problem::fresh_examples). Of arms that tie exactly, any may be certified.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// // Prompt `arm` solves the problems that are easy enough for it.
/// let solves = |arm: usize, problem: usize| problem % 100 < [60, 70, 40][arm];
/// let mut prompts = from_examples(3, 5_000, solves).binary();
/// let outcome = PairedRacing::new(1e-6).epsilon(0.01).run(&mut prompts, &mut rand::rng())?;
/// assert_eq!(outcome.certified(), Some(1));
/// assert!(outcome.pulls() < 1_500);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// At most `arms * examples` evaluations, and memory in proportion to those that it makes.
///
/// # Source
/// This crate's own rule, proved in `docs/proofs/shared-examples.md`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PairedRacing {
    goal: Guarantee,
    max_pulls: u64,
}

impl PairedRacing {
    /// The most arms in one race.
    pub const MAX_ARMS: usize = 1 << 20;

    /// Certifies the very best arm, and errs with a chance of at most `delta`.
    pub fn new(delta: f64) -> Self {
        Self {
            goal: Guarantee::best_arm(delta),
            max_pulls: DEFAULT_MAX_PULLS,
        }
    }

    options!(epsilon);

    /// Gives up, without a certificate, after this many evaluations.
    /// It has to cover the first example.
    #[must_use]
    pub fn max_pulls(self, max_pulls: u64) -> Self {
        Self { max_pulls, ..self }
    }

    inherent_run!(Modelled);
}

impl Algorithm for PairedRacing {
    type Search = PairedRacingSearch;

    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        check_size(
            "arms in a paired race",
            setting.arms() as u64,
            Self::MAX_ARMS as u64,
        )?;
        let goal = Goal {
            epsilon: self.goal.epsilon,
            ..Goal::new(Some(self.goal.delta), self.max_pulls)
        };
        let search = DoorSearch::start(goal, &[], Constraints::default(), true, setting, seed)?;
        Ok(PairedRacingSearch(Rule::Current(Box::new(search))))
    }
}

impl FixedConfidenceAlgo for PairedRacing {
    fn guarantee(&self) -> Guarantee {
        self.goal
    }
}

/// One run of [`PairedRacing`].
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub struct PairedRacingSearch(Rule);

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Rule {
    #[cfg_attr(feature = "serde", serde(deserialize_with = "DoorSearch::of_race"))]
    Current(Box<DoorSearch>),
    #[cfg(feature = "serde")]
    Released(Box<ReleasedRace>),
}

#[cfg(feature = "serde")]
fn from_version_1(race: Box<ReleasedRace>) -> Result<PairedRacingSearch> {
    Ok(PairedRacingSearch(Rule::Released(race)))
}

#[cfg(feature = "serde")]
crate::saving::version_1::converted_by!(from_version_1 => PairedRacingSearch);

/// Evaluates `$call` with `$search` bound to the search of the rule.
macro_rules! by_rule {
    ($rule:expr, $search:ident => $call:expr) => {
        match $rule {
            Rule::Current($search) => $call,
            #[cfg(feature = "serde")]
            Rule::Released($search) => $call,
        }
    };
}

impl Search for PairedRacingSearch {
    #[inline]
    fn ask(&mut self, most: u64) -> Step {
        by_rule!(&mut self.0, search => search.ask(most))
    }

    #[inline]
    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        by_rule!(&mut self.0, search => search.tell(pull, rewards));
    }

    fn withdraw(&mut self, pull: Pull) -> bool {
        by_rule!(&mut self.0, search => search.withdraw(pull))
    }

    fn is_next_pull_needed(&self) -> bool {
        by_rule!(&self.0, search => search.is_next_pull_needed())
    }

    fn change(&mut self, change: Change<'_>) -> Result<()> {
        by_rule!(&mut self.0, search => search.change(change))
    }

    fn shares_examples(&self) -> bool {
        by_rule!(&self.0, search => search.shares_examples())
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        by_rule!(&mut self.0, search => search.retire(arms))
    }

    fn report(&self, report: &mut Report) {
        by_rule!(&self.0, search => search.report(report));
    }

    #[inline]
    fn is_done(&self) -> bool {
        by_rule!(&self.0, search => search.is_done())
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        by_rule!(&mut self.0, search => search.restart(setting, seed))
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        by_rule!(&self.0, search => search.validate(setting, outstanding))
    }
}
