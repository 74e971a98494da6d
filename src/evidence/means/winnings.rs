//! What a fixed bet wins on rewards of which only the summary is known.

use crate::stats::Summary;

/// Up to this size, a gain's logarithm comes from its series.
const SMALL_GAIN: f64 = 0.125;

/// `ln(1 + gain)`, or less than a millionth below it.
#[inline]
fn log_factor(gain: f64) -> f64 {
    if gain.abs() > SMALL_GAIN {
        return gain.max(-1.0).ln_1p();
    }
    // The sixth term is a fifth, not a sixth, which covers all the later ones.
    let square = gain * gain;
    let higher = (gain * (1.0 / 3.0) - 0.5) + square * (0.2 * (gain - square) - 0.25);
    gain + square * higher
}

/// A lower bound on the sum of `ln(1 + stake (x - baseline))` over rewards `x` from `low` to
/// `high`. The stake may have either sign, and no reward in the range may lose more than all.
///
/// It is the sum for the sample with the same summary that has two values, one of them the end
/// at which the bet loses. So it is tight for rewards at the two ends, and for a single reward.
#[inline]
pub(crate) fn log_wealth(rewards: &Summary, baseline: f64, stake: f64, low: f64, high: f64) -> f64 {
    if rewards.count() == 0 {
        return 0.0;
    }
    let (count, squares) = (rewards.weight(), rewards.sum_of_squares());
    let winnings = |excess: f64| -> f64 { log_factor(stake * excess) };
    let end = if stake > 0.0 { low } else { high };
    let (excess, reach) = (rewards.mean_above(baseline), rewards.mean_above(end));
    if squares == 0.0 || reach * stake <= 0.0 {
        return count * winnings(excess);
    }
    // The other value lies this far beyond the mean, and the two balance about the mean.
    let beyond = squares / (count * reach);
    let per_length = count / (reach + beyond);
    per_length * (beyond * winnings(end - baseline) + reach * winnings(excess + beyond))
}
