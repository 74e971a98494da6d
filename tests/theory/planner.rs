use bestarm::prelude::*;
use bestarm::simulation::{MAX_PLANNED_ARMS, MonteCarlo, Planner};

use crate::{FOUR_COINS, assert_refused, support};

#[test]
fn the_planned_budget_gives_the_error_asked_for() {
    let means = [0.021, 0.020, 0.012, 0.005];
    let plan = Planner::bernoulli(&means)
        .epsilon(0.002)
        .max_work(60_000)
        .budget_for(0.1)
        .unwrap();
    let (estimate, coins) = (plan.estimate.unwrap(), Bandit::bernoulli(&means).unwrap());
    assert!(plan.lower_bound < estimate.mean && estimate.mean < plan.proven.unwrap().pulls as f64);
    assert!(estimate.standard_error < 0.05 * estimate.mean);
    let errors = |factor: f64| {
        let algorithm = with_budget((factor * estimate.mean) as u64);
        MonteCarlo::new(20_000)
            .seed(1)
            .epsilon(0.002)
            .run(&algorithm, &coins)
            .unwrap()
            .errors()
            .hits()
    };
    assert!(support::significantly_above(errors(0.7), 20_000, 0.1));
    assert!(support::significantly_below(errors(1.4), 20_000, 0.1));
}

#[test]
fn two_normal_arms_have_a_plan_in_closed_form() {
    let plan = Planner::gaussian(&[0.0, 0.1], 2.0)
        .max_work(40_000)
        .budget_for(0.05)
        .unwrap();
    let (unit, estimate) = (4.0 * (2.0 / 0.1_f64).powi(2), plan.estimate.unwrap());
    crate::assert_matches(plan.lower_bound, -unit * 0.19_f64.ln());
    // Equal pulls are best here, and 1.645 is the normal quantile.
    assert!((estimate.mean - unit * 1.645 * 1.645).abs() < 5.0 * estimate.standard_error);
    assert_eq!(
        plan.proven.unwrap().pulls,
        2 * (unit * 20f64.ln()).ceil() as u64
    );
}

#[test]
fn the_planned_pulls_are_those_of_a_certificate() {
    let coins = Bandit::bernoulli(&FOUR_COINS).unwrap();
    for epsilon in [0.0, 0.06] {
        let plan = Planner::bernoulli(&FOUR_COINS)
            .epsilon(epsilon)
            .max_work(50_000)
            .pulls_for(0.1)
            .unwrap();
        let algorithm = with_confidence(0.1).epsilon(epsilon);
        let measured = MonteCarlo::new(1_000)
            .seed(1)
            .run(&algorithm, &coins)
            .unwrap()
            .pulls();
        let estimate = plan.estimate.unwrap();
        assert!((estimate.mean - measured.mean).abs() < 6.0 * estimate.standard_error);
        assert!(
            plan.lower_bound < estimate.mean && estimate.mean < plan.proven.unwrap().pulls as f64
        );
    }
}

#[test]
fn plans_say_what_is_out_of_reach() {
    let rare = Planner::bernoulli(&FOUR_COINS).budget_for(1e-12).unwrap();
    assert!(rare.estimate.is_none() && rare.proven.is_some());
    assert!(rare.to_string().contains("more work than allowed"));
    let close = Planner::gaussian(&[1e-12, 0.0], 1.0);
    for plan in [
        close.budget_for(0.1).unwrap(),
        close.pulls_for(0.1).unwrap(),
    ] {
        assert!(plan.lower_bound > 1e24 && plan.estimate.is_none() && plan.proven.is_none());
    }
    let tied = Planner::bernoulli(&[0.5, 0.5]);
    assert_eq!(tied.budget_for(0.1).unwrap().estimate.unwrap().mean, 2.0);
    assert_refused(tied.pulls_for(0.1), "without a tolerance epsilon");
    assert_refused(
        Planner::bernoulli(&vec![0.5; MAX_PLANNED_ARMS + 1]).budget_for(0.1),
        "too many arms",
    );
}
