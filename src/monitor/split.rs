//! The traffic split that settles the remaining doubts soonest.

use super::selection::Doubt;
use crate::confidence::RewardModel;
use crate::instance::Setting;
use crate::stats::Summary;

/// The share of the doubtful arms' traffic that is spread evenly, whatever their means.
const EVEN_SHARE: f64 = 0.2;

/// A cap that keeps squares finite.
const HUGE: f64 = 1e100;

/// A weight for each of the `arms`: positive for both sides of each of the `doubts`.
pub(super) fn weights(
    setting: Setting,
    model: RewardModel,
    arms: &[Summary],
    doubts: &[Doubt],
) -> Vec<f64> {
    let mut is_contending = vec![false; arms.len()];
    for arm in doubts
        .iter()
        .flat_map(|doubt| doubt.rival.into_iter().chain([doubt.arm]))
    {
        is_contending[arm] = true;
    }
    let contenders = (0..arms.len()).filter(|&arm| is_contending[arm]);
    let total =
        |part: fn(&Summary) -> f64| -> f64 { contenders.clone().map(|arm| part(&arms[arm])).sum() };
    let (pulls, squares) = (total(Summary::weight), total(Summary::sum_of_squares));
    // The scale of one more reward, which keeps a variance of zero from being believed.
    let pooled = (squares / pulls).sqrt();
    let unit = model
        .sigma()
        .unwrap_or(if pooled > 0.0 { pooled } else { 1.0 });
    // Under drift, a pair without a range learns only as fast as its lesser share allows.
    let is_matched = model.range().is_none() && !setting.is_stationary();
    let variance = |arm: usize| -> f64 {
        let (squares, count) = (arms[arm].sum_of_squares(), arms[arm].weight());
        match model {
            RewardModel::SubGaussian { .. } => 1.0,
            _ => ((squares / unit / unit).min(HUGE) + 1.0) / (count + 1.0),
        }
    };

    // The pulls that a doubt needs go as the variance over the squared gap. No gap is believed
    // to be smaller than the noise in it.
    let typical_pulls = 1.0 + pulls / contenders.clone().count() as f64;
    let lead = |doubt: &Doubt| -> f64 {
        let mut sides = doubt.rival.into_iter().chain([doubt.arm]);
        if sides.all(|arm| arms[arm].count() > 0) {
            doubt.lead / unit
        } else {
            0.0
        }
    };
    let need = |doubt: &Doubt| -> f64 {
        let noise = variance(doubt.arm);
        let error = (noise / (arms[doubt.arm].weight() + 1.0)).sqrt();
        let gap = ((lead(doubt) - error).max(0.0) + doubt.slack / unit).min(HUGE);
        noise / (gap * gap + (noise + doubt.rival.map_or(0.0, variance)) / typical_pulls)
    };
    let needs: f64 = doubts.iter().map(need).sum();
    let (mut weights, mut balances) = (vec![0.0f64; arms.len()], vec![0.0; arms.len()]);
    let mut is_level = vec![is_matched; arms.len()];
    for doubt in doubts {
        let share = EVEN_SHARE / doubts.len() as f64 + (1.0 - EVEN_SHARE) * need(doubt) / needs;
        weights[doubt.arm] = weights[doubt.arm].max(share);
        if let Some(rival) = doubt.rival {
            weights[rival] = weights[rival].max(share);
            balances[rival] += share * share / variance(doubt.arm);
            // An arm that leads only by lot gets what its equal does.
            is_level[rival] |= doubt.lead == 0.0 && arms[doubt.arm].count() > 0;
        }
    }
    // A rival is in many comparisons; this is its optimal share for normal rewards.
    for rival in contenders.filter(|&arm| balances[arm] > 0.0 && !is_level[arm]) {
        weights[rival] = (balances[rival] * variance(rival)).sqrt();
    }
    weights
}

/// The `weights` as shares that total 1, none of them below `least`.
pub(super) fn shares(weights: &[f64], least: f64) -> Vec<f64> {
    let free = (1.0 - least * weights.len() as f64).max(0.0);
    let total: f64 = weights.iter().sum();
    (weights.iter().map(|weight| least + free * (weight / total))).collect()
}
