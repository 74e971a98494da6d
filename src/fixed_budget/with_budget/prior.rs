//! What the arms together say about each one: a prior on its mean and its variance.

use super::standardized::{Standardized, larger};

/// An arm's variance starts from this many imagined rewards of the typical variance.
const IMAGINED_REWARDS: f64 = 20.0;

/// How much of a variance below the typical one is believed. Skewed rewards usually show one.
const BELIEF_IN_CALM: f64 = 0.5;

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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Prior {
    centre: f64,
    /// The variance of the means over that of a reward, raised by its standard error.
    spread: f64,
    /// The variance of a reward in the better half of the arms, or a stand-in until one is seen.
    pub variance: f64,
    /// How many arms have given two different rewards.
    pub noisy_arms: f64,
    /// Whether any arm has two rewards.
    pub has_repeats: bool,
    /// From 0 for a few arms to 1 for thousands.
    crowding: f64,
}

/// What is believed of one arm.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Belief {
    pub mean: f64,
    /// That of one reward.
    pub variance: f64,
    /// That of the mean.
    pub uncertainty: f64,
}

impl Belief {
    /// The mean, less this many standard errors.
    #[inline]
    pub fn cautious_mean(self, errors: f64) -> f64 {
        self.mean - errors * self.uncertainty.sqrt()
    }
}

/// Totals that give a variance.
#[derive(Clone, Copy, Default)]
struct Pool {
    squares: f64,
    freedom: f64,
}

impl Pool {
    #[inline]
    fn add(&mut self, tally: Standardized, weight: f64) {
        self.squares += weight * tally.squares;
        self.freedom += weight * tally.freedom();
    }

    fn variance(self) -> Option<f64> {
        (self.squares > 0.0).then(|| self.squares / self.freedom)
    }
}

impl Prior {
    /// Fits by maximum likelihood, which adaptive sampling does not mislead.
    pub fn fit(tallies: &[Standardized], is_in_play: impl Fn(usize) -> bool) -> Self {
        let seen = (tallies.iter().enumerate())
            .filter(|&(arm, tally)| tally.count > 0.0 && is_in_play(arm))
            .map(|(_, &tally)| tally);
        Self::of(seen)
    }

    pub fn of(seen: impl Iterator<Item = Standardized> + Clone) -> Self {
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
        let mut prior = Self {
            centre,
            spread: larger(scatter / noise - arms / pulls, 0.0),
            variance: larger(typical.unwrap_or(noise), LEAST_VARIANCE),
            noisy_arms,
            has_repeats: pulls > arms,
            crowding: arms / (arms + HALF_CROWD),
        };
        if noisy_arms > 0.0 && prior.spread < CLEAR_SPREAD {
            prior.fit_means(seen, arms, noise);
        }
        prior
    }

    fn fit_means(
        &mut self,
        seen: impl Iterator<Item = Standardized> + Clone,
        arms: f64,
        noise: f64,
    ) {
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
        self.spread += error;
    }

    /// A setting that is `few` for a few arms, and tends to `crowd` for thousands.
    pub fn by_crowding(&self, few: f64, crowd: f64) -> f64 {
        few + self.crowding * (crowd - few)
    }

    /// How many imagined rewards at the centre each arm starts from, which is at most `most`: a
    /// fitted spread of zero cannot rule out one good arm among equal ones.
    pub fn doubt(&self, most: f64) -> f64 {
        if self.noisy_arms > 0.0 {
            1.0 / (self.spread + 1.0 / most)
        } else {
            0.0
        }
    }

    /// The posterior of an arm that has rewards.
    #[inline]
    pub fn belief(&self, tally: Standardized, doubt: f64) -> Belief {
        let (weight, freedom) = (tally.count + doubt, tally.count - 1.0 + IMAGINED_REWARDS);
        let reciprocal = 1.0 / (weight * freedom);
        let own = (tally.squares + IMAGINED_REWARDS * self.variance) * (reciprocal * weight);
        let variance = larger(own, self.variance + BELIEF_IN_CALM * (own - self.variance));
        let per_reward = reciprocal * freedom;
        Belief {
            mean: tally.mean - (tally.mean - self.centre) * doubt * per_reward,
            variance,
            uncertainty: variance * per_reward,
        }
    }
}
