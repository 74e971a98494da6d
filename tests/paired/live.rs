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
    table.finish(&mut study);
    study.outcome()
}

proptest! {
    #![proptest_config(cases(20))]

    #[test]
    fn the_outcome_does_not_depend_on_the_order_of_results(
        arms in 2..12_usize, epsilon in prop_oneof![Just(0.0), 0.0..0.2], seed: u64,
    ) {
        let table = Table::graded(&skills(arms, 0.5), 150, 0.5, seed);
        let racing = PairedRacing::new(0.2).epsilon(epsilon);
        let door = with_confidence(0.2).epsilon(epsilon);
        let capped = [racing.max_pulls(100).boxed(), door.max_pulls(100).boxed()];
        let budgets = [PairedHalving::new(200).boxed(), with_budget(200).boxed()];
        for algorithm in [[racing.boxed(), door.boxed()], capped, budgets].into_iter().flatten() {
            let study = Study::new(&algorithm, table.problem(), seed).unwrap();
            let live = drive(study, &table, seed, usize::MAX, |study| study);
            let plain = one_by_one(&algorithm, &table, seed);
            prop_assert_eq!(live, plain);
        }
    }
}

#[cfg(feature = "serde")]
pub fn reloaded<T: serde::Serialize + serde::de::DeserializeOwned>(study: T) -> T {
    serde_json::from_str(&serde_json::to_string(&study).unwrap()).unwrap()
}

#[cfg(feature = "serde")]
proptest! {
    #![proptest_config(cases(20))]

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
fn a_first_ticket_that_is_answered_last_costs_nothing() {
    let table = Table::graded(&skills(8, 0.6), 500, 0.3, 1);
    let mut study = Study::new(with_confidence(0.05), table.problem(), 7).unwrap();
    let slow = study.ask_many(1)[0];
    assert_eq!(table.finish(&mut study), 7);
    study.tell(slow, table.score(slow)).unwrap();
    table.finish(&mut study);
    assert!(study.outcome().is_certified());
    assert_eq!(
        study.outcome(),
        one_by_one(with_confidence(0.05), &table, 7)
    );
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
