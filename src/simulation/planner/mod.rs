//! How many pulls a problem will take.

mod estimates;
mod guarantees;

use std::fmt;

use super::Estimate;
use crate::complexity::Gaps;
use crate::concentration::RewardFamily;
use crate::error::{Result, check_epsilon, check_size};
use crate::instance::Bandit;
use crate::theory::on_instance;
use estimates::Simulation;

/// The most arms that a [`Planner`] takes.
pub const MAX_PLANNED_ARMS: usize = 100_000;

/// Answers "how many pulls do I need?" from guessed means. Larger means are better.
///
/// Each answer has three numbers: what no method can beat, what ours take in simulation, and what
/// is proven to be enough. It takes seconds, however many the pulls.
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
    means: Vec<f64>,
    family: RewardFamily,
    epsilon: f64,
    seed: u64,
    max_work: u64,
}

/// A [`Planner`]'s answer, in pulls of all arms together. It prints as a small table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    /// What every method needs at least.
    pub lower_bound: f64,
    /// What [`with_budget`](crate::with_budget) or [`with_confidence`](crate::with_confidence)
    /// took in simulation. There is none if that would pass [`Planner::max_work`] or
    /// [`MAX_PULLS`](crate::MAX_PULLS).
    pub estimate: Option<Estimate>,
    /// The least that is proven to be enough for a named algorithm, unless that passes
    /// [`MAX_PULLS`](crate::MAX_PULLS).
    pub proven: Option<ProvenPulls>,
}

/// A number of pulls that is proven to be enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProvenPulls {
    /// The pulls.
    pub pulls: u64,
    /// The algorithm that the proof is about.
    pub algorithm: &'static str,
}

impl Planner {
    /// Plans for rewards of 0 or 1, with these rates.
    pub fn bernoulli(means: &[f64]) -> Self {
        Self {
            means: means.to_vec(),
            family: RewardFamily::Bernoulli,
            epsilon: 0.0,
            seed: 0,
            max_work: 3_000_000,
        }
    }

    /// Plans for normal rewards, with these means and one known standard deviation.
    pub fn gaussian(means: &[f64], sigma: f64) -> Self {
        let family = RewardFamily::Gaussian { sigma };
        Self {
            family,
            ..Self::bernoulli(means)
        }
    }

    /// Accepts any arm within `epsilon` of the best.
    #[must_use]
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon, ..self }
    }

    /// Sets the simulation's seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Limits the simulation, in fixed-budget runs times arms. The default is 3 million.
    ///
    /// A budget's estimate needs about `30 arms / error` of it, and a certificate's `80 arms`.
    #[must_use]
    pub fn max_work(self, max_work: u64) -> Self {
        Self { max_work, ..self }
    }

    /// The budget on which the answer is wrong with probability `error`.
    ///
    /// The lower bound is [`on_instance::least_budget`]. The estimate's standard error is rough.
    ///
    /// # Errors
    /// If `error` is outside `(0, 1)`, there are no arms or over [`MAX_PLANNED_ARMS`], a mean is
    /// impossible, `epsilon` is negative, or sigma is not positive.
    pub fn budget_for(&self, error: f64) -> Result<Plan> {
        let gaps = self.gaps()?;
        let lower_bound = on_instance::least_budget(&gaps, self.family, self.epsilon, error)?;
        let simulation = Simulation::new(self, &gaps, error, lower_bound);
        Ok(Plan {
            lower_bound,
            estimate: match self.family {
                RewardFamily::Bernoulli => simulation.budget(&Bandit::bernoulli(&self.means)?),
                RewardFamily::Gaussian { sigma } => {
                    simulation.budget(&Bandit::gaussian(&self.means, sigma)?)
                }
            }?,
            proven: guarantees::budget(&gaps, self.epsilon, error, self.sigma()),
        })
    }

    /// The pulls that certify the answer with confidence `1 - delta`.
    ///
    /// The lower bound and the estimate are means, and the proven number holds with probability
    /// `1 - delta`. Above [`DEFAULT_MAX_PULLS`](crate::DEFAULT_MAX_PULLS), raise the run's
    /// `max_pulls` to match.
    ///
    /// # Errors
    /// If `delta` is outside `(0, 1/2)`, or the best arms tie and `epsilon` is 0; otherwise as
    /// [`Self::budget_for`].
    pub fn pulls_for(&self, delta: f64) -> Result<Plan> {
        let gaps = self.gaps()?;
        let lower_bound = if self.epsilon == 0.0 {
            on_instance::best_arm_pulls(&gaps, self.family, delta)?
        } else {
            on_instance::good_arm_pulls(&gaps, self.family, self.epsilon, delta)?
        };
        let simulation = Simulation::new(self, &gaps, delta, lower_bound);
        Ok(Plan {
            lower_bound,
            estimate: match self.family {
                RewardFamily::Bernoulli => simulation.pulls(&Bandit::bernoulli(&self.means)?),
                RewardFamily::Gaussian { sigma } => {
                    simulation.pulls(&Bandit::gaussian(&self.means, sigma)?)
                }
            }?,
            proven: guarantees::pulls(&gaps, self.epsilon, delta, self.sigma()),
        })
    }

    fn gaps(&self) -> Result<Gaps> {
        check_size(
            "arms to plan for",
            self.means.len() as u64,
            MAX_PLANNED_ARMS as u64,
        )?;
        check_epsilon(self.epsilon)?;
        Gaps::new(&self.means)
    }

    fn sigma(&self) -> f64 {
        match self.family {
            RewardFamily::Bernoulli => 0.5,
            RewardFamily::Gaussian { sigma } => sigma,
        }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "lower bound {:>12.0}  for any method",
            self.lower_bound.floor()
        )?;
        match self.estimate {
            Some(Estimate {
                mean,
                standard_error,
            }) => {
                writeln!(
                    f,
                    "simulated   {mean:>12.0}  standard error {standard_error:.0}"
                )
            }
            None => writeln!(
                f,
                "simulated   {:>12}  needs more work than allowed, or over 2^53 pulls",
                "-"
            ),
        }?;
        match self.proven {
            Some(ProvenPulls { pulls, algorithm }) => {
                write!(f, "proven      {pulls:>12}  for {algorithm}")
            }
            None => write!(f, "proven      {:>12}  over 2^53 pulls", "-"),
        }
    }
}
