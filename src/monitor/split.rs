//! The traffic split that settles the remaining doubts soonest.

use crate::confidence::RewardModel;
use crate::stats::Summary;

/// The share of the challengers' traffic that is spread evenly, whatever their means.
const EVEN_SHARE: f64 = 0.2;

/// A cap that keeps squares finite.
const HUGE: f64 = 1e100;

/// Shares for all `arms`: positive for `leader` and for the `doubtful` challengers.
pub(super) fn split(
    arms: &[Summary],
    leader: usize,
    doubtful: &[usize],
    model: RewardModel,
    epsilon: f64,
) -> Vec<f64> {
    let contenders = doubtful.iter().chain([&leader]).map(|&arm| &arms[arm]);
    let total = |part: fn(&Summary) -> f64| -> f64 { contenders.clone().map(part).sum() };
    let (pulls, squares) = (total(Summary::weight), total(Summary::sum_of_squares));
    // The scale of one more reward, which keeps a variance of zero from being believed.
    let pooled = (squares / pulls).sqrt();
    let unit = model
        .sigma()
        .unwrap_or(if pooled > 0.0 { pooled } else { 1.0 });
    let variance = |arm: &Summary| -> f64 {
        match model {
            RewardModel::SubGaussian { .. } => 1.0,
            _ => ((arm.sum_of_squares() / unit / unit).min(HUGE) + 1.0) / (arm.weight() + 1.0),
        }
    };

    // The pulls that a challenger needs go as its variance over its squared gap. No gap is
    // believed to be smaller than the noise in it.
    let (best, typical_pulls) = (&arms[leader], 1.0 + pulls / (doubtful.len() + 1) as f64);
    let lead = |arm: &Summary| -> f64 {
        let lead = (best.mean() - arm.mean()) / unit;
        if arm.count() > 0 { lead } else { 0.0 }
    };
    let need = |&arm: &usize| -> f64 {
        let (arm, noise) = (&arms[arm], variance(&arms[arm]));
        let hopeful_lead = (lead(arm) - (noise / (arm.weight() + 1.0)).sqrt()).max(0.0);
        let gap = (hopeful_lead + epsilon / unit).min(HUGE);
        noise / (gap * gap + (noise + variance(best)) / typical_pulls)
    };
    let needs: f64 = doubtful.iter().map(need).sum();
    let mut shares = vec![0.0; arms.len()];
    let mut balance = 0.0;
    for arm in doubtful {
        let share = EVEN_SHARE / doubtful.len() as f64 + (1.0 - EVEN_SHARE) * need(arm) / needs;
        shares[*arm] = share;
        balance += share * share / variance(&arms[*arm]);
    }
    // The leader is in every comparison; this is its optimal share for normal rewards. One
    // that leads only by lot gets what its equal does.
    let is_tied = |&&arm: &&usize| -> bool { arms[arm].count() > 0 && lead(&arms[arm]) == 0.0 };
    shares[leader] = match doubtful.iter().find(is_tied) {
        Some(&equal) => shares[equal],
        None if doubtful.is_empty() => 1.0,
        None => (balance * variance(best)).sqrt(),
    };
    let total: f64 = shares.iter().sum();
    shares.iter().map(|share| share / total).collect()
}
