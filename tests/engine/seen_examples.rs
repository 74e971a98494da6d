//! Examples that were seen before a claim was made do not bias it.

use crate::harness::*;
use bestarm::Scope;
use bestarm::prelude::*;
use std::collections::HashSet;

const FRESH: fn() -> Problem = || Problem::binary(2).shared_examples(1_000).fresh_examples();

/// A draw from a population, which is another for each seed.
fn score(seed: u64, arm: usize, example: usize, rate: f64) -> bool {
    passes(4 * seed as usize + arm, example, rate)
}

#[test]
fn earlier_scores_on_fresh_examples_need_the_promise_that_they_were_picked_blind() {
    let failures = || {
        (0..1_000)
            .filter(|&at| !score(1, 0, at, 0.7))
            .map(|at| (0, at, false))
    };
    for algorithm in [
        with_confidence(0.05).boxed(),
        with_budget(500).boxed(),
        PairedRacing::new(0.05).boxed(),
    ] {
        let mut study = Study::new(&algorithm, FRESH(), 1).unwrap();
        assert_refused(
            study.start_from_scores(failures()),
            &["blind_earlier_scores"],
        );
        assert!(study.is_fresh());
    }
}

/// Arm 0 passes 70% and arm 1 75%, but arm 0 was written to pass its 400 earlier examples.
fn after_tuning(algorithm: impl Algorithm, seed: u64) -> Outcome {
    let mut study = Study::new(algorithm, FRESH().blind_earlier_scores(), seed).unwrap();
    study
        .start_from_scores((0..400).map(|at| (0, at, true)))
        .unwrap();
    finish(&mut study, |it| {
        let (arm, example) = (it.arm(), it.example().unwrap());
        (arm == 0 && example < 400) || score(seed, arm, example, [0.7, 0.75][arm])
    })
}

#[test]
fn an_arm_that_was_written_to_pass_its_earlier_examples_is_not_certified() {
    for algorithm in [
        with_confidence(0.05).boxed(),
        PairedRacing::new(0.05).boxed(),
    ] {
        assert_rare(15, 0.05, |seed| {
            after_tuning(&algorithm, seed).certified() == Some(0)
        });
    }
}

#[test]
fn nor_does_it_move_a_gap() {
    for algorithm in [with_budget(1_500).boxed(), with_confidence(0.05).boxed()] {
        assert_rare(15, 0.1, |seed| {
            !after_tuning(&algorithm, seed)
                .gap(1, 0, 0.05)
                .unwrap()
                .contains(0.05)
        });
    }
}

/// A worse arm joins after the verdict, and passes every example that has been seen.
fn with_a_memoriser(problem: Problem, seed: u64) -> (Outcome, [usize; 3]) {
    let rates = [0.7, 0.5, 0.6];
    let mut study = Study::new(with_confidence(0.01), problem, seed).unwrap();
    let mut seen = HashSet::new();
    finish(&mut study, |it| {
        seen.extend(it.example());
        score(seed, it.arm(), it.example().unwrap(), rates[it.arm()])
    });
    study.add_arms(1).unwrap();
    let cell = |arm: usize, at: usize| {
        (arm == 2 && seen.contains(&at)) || score(seed, arm, at, rates[arm])
    };
    let outcome = finish(&mut study, |it| cell(it.arm(), it.example().unwrap()));
    let examples = problem.examples().unwrap();
    (
        outcome,
        [0, 1, 2].map(|arm| (0..examples).filter(|&at| cell(arm, at)).count()),
    )
}

#[test]
fn a_newcomer_that_has_memorised_a_fixed_set_wins_only_a_claim_about_that_set() {
    let mut wins = 0;
    assert_rare(15, 0.02, |seed| {
        let (outcome, totals) = with_a_memoriser(Problem::binary(2).shared_examples(250), seed);
        assert_eq!(outcome.guarantee().unwrap().scope, Scope::TheseExamples);
        assert_says(&outcome, &["250 examples only"]);
        wins += u64::from(outcome.best() == 2);
        totals.iter().any(|&total| total > totals[outcome.best()])
    });
    assert!(wins > 0);
}

#[test]
fn on_fresh_examples_it_gains_nothing() {
    assert_rare(15, 0.01, |seed| {
        with_a_memoriser(FRESH(), seed).0.certified() == Some(2)
    });
}
