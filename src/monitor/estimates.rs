//! Each arm's mean with the drift between periods taken out, and the ranking by it.

use super::PeriodTotals;
use crate::instance::Setting;
use crate::numeric::lot;
use crate::outcome::Question;
use crate::stats::Summary;

/// The passes over the arms in fitting their effects. No guarantee depends on the fit.
const PASSES: usize = 20;

/// Each arm's known rewards with higher made better. Where arms that may drift are compared with
/// each other, the mean is the arm's part of a least-squares fit of arm plus period.
pub(super) fn estimates(
    setting: Setting,
    question: Question,
    periods: &[PeriodTotals],
) -> Vec<Summary> {
    let (problem, arms) = (setting.problem(), setting.arms());
    let rows = periods.iter().flat_map(|period| &period.totals);
    let rows: Vec<Summary> =
        (rows.map(|row| problem.orient(row.summary().unwrap_or_default()))).collect();
    let of_arm = |arm: usize| rows.iter().skip(arm).step_by(arms);
    let mut pooled = vec![Summary::EMPTY; arms];
    for (arm, pooled) in pooled.iter_mut().enumerate() {
        of_arm(arm)
            .filter(|row| row.count() > 0)
            .for_each(|row| pooled.merge(row));
    }
    let is_to_a_value = matches!(question, Question::BetterThan { .. });
    if periods.len() < 2 || setting.is_stationary() || is_to_a_value {
        return pooled;
    }
    let mut effects: Vec<f64> = pooled.iter().map(Summary::mean).collect();
    // Each period's pulls, and their sum less the arms' effects.
    let mut levels: Vec<(f64, f64)> = (rows.chunks(arms))
        .map(|rows| {
            let excess = (rows.iter().zip(&effects))
                .map(|(row, &effect)| row.weight() * row.mean_above(effect));
            (
                rows.iter().map(Summary::weight).sum::<f64>().max(1.0),
                excess.sum(),
            )
        })
        .collect();
    for arm in (0..PASSES).flat_map(|_| 0..arms) {
        let (mut misfit, mut information) = (0.0, 0.0);
        for (row, (pulls, excess)) in of_arm(arm).zip(&levels) {
            misfit += row.weight() * (row.mean_above(effects[arm]) - excess / pulls);
            information += row.weight() * (1.0 - row.weight() / pulls);
        }
        let step = if information > 0.0 {
            misfit / information
        } else {
            0.0
        };
        effects[arm] += step;
        for (row, (_, excess)) in of_arm(arm).zip(&mut levels) {
            *excess -= row.weight() * step;
        }
    }
    let adjusted = |(arm, effect): (&Summary, f64)| -> Summary {
        Summary::from_moments(arm.count(), effect, arm.sum_of_squares())
    };
    pooled.iter().zip(effects).map(adjusted).collect()
}

/// The arms from the highest mean down, with those that have no rewards last. There is no seed,
/// so the totals themselves draw the lot between equals.
pub(super) fn ranking(arms: &[Summary]) -> Vec<usize> {
    let seed = arms.iter().fold(0, |seed, arm| lot(seed, arm.count()));
    // Adding zero turns -0 into 0, which `total_cmp` would tell apart.
    let mean = |arm: usize| -> f64 {
        if arms[arm].count() > 0 {
            arms[arm].mean() + 0.0
        } else {
            f64::NEG_INFINITY
        }
    };
    let rest = |arm: usize| -> (u64, u64) { (arms[arm].count(), lot(seed, arm as u64)) };
    let mut ranking: Vec<usize> = (0..arms.len()).collect();
    ranking.sort_unstable_by(|&a, &b| {
        mean(b)
            .total_cmp(&mean(a))
            .then_with(|| rest(b).cmp(&rest(a)))
    });
    ranking
}
