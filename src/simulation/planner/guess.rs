//! The arms that a plan is for, as one kind of instance.

use crate::arm::{Arm, Bernoulli, Finite, Gaussian};
use crate::concentration::RewardFamily;
use crate::confidence::{Domain, RewardModel};
use crate::error::Result;
use crate::instance::{Bandit, Instance, Problem, Simulated, forward_pulls, forward_truth};
use crate::stats::Summary;
use rand::Rng;

/// What the user expects of the arms.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Guess {
    Means(Vec<f64>, RewardFamily),
    Observed(Vec<Finite>),
}

impl Guess {
    pub(super) fn arms(&self) -> usize {
        match self {
            Self::Means(means, _) => means.len(),
            Self::Observed(arms) => arms.len(),
        }
    }

    /// The arms, under the facts of `stated`. Unless it clips, they bring their own model.
    pub(super) fn instance(&self, stated: Problem) -> Result<GuessedArms> {
        let (arms, model) = match self {
            Self::Means(means, RewardFamily::Bernoulli) => {
                parts(&Bandit::bernoulli(means)?, GuessedArm::Coin)
            }
            Self::Means(means, RewardFamily::Gaussian { sigma }) => {
                parts(&Bandit::gaussian(means, *sigma)?, GuessedArm::Normal)
            }
            Self::Observed(arms) => parts(&Bandit::replay(arms.clone())?, GuessedArm::Observed),
        };
        let model = model.filter(|_| !stated.is_clipped());
        let problem = model.map_or(stated, |model| stated.with_model(model));
        problem.setting().map(|_| GuessedArms { arms, problem })
    }
}

fn parts<A: Arm + Clone>(
    bandit: &Bandit<A>,
    wrap: fn(A) -> GuessedArm,
) -> (Vec<GuessedArm>, Option<RewardModel>) {
    let arms = bandit.arms().iter().cloned().map(wrap);
    (arms.collect(), bandit.problem().model())
}

/// One type for every guess, so that the doors are compiled once for the planner.
#[derive(Clone)]
pub(super) struct GuessedArms {
    arms: Vec<GuessedArm>,
    problem: Problem,
}

impl Instance for GuessedArms {
    fn problem(&self) -> Problem {
        self.problem
    }

    forward_pulls!(this => this.arms);
}

impl Simulated for GuessedArms {
    forward_truth!(this => this.arms);
}

#[derive(Clone)]
enum GuessedArm {
    Coin(Bernoulli),
    Normal(Gaussian),
    Observed(Finite),
}

macro_rules! of_any_kind {
    ($guessed:expr, $arm:ident => $call:expr) => {
        match $guessed {
            GuessedArm::Coin($arm) => $call,
            GuessedArm::Normal($arm) => $call,
            GuessedArm::Observed($arm) => $call,
        }
    };
}

impl Arm for GuessedArm {
    #[inline]
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        of_any_kind!(self, arm => arm.sample(rng))
    }

    #[inline]
    fn sample_summary<R: Rng + ?Sized>(
        &self,
        count: u64,
        domain: &Domain,
        rng: &mut R,
    ) -> Option<Summary> {
        of_any_kind!(self, arm => arm.sample_summary(count, domain, rng))
    }

    fn mean(&self) -> Option<f64> {
        of_any_kind!(self, arm => arm.mean())
    }

    fn clipped_mean(&self, low: f64, high: f64) -> Option<f64> {
        of_any_kind!(self, arm => arm.clipped_mean(low, high))
    }

    fn true_quantile(&self, level: f64) -> Option<f64> {
        of_any_kind!(self, arm => arm.true_quantile(level))
    }
}
