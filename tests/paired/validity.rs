//! Wrong certificates of a paired race, on tables that are built to mislead it.

use crate::support::{assert_rate_at_least, assert_rate_at_most, significantly_above};
use crate::tables::Table;
use bestarm::prelude::*;

const DELTA: f64 = 0.2;
const RUNS: u64 = 2_000;

fn errors(table: &Table, epsilon: f64, certify: impl Fn(u64) -> usize) -> u64 {
    let is_bad: Vec<bool> = (0..table.arms())
        .map(|arm| table.gap(arm) > epsilon)
        .collect();
    assert!(is_bad.contains(&true));
    (0..RUNS).filter(|&seed| is_bad[certify(seed)]).count() as u64
}

fn racing_errors(table: &Table, delta: f64, epsilon: f64) -> u64 {
    let racing = PairedRacing::new(delta).epsilon(epsilon);
    errors(table, epsilon, |seed| {
        table.run(racing, seed).certified().unwrap()
    })
}

/// Arm 0 trails on most examples and wins a few outright. The others end just over `gap` behind.
fn late_bloomer(arms: usize, gap: f64) -> Table {
    let (examples, share) = (400, 0.05);
    let usual = (share - gap) / (1.0 - share) - 1e-6;
    Table::new(arms, examples, |arm, example| match (arm, example % 20) {
        (0, 0) => 1.0,
        (0, _) | (_, 0) => 0.0,
        _ => usual,
    })
}

/// Each arm is a noisy coin, and all but arm 0 end one success more than `gap` behind it.
fn coins(arms: usize, gap: f64) -> Table {
    let mut rng = crate::support::rng(1);
    let behind = (gap * 200.0) as usize + 1;
    let mut table = Table::new(arms, 200, |arm, example| {
        f64::from(example + behind * arm.min(1) < 100)
    });
    for row in &mut table.0 {
        rand::seq::SliceRandom::shuffle(row.as_mut_slice(), &mut rng);
    }
    table
}

/// Each arm is a tenth of `epsilon` behind the one before, with a little noise.
fn staircase(arms: usize, epsilon: f64) -> Table {
    Table::new(arms, 400, |arm, example| {
        let noise = 0.2 * epsilon * f64::from((example + arm) % 4 == 0);
        0.5 - 0.1 * epsilon * arm as f64 + noise
    })
}

#[test]
fn near_ties_and_barely_bad_arms_are_rarely_certified() {
    for (arms, epsilon) in [(2, 0.0), (2, 0.02), (8, 0.0), (8, 0.02)] {
        let table = late_bloomer(arms, epsilon);
        assert_rate_at_most(racing_errors(&table, DELTA, epsilon), RUNS, DELTA);
    }
    for (arms, epsilon) in [(2, 0.0), (2, 0.1), (20, 0.0), (20, 0.1)] {
        let table = coins(arms, epsilon);
        assert_rate_at_most(racing_errors(&table, DELTA, epsilon), RUNS, DELTA);
    }
    assert_rate_at_most(racing_errors(&late_bloomer(2, 0.0), 0.02, 0.0), RUNS, 0.02);
}

#[test]
fn the_rule_has_little_to_spare() {
    let table = late_bloomer(2, 0.0);
    assert_rate_at_least(racing_errors(&table, DELTA, 0.0), RUNS, 0.7 * DELTA);
    let lax = racing_errors(&table, 2.0 * DELTA, 0.0);
    assert!(significantly_above(lax, RUNS, DELTA), "{lax}");
}

#[test]
fn tolerances_do_not_add_up() {
    let (epsilon, arms) = (0.1, 16);
    let table = staircase(arms, epsilon);
    assert_rate_at_most(racing_errors(&table, DELTA, epsilon), RUNS, DELTA);

    // The broken rule lets any survivor drop an arm that it matches to within epsilon.
    let knockout = |seed: u64| -> usize {
        (1..arms).fold(0, |holder, next| {
            let pair = Table(vec![table.0[holder].clone(), table.0[next].clone()]);
            let racing = PairedRacing::new(DELTA).epsilon(epsilon);
            [holder, next][pair.run(racing, seed * 100 + next as u64).best()]
        })
    };
    let wrong = errors(&table, epsilon, knockout);
    assert!(significantly_above(wrong, RUNS, DELTA), "{wrong}");
}
