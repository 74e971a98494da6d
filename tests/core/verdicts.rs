//! A verdict claims what is proved, and no more.

use crate::support::rng;
use bestarm::prelude::*;
use bestarm::{Question, Scope};

const RATES: [f64; 3] = [0.5, 0.9, 0.1];

fn run(algorithm: impl Algorithm, mut instance: impl Instance) -> Outcome {
    algorithm.run(&mut instance, &mut rng(1)).unwrap()
}

fn coins() -> Bandit<bestarm::arm::Bernoulli> {
    Bandit::bernoulli(&RATES).unwrap()
}

/// The verdict, without its number of pulls.
fn said(outcome: &Outcome) -> String {
    let verdict = outcome.table().names(["A", "B", "C"]).verdict();
    verdict.replace(&format!(" after {} pulls", outcome.pulls()), "")
}

#[test]
fn a_verdict_says_whether_it_assumes_no_drift() {
    let door = with_confidence(0.05);
    assert_eq!(
        said(&run(door, coins())),
        "Certified: B is the best, or ties for it (delta = 0.05; about the run so far; allows drift that leaves the answer the same)."
    );
    for outcome in [
        run(door, coins().stationary()),
        run(Lucb::new(0.05), coins()),
    ] {
        assert_eq!(
            said(&outcome),
            "Certified: B is the best, or ties for it (delta = 0.05; assumes no drift)."
        );
        assert_eq!(outcome.guarantee().unwrap().scope, Scope::Stationary);
    }
}

#[test]
fn a_certified_set_names_no_winner() {
    for outcome in [
        run(Lucb::new(0.05).top(2), coins()),
        run(with_confidence(0.05).top(2), coins()),
        run(with_confidence(0.05).better_than(0.3), coins()),
        run(with_confidence(0.05).better_than(0.7), coins()),
    ] {
        assert!(outcome.is_certified() && outcome.certified().is_none());
        assert!(!said(&outcome).contains("best"), "{outcome}");
    }
}

#[test]
fn a_bar_is_worded_in_the_users_direction_and_none_is_an_answer() {
    let door = with_confidence(0.05).epsilon(0.1);
    let begins = |outcome: &Outcome, claim: &str| {
        assert!(
            said(outcome).starts_with(&format!("Certified: {claim} (")),
            "{outcome}"
        );
    };
    let slack = "and no other arm is by more than 0.1";
    let above = run(door.better_than(0.7), coins());
    begins(&above, &format!("B is better than 0.7, {slack}"));
    assert_eq!(
        above.guarantee().unwrap().question,
        Question::BetterThan { value: 0.7 }
    );
    let below = run(door.better_than_arm_by(0, 0.2), coins().minimize());
    begins(&below, &format!("C is better than A minus 0.2, {slack}"));

    let none = run(door.better_than_arm(1), coins());
    begins(&none, "no arm is better than B by more than 0.1");
    assert_eq!(
        (none.selected(), none.best(), none.certified()),
        (vec![], 1, None)
    );
    let guess = run(with_budget(300).better_than_arm(1), coins());
    assert_eq!(
        said(&guess),
        "Best guess: no arm is better than B (not certified)."
    );
}

#[test]
fn a_quantile_is_not_called_a_mean() {
    let latencies = from_fn(3, |arm| [31, 12, 40][arm]).quantile(0.5).minimize();
    let outcome = run(with_confidence(0.05), latencies);
    assert!(
        said(&outcome).starts_with("Certified: B is the best, or ties for it, by the median ("),
        "{outcome}"
    );
    assert!(
        outcome
            .to_string()
            .lines()
            .next()
            .unwrap()
            .contains("median")
    );
    assert_eq!(outcome.estimates(), [Some(31.0), Some(12.0), Some(40.0)]);
    assert!(outcome.intervals(0.05).unwrap()[1].contains(12.0));
}

#[test]
fn a_verdict_on_examples_says_which_examples() {
    let scores = |examples: usize| {
        from_examples(3, examples, |arm, example| {
            (example % 10) as f64 / 10.0 < RATES[arm]
        })
        .binary()
        .repeatable()
    };
    let exact = run(with_budget(1_000), scores(10));
    assert_eq!(
        said(&exact),
        "Exact: B is the best, or ties for it (about these scores on 10 examples only)."
    );
    assert!(exact.is_exact());
    let hurried = run(with_confidence(0.05), scores(9)).estimates();
    assert!(
        hurried
            .iter()
            .flatten()
            .all(|rate| (0.0..=1.0).contains(rate)),
        "{hurried:?}"
    );
    for outcome in [
        run(with_confidence(0.05), scores(900)),
        run(PairedRacing::new(0.05), scores(900)),
    ] {
        assert_eq!(
            said(&outcome),
            "Certified: B is the best, or ties for it (delta = 0.05; about these scores on 900 examples only)."
        );
    }
    let population = run(with_confidence(0.05), scores(900).fresh_examples());
    assert!(
        said(&population).contains("about the population"),
        "{population}"
    );
    assert!(!run(with_budget(1_000), scores(10).fresh_examples()).is_exact());
}

fn after_retiring<A: Algorithm>(algorithm: A, retired: &[usize], pulls: usize) -> Outcome {
    let mut study = Study::new(algorithm, Problem::binary(3), 1).unwrap();
    for ticket in study.ask_many(pulls) {
        study.tell(ticket, ticket.arm() == 1).unwrap();
    }
    study.retire_many(retired.iter().copied()).unwrap();
    study
        .driver()
        .run(|ticket| Ok::<_, String>(ticket.arm() == 0))
        .unwrap()
}

#[test]
fn retired_arms_are_marked_and_left_out_of_the_claim() {
    // The door keeps a part of its delta for retirements, and a published algorithm does not.
    let door = after_retiring(with_confidence(0.05), &[1], 3);
    for (outcome, delta) in [
        (door, 0.05),
        (after_retiring(Lucb::new(0.05), &[1], 3), 0.1),
    ] {
        let promise = outcome.guarantee().unwrap();
        assert_eq!((promise.retired, outcome.retired()), (1, vec![1]));
        assert_eq!(promise.delta, delta);
        assert!(
            said(&outcome)
                .starts_with("Certified: A is the best, or ties for it, leaving out 1 retired (")
        );
        assert!(
            outcome
                .to_string()
                .lines()
                .nth(3)
                .unwrap()
                .ends_with("retired")
        );
    }
    let alone = after_retiring(with_confidence(0.05), &[0, 1], 0);
    assert!(
        said(&alone).contains("C is all that is left, with 2 retired"),
        "{alone}"
    );
}

#[test]
fn a_refuted_model_names_the_fix() {
    let mut noise = rng(2);
    let revenue = |_: usize| f64::from(rand::RngExt::random_bool(&mut noise, 0.02)) * 500.0;
    let outcome = run(
        with_confidence(0.05).max_pulls(100_000),
        from_fn(3, revenue).gaussian(),
    );
    assert_eq!(outcome.stop_reason(), StopReason::ModelRefuted);
    assert!(said(&outcome).contains("not certified). Declare `.clipped(low, high)`"));
}
