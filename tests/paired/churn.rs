//! Random sequences of changes to a study on shared examples.

use crate::answers::asking;
use crate::support::{cases, rng};
use crate::tables::{Table, first_arms, skills};
use bestarm::Question;
use bestarm::prelude::*;
use proptest::prelude::*;
use rand::RngExt;
use std::collections::BTreeSet;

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
