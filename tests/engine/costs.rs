//! Costs steer the pulls and bind the limit under every kind of evidence.

use crate::harness::*;
use bestarm::prelude::*;

fn problems(arms: usize) -> [Problem; 6] {
    let plain = Problem::bounded(arms, 0.0, 1.0);
    let table = plain.shared_examples(20_000);
    [
        plain,
        plain.stationary(),
        plain.quantile(0.5),
        table,
        table.repeatable(),
        table.fresh_examples(),
    ]
}

/// Uniform over a half of the range, which is `higher` by so much.
fn score(ticket: Ticket, higher: f64) -> f64 {
    let example = ticket.example().map_or(ticket.number(), |it| it as u64);
    let mut rng = crate::support::rng(8 * example + ticket.arm() as u64);
    higher + rand::RngExt::random_range(&mut rng, 0.0..0.5)
}

fn bill(outcome: &Outcome, costs: &[f64]) -> f64 {
    let counts = outcome.counts().into_iter().zip(costs);
    counts.map(|(pulls, cost)| pulls as f64 * cost).sum()
}

#[test]
fn a_limit_is_in_money_and_the_table_shows_what_was_spent() {
    let costs = [1.0, 0.25, 5.0];
    for problem in problems(3) {
        for door in [
            with_budget(900).costs(costs).boxed(),
            with_confidence(SURE).max_pulls(900).costs(costs).boxed(),
        ] {
            let outcome = play(door, problem, 1, |it, _| score(it, 0.0));
            let spent = bill(&outcome, &costs);
            assert!((895.0..=900.0).contains(&spent), "{problem:?}: {spent}");
            assert_eq!(outcome.spent(), Some(spent));
            assert_says(&outcome, &["spent", "that cost"]);
        }
    }
}

#[test]
fn a_dear_arm_gets_fewer_pulls() {
    let costs = [1.0, 1.0, 1.0, 25.0];
    let mut ignored = Vec::new();
    for problem in problems(4) {
        // The arms all tie, so only their costs tell them apart.
        let share = |door: &dyn Fn([f64; 4], u64) -> Outcome, costs: [f64; 4]| -> f64 {
            let runs = Vec::from_iter((0..6).map(|seed| door(costs, seed)));
            let dear: u64 = runs.iter().map(|it| it.counts()[3]).sum();
            dear as f64 / runs.iter().map(Outcome::pulls).sum::<u64>() as f64
        };
        let budget = |costs: [f64; 4], seed: u64| {
            let door = with_budget(200 * costs.iter().sum::<f64>() as u64).costs(costs);
            play(door, problem, seed, |it, _| score(it, 0.0))
        };
        let (dear, even) = (share(&budget, costs), share(&budget, [1.0; 4]));
        if dear > 0.8 * even {
            ignored.push((problem, dear, even));
        }
    }
    assert!(ignored.is_empty(), "{ignored:#?}");
}

#[test]
fn an_arm_joins_with_a_cost_of_its_own() {
    let costs = [1.0, 2.0, 7.0];
    let reward = |it: Ticket| score(it, 0.2 * it.arm() as f64);
    for problem in problems(2) {
        for door in [
            with_budget(400).costs([1.0, 2.0]).boxed(),
            with_confidence(SURE).costs([1.0, 2.0]).boxed(),
        ] {
            let mut study = Study::new(door, problem, 1).unwrap();
            assert_eq!(finish(&mut study, reward).best(), 1);
            assert_refused(study.add_arms(1), &["add_priced_arms"]);
            assert_refused(study.add_priced_arms(&[7.0], &[1.0]), &["price"]);
            assert_eq!(study.add_priced_arms(&[7.0], &[]).unwrap(), 2..3);
            study.extend(800).unwrap();
            let outcome = finish(&mut study, reward);
            assert_eq!(outcome.best(), 2, "{outcome}");
            assert_eq!(outcome.spent(), Some(bill(&outcome, &costs)));
        }
    }
}
