//! Empirical Bayes: what the arms together say about each one, as a prior on its mean and its variance.

use super::scale::{Moments, larger};
use crate::engine::Belief;
use crate::engine::tuning::tuning;

/// An arm with this many times the variance of the best noisy arm says nothing about the others.
const WILD: f64 = 1e3;

/// The steps of Fisher scoring that fit the spread of the means.
const SCORING_STEPS: usize = 2;

/// Means whose variance is this many times that of a reward need no shrinking.
const CLEAR_SPREAD: f64 = 1e12;

/// Stands in for a variance of zero.
const LEAST_VARIANCE: f64 = 1e-150;

/// A field of this many arms is halfway to a crowd.
const HALF_CROWD: f64 = 100.0;

/// Normal means and inverse-gamma variances, fitted to the arms.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::engine) struct Prior {
    pub centre: f64,
    /// The variance of the means over that of a reward, raised a little for its standard error.
    spread: f64,
    /// The spread at which the best of so many normal means would stand where the top arm does.
    /// It is above the other under a long tail, and below it under a ceiling.
    top_spread: f64,
    /// The variance of a reward in the better half of the arms, or a stand-in until one is seen.
    pub variance: f64,
    /// How many arms have given two different rewards.
    pub noisy_arms: f64,
    /// Whether any arm has two rewards.
    pub has_repeats: bool,
    /// How many arms have any.
    pub arms: f64,
}

/// Totals that give a variance.
#[derive(Clone, Copy, Default)]
struct Pool {
    squares: f64,
    freedom: f64,
}

impl Pool {
    #[inline]
    fn add(&mut self, tally: Moments, weight: f64) {
        self.squares += weight * tally.squares;
        self.freedom += weight * tally.freedom();
    }

    fn variance(self) -> Option<f64> {
        (self.squares > 0.0).then(|| self.squares / self.freedom)
    }
}

impl Prior {
    /// Fits by maximum likelihood, which adaptive sampling does not mislead.
    pub(super) fn of(seen: impl Iterator<Item = Moments> + Clone) -> Self {
        let (mut arms, mut noisy_arms, mut pulls) = (0.0, 0.0, 0.0);
        let (mut best_noisy, mut tame_variance) = (f64::MIN, 0.0);
        let mut total = 0.0;
        for tally in seen.clone() {
            (arms, pulls, total) = (arms + 1.0, pulls + tally.count, total + tally.mean);
            noisy_arms += f64::from(u8::from(tally.squares > 0.0));
            if tally.mean > best_noisy && tally.squares > 0.0 {
                (best_noisy, tame_variance) = (tally.mean, WILD * tally.squares / tally.freedom());
            }
        }
        let centre = total / larger(arms, 1.0);
        let (mut all, mut better, mut scatter) = (Pool::default(), Pool::default(), 0.0);
        for tally in seen.clone() {
            let is_tame = tally.squares <= tame_variance * tally.freedom();
            all.add(tally, f64::from(u8::from(is_tame)));
            better.add(tally, f64::from(u8::from(is_tame & (tally.mean >= centre))));
            scatter += (tally.mean - centre).powi(2);
        }
        let scatter = scatter / larger(arms - 1.0, 1.0);
        let noise = all.variance().unwrap_or(scatter / (all.freedom + 1.0));
        let noise = larger(noise, LEAST_VARIANCE);
        // With two or three rewards an arm, the better half is chosen by its noise.
        let typical = better.variance().filter(|_| pulls > 3.0 * arms);
        let spread = larger(scatter / noise - arms / pulls, 0.0);
        let mut prior = Self {
            centre,
            spread,
            top_spread: spread,
            variance: larger(typical.unwrap_or(noise), LEAST_VARIANCE),
            noisy_arms,
            has_repeats: pulls > arms,
            arms,
        };
        if noisy_arms > 0.0 && prior.spread < CLEAR_SPREAD {
            prior.fit_means(seen.clone(), arms, noise);
            prior.fit_top(seen, noise);
        }
        prior
    }

    fn fit_means(&mut self, seen: impl Iterator<Item = Moments> + Clone, arms: f64, noise: f64) {
        let mut error = 0.0;
        for _ in 0..SCORING_STEPS {
            let (mut weights, mut squared_weights, mut pull, mut scatter) = (0.0, 0.0, 0.0, 0.0);
            for tally in seen.clone() {
                let weight = tally.count / (self.spread * tally.count + 1.0);
                let weighted = weight * (tally.mean - self.centre);
                (weights, squared_weights) = (weights + weight, squared_weights + weight * weight);
                (pull, scatter) = (pull + weighted, scatter + weighted * weighted);
            }
            let excess = scatter / noise - weights * (1.0 - 1.0 / arms);
            self.centre += pull / weights;
            self.spread = larger(self.spread + excess / squared_weights, 0.0);
            error = (2.0 / squared_weights).sqrt();
        }
        self.spread += tuning().spread_caution * error;
    }

    /// Only the upper tail bears on which arm is the best, and in a crowd the top arm shows how long it is.
    fn fit_top(&mut self, seen: impl Iterator<Item = Moments>, noise: f64) {
        let (luck, mut height) = (tuning().top_caution * noise.sqrt(), 0.0);
        for tally in seen {
            if tally.mean - self.centre > height {
                height = larger(height, tally.mean - self.centre - luck / tally.count.sqrt());
            }
        }
        let spread = tuning().top_reach * height * height / (noise * larger(self.arms, 2.0).ln());
        self.top_spread = self.by_crowding(self.spread, spread);
    }

    /// A setting that is `few` for a few arms, and tends to `crowd` for thousands.
    pub fn by_crowding(&self, few: f64, crowd: f64) -> f64 {
        few + (crowd - few) * self.arms / (self.arms + HALF_CROWD)
    }

    /// How many imagined rewards at the centre an arm starts from, to tell the level of a block. It is
    /// at most `most`.
    pub(super) fn weight_for_levels(&self, most: f64) -> f64 {
        match self.noisy_arms > 0.0 {
            true => 1.0 / (larger(self.spread, self.top_spread) + 1.0 / most),
            false => 0.0,
        }
    }

    /// The same, to rank arms that have so many rewards `each`. While their means are nearly all
    /// noise it is at most `most`, since that cannot rule out one good arm among equal ones.
    pub(super) fn weight_for_ranking(&self, most: f64, each: f64) -> f64 {
        let noise_part = 1.0 / (1.0 + self.spread * each);
        match self.noisy_arms > 0.0 && most > 0.0 {
            true => 1.0 / (self.top_spread + noise_part * noise_part / most),
            false => 0.0,
        }
    }

    /// The posterior of an arm, where the prior has this `weight`.
    #[inline]
    pub(super) fn belief(&self, tally: Moments, weight: f64) -> Belief {
        let imagined = tuning().imagined_rewards;
        let (total, freedom) = (
            larger(tally.count + weight, 0.25),
            tally.freedom() + imagined,
        );
        let reciprocal = 1.0 / (total * freedom);
        let own = (tally.squares + imagined * self.variance) * (reciprocal * total);
        // Skewed rewards usually show too low a variance, so no arm is taken to be calmer than most.
        let variance = larger(own, self.variance);
        let per_reward = reciprocal * freedom;
        Belief {
            count: tally.count,
            mean: match tally.count > 0.0 {
                true => tally.mean - (tally.mean - self.centre) * weight * per_reward,
                false => self.centre,
            },
            variance,
            error: variance * per_reward,
            is_silent: tally.squares == 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The weight of a prior that is fitted to 1,000 means, at these quantiles, with little noise.
    fn weight(quantile: impl Fn(f64) -> f64) -> f64 {
        let tally = |rank: u32| Moments {
            count: 10_000.0,
            mean: quantile((f64::from(rank) + 0.5) / 1_000.0),
            squares: 9_999.0,
        };
        Prior::of((0..1_000).map(tally)).weight_for_ranking(10_000.0, 10_000.0)
    }

    #[test]
    fn the_prior_follows_the_upper_tail_and_not_the_lower() {
        // Each field has a variance of 1, as do the rewards, so a normal prior would weigh 1.
        let long_tail = weight(|level| -(1.0 - level).ln());
        let ceiling = weight(|level| level * 12_f64.sqrt());
        let long_lower_tail = weight(f64::ln);
        assert!(long_tail < 0.25, "{long_tail}");
        assert!(1.5 < ceiling && ceiling < long_lower_tail, "{ceiling}");
    }
}
