use bestarm::arm::Finite;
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

#[test]
fn every_question_has_a_lower_bound_under_its_estimate() {
    let planner = Planner::bernoulli(&[0.3, 0.7, 0.5, 0.54])
        .epsilon(0.05)
        .max_work(4_000);
    for planner in [
        planner.clone().top(3),
        planner.clone().better_than(0.5),
        planner.clone().better_than(0.5).minimize(),
        planner.clone().better_than_arm_by(2, -0.1),
        planner.better_than_arm(0).costs([2.0, 3.0, 2.0, 9.0]),
    ] {
        let plan = planner.pulls_for(0.05).unwrap();
        let estimate = plan.estimate.unwrap().mean;
        assert!(
            (estimate / 100.0..estimate).contains(&plan.lower_bound),
            "{planner:?}\n{plan}"
        );
    }
}

#[test]
fn the_bounds_for_a_bar_a_control_and_the_top_have_their_closed_forms() {
    // For these normal arms, a mean at a distance d takes this many pulls over d squared to rule out.
    let unit = 2.0 * 0.9 * 19_f64.ln();
    let planner = Planner::gaussian(&[0.0, 1.0, 3.0], 1.0).max_work(0);
    let bound = |planner: Planner| planner.pulls_for(0.05).unwrap().lower_bound / unit;
    crate::assert_matches(bound(planner.clone().better_than(2.0)), 0.25 + 1.0 + 1.0);
    crate::assert_matches(bound(planner.clone().better_than_arm(1)), 1.0 + 0.25 + 1.0);
    crate::assert_matches(bound(planner.clone().top(2)), 1.0 / 9.0 + 1.0 + 1.0);
    crate::assert_matches(bound(planner.minimize().top(2)), 1.0 / 9.0 + 0.25 + 0.25);
}

#[test]
fn a_budget_for_a_bar_is_in_the_unit_of_the_costs() {
    let (means, costs) = ([0.3, 0.6, 0.4], [10.0, 30.0, 20.0]);
    let planner = Planner::bernoulli(&means).better_than(0.5).costs(costs);
    let budget = planner
        .max_work(8_000)
        .budget_for(0.1)
        .unwrap()
        .estimate
        .unwrap()
        .mean;
    let errors = |factor: f64| {
        let door = with_budget((factor * budget) as u64)
            .better_than(0.5)
            .costs(costs);
        let results = MonteCarlo::new(3_000)
            .seed(1)
            .run(&door, &Bandit::bernoulli(&means).unwrap());
        results.unwrap().errors().hits()
    };
    assert!(support::significantly_above(errors(0.5), 3_000, 0.1));
    assert!(support::significantly_below(errors(2.0), 3_000, 0.1));
}

#[test]
fn observed_rewards_are_planned_by_the_measure_stated() {
    let arm = |usual: f64, rare: f64| {
        Finite::from_counts([(usual, 60), (usual + 2.0, 39), (rare, 1)]).unwrap()
    };
    let planner = Planner::replay(vec![arm(1.0, 900.0), arm(4.0, 600.0)]).max_work(5_000);
    // The means are equal, so only the other measures can be certified.
    assert!(planner.pulls_for(0.05).unwrap().estimate.is_none());
    for planner in [planner.clone().clipped(0.0, 10.0), planner.quantile(0.5)] {
        let plan = planner.pulls_for(0.05).unwrap();
        assert!(
            plan.estimate.unwrap().mean < 2_000.0 && plan.proven.is_none(),
            "{plan}"
        );
    }
}
