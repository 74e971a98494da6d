//! How many pulls a problem will take.

mod answers;
mod estimates;
mod guarantees;
mod guess;
mod lower_bounds;
mod plan;

pub use plan::{Plan, ProvenPulls};

use crate::algorithm::Goal;
use crate::arm::Finite;
use crate::concentration::RewardFamily;
use crate::error::MAX_PULLS;
use crate::instance::Problem;
use crate::outcome::Question;
use guess::Guess;

/// The most arms that a [`Planner`] takes.
pub const MAX_PLANNED_ARMS: usize = 100_000;

const DEFAULT_MAX_WORK: u64 = 3_000_000;

/// Answers "how many pulls do I need?" from guessed means or observed rewards.
///
/// Each answer has three numbers: what no method can beat, what ours take in simulation, and what
/// is proven to be enough. It takes seconds, however many the pulls. The question and the facts
/// about the arms are stated as they are for a run.
///
/// ```
/// use bestarm::simulation::Planner;
///
/// let planner = Planner::bernoulli(&[0.50, 0.45, 0.40]).max_work(20_000);
/// let plan = planner.budget_for(0.1)?;
/// let (simulated, proven) = (plan.estimate.unwrap().mean, plan.proven.unwrap().pulls);
/// assert!(plan.lower_bound < simulated && simulated < proven as f64);
/// # Ok::<(), bestarm::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Planner {
    guess: Guess,
    /// The facts that the user has stated.
    problem: Problem,
    goal: Goal,
    costs: Vec<f64>,
    seed: u64,
    max_work: u64,
}

impl Planner {
    /// Plans for rewards of 0 or 1, with these rates.
    pub fn bernoulli(means: &[f64]) -> Self {
        Self::new(Guess::Means(means.to_vec(), RewardFamily::Bernoulli))
    }

    /// Plans for normal rewards, with these means and one known standard deviation.
    pub fn gaussian(means: &[f64], sigma: f64) -> Self {
        Self::new(Guess::Means(
            means.to_vec(),
            RewardFamily::Gaussian { sigma },
        ))
    }

    /// Plans for rewards like these, as from a pilot, with the model of
    /// [`Bandit::replay`](crate::Bandit::replay). Such a plan is an estimate alone.
    pub fn replay(arms: Vec<Finite>) -> Self {
        Self::new(Guess::Observed(arms))
    }

    fn new(guess: Guess) -> Self {
        Self {
            problem: Problem::new(guess.arms()),
            guess,
            goal: Goal::new(None, MAX_PULLS),
            costs: Vec::new(),
            seed: 0,
            max_work: DEFAULT_MAX_WORK,
        }
    }

    /// Accepts any arm within `epsilon` of the best, and the loss of one that clears a bar by
    /// no more than that.
    #[must_use]
    pub fn epsilon(mut self, epsilon: f64) -> Self {
        self.goal.epsilon = epsilon;
        self
    }

    /// Plans for the best `k` arms.
    #[must_use]
    pub fn top(mut self, k: usize) -> Self {
        self.goal.top = k;
        self
    }

    /// Plans for every arm that is better than `value`.
    #[must_use]
    pub fn better_than(mut self, value: f64) -> Self {
        self.goal.question = Question::BetterThan { value };
        self
    }

    /// Plans for every arm that beats `control`.
    #[must_use]
    pub fn better_than_arm(self, control: usize) -> Self {
        self.better_than_arm_by(control, 0.0)
    }

    /// Plans for every arm that beats `control` by more than `margin`.
    #[must_use]
    pub fn better_than_arm_by(mut self, control: usize, margin: f64) -> Self {
        self.goal.question = Question::BetterThanArm { control, margin };
        self
    }

    /// States what a pull of each arm costs. The plan is then in that unit.
    #[must_use]
    pub fn costs(mut self, costs: impl AsRef<[f64]>) -> Self {
        self.costs = costs.as_ref().to_vec();
        self
    }

    /// As [`Problem::minimize`].
    #[must_use]
    pub fn minimize(mut self) -> Self {
        self.problem = self.problem.minimize();
        self
    }

    /// As [`Problem::stationary`].
    #[must_use]
    pub fn stationary(mut self) -> Self {
        self.problem = self.problem.stationary();
        self
    }

    /// As [`Problem::clipped`]. Such a plan is an estimate alone.
    #[must_use]
    pub fn clipped(mut self, low: f64, high: f64) -> Self {
        self.problem = self.problem.clipped(low, high);
        self
    }

    /// As [`Problem::quantile`]. Such a plan is an estimate alone.
    #[must_use]
    pub fn quantile(mut self, level: f64) -> Self {
        self.problem = self.problem.quantile(level);
        self
    }

    /// Sets the simulation's seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Limits the simulation, in fixed-budget runs times arms. The default is 3 million.
    ///
    /// A budget's estimate needs about `30 arms / error` of it, and a certificate's `80 arms`.
    /// Observed or clipped rewards and quantiles are drawn one by one, at 30 to a unit.
    #[must_use]
    pub fn max_work(self, max_work: u64) -> Self {
        Self { max_work, ..self }
    }
}
