//! The estimates: a reward is the level of its block, plus the effect of its arm, plus noise.
//!
//! They choose stakes, shares and recommendations, and no guarantee rests on them. They follow from
//! the history alone, so they are never saved.

mod prior;
mod scale;

pub(super) use prior::Prior;
pub(crate) use scale::Scale;
pub(super) use scale::{larger, smaller};

use super::Belief;
use super::tuning::tuning;
use crate::evidence::{Cell, Dealing, History, Period};
use scale::Moments;

/// How much of the suspicion of drift carries over to the next block.
const MEMORY: f64 = 0.7;

/// The suspicion at which blocks get levels of their own: 3.9 of its standard deviations.
const ALARM: f64 = 5.5;

/// The test for drift reads at most this many of a block's cells, evenly spaced.
const TESTED_CELLS: usize = 256;

/// A block's level is measured against means whose prior counts for at most this many times the
/// rewards an arm. Too little would take the end of a lucky run for a fall in the level.
const LEVEL_PRIOR: f64 = 4.0;

/// The level has plainly moved between two blocks by whatever is beyond this many standard errors.
const PLAIN_MOVE: f64 = 3.0;

/// Otherwise the last level counts as this many rewards, or that of a short block would absorb its noise.
const LEVEL_MEMORY: f64 = 16.0;

/// Earlier rewards count as at most this many in a baseline, so that it follows a drift.
pub(super) const BASELINE_MEMORY: f64 = 200.0;

/// The prior is fitted again after this growth of the rewards.
const REFIT_GROWTH: f64 = 0.125;

#[derive(Clone, Debug, Default)]
pub(super) struct Model {
    scale: Scale,
    /// Each arm's rewards, less the levels of their blocks.
    effects: Vec<Moments>,
    /// The mean, variance and error of each arm's belief, which a review reads many times.
    posteriors: Vec<[f64; 3]>,
    pub prior: Prior,
    /// The imagined rewards that the prior counts for.
    prior_weight: f64,
    /// The rewards that have been read, now and when the prior was fitted.
    pub rewards: f64,
    fitted_rewards: f64,
    /// Whether each block has a level of its own. Fitting levels that are not there would cost pulls.
    pub has_levels: bool,
    /// The level of the last block, and the sum of every reward's.
    level: f64,
    levels: f64,
    /// The level, smoothed unless it plainly moves.
    baseline: f64,
    /// By how much it last plainly moved, for each pull.
    pace: f64,
    /// A fading sum of the blocks' surprises, each in its standard errors.
    suspicion: f64,
    may_drift: bool,
    /// How strongly means may be drawn towards each other in a crowd. That suits ranking them, and
    /// against a bar it is 0.
    shrinkage: f64,
}

/// How far a block's rewards were above what its arms led one to expect.
struct Surprise {
    size: f64,
    error: f64,
}

impl Model {
    /// Forgets everything, and keeps the buffer.
    pub fn reset(&mut self, arms: usize, may_drift: bool, shrinkage: f64) {
        let (mut effects, mut posteriors) = (
            std::mem::take(&mut self.effects),
            std::mem::take(&mut self.posteriors),
        );
        effects.clear();
        posteriors.clear();
        *self = Self {
            effects,
            posteriors,
            may_drift,
            shrinkage,
            ..Self::default()
        };
        self.grow(arms);
    }

    pub fn grow(&mut self, arms: usize) {
        self.effects.resize(arms, Moments::default());
        self.posteriors
            .resize(arms, self.posterior(Moments::default()));
    }

    #[inline]
    fn posterior(&self, effect: Moments) -> [f64; 3] {
        let belief = self.prior.belief(effect, self.prior_weight);
        [belief.mean, belief.variance, belief.error]
    }

    /// Reads the period with this `index`. `earlier` has the rewards from before the history, which
    /// have been [read](Self::read).
    pub fn absorb(&mut self, history: &History, index: usize, earlier: &[Cell]) {
        let period = history.period(index);
        if self.has_levels || !self.needs_levels(&period) {
            return self.read(period.cells);
        }
        self.reset(self.effects.len(), self.may_drift, self.shrinkage);
        self.has_levels = true;
        self.read(earlier);
        (history.periods().take(index + 1)).for_each(|period| self.read(period.cells));
    }

    /// Predictions and shared examples move a block's level as drift does.
    fn needs_levels(&mut self, period: &Period<'_>) -> bool {
        let can_tell = self.may_drift && self.scale.is_set() && self.prior.has_repeats;
        if can_tell && let Some(surprise) = self.surprise(period.cells, TESTED_CELLS) {
            self.suspicion = MEMORY * self.suspicion + surprise.size / surprise.error;
        }
        self.suspicion.abs() > ALARM || period.is_predicted || period.dealing == Dealing::Paired
    }

    /// Reads rewards that came at one level.
    pub fn read(&mut self, cells: &[Cell]) {
        if !self.scale.is_set() {
            // Every earlier reward was the reference, so the effects are 0 in any unit.
            let earlier = (self.rewards > 0.0).then_some(self.scale);
            self.scale = Scale::of(cells.iter().map(|cell| &cell.rewards), earlier);
        }
        if self.has_levels
            && let Some(surprise) = self.surprise(cells, usize::MAX)
        {
            self.follow(
                surprise,
                cells.iter().map(|cell| cell.rewards.weight()).sum(),
            );
        }
        let before = self.rewards;
        for cell in cells.iter().filter(|cell| cell.rewards.count() > 0) {
            let tally = self.scale.tally(&cell.rewards);
            self.effects[cell.arm].absorb(tally, self.level);
            self.rewards += tally.count;
        }
        self.levels += self.level * (self.rewards - before);
        if self.rewards > (1.0 + REFIT_GROWTH) * self.fitted_rewards || self.prior.noisy_arms == 0.0
        {
            self.refit();
            for arm in 0..self.effects.len() {
                self.posteriors[arm] = self.posterior(self.effects[arm]);
            }
        } else {
            for cell in cells {
                self.posteriors[cell.arm] = self.posterior(self.effects[cell.arm]);
            }
        }
    }

    /// Takes in the level of a block of so many `pulls`.
    fn follow(&mut self, level: Surprise, pulls: f64) {
        let moved = (level.size - self.level).abs() - PLAIN_MOVE * level.error;
        self.pace = larger(moved, 0.0) / pulls;
        let follow = |old: f64, memory: f64| -> f64 {
            old + (level.size - old)
                * if moved > 0.0 {
                    1.0
                } else {
                    pulls / (pulls + memory)
                }
        };
        (self.level, self.baseline) = (
            follow(self.level, LEVEL_MEMORY),
            follow(self.baseline, BASELINE_MEMORY),
        );
    }

    fn refit(&mut self) {
        self.prior = Prior::of(self.effects.iter().copied().filter(|it| it.count > 0.0));
        self.fitted_rewards = self.rewards;
        let each = self.rewards_each();
        let most = (self.prior).by_crowding(0.0, self.shrinkage * tuning().prior_weight);
        self.prior_weight = self.prior.weight_for_ranking(most * each, each);
    }

    /// The pulls in which the level moves by a deviation of a reward. In a longer block, drift is
    /// the greater part of the noise.
    pub fn steady_pulls(&self) -> f64 {
        self.prior.variance.sqrt() / larger(self.pace, f64::MIN_POSITIVE)
    }

    /// The rewards of an average arm that has any.
    pub fn rewards_each(&self) -> f64 {
        self.rewards / larger(self.prior.arms, 1.0)
    }

    /// The best estimate of a block's level from the arms that were seen before, if any were.
    fn surprise(&self, cells: &[Cell], most_cells: usize) -> Option<Surprise> {
        let prior_weight = self
            .prior
            .weight_for_levels(LEVEL_PRIOR * self.rewards_each());
        let (mut weights, mut excess, mut errors) = (0.0, 0.0, 0.0);
        for cell in cells.iter().step_by(1 + cells.len() / most_cells) {
            let (known, count) = (self.effects[cell.arm], cell.rewards.weight());
            if known.count > 0.0 && count > 0.0 {
                let belief = self.prior.belief(known, prior_weight);
                let weight = count / (belief.variance + count * belief.error);
                weights += weight;
                excess += weight * (self.scale.mean(&cell.rewards) - belief.mean);
                errors += weight * belief.error;
            }
        }
        // The prior's own error is common to the arms, and must not pass for drift.
        let common = self.prior.by_crowding(0.25, 1.0) * errors;
        (weights > 0.0).then(|| Surprise {
            size: excess / weights,
            error: ((1.0 + common) / weights).sqrt(),
        })
    }

    #[inline]
    pub fn belief(&self, arm: usize) -> Belief {
        let (effect, [mean, variance, error]) = (self.effects[arm], self.posteriors[arm]);
        Belief {
            count: effect.count,
            mean,
            variance,
            error,
            is_silent: effect.squares == 0.0,
        }
    }

    /// The variance of the error in an arm's mean, by its own rewards and one typical one. A belief
    /// overstates that for an arm that is calmer than most.
    #[inline]
    pub fn own_error(&self, arm: usize) -> f64 {
        let effect = self.effects[arm];
        (effect.squares + self.prior.variance) / larger(effect.count, 1.0).powi(2)
    }

    /// The scale on which an arm's mean is at the average level of the run.
    #[inline]
    pub fn scale(&self) -> Scale {
        match self.has_levels {
            true => self.scale.moved_to(self.levels / larger(self.rewards, 1.0)),
            false => self.scale,
        }
    }

    /// The scale on which an arm's mean is at the present level.
    pub fn present(&self) -> Scale {
        self.scale.moved_to(self.baseline)
    }
}
