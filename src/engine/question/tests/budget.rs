//! What a family tells evidence that bounds each arm alone, and which budgets are possible.

use super::DELTA;
use crate::engine::error_budget::{Cohort, ErrorBudget, Union};
use approx::assert_relative_eq;

fn budget(delta: f64, cohorts: &[usize]) -> ErrorBudget {
    let cohort = |(&arms, grant)| Cohort { arms, grant };
    ErrorBudget {
        delta,
        cohorts: cohorts.iter().zip(0..).map(cohort).collect(),
        grants: 0,
    }
}

#[test]
fn a_family_counts_the_bounds_at_risk() {
    let (budget, claims, bars) = (budget(DELTA, &[7]), 4, 3);
    let each_arm = Union::EachArm {
        claims,
        bars,
        control: true,
    };
    // The table of "Arms apart" in `docs/proofs/shared-examples.md`.
    for (union, bounds, share) in [
        (Union::Against(2), (2, 5), 0.95),
        (each_arm, (24, 6), 0.95),
        (Union::Few { claims, bars }, (4, 6), 0.95),
        (Union::AnyPair, (7, 7), 0.0125),
    ] {
        let odds = budget.family(0.25, union).odds(0);
        assert_eq!((odds.others, odds.references), bounds);
        assert_relative_eq!(odds.log_delta.exp(), 0.25 * share * DELTA, epsilon = 1e-12);
    }
}

#[test]
fn no_grant_is_given_twice() {
    let mut budget = budget(DELTA, &[7]);
    assert!([0, budget.grant(), budget.grant()].is_sorted_by(|a, b| a < b));
}

#[test]
fn a_share_takes_the_place_of_the_first_grant() {
    let budget = budget(DELTA, &[7]);
    let odds = budget.family(1.0, Union::Against(1)).odds_on(0.3);
    for log_total in [odds.log_delta, 6.0_f64.ln() - odds.threshold] {
        assert_relative_eq!(log_total.exp(), 0.3 * DELTA, epsilon = 1e-12);
    }
}

#[test]
fn a_loaded_budget_has_a_delta_and_cohorts_that_grow_to_all_the_arms() {
    assert!(budget(DELTA, &[2, 5]).is_intact(5));
    assert!(!budget(0.0, &[2, 5]).is_intact(5));
    for cohorts in [&[][..], &[0, 5], &[2, 4], &[5, 5], &[6, 5]] {
        assert!(!budget(DELTA, cohorts).is_intact(5), "{cohorts:?}");
    }
}
