//! One pass over the arms, which finds the leader and the scale of the noise.

use crate::stats::Summary;
use crate::strategy::Tally;
use std::cmp::Ordering;

/// The median of this many arms stands in for the median of all.
const MEDIAN_SAMPLE: usize = 15;

/// An arm's variance starts from this many imagined rewards of the pooled variance.
const IMAGINED_REWARDS: f64 = 4.0;

/// Means within this many standard deviations are tied, so that the rounding of a change of
/// units decides nothing.
const TIE_WIDTH: f64 = 1e-11;

/// An arm's mean, measured from a common reference, and the spread of its rewards.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Level {
    pub mean: f64,
    squares: f64,
    weight: f64,
}

impl Level {
    pub const LOWEST: Self = Self {
        mean: f64::MIN,
        squares: 0.0,
        weight: 1.0,
    };

    #[inline]
    pub fn of(rewards: &Summary, reference: f64) -> Self {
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

/// What the arms in play look like, among those that have rewards.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Survey {
    /// Levels are measured from here, so that a large offset costs no accuracy.
    pub reference: f64,
    pub leader: usize,
    pub runner_up: Level,
    /// The pooled variance of the better half of the arms. The worse half may hold wild arms,
    /// or rare events that have not yet shown any variance.
    pub observed_variance: f64,
    /// The same, or a positive stand-in while it is zero.
    pooled_variance: f64,
}

impl Survey {
    /// `reference` should be near the best means.
    pub fn of(tally: &Tally, reference: f64) -> Self {
        let arms = tally.active().iter().map(|&arm| (arm, tally.rewards(arm)));
        let sampled = arms.filter(|(_, rewards)| rewards.count() > 0);
        let median = lower_median(
            sampled
                .clone()
                .map(|(_, rewards)| Level::of(rewards, reference)),
        );

        let (mut leader, mut best, mut runner_up) = (0, Level::LOWEST, Level::LOWEST);
        let (mut worst, mut squares, mut freedom) = (f64::MAX, 0.0, 0.0);
        for (arm, rewards) in sampled {
            let level = Level::of(rewards, reference);
            let share = f64::from(u8::from(!median.is_above(level)));
            squares += share * level.squares;
            freedom += share * (level.weight - 1.0);
            worst = if level.mean < worst {
                level.mean
            } else {
                worst
            };
            if level.is_above(best) {
                (leader, best, runner_up) = (arm, level, best);
            } else if level.mean > runner_up.mean {
                runner_up = level;
            }
        }

        let observed_variance = squares / freedom.max(1.0);
        let pooled_variance = if observed_variance > 0.0 {
            observed_variance
        } else {
            let half_range = (best.mean - worst).max(0.0) / 2.0;
            half_range * half_range / (freedom + 1.0)
        };
        Self {
            reference,
            leader,
            runner_up,
            observed_variance,
            pooled_variance: pooled_variance.max(1e-250),
        }
    }

    /// The reciprocal of the variance assumed for an arm.
    ///
    /// A low sample variance is believed only halfway, since skewed rewards usually show one.
    #[inline]
    pub fn precision(&self, rewards: &Summary) -> f64 {
        let freedom = rewards.weight() - 1.0 + IMAGINED_REWARDS;
        let own = rewards.sum_of_squares() + IMAGINED_REWARDS * self.pooled_variance;
        let halfway = 0.5 * (own + freedom * self.pooled_variance);
        freedom / if own > halfway { own } else { halfway }
    }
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
