//! Studies on shared examples that grow, pause, lose arms and start from earlier scores.

use crate::questions::asking;
use crate::support::{assert_rate_at_most, cases, rng, significantly_above};
use crate::tables::{Table, skills};
use bestarm::Question;
use bestarm::prelude::*;
use proptest::prelude::*;
use rand::RngExt;
use std::collections::BTreeSet;

const RUNS: u64 = 120;

fn first_arms(table: &Table, arms: usize) -> Problem {
    Problem::bounded(arms, 0.0, 1.0)
        .shared_examples(table.examples())
        .repeatable()
}

/// Makes random calls of every kind, passes the study through `between` after some, and finishes.
fn churn<A: Algorithm>(
    algorithm: A,
    table: &Table,
    is_fresh: bool,
    seed: u64,
    between: impl Fn(Study<A>) -> Study<A>,
) -> Outcome {
    let (mut rng, mut flying, mut paid) = (rng(seed), Vec::<Ticket>::new(), BTreeSet::new());
    let problem = first_arms(table, 3);
    let problem = if is_fresh {
        problem.fresh_examples().blind_earlier_scores()
    } else {
        problem
    };
    let mut study = Study::new(algorithm, problem, seed).unwrap();
    for arm in 0..3 {
        let share = [0.0, 0.0, 0.3, 1.0][rng.random_range(0..4)];
        paid.extend(
            (0..table.examples())
                .filter(|_| rng.random_bool(share))
                .map(|at| (arm, at)),
        );
    }
    let earlier = paid.iter().map(|&(arm, at)| (arm, at, table.0[arm][at]));
    study.start_from_scores(earlier).unwrap();
    let mut tell = |study: &mut Study<A>, ticket: Ticket| {
        assert!(paid.insert((ticket.arm(), ticket.example().unwrap())));
        study.tell(ticket, table.score(ticket)).unwrap();
    };
    for _ in 0..150 {
        let arms = study.problem().arms();
        let arm = rng.random_range(0..arms);
        // A change may be refused, and must then leave the study as it was.
        match rng.random_range(0..60) {
            0 => drop(study.retire(arm)),
            1 | 2 => drop(study.pause(arm)),
            3..=8 => drop(study.resume(arm)),
            9 | 10 if arms < table.arms() => _ = study.add_arms(1).unwrap(),
            11 | 12 => study.extend(rng.random_range(1..100)).unwrap(),
            13..=18 => study = between(study),
            _ => flying.extend(study.ask_many(rng.random_range(1..12))),
        }
        for _ in 0..rng.random_range(0..12).min(flying.len()) {
            let ticket = flying.swap_remove(rng.random_range(0..flying.len()));
            let fails = study.is_paused(ticket.arm()) || rng.random_bool(0.05);
            if fails && !study.is_retired(ticket.arm()) {
                study.retry(ticket).unwrap();
            } else {
                tell(&mut study, ticket);
            }
        }
    }
    flying
        .into_iter()
        .for_each(|ticket| tell(&mut study, ticket));
    (0..study.problem().arms()).for_each(|arm| drop(study.resume(arm)));
    study.extend(1_000_000).unwrap();
    while let Ask::Pull(ticket) = study.ask() {
        tell(&mut study, ticket);
    }
    assert!(study.is_done());
    study.outcome()
}

proptest! {
    #![proptest_config(cases(120))]

    #[test]
    fn any_changes_end_in_a_right_answer_and_pay_for_no_score_twice(
        examples in 1..300_usize, spread in 0.0..0.7, kind in 0..4_u8, is_fresh: bool,
        epsilon in prop_oneof![Just(0.0), 0.0..0.3], seed: u64,
    ) {
        let mut table = Table::graded(&skills(7, spread), examples, 0.3, seed);
        table.0.rotate_left(seed as usize % 7);
        let door = with_confidence(1e-6).epsilon(epsilon).max_pulls(100);
        let (door, top, question) = asking!(door, kind, 3);
        let outcome = churn(door, &table, is_fresh, seed, |study| study);
        prop_assert!(outcome.is_certified() || is_fresh);
        prop_assert!(!outcome.is_certified() || table.is_right(&outcome, top, question, epsilon));

        let (door, ..) = asking!(with_budget(100), kind, 3);
        let outcome = churn(door, &table, is_fresh, seed, |study| study);
        prop_assert!(is_fresh || table.is_right(&outcome, top, question, 0.0));
    }
}

#[cfg(feature = "serde")]
proptest! {
    #![proptest_config(cases(20))]

    #[test]
    fn saving_between_changes_changes_nothing(
        examples in 1..240_usize, kind in 0..4_u8, is_fresh: bool, seed: u64,
    ) {
        let table = Table::graded(&skills(6, 0.4), examples, 0.3, seed);
        let (door, ..) = asking!(with_confidence(0.1).epsilon(0.05).max_pulls(100), kind, 3);
        let saved = churn(door, &table, is_fresh, seed, crate::live::reloaded);
        prop_assert_eq!(saved, churn(door, &table, is_fresh, seed, |study| study));

        let (door, ..) = asking!(with_budget(100), kind, 3);
        let saved = churn(door, &table, is_fresh, seed, crate::live::reloaded);
        prop_assert_eq!(saved, churn(door, &table, is_fresh, seed, |study| study));
    }
}

/// Two arms that pass 70% and 50% of the examples, and a third that passes `seen` and 30% of the rest.
fn with_a_cheat(examples: usize, seen: &BTreeSet<usize>) -> Table {
    Table::new(3, examples, |arm, at| {
        f64::from(at * [1, 3, 7][arm] % 10 < [7, 5, 3][arm] || (arm == 2 && seen.contains(&at)))
    })
}

#[test]
fn an_arm_written_to_pass_the_examples_seen_gains_nothing() {
    let (mut joined, mut rerun) = (0, 0);
    for seed in 0..RUNS {
        let (honest, mut seen) = (with_a_cheat(1_000, &BTreeSet::new()), BTreeSet::new());
        let door = with_confidence(0.1);
        let mut study = Study::new(door, first_arms(&honest, 2), seed).unwrap();
        while let Ask::Pull(ticket) = study.ask() {
            seen.extend(ticket.example());
            study.tell(ticket, honest.score(ticket)).unwrap();
        }
        let table = with_a_cheat(1_000, &seen);
        study.add_arms(1).unwrap();
        table.finish(&mut study);
        joined += u64::from(table.gap(study.outcome().certified().unwrap()) > 0.0);

        // The broken way is to start again on the same order.
        let mut study = Study::new(door, table.problem(), seed).unwrap();
        table.finish(&mut study);
        rerun += u64::from(table.gap(study.outcome().best()) > 0.0);
    }
    assert_rate_at_most(joined, RUNS, 0.1);
    assert!(significantly_above(rerun, RUNS, 0.1), "{rerun}");
}

#[test]
fn arms_may_join_until_the_result_pleases() {
    // Each newcomer leads on nearly every example, and ends a hair behind arm 0.
    for examples in [80, 160] {
        let table = Table::new(7, examples, |arm, at| match arm {
            0 => f64::from(at % 10 == 0),
            _ => 0.1 - 1e-6,
        });
        let door = with_confidence(0.2);
        let (mut joined, mut restarted) = (0, 0);
        for seed in 0..RUNS {
            let mut study = Study::new(door, first_arms(&table, 2), seed).unwrap();
            table.finish(&mut study);
            while study.outcome().best() == 0 && study.problem().arms() < table.arms() {
                study.add_arms(1).unwrap();
                table.finish(&mut study);
            }
            joined += u64::from(study.outcome().certified() != Some(0));

            // The broken way gives each newcomer a study of its own.
            let pair = Table(table.0[..2].to_vec());
            restarted += u64::from((0..6).any(|turn| pair.run(door, 6 * seed + turn).best() != 0));
        }
        assert_rate_at_most(joined, RUNS, 0.2);
        assert!(significantly_above(restarted, RUNS, 0.2), "{restarted}");
    }
}

#[test]
fn earlier_scores_save_pulls_and_cannot_mislead() {
    for examples in [100, 400] {
        let table = Table::graded(&[0.7, 0.6, 0.3], examples, 0.5, 1);
        let run = |is_known: &dyn Fn(usize, usize) -> bool, seed: u64| -> (u64, usize) {
            let mut study = Study::new(with_confidence(0.1), table.problem(), seed).unwrap();
            let cells = (0..3).flat_map(|arm| (0..examples).map(move |at| (arm, at)));
            let known = cells.filter(|&(arm, at)| is_known(arm, at));
            study
                .start_from_scores(known.map(|(arm, at)| (arm, at, table.0[arm][at])))
                .unwrap();
            (
                table.finish(&mut study),
                study.outcome().certified().unwrap(),
            )
        };
        // The best arm's failures, and the others' successes.
        let slanted = |arm: usize, at: usize| (arm == 0) == (table.0[arm][at] == 0.0);
        let wrong = (0..RUNS).filter(|&seed| run(&slanted, seed).1 != 0).count();
        assert_rate_at_most(wrong as u64, RUNS, 0.1);

        let cost = |known: &dyn Fn(usize, usize) -> bool| {
            (0..20).map(|seed| run(known, seed).0).sum::<u64>()
        };
        assert!(3 * cost(&|_, at| at % 2 == 0) < 2 * cost(&|_, _| false));
        assert_eq!(run(&|_, _| true, 1), (0, 0));
    }
}

#[test]
fn retiring_each_winner_certifies_the_best_of_the_rest() {
    for examples in [160, 1_000] {
        let table = Table::graded(&[0.9, 0.7, 0.5, 0.3], examples, 0.3, 1);
        let mut study = Study::new(with_confidence(0.01), table.problem(), 1).unwrap();
        for best in 0..3 {
            table.finish(&mut study);
            let outcome = study.outcome();
            assert_eq!(outcome.certified(), Some(best));
            assert_eq!(outcome.guarantee().unwrap().delta, 0.01);
            study.retire(best).unwrap();
        }
        assert!(study.outcome().pulls() < 4 * examples as u64);
    }
}

#[test]
fn retiring_all_but_the_luckiest_and_unluckiest_does_not_mislead() {
    // The arms all but tie, so the two that are kept differ by luck alone.
    let mut table = Table::new(20, 60, |arm, at| {
        f64::from(at < 30) * (1.0 - 1e-6 * arm as f64)
    });
    (table.0.iter_mut()).for_each(|row| {
        let seed = row[0].to_bits();
        rand::seq::SliceRandom::shuffle(row.as_mut_slice(), &mut rng(seed));
    });
    for algorithm in [with_confidence(0.1).boxed(), PairedRacing::new(0.1).boxed()] {
        let is_wrong = |&seed: &u64| {
            let mut study = Study::new(&algorithm, table.problem(), seed).unwrap();
            table.score_some(&mut study, 300);
            study
                .retire_many(study.outcome().ranking()[1..19].to_vec())
                .unwrap();
            table.finish(&mut study);
            assert!(study.outcome().is_certified());
            !table.is_right(&study.outcome(), 1, Question::Best, 0.0)
        };
        assert_rate_at_most((0..RUNS).filter(is_wrong).count() as u64, RUNS, 0.1);
    }
}

#[test]
fn a_capped_race_goes_on_as_if_it_had_never_stopped() {
    let table = Table::graded(&skills(5, 0.3), 2_000, 0.5, 1);
    let racing = PairedRacing::new(0.05);
    let [mut capped, mut whole] =
        [racing.max_pulls(101), racing].map(|it| Study::new(it, table.problem(), 1).unwrap());
    assert_eq!(table.finish(&mut capped), 101);
    assert_eq!(capped.outcome().stop_reason(), StopReason::PullCap);
    capped.extend(100_000).unwrap();
    assert_eq!(101 + table.finish(&mut capped), table.finish(&mut whole));
    assert!(capped.outcome().is_certified());
}

#[test]
fn a_paused_leader_is_waited_for_and_nothing_is_wasted() {
    for examples in [160, 1_000] {
        let table = Table::graded(&[0.9, 0.8, 0.7, 0.3], examples, 0.1, 1);
        let mut study = Study::new(with_confidence(1e-6), table.problem(), 1).unwrap();
        table.score_some(&mut study, 100);
        study.pause(study.outcome().best()).unwrap();
        assert!(table.finish(&mut study) < 60 && !study.is_done());
        (0..4).for_each(|arm| drop(study.resume(arm)));
        table.finish(&mut study);
        assert_eq!(study.outcome().certified(), Some(0));
    }
}

#[test]
fn earlier_scores_prove_nothing_about_a_population() {
    // Arm 1 was written to pass the first half of the examples.
    let table = Table::new(2, 600, |arm, at| {
        f64::from((at < 300) == (arm == 1) || at % 10 == 0)
    });
    let problem = table.problem().fresh_examples().blind_earlier_scores();
    let mut study = Study::new(with_confidence(0.01), problem, 1).unwrap();
    study
        .start_from_scores((0..300).map(|at| (1, at, 1.0)))
        .unwrap();
    while let Ask::Pull(ticket) = study.ask() {
        assert!(ticket.example() >= Some(300));
        study.tell(ticket, table.score(ticket)).unwrap();
    }
    assert_eq!(study.outcome().certified(), Some(0));
}
