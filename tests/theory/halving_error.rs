//! The exact error of Sequential Halving's schedule on a few Gaussian arms, by enumeration.

use bestarm::SequentialHalving;
use bestarm::elimination::Round;

use crate::{assert_matches, normal_density, normal_tail};

/// The chance that the arms `kept` have the highest sample means, all in standard errors.
fn keeps(kept: &[f64], dropped: &[f64]) -> f64 {
    let top_dropped_at = |x: f64| {
        let hazard: f64 = dropped
            .iter()
            .map(|z| normal_density(x - z) / normal_tail(z - x))
            .sum();
        let below: f64 = dropped.iter().map(|z| normal_tail(z - x)).product();
        hazard * below * kept.iter().map(|z| normal_tail(x - z)).product::<f64>()
    };
    (-120..240)
        .map(|step| 0.1 * top_dropped_at(0.1 * f64::from(step)))
        .sum()
}

/// The chance that the first of these arms wins the rounds that are left.
fn wins(means: &[f64], rounds: &[Round]) -> f64 {
    let [round, later @ ..] = rounds else {
        return 1.0;
    };
    let survivors = later.first().map_or(1, |next| next.survivors);
    let sets = (1..1_usize << means.len())
        .step_by(2)
        .filter(|set| set.count_ones() as usize == survivors);
    sets.map(|set| {
        let pick = |set: usize, scale: f64| -> Vec<f64> {
            let arms = (0..means.len()).filter(|arm| set >> arm & 1 == 1);
            arms.map(|arm| scale * means[arm]).collect()
        };
        let scale = (round.pulls as f64).sqrt();
        keeps(&pick(set, scale), &pick(!set, scale)) * wins(&pick(set, 1.0), later)
    })
    .sum()
}

#[test]
fn exact_halving_errors_match_references() {
    let check = |means: &[f64], budget, error| {
        let schedule = SequentialHalving::new(budget)
            .without_leftovers()
            .schedule(means.len())
            .unwrap();
        assert_matches(1.0 - wins(means, schedule.rounds()), error);
    };
    check(&[1.0, 0.5, 0.0], 60, 0.08145649241644036);
    check(&[1.0, 0.75, 0.5, 0.0], 80, 0.23757964154055713);
    check(&[1.0, 0.75, 0.5, 0.0], 800, 0.006082958779043103);
    check(&[1.0, 0.75, 0.5, 0.25, 0.0], 500, 0.05108118905592539);
}
