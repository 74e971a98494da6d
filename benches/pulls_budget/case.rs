//! An instance with a budget, and the share of that budget which `with_budget` needs.

use bestarm::algorithm::AnyAlgorithm;
use bestarm::complexity::Gaps;
use bestarm::instance::Simulated;
use bestarm::prelude::*;
use bestarm::simulation::MonteCarlo;
use std::f64::consts::SQRT_2;

/// A logarithm and its variance.
#[derive(Clone, Copy)]
pub struct Log {
    pub value: f64,
    pub variance: f64,
}

impl Log {
    /// Half a miss stands in for none, which has no logarithm.
    pub fn of_rate(misses: u64, trials: u64) -> Self {
        let misses = (misses as f64).max(0.5);
        let rate = misses / trials as f64;
        Self {
            value: rate.ln(),
            variance: (1.0 - rate) / misses,
        }
    }

    pub fn geometric_mean(logs: impl Iterator<Item = Self>) -> Self {
        let logs: Vec<Self> = logs.collect();
        let count = logs.len() as f64;
        Self {
            value: logs.iter().map(|log| log.value).sum::<f64>() / count,
            variance: logs.iter().map(|log| log.variance).sum::<f64>() / (count * count),
        }
    }

    /// The share of a budget at which the loss is `self`, on the line in log-log space through
    /// the losses at `share` and at `step` times that. The delta method gives its error.
    pub fn share_between(self, share: f64, step: f64, below: Self, above: Self) -> Self {
        let fall = below.value - above.value;
        let part = (below.value - self.value) / fall;
        let noise = (1.0 - part).powi(2) * below.variance + part * part * above.variance;
        Self {
            value: share.ln() + part * step.ln(),
            variance: (noise + self.variance) * (step.ln() / fall).powi(2),
        }
    }
}

impl std::fmt::Display for Log {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (value, digits) = (self.value.exp(), f.precision().unwrap_or(2));
        let error = value * self.variance.sqrt();
        write!(f, "{value:.digits$} ± {error:.digits$}")
    }
}

/// The loss of an algorithm, from a number of trials and a seed.
pub type Loss = Box<dyn Fn(&AnyAlgorithm, u64, u64) -> Log>;

pub struct Case {
    pub name: String,
    pub gaps: Gaps,
    pub budget: u64,
    pub by_regret: bool,
    pub loss: Loss,
}

impl Case {
    pub fn new<I>(name: &str, instance: I, budget: u64, by_regret: bool) -> Self
    where
        I: Simulated + Clone + Sync + 'static,
    {
        let gaps = Gaps::new(&instance.true_means().unwrap()).unwrap();
        let behind = gaps.means().iter().map(|mean| gaps.means()[0] - mean);
        let least_gap = behind.filter(|&gap| gap > 0.0).fold(f64::MAX, f64::min);
        let loss = move |algorithm: &AnyAlgorithm, trials: u64, seed: u64| -> Log {
            let runs = MonteCarlo::new(trials).seed(seed);
            let results = runs.run(algorithm, &instance).unwrap();
            let regret = results.simple_regret();
            if by_regret && regret.mean > 0.0 {
                Log {
                    value: regret.mean.ln(),
                    variance: (regret.standard_error / regret.mean).powi(2),
                }
            } else {
                // With no regret at all, the half miss is of the least gap.
                let rate = Log::of_rate(results.errors().hits(), trials);
                let value = rate.value + if by_regret { least_gap.ln() } else { 0.0 };
                Log { value, ..rate }
            }
        };
        Self {
            name: name.to_owned(),
            gaps,
            budget,
            by_regret,
            loss: Box::new(loss),
        }
    }

    pub fn loss_name(&self) -> &'static str {
        if self.by_regret { "regret" } else { "error" }
    }

    /// As many trials as take a second or two.
    pub fn trials(&self) -> u64 {
        crate::scaled((1e6 / (self.gaps.arms() as f64).powf(0.8)).min(25_000.0) as u64)
    }

    /// The share of the budget on which `with_budget` has the loss `target`.
    ///
    /// Short runs find its place on a ladder of budgets. Fresh, full runs on the two nearest rungs
    /// then fix the line.
    pub fn share_to_reach(&self, target: Log, seed: u64) -> Log {
        let loss_at = |share: f64, trials: u64, salt: u64| -> Log {
            let budget = (share * self.budget as f64) as u64;
            (self.loss)(&with_budget(budget).boxed(), trials, seed + salt)
        };
        let least = SQRT_2 * self.gaps.arms() as f64 / self.budget as f64;
        let mut low = 1.0;
        while low > least && loss_at(low, self.trials() / 6, 0).value < target.value {
            low /= SQRT_2;
        }
        let below = loss_at(low, self.trials(), 1);
        let above = loss_at(low * SQRT_2, self.trials(), 2);
        target.share_between(low, SQRT_2, below, above)
    }
}
