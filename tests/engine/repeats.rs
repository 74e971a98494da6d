//! Scores on shared examples may be random, and a run finds that out.

use crate::harness::*;
use crate::support::{assert_rate, rng};
use bestarm::Scope;
use bestarm::algorithm::AnyAlgorithm;
use bestarm::prelude::*;
use rand::RngExt;
use std::collections::HashSet;

fn certifiers(delta: f64, epsilon: f64) -> [AnyAlgorithm; 2] {
    [
        with_confidence(delta).epsilon(epsilon).boxed(),
        PairedRacing::new(delta).epsilon(epsilon).boxed(),
    ]
}

fn table(arms: usize, examples: usize) -> Problem {
    Problem::binary(arms).shared_examples(examples)
}

fn scope(outcome: &Outcome) -> Option<Scope> {
    outcome.guarantee().map(|it| it.scope)
}

/// The share of cells that could differ on a rerun, if the verdict bounds it.
fn stated_share(outcome: &Outcome) -> Option<f64> {
    let verdict = outcome.table().verdict().to_string();
    let (percent, _) = verdict.split_once("at most ")?.1.split_once('%')?;
    Some(percent.parse::<f64>().unwrap() / 100.0)
}

#[test]
fn sampled_answers_are_judged_by_their_expected_scores() {
    let rates = [0.7, 0.675, 0.675];
    for (examples, runs) in [(1_000, 8), (200, 16)] {
        for algorithm in certifiers(0.001, 0.02) {
            let mut certified = 0;
            assert_rare(runs, 0.002, |seed| {
                let outcome = play(&algorithm, table(3, examples), seed, |it, rng| {
                    rng.random_bool(rates[it.arm()])
                });
                assert!(!outcome.is_exact(), "{outcome}");
                assert!(scope(&outcome).is_none_or(|it| it == Scope::ExpectedScores));
                certified += u64::from(outcome.is_certified());
                outcome.certified().is_some_and(|arm| arm != 0)
            });
            assert!(examples < 1_000 || certified > runs / 2, "{certified}");
        }
    }
}

#[test]
fn a_budget_that_covers_a_random_table_does_not_call_it_exact() {
    for budget in [640, 2_000] {
        let outcome = play(with_budget(budget), table(3, 200), 1, |_, rng| {
            rng.random_bool(0.7)
        });
        assert!(!outcome.is_exact(), "{outcome}");
        assert_eq!(outcome.pulls(), budget);
    }
}

/// Checks runs on two arms whose expected scores are a hair apart, and of whose cells the share
/// `differing` gives another score on a rerun.
#[track_caller]
fn assert_rare_variation_is_owned_up_to(differing: f64, chance: impl Fn(usize) -> f64) {
    let (delta, runs) = (0.05, 50);
    for examples in [60, 500] {
        for algorithm in [
            with_confidence(delta).max_pulls(1_300).boxed(),
            PairedRacing::new(delta).max_pulls(1_300).boxed(),
        ] {
            let toss = |it: Ticket, rng: &mut Rng| rng.random_bool(chance(it.example().unwrap()));
            let outcomes = Vec::from_iter(
                (0..runs).map(|seed| play(&algorithm, table(2, examples), seed, toss)),
            );
            let is_of_table =
                |seed: u64| scope(&outcomes[seed as usize]) == Some(Scope::TheseExamples);
            assert_rare(runs, delta, |seed| {
                is_of_table(seed) && stated_share(&outcomes[seed as usize]).unwrap() < differing
            });
            assert_rare(runs, delta, |seed| {
                !is_of_table(seed) && outcomes[seed as usize].certified() == Some(1)
            });
            // One cell in 13 is scored again, and each may give the game away.
            if examples == 500 {
                assert_rare(runs, (1.0 - differing).powi(1_000 / 13), is_of_table);
            }
        }
    }
}

#[test]
fn a_pass_rate_of_97_percent_is_found_out_or_bounded() {
    assert_rare_variation_is_owned_up_to(2.0 * 0.97 * 0.03, |_| 0.97);
}

#[test]
fn a_coin_in_one_cell_of_twenty_is_found_out_or_bounded() {
    assert_rare_variation_is_owned_up_to(0.5 / 20.0, |example| match example % 20 {
        0 => 0.5,
        rest => f64::from(rest < 14),
    });
}

#[test]
fn the_check_is_cheap_and_a_promise_skips_it() {
    let rates = [0.7, 0.6, 0.5, 0.4];
    for examples in [150, 2_000] {
        for algorithm in certifiers(0.01, 0.0) {
            let run = |problem: Problem| {
                let mut cells = HashSet::new();
                let outcome = play(&algorithm, problem, 1, |it, _| {
                    cells.insert((it.arm(), it.example()));
                    passes(it.arm(), it.example().unwrap(), rates[it.arm()])
                });
                assert_eq!(scope(&outcome), Some(Scope::TheseExamples));
                (cells.len() as u64, outcome)
            };
            let (cells, promised) = run(table(4, examples).repeatable());
            assert_eq!((promised.pulls(), stated_share(&promised)), (cells, None));
            let (cells, checked) = run(table(4, examples));
            let repeats = checked.pulls() - cells;
            assert!(
                (12..=12 + cells / 13).contains(&repeats),
                "{repeats} for {cells}"
            );
            assert_says(&checked, &[&format!("{repeats} scored again")]);
        }
    }
}

#[test]
fn tied_arms_end_by_themselves_whether_scores_repeat_or_not() {
    for algorithm in certifiers(SURE, 0.0) {
        let outcome = play(&algorithm, table(2, 100), 1, |it, _| {
            (it.arm() + it.example().unwrap()) % 2
        });
        assert!(outcome.is_exact() && outcome.pulls() < 230, "{outcome}");
        assert_says(&outcome, &["or ties"]);

        let outcome = play(&algorithm, table(2, 100), 1, |_, rng| rng.random_bool(0.5));
        assert_eq!(outcome.stop_reason(), StopReason::PullCap);
        assert!((1_600..1_830).contains(&outcome.pulls()), "{outcome}");
    }
    let longer = with_confidence(SURE).max_pulls(3_000);
    let outcome = play(longer, table(2, 100), 1, |_, rng| rng.random_bool(0.5));
    assert_eq!(outcome.pulls(), 3_000);
}

#[test]
fn arms_meet_random_scores_side_by_side_in_random_order() {
    for algorithm in certifiers(SURE, 0.0) {
        let mut calls = Vec::new();
        play(algorithm, table(2, 100), 1, |it, rng| {
            calls.push((it.example(), it.arm()));
            rng.random_bool(0.5)
        });
        let rounds = calls[300..].chunk_by(|a, b| a.0 == b.0);
        let firsts = Vec::from_iter(
            rounds
                .filter(|it| it.len() == 2)
                .map(|it| (it[0].1, it[1].1)),
        );
        assert!(firsts.len() > 600 && firsts.iter().all(|(a, b)| a != b));
        let led_by_0 = firsts.iter().filter(|it| it.0 == 0).count();
        assert_rate(led_by_0 as u64, firsts.len() as u64, 0.5);
    }
}

#[test]
fn random_scores_on_fresh_examples_are_still_about_the_population() {
    let mut calls = Vec::new();
    let outcome = play(
        with_confidence(SURE),
        table(2, 3_000).fresh_examples(),
        1,
        |it, rng| {
            calls.push((it.arm(), it.example()));
            rng.random_bool([0.4, 0.7][it.arm()])
        },
    );
    assert_eq!(
        (outcome.certified(), scope(&outcome)),
        (Some(1), Some(Scope::Population))
    );
    let cells = HashSet::<_>::from_iter(&calls).len();
    assert!(calls.len() - cells < 12, "{cells} of {}", calls.len());
}

#[test]
fn halving_keeps_its_schedule_and_repeats_nothing() {
    let (halving, mut cells) = (PairedHalving::new(240), HashSet::new());
    let outcome = play(halving, table(8, 1_000), 1, |it, rng| {
        assert!(cells.insert((it.arm(), it.example())));
        rng.random_bool(0.5)
    });
    let mut counts = outcome.counts();
    counts.sort_unstable();
    assert_eq!(counts, [10, 10, 10, 10, 30, 30, 70, 70]);
}

#[test]
fn a_newcomer_with_random_scores_is_found_out_after_a_certificate() {
    for seed in 0..20 {
        let problem = Problem::bounded(2, 0.0, 1.0).shared_examples(2_000);
        let mut study = Study::new(with_confidence(0.05), problem, seed).unwrap();
        let mut noise = rng(!seed);
        let mut play = |study: &mut Study<_>| {
            while let Ask::Pull(ticket) = study.ask() {
                let score = match (ticket.arm(), ticket.example().unwrap()) {
                    (2, _) => noise.random_range(0.0..0.1),
                    (arm, example) => f64::from(example % 20 < 18 + arm),
                };
                study.tell(ticket, score).unwrap();
            }
            study.outcome().guarantee().unwrap().scope
        };
        assert_eq!(play(&mut study), Scope::TheseExamples);
        study.add_arms(1).unwrap();
        assert_eq!(play(&mut study), Scope::ExpectedScores);
    }
}
