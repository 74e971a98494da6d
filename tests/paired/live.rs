//! Paired algorithms in a study: parallel, retried, retired and resumed.

use crate::support::{cases, rng};
use crate::tables::{Table, skills};
use bestarm::prelude::*;
use proptest::prelude::*;
use rand::RngExt;
use std::collections::BTreeSet;

/// Asks, tells and retries at random, and passes the study through `between` after each step.
/// Arm 0 is retired at step `retirement`.
fn drive<A: Algorithm>(
    mut study: Study<A>,
    table: &Table,
    seed: u64,
    retirement: usize,
    between: impl Fn(Study<A>) -> Study<A>,
) -> Outcome {
    let (mut rng, mut flying, mut paid) = (rng(seed), Vec::new(), BTreeSet::new());
    for step in 0.. {
        if step == retirement && !study.is_done() {
            study.retire(0).unwrap();
        }
        let asked = study.ask_many(rng.random_range(1..8));
        assert!(step < retirement || asked.iter().all(|ticket| ticket.arm() > 0));
        flying.extend(asked);
        if flying.is_empty() {
            break;
        }
        for _ in 0..rng.random_range(1..8).min(flying.len()) {
            let ticket = flying.swap_remove(rng.random_range(0..flying.len()));
            if rng.random_bool(0.1) && !study.is_retired(ticket.arm()) {
                study.retry(ticket).unwrap();
            } else {
                assert!(paid.insert((ticket.arm(), ticket.example())));
                study.tell(ticket, table.score(ticket)).unwrap();
            }
        }
        study = between(study);
    }
    assert!(study.is_done());
    study.outcome()
}

fn one_by_one(algorithm: impl Algorithm, table: &Table, seed: u64) -> Outcome {
    let mut study = Study::new(algorithm, table.problem(), seed).unwrap();
    while let Ask::Pull(ticket) = study.ask() {
        study.tell(ticket, table.score(ticket)).unwrap();
    }
    study.outcome()
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn the_verdict_does_not_depend_on_the_order_of_results(
        arms in 2..12_usize, epsilon in prop_oneof![Just(0.0), 0.0..0.2], seed: u64,
    ) {
        let table = Table::graded(&skills(arms, 0.5), 150, 0.5, seed);
        let racing = PairedRacing::new(0.2).epsilon(epsilon);
        for algorithm in [racing.boxed(), PairedHalving::new(200).boxed()] {
            let study = Study::new(&algorithm, table.problem(), seed).unwrap();
            let live = drive(study, &table, seed, usize::MAX, |study| study);
            let plain = one_by_one(&algorithm, &table, seed);
            prop_assert_eq!((live.best(), live.guarantee()), (plain.best(), plain.guarantee()));
        }
    }
}

#[cfg(feature = "serde")]
fn reloaded<T: serde::Serialize + serde::de::DeserializeOwned>(study: T) -> T {
    serde_json::from_str(&serde_json::to_string(&study).unwrap()).unwrap()
}

#[cfg(feature = "serde")]
proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn saving_after_every_step_changes_nothing(
        arms in 2..7_usize, epsilon in prop_oneof![Just(0.0), 0.0..0.4], cap in 7..400_u64,
        retirement in 0..60_usize, seed: u64,
    ) {
        let table = Table::graded(&skills(arms, 0.5), 50, 0.5, seed);
        let racing = PairedRacing::new(0.3).epsilon(epsilon).max_pulls(cap);
        let study = Study::new(racing, table.problem(), seed).unwrap();
        let saved = drive(reloaded(study.clone()), &table, seed, retirement, reloaded);
        prop_assert!(saved.pulls() <= cap);
        prop_assert_eq!(saved, drive(study, &table, seed, retirement, |study| study));

        let study = Study::new(PairedHalving::new(cap), table.problem(), seed).unwrap();
        let saved = drive(reloaded(study.clone()), &table, seed, retirement, reloaded);
        prop_assert!(saved.pulls() <= cap);
        prop_assert_eq!(saved, drive(study, &table, seed, retirement, |study| study));
    }
}

#[test]
fn workers_reach_the_verdict_of_one_thread() {
    let table = Table::graded(&skills(8, 0.4), 500, 0.3, 1);
    let racing = PairedRacing::new(0.05).epsilon(0.02);
    let mut study = Study::new(racing, table.problem(), 7).unwrap();
    let score = |ticket: Ticket| Ok::<f64, String>(table.score(ticket));
    let parallel = study.driver().run_parallel(4, score).unwrap();
    assert!(parallel.certified().is_some());
    assert_eq!(
        parallel.certified(),
        one_by_one(racing, &table, 7).certified()
    );
}

#[test]
fn retiring_a_contender_forfeits_the_certificate_once_it_has_raced() {
    let table = Table::new(4, 1_000, |arm, _| [0.9, 0.8, 0.7, 0.0][arm]);
    let after = |pulls: usize, retired: usize| -> (usize, StopReason) {
        let mut study = Study::new(PairedRacing::new(0.05), table.problem(), 1).unwrap();
        let mut told = 0;
        while let Ask::Pull(ticket) = study.ask() {
            study.tell(ticket, table.score(ticket)).unwrap();
            told += 1;
            if told == pulls {
                study.retire(retired).unwrap();
            }
        }
        (study.outcome().best(), study.outcome().stop_reason())
    };
    assert_eq!(after(3, 0), (1, StopReason::Certified));
    assert_eq!(after(3, 3), (0, StopReason::Certified));
    assert_eq!(after(9, 0), (1, StopReason::Completed));
    assert_eq!(after(60, 3), (0, StopReason::Certified));
}
