//! Each arm's mean and variance, steadied by those of the others.

use crate::stats::Summary;
use crate::strategy::Tally;
use std::cmp::Ordering;

/// The median of this many arms stands in for the median of all.
const MEDIAN_SAMPLE: usize = 15;

/// An arm's variance starts from this many imagined rewards of the pooled variance.
const IMAGINED_REWARDS: f64 = 16.0;

/// With this many pulls an arm, means are taken at face value.
pub(super) const AMPLE_PULLS: u64 = 80;

/// With few pulls an arm, a high mean is shrunk by about this many imagined rewards, divided by
/// the pulls an arm.
const DOUBT: f64 = 12.0;

/// Means within this many standard deviations are tied, so that the rounding of a change of
/// units decides nothing.
const TIE_WIDTH: f64 = 1e-11;

/// An arm's mean, measured from a common reference, and the spread of its rewards.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Level {
    pub mean: f64,
    squares: f64,
    pub weight: f64,
}

impl Level {
    const LOWEST: Self = Self {
        mean: f64::MIN,
        squares: 0.0,
        weight: 1.0,
    };

    #[inline]
    fn of(rewards: &Summary, reference: f64) -> Self {
        Self {
            mean: rewards.mean_above(reference),
            squares: rewards.sum_of_squares(),
            weight: rewards.weight(),
        }
    }

    #[inline]
    pub fn is_above(self, other: Self) -> bool {
        let lead = self.mean - other.mean;
        let tie = TIE_WIDTH * TIE_WIDTH * (self.squares + other.squares);
        (lead > 0.0) & (lead * lead * (self.weight + other.weight) >= tie)
    }
}

/// What is assumed of an arm beyond its own rewards, from those of the arms in play.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Survey {
    /// Levels are measured from here, so that a large offset costs no accuracy.
    reference: f64,
    /// A mean above `centre` is shrunk as if by `doubt` more rewards of that value.
    centre: f64,
    pub doubt: f64,
    /// Whether any arm has given two different rewards.
    pub has_seen_noise: bool,
    /// That of the better half of the arms, or a positive stand-in while it is zero. The worse
    /// half may hold wild arms, or rare events that have not yet shown any variance.
    pooled_variance: f64,
}

impl Survey {
    /// `reference` should be near the best means, and `pulls` is the size of the experiment.
    pub fn of(tally: &Tally, reference: f64, pulls: u64) -> Self {
        let levels = sampled(tally).map(|(_, rewards)| Level::of(rewards, reference));
        let median = lower_median(levels.clone());
        let (mut best, mut worst, mut most_pulled) = (f64::MIN, f64::MAX, Level::LOWEST);
        let (mut arms, mut total, mut all_squares) = (0.0, 0.0, 0.0);
        let (mut squares, mut freedom) = (0.0, 0.0);
        for level in levels {
            let share = f64::from(u8::from(!median.is_above(level)));
            squares += share * level.squares;
            freedom += share * (level.weight - 1.0);
            (arms, total) = (arms + 1.0, total + level.mean);
            all_squares += level.squares;
            best = if level.mean > best { level.mean } else { best };
            worst = if level.mean < worst {
                level.mean
            } else {
                worst
            };
            if level.weight > most_pulled.weight {
                most_pulled = level;
            }
        }

        let pooled_variance = if squares > 0.0 {
            squares / freedom
        } else {
            ((best - worst).max(0.0) / 2.0).powi(2) / (freedom + 1.0)
        };
        // Wild arms can spoil the average and even the pool, but are seldom the most pulled.
        let mut variance = pooled_variance;
        if most_pulled.squares > 0.0 {
            variance = variance.min(2.0 * most_pulled.squares / (most_pulled.weight - 1.0));
        }
        let scarcity = tally.arms() as f64 / pulls.max(1) as f64 - 1.0 / AMPLE_PULLS as f64;
        let is_ample = pulls / AMPLE_PULLS >= tally.arms() as u64;
        Self {
            reference,
            centre: (best - variance.sqrt()).max(total / arms),
            doubt: if is_ample {
                0.0
            } else {
                DOUBT * scarcity.clamp(0.0, 1.0)
            },
            has_seen_noise: all_squares > 0.0,
            pooled_variance: pooled_variance.max(1e-250),
        }
    }

    /// The level of an arm, with a lucky mean shrunk.
    #[inline]
    pub fn estimate(&self, rewards: &Summary) -> Level {
        let mut level = Level::of(rewards, self.reference);
        let excess = level.mean - self.centre;
        let shrinkage = self.doubt / (level.weight + self.doubt);
        level.mean -= shrinkage * if excess > 0.0 { excess } else { 0.0 };
        level
    }

    /// The arm with the best estimate, and the next best estimate. Ties go by the tally's random
    /// order. `visit` sees every arm that has rewards.
    #[inline]
    pub fn lead(&self, tally: &Tally, mut visit: impl FnMut(usize, Level)) -> (usize, Level) {
        let (mut leader, mut best, mut runner_up) =
            (tally.active()[0], Level::LOWEST, Level::LOWEST);
        for (arm, rewards) in sampled(tally) {
            let level = self.estimate(rewards);
            visit(arm, level);
            if level.is_above(best) {
                (leader, best, runner_up) = (arm, level, best);
            } else if level.mean > runner_up.mean {
                runner_up = level;
            }
        }
        (leader, runner_up)
    }

    /// The reciprocal of the variance assumed for an arm.
    ///
    /// A low sample variance is believed only halfway, since skewed rewards usually show one.
    #[inline]
    pub fn precision(&self, level: Level) -> f64 {
        let freedom = level.weight - 1.0 + IMAGINED_REWARDS;
        let own = level.squares + IMAGINED_REWARDS * self.pooled_variance;
        let halfway = 0.5 * (own + freedom * self.pooled_variance);
        freedom / if own > halfway { own } else { halfway }
    }
}

/// The arms in play that have rewards, in the tally's order.
#[inline]
fn sampled(tally: &Tally) -> impl Iterator<Item = (usize, &Summary)> + Clone {
    let arms = tally.active().iter().map(|&arm| (arm, tally.rewards(arm)));
    arms.filter(|(_, rewards)| rewards.count() > 0)
}

/// Of the first few levels, which come in a random order.
fn lower_median(levels: impl Iterator<Item = Level>) -> Level {
    let mut sample = [Level::LOWEST; MEDIAN_SAMPLE];
    let mut size = 0_usize;
    for (slot, level) in sample.iter_mut().zip(levels) {
        *slot = level;
        size += 1;
    }
    let middle = size.saturating_sub(1) / 2;
    let by_mean = |a: &Level, b: &Level| -> Ordering { a.mean.total_cmp(&b.mean) };
    *sample[..size.max(1)]
        .select_nth_unstable_by(middle, by_mean)
        .1
}
