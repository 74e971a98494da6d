//! Sums of rewards that have no range, given how many pulls each arm drew in each period.

use super::ladder::{self, Rung};
use super::measurement::Measurement;
use crate::stats::Summary;

/// The greatest stake, in units of one over sigma.
const TOP_STAKE: f64 = 2.0;

/// A sample variance is plainly above the declared one beyond this many standard errors.
const PLAINLY: f64 = 3.0;

/// The part of the chance of error that goes to bounding each unknown variance.
const VARIANCE_SHARE: f64 = 0.1;

/// The greatest stake against a variance, in units of one over it.
const TOP_VARIANCE_STAKE: f64 = 64.0;

/// One arm's scatter about its mean in each period.
#[derive(Clone, Copy, Debug, Default)]
struct Scatter {
    squares: f64,
    freedom: f64,
}

impl Scatter {
    /// The sample variance, if it is plainly above `declared`.
    fn guarded(&self, declared: f64) -> f64 {
        let usual = self.freedom + PLAINLY * (2.0 * self.freedom).sqrt();
        if self.freedom > 0.0 && self.squares > declared * usual {
            self.squares / self.freedom
        } else {
            declared
        }
    }

    /// The variance of normal rewards above which the evidence exceeds `threshold` nats.
    fn upper_bound(&self, threshold: f64) -> f64 {
        let bound = |rung: Rung| -> Option<f64> {
            let spare =
                0.5 * self.freedom * (2.0 * rung.stake).ln_1p() + rung.log_wealth - threshold;
            (spare > 0.0).then(|| rung.stake * self.squares / spare)
        };
        let bounds = ladder::rungs(TOP_VARIANCE_STAKE).map_while(bound);
        bounds.fold(f64::INFINITY, f64::min)
    }
}

/// The weighted sum of what some steps measure.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sums {
    total: f64,
    /// Each leg's part of the variance of the total, for rewards of variance 1.
    variances: [f64; 2],
    scatters: [Scatter; 2],
    /// The same for the rewards that were alone in their periods, each about its baseline.
    singles: [Scatter; 2],
}

impl Sums {
    pub(super) fn add(&mut self, step: &Measurement) {
        let reference = step.legs[0].rewards.mean();
        let mut measured = (step.legs[0].sign() + step.legs[1].sign()) * reference;
        for (side, leg) in step.legs.iter().enumerate() {
            if leg.scale != 0.0 && leg.rewards.count() > 0 {
                measured += leg.sign() * leg.rewards.mean_above(reference);
                self.variances[side] += step.weight * step.weight / leg.rewards.weight();
                self.scatters[side].squares += leg.rewards.sum_of_squares();
                self.scatters[side].freedom += leg.rewards.weight() - 1.0;
                if let (1, Some([baseline, _])) = (leg.rewards.count(), leg.baseline) {
                    self.singles[side].squares += leg.rewards.mean_above(baseline).powi(2);
                    self.singles[side].freedom += 1.0;
                }
            }
        }
        self.total += step.weight * measured;
    }

    /// The winnings on `sigma`-subgaussian rewards.
    pub(super) fn rungs(&self, sigma: f64) -> Vec<Rung> {
        let part = |side: usize| -> f64 {
            self.variances[side] * self.scatters[side].guarded(sigma * sigma)
        };
        winnings(self.total, part(0) + part(1), sigma)
    }

    /// The lower bound for normal rewards, at a bound on the greater of their variances.
    pub(super) fn normal_bound(&self, weight: f64, threshold: f64, reads_singles: bool) -> f64 {
        let legs = (0..2).filter(|&side| self.variances[side] > 0.0);
        let bounds = legs.map(|side| {
            let (within, singles) = (self.scatters[side], self.singles[side]);
            if !reads_singles {
                return within.upper_bound(threshold - VARIANCE_SHARE.ln());
            }
            // Single rewards help a short run, and drift may make them useless.
            let all = Scatter {
                squares: within.squares + singles.squares,
                freedom: within.freedom + singles.freedom,
            };
            let threshold = threshold - (0.5 * VARIANCE_SHARE).ln();
            within
                .upper_bound(threshold)
                .min(all.upper_bound(threshold))
        });
        let sigma = bounds.fold(0.0, f64::max).sqrt();
        let noise = winnings(0.0, self.variances[0] + self.variances[1], 1.0);
        let threshold = threshold - (1.0 - 2.0 * VARIANCE_SHARE).ln();
        self.total / weight + sigma * ladder::lower_bound(&noise, weight, threshold)
    }
}

/// A bound that the average mean of normal `rewards`, of one variance and any drift, ever falls
/// below with a chance of at most `exp(-threshold)`.
pub(crate) fn least_normal_mean(rewards: &Summary, threshold: f64) -> f64 {
    if rewards.count() == 0 {
        return f64::NEG_INFINITY;
    }
    let scatter = Scatter {
        squares: rewards.sum_of_squares(),
        // Means that follow the earlier rewards could hide this much scatter.
        freedom: rewards.weight() - 1.0 - rewards.weight().ln(),
    };
    let sums = Sums {
        total: rewards.sum(),
        variances: [rewards.weight(), 0.0],
        scatters: [scatter, Scatter::default()],
        ..Sums::default()
    };
    sums.normal_bound(rewards.weight(), threshold, false)
}

/// Each rung's winnings on a `total` with this `variance`, for rewards of scale `sigma`.
fn winnings(total: f64, variance: f64, sigma: f64) -> Vec<Rung> {
    let won = |rung: Rung| -> Rung {
        Rung {
            log_wealth: rung.log_wealth + rung.stake * (total - 0.5 * rung.stake * variance),
            ..rung
        }
    };
    ladder::rungs(TOP_STAKE / sigma).map(won).collect()
}
