//! What a study keeps, and its limit.

use crate::algorithms::*;
use bestarm::prelude::*;
use std::collections::VecDeque;

#[test]
fn no_memory_is_allocated_for_a_pull() {
    for_every_algorithm(|case| {
        let mut study = case.start(1);
        let mut in_flight = VecDeque::with_capacity(8);
        // Equal rewards keep a fixed-confidence study going.
        let mut pull = |count: usize| {
            for _ in 0..count {
                match (in_flight.len() < 4).then(|| study.ask()) {
                    Some(Ask::Pull(ticket)) => in_flight.push_back(ticket),
                    _ => in_flight
                        .pop_front()
                        .into_iter()
                        .for_each(|ticket| study.tell(ticket, 1.0).unwrap()),
                }
            }
        };
        pull(100);
        let memory = allocation_counter::measure(|| pull(10_000));
        assert!(study.progress().told > 500);
        // A history of blocks, or a row of scores for each arm, grows by doubling.
        let keeps_record = case.is_door || case.shares_examples;
        let most = if keeps_record { 100 } else { 0 };
        assert!(memory.count_total <= most, "{}", memory.count_total);
    });
}

#[test]
fn at_the_limit_of_open_tickets_a_study_waits_and_loses_nothing() {
    let limit = MAX_OPEN_TICKETS as u64;
    let mut study = Study::new(UniformSampling::new(2 * limit), Problem::binary(2), 1).unwrap();
    let lost = ticket(study.ask());
    let memory = allocation_counter::measure(|| {
        while let Ask::Pull(ticket) = study.ask() {
            study.tell(ticket, true).unwrap();
        }
    });
    assert!(memory.bytes_current as u64 <= 32 * limit);
    assert_eq!(
        (study.ask(), study.progress().held_back),
        (Ask::Wait, limit - 1)
    );

    study.retry(lost).unwrap();
    assert_eq!(study.ask(), Ask::Pull(lost));
    study.tell(lost, true).unwrap();
    assert_eq!(
        (study.outcome().pulls(), ticket(study.ask()).number()),
        (limit, limit)
    );
}
