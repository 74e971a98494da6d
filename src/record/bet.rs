//! What a fixed bet wins on rewards of which only the summary is known.

use crate::stats::Summary;

/// A lower bound on the sum of `ln(1 + stake (x - baseline))` over rewards `x` from `low` to
/// `high`. The stake may have either sign, and no reward in the range may lose more than all.
///
/// It is the sum for the sample with the same summary that has two values, one of them the end
/// at which the bet loses. So it is exact for rewards at the two ends, and for a single reward.
#[inline]
pub(crate) fn log_wealth(rewards: &Summary, baseline: f64, stake: f64, low: f64, high: f64) -> f64 {
    if rewards.count() == 0 {
        return 0.0;
    }
    let (count, squares) = (rewards.weight(), rewards.sum_of_squares());
    let winnings = |excess: f64| -> f64 { (stake * excess).max(-1.0).ln_1p() };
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
