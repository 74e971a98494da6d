//! The index policies pull exactly what their published indices say.

use crate::support::{assert_rate, rng};
use bestarm::prelude::*;
use rand::RngExt;

const ARMS: usize = 7;
const BUDGET: u64 = 900;

/// Whether every pull after the first of each arm maximises `mean + bonus(pulls)`.
fn follows(algorithm: impl Algorithm, bonus: impl Fn(f64) -> f64) -> bool {
    let (mut noise, mut totals, mut follows) = (rng(1), [(0.0, 0.0); ARMS], true);
    let evaluate = |arm: usize| -> f64 {
        let index = |&(sum, pulls): &(f64, f64)| {
            if pulls == 0.0 {
                f64::MAX
            } else {
                sum / pulls + bonus(pulls)
            }
        };
        follows &= totals
            .iter()
            .all(|other| index(other) <= index(&totals[arm]) + 1e-12);
        let reward = 0.1 * arm as f64 + 4.0 * noise.random::<f64>();
        totals[arm] = (totals[arm].0 + reward, totals[arm].1 + 1.0);
        reward
    };
    algorithm
        .run(&mut from_fn(ARMS, evaluate).subgaussian(2.0), &mut rng(2))
        .unwrap();
    follows
}

#[test]
fn ucb_e_follows_its_index() {
    let exploration = 25.0 / 36.0 * (BUDGET - ARMS as u64) as f64 / 80.0;
    assert!(follows(UcbE::new(BUDGET, 80.0), |pulls| (exploration
        / pulls)
        .sqrt()));
    assert!(!follows(UcbE::new(BUDGET, 90.0), |pulls| (exploration
        / pulls)
        .sqrt()));
}

#[test]
fn moss_follows_its_index() {
    let bonus = |pulls: f64| {
        2.0 * (4.0 / pulls * (BUDGET as f64 / (ARMS as f64 * pulls)).max(1.0).ln()).sqrt()
    };
    assert!(follows(Moss::new(BUDGET), bonus));
    assert!(!follows(Moss::new(2 * BUDGET), bonus));
}

#[test]
fn moss_recommends_in_proportion_to_pulls() {
    let (mut arms, mut rng) = (from_fn(2, |arm| arm == 1).binary(), rng(3));
    let share = Moss::new(12).run(&mut arms, &mut rng).unwrap().counts()[0] as f64 / 12.0;
    let picks = (0..20_000).filter(|_| Moss::new(12).run(&mut arms, &mut rng).unwrap().best() == 0);
    assert_rate(picks.count() as u64, 20_000, share);
}
