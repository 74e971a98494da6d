//! Saved state that was altered, with its checksum made to match.

use crate::algorithms::*;
use crate::mutations::mutate_facts;
use crate::state::{altered, in_mid_run, replace};
use crate::support::cases as config;
use bestarm::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

/// Room to shuffle the longest block of any budget, and far less than a wild length would ask for.
const MEMORY_LIMIT: u64 = 16 << 20;

/// A study in mid-run, whose first outstanding arm may have been retired.
fn saved_after(study: Box<dyn AnyStudy>, pulls: usize, retires: bool) -> String {
    let (mut study, _) = in_mid_run(study, pulls);
    if let Some(oldest) = study.outstanding().first().filter(|_| retires) {
        let _ = study.retire(oldest.arm());
    }
    study.save()
}

/// Makes every kind of call. The problem may have changed, so errors are allowed.
fn exercise(study: &mut dyn AnyStudy) {
    let mut in_flight = study.outstanding();
    for round in 0..30 {
        for ticket in in_flight.into_iter().rev() {
            let _ = study.tell(ticket, reward(ticket));
        }
        if round == 20 {
            let _ = study.retire(study.outcome().best());
        }
        in_flight = study.ask_many(round);
    }
    let outcome = study.outcome();
    assert!(outcome.best() < outcome.problem().arms());
    assert!(
        outcome
            .means()
            .iter()
            .flatten()
            .all(|mean| mean.is_finite())
    );
    assert!(study.received().iter().all(|arm| arm.variance() >= 0.0));
    assert!(!outcome.to_string().is_empty() && !study.save().is_empty());
}

/// Loads mutants of the `saved` studies. Each is refused as damaged, or survives any use.
pub fn assert_mutants_are_harmless(
    loader: &dyn AnyStudy,
    saved: &[String],
    mutate: fn(&mut Vec<u8>, u64),
) {
    let rounds = std::env::var("BESTARM_MUTATIONS").map_or(120, |count| count.parse().unwrap());
    let accepted = std::cell::Cell::new(0);
    let seeds = prop::collection::vec(any::<u64>().no_shrink(), 1..3);
    let result = TestRunner::new(config(rounds)).run(&(0..saved.len(), seeds), |(which, seeds)| {
        let json = altered(&saved[which], |bytes| {
            seeds.iter().for_each(|&seed| mutate(bytes, seed))
        });
        let memory = allocation_counter::measure(|| match loader.load(&json) {
            Ok(mut study) => {
                accepted.set(accepted.get() + 1);
                exercise(&mut *study);
            }
            Err(error) => assert!(error.to_string().starts_with("the saved state is damaged")),
        });
        prop_assert!(
            memory.bytes_max < MEMORY_LIMIT,
            "{} bytes for {json}",
            memory.bytes_max
        );
        Ok(())
    });
    result.unwrap();
    assert!(
        (rounds / 50..rounds - rounds / 10).contains(&accepted.get()),
        "{accepted:?}"
    );
}

#[test]
fn mutated_state_is_refused_or_runs_without_panic_or_huge_allocation() {
    for_every_variant(|case| {
        let binary = Problem::binary(ARMS);
        let moments = [
            (binary, 0, false),
            (binary, 9, false),
            (binary, 30, true),
            (binary, 700, false),
            (binary, 5_000, false),
            (Problem::bounded(ARMS, -1.0, 3.0).minimize(), 30, false),
            (Problem::subgaussian(ARMS, 1.0), 30, false),
            (Problem::gaussian(ARMS), 60, false),
            (binary.stationary(), 60, true),
            (binary.quantile(0.5), 60, true),
            (binary.shared_examples(40), 60, true),
            (binary.shared_examples(40).fresh_examples(), 60, false),
        ];
        let save = |(problem, pulls, retires)| {
            Some(saved_after(case.start_on(problem, 1).ok()?, pulls, retires))
        };
        let saved: Vec<String> = moments.into_iter().filter_map(save).collect();
        assert_mutants_are_harmless(&*case.start(0), &saved, mutate_facts);
    });
}

#[test]
fn state_that_is_cut_short_or_extended_is_refused() {
    for_every_algorithm(|case| {
        let (study, _) = in_mid_run(case.start(1), 9);
        let saved = study.save();
        let mut length = 0;
        let extended = altered(&saved, |bytes| {
            length = bytes.len();
            bytes.push(0);
        });
        assert!(study.load(&extended).is_err());
        for kept in (0..length).step_by(41) {
            assert!(
                study
                    .load(&altered(&saved, |bytes| bytes.truncate(kept)))
                    .is_err()
            );
        }
    });
}

#[test]
fn rewards_and_totals_that_the_model_forbids_are_refused() {
    for_every_algorithm(|case| {
        // The first reward is counted and the third is held back.
        for (told, expected) in [
            (0, "no rewards could have these totals"),
            (2, "gave the reward 5.1"),
        ] {
            let mut study = case.start_on(Problem::bounded(ARMS, 0.0, 1.0), 1).unwrap();
            let (ticket, marker) = (study.ask_many(3)[told], 0.123_456_789_f64);
            study.tell(ticket, marker).unwrap();
            let json = altered(&study.save(), |bytes| {
                replace(bytes, &marker.to_be_bytes(), &5.1_f64.to_be_bytes());
            });
            let message = study.load(&json).err().unwrap().to_string();
            assert!(
                message.contains(expected) || message.contains("impossible"),
                "{message}"
            );
        }
    });
}

/// Every question and change of both doors, and the search on totals with many leaders.
#[test]
fn mutated_doors_are_refused_or_run() {
    fn check<A: Algorithm + Copy>(algorithm: A, problem: Problem)
    where
        Study<A>: AnyStudy + 'static,
    {
        let save = |pulls: usize| {
            let mut study = Study::new(algorithm, problem, 1).unwrap();
            for step in 0..pulls {
                let tickets = study.ask_many(1);
                settle(&mut study, tickets);
                if step == 50 {
                    // Not every search takes both.
                    let _ = (study.add_arms(1), study.pause(1));
                }
            }
            let tickets = study.ask_many(4);
            settle(&mut study, tickets.into_iter().skip(1).step_by(2));
            AnyStudy::save(&study)
        };
        let loader = Study::new(algorithm, problem, 1).unwrap();
        assert_mutants_are_harmless(&loader, &[9, 60, 300].map(save), mutate_facts);
    }
    let (binary, confident) = (Problem::binary(ARMS), bestarm::with_confidence(1e-6));
    let shared = binary.shared_examples(200);
    for (algorithm, problem) in [
        (confident, binary),
        (confident.epsilon(0.1), binary),
        (confident.better_than(0.3), binary),
        (confident.better_than_arm(0), Problem::gaussian(ARMS)),
        (confident.top(2), binary.stationary()),
        (confident.top(33), Problem::binary(40).stationary()),
        (confident.top(2), shared),
        (confident.better_than(0.3), shared),
        (confident.better_than_arm(0), binary.quantile(0.8)),
    ] {
        check(algorithm, problem);
    }
    let budget = bestarm::with_budget(900);
    for (algorithm, problem) in [
        (budget.top(2), binary),
        (budget.better_than_arm(0).least_share(0.1), binary),
        (budget.better_than(0.3), shared),
        (budget.top(2), binary.quantile(0.8)),
    ] {
        check(algorithm, problem);
    }
}
