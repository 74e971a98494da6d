//! The race's best guesses at the arms. They choose stakes and shares; no guarantee rests on them.

use super::crowd::Crowd;
use super::model;
use super::pace::period_after;
use crate::algorithm::Report;
use crate::blocks::{Block, Books};
use crate::confidence::RewardModel;
use crate::outcome::Question;
use crate::record::Cell;
use crate::stats::Summary;

/// An arm's variance starts from this many imagined rewards of the pooled variance.
const IMAGINED_REWARDS: f64 = 6.8;

/// In a range, a small variance may rest on rare rewards that take long to show. So the imagined
/// rewards are as many as it takes to see about this many at the far end.
const IMAGINED_RARITIES: f64 = 15.0;

/// The pooled variance starts from one imagined reward with this square.
const IMAGINED_SQUARE: f64 = 1.5;

/// A known variance gives way to the pooled one, once that is above it by this over the root of
/// its degrees of freedom. Chance seldom does that.
const PLAINLY_ABOVE: f64 = 4.0;

/// The level is taken to wander once recent surprises average this many variances, with this
/// weight on the latest.
const RESTLESS: f64 = 4.5;
const RECENCY: f64 = 0.3;

/// This many rare rewards in a short block are no sign of drift.
const RARE_REWARDS: f64 = 3.3;

/// A cautious estimate is this many standard errors low.
const CAUTION: f64 = 0.47;

/// Numbers in the race's unit are kept within this factor of 1, so that their powers are finite.
const REACH: f64 = 1e30;

/// Some rewards, less the level of their moment, in the race's unit.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Moments {
    count: f64,
    mean: f64,
    squares: f64,
}

/// What is believed of one arm, in the race's unit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Belief {
    pub count: f64,
    /// The mean of its rewards, with the drift taken out.
    pub observed: f64,
    /// That mean, drawn towards the other arms' as far as noise explains the difference.
    pub mean: f64,
    /// The variance of the error in `mean`.
    pub doubt: f64,
    /// The variance of one reward.
    pub variance: f64,
}

impl Belief {
    /// The mean, less a little for luck.
    #[inline]
    pub(super) fn cautious(&self) -> f64 {
        self.mean - CAUTION * self.doubt.sqrt()
    }
}

/// Each reward is read as a level common to its block, plus an effect of its arm, plus noise.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Estimates {
    arms: Vec<Moments>,
    /// The width of the range, or sigma, or the first spread seen. It is 0 until there is one.
    pub unit: f64,
    /// The present level, in the rewards' own units, once there is a reward.
    pub level: Option<f64>,
    level_doubt: f64,
    restlessness: f64,
    /// The squares about each arm's own mean, and their degrees of freedom.
    squares: f64,
    freedom: f64,
    /// The variance of a reward where the model states it, and otherwise the pooled one.
    pub noise: f64,
    has_known_noise: bool,
    /// The rewards of that variance that an arm's own starts from.
    imagined: f64,
    /// What the arms say about each other, and the rewards at which that is next worked out.
    crowd: Option<Crowd>,
    next_survey: f64,
}

/// A value to beat does not drift with the arms, nor does it know of predictions.
fn is_absolute(books: &Books) -> bool {
    matches!(books.goal.question, Question::BetterThan { .. })
}

impl Estimates {
    pub(super) fn reset(&mut self, books: &Books) {
        let model = model(books);
        let mut arms = std::mem::take(&mut self.arms);
        arms.clear();
        arms.resize(books.arms(), Moments::default());
        let has_known_noise = matches!(model, RewardModel::SubGaussian { .. });
        *self = Self {
            arms,
            unit: (model.range().map(|(low, high)| high - low))
                .or(model.sigma())
                .unwrap_or(0.0),
            noise: if model.range().is_some() { 0.25 } else { 1.0 },
            has_known_noise,
            restlessness: 1.0,
            imagined: IMAGINED_REWARDS,
            ..Self::default()
        };
    }

    pub(super) fn add_arms(&mut self, books: &Books) {
        self.arms.resize(books.arms(), Moments::default());
    }

    /// A length in the rewards' units, in the race's.
    #[inline]
    pub(super) fn scaled(&self, length: f64) -> f64 {
        (length / self.unit.max(f64::MIN_POSITIVE)).clamp(-REACH, REACH)
    }

    #[inline]
    pub(super) fn belief(&self, arm: usize) -> Belief {
        let Moments {
            count,
            mean,
            squares,
        } = self.arms[arm];
        let variance = match self.has_known_noise {
            true => self.noise,
            false => {
                (squares + self.imagined * self.noise) / (count.max(1.0) - 1.0 + self.imagined)
            }
        };
        let error = variance / count.max(0.25);
        let (steadied, doubt) = match self.crowd {
            Some(crowd) => crowd.steady(if count > 0.0 { mean } else { crowd.centre }, error),
            None => (mean, error),
        };
        Belief {
            count,
            observed: mean,
            mean: steadied,
            doubt,
            variance,
        }
    }

    /// The mean of the arms' true effects, if there are enough arms to tell.
    pub(super) fn centre(&self) -> Option<f64> {
        self.crowd.map(|crowd| crowd.centre)
    }

    /// About once a period, learns how the arms are spread, leaving out one that may stand `apart`.
    /// Returns whether it did.
    pub(super) fn survey_if_due(&mut self, apart: Option<usize>, books: &Books) -> bool {
        let told = books.told() as f64;
        if told < self.next_survey {
            return false;
        }
        self.next_survey = told + period_after(told, books);
        let others = (0..)
            .zip(&self.arms)
            .filter(|&(arm, it)| Some(arm) != apart && it.count > 0.0);
        let means = others.map(|(_, it)| (it.mean, self.noise / it.count));
        self.crowd = Crowd::of(means, self.crowd, self.noise);
        true
    }

    /// Works the estimates out afresh, in a `unit` that is already in use.
    pub(super) fn rebuild(&mut self, unit: f64, books: &Books) {
        self.reset(books);
        self.unit = self.unit.max(unit);
        if books.setting.is_stationary() || is_absolute(books) {
            return self.absorb(books.in_play().map(|arm| (arm, books.rewards(arm))), books);
        }
        for period in books.history.periods() {
            let beliefs: Vec<Belief> = period
                .cells
                .iter()
                .map(|cell| self.belief(cell.arm))
                .collect();
            self.follow_level(period.cells, &beliefs, books);
            self.absorb(
                period.cells.iter().map(|cell| (cell.arm, &cell.rewards)),
                books,
            );
        }
    }

    /// Whether these are missing, as in a study that another release saved.
    pub(super) fn are_lost(&self) -> bool {
        self.arms.is_empty()
    }

    /// Takes in a block, given what was believed of each of its cells' arms before it.
    pub(super) fn learn(&mut self, block: &Block, beliefs: &[Belief], books: &Books) {
        if is_absolute(books) {
            return self.absorb(block.rewards(), books);
        }
        if block.is_predicted() || !books.setting.is_stationary() {
            self.follow_level(&block.cells, beliefs, books);
        }
        self.absorb(
            block.cells.iter().map(|cell| (cell.arm, &cell.rewards)),
            books,
        );
    }

    /// Moves the level by what all of a block's arms have in common, as a Kalman filter does.
    fn follow_level(&mut self, cells: &[Cell], beliefs: &[Belief], books: &Books) {
        let Some(level) = self.level.filter(|_| self.unit > 0.0) else {
            return;
        };
        let (mut pulls, mut precision, mut surprise) = (0.0, 0.0, 0.0);
        for (Cell { rewards, .. }, belief) in cells.iter().zip(beliefs) {
            let weight = rewards.weight() / (belief.variance + belief.doubt * rewards.weight());
            pulls += rewards.weight();
            precision += weight;
            surprise += weight * (self.scaled(rewards.mean_above(level)) - belief.mean);
        }
        if pulls == 0.0 {
            return;
        }
        let (shift, mut error) = (surprise / precision, 1.0 / precision);
        if model(books).range().is_some() {
            error += (RARE_REWARDS / pulls).powi(2);
        }
        self.restlessness += RECENCY * ((shift * shift / error).min(REACH) - self.restlessness);
        // The level is taken to wander as far as the surprises are too large for noise.
        let doubt = self.level_doubt + error * (self.restlessness - RESTLESS).max(0.0);
        let gain = doubt / (doubt + error);
        (self.level, self.level_doubt) = (Some(level + gain * shift * self.unit), gain * error);
    }

    /// Adds rewards that came at the present level.
    fn absorb<'a>(
        &mut self,
        rewards: impl Iterator<Item = (usize, &'a Summary)> + Clone,
        books: &Books,
    ) {
        let rewards = rewards.filter(|(_, rewards)| rewards.count() > 0);
        if self.level.is_none() || self.unit == 0.0 {
            self.calibrate(rewards.clone().map(|(_, rewards)| rewards), books);
        }
        let (level, per_unit) = (self.level.unwrap_or(0.0), 1.0 / self.unit.max(1e-100));
        for (arm, rewards) in rewards {
            let it = &mut self.arms[arm];
            let shift = (rewards.mean_above(level) * per_unit).clamp(-REACH, REACH) - it.mean;
            let part = rewards.weight() / (it.count + rewards.weight());
            let own = (rewards.sum_of_squares() * per_unit * per_unit).min(REACH * REACH);
            let squares = own + shift * shift * part * it.count;
            self.freedom += rewards.weight() - f64::from(it.count == 0.0);
            self.squares += squares;
            *it = Moments {
                count: it.count + rewards.weight(),
                mean: it.mean + part * shift,
                squares: it.squares + squares,
            };
        }
        let pooled = (self.squares + IMAGINED_SQUARE) / (self.freedom + 1.0);
        self.noise = match self.has_known_noise {
            true => (pooled / (1.0 + PLAINLY_ABOVE / self.freedom.sqrt())).max(1.0),
            false => pooled,
        };
        if model(books).range().is_some() {
            self.imagined = IMAGINED_RARITIES / self.noise;
        }
    }

    /// Takes the level from the first rewards, and the unit from the first that differ.
    #[cold]
    fn calibrate<'a>(&mut self, rewards: impl Iterator<Item = &'a Summary>, books: &Books) {
        let mut all = Summary::EMPTY;
        rewards.for_each(|rewards| all.merge(rewards));
        if all.count() == 0 {
            return;
        }
        let level = *self.level.get_or_insert(all.mean());
        if self.unit == 0.0 {
            let bar = match books.goal.question {
                Question::Best => 0.0,
                Question::BetterThan { value } => {
                    books.setting.problem().orient_value(value) - level
                }
                Question::BetterThanArm { margin, .. } => margin,
            };
            let spreads = [
                all.variance().sqrt(),
                all.mean_above(level),
                bar,
                books.goal.epsilon,
            ];
            let spread = spreads
                .into_iter()
                .map(f64::abs)
                .find(|&spread| spread > 0.0);
            self.unit = spread.map_or(0.0, |spread| spread.max(1e-100));
        }
    }

    /// Reports each arm's mean as if all had been pulled at the same moments.
    pub(super) fn report(&self, books: &Books, report: &mut Report) {
        let reference = self.level.unwrap_or(0.0);
        let (mut count, mut excess) = (0.0, 0.0);
        for (arm, it) in self.arms.iter().enumerate() {
            let rewards = books.rewards(arm);
            count += rewards.weight();
            excess += rewards.weight() * (rewards.mean_above(reference) - it.mean * self.unit);
        }
        let level = reference + excess / count.max(1.0);
        report
            .estimates
            .extend(self.arms.iter().map(|it| match it.count > 0.0 {
                true => level + it.mean * self.unit,
                false => f64::NAN,
            }));
    }

    /// Other damage can only spoil stakes and shares, which are checked where they are used.
    pub(super) fn is_intact(&self, books: &Books) -> bool {
        (self.are_lost() || self.arms.len() == books.arms()) && self.unit >= 0.0
    }
}
