//! Taking an arm out in mid-study.

use crate::algorithms::*;
use bestarm::Error;
use bestarm::prelude::*;

#[test]
fn a_retired_arm_is_never_pulled_or_recommended_again() {
    for_every_algorithm(|case| {
        for (results_before, arm) in [(0, BEST), (3, 1), (20, BEST), (20, 0), (700, BEST)] {
            let mut study = case.start(2);
            for _ in 0..results_before {
                let tickets = study.ask_many(1);
                settle(&mut *study, tickets);
            }
            let in_flight = study.ask_many(7);
            if study.is_done() {
                continue;
            }
            study.retire(arm).unwrap();
            assert_ne!(study.outcome().best(), arm);
            let others = in_flight
                .iter()
                .copied()
                .filter(|ticket| ticket.arm() != arm);
            assert_eq!(study.outstanding(), others.collect::<Vec<_>>());
            let pulls_of_arm = study.received()[arm].count();

            let outcome = finish(&mut *study);
            assert_eq!(outcome.counts()[arm], pulls_of_arm);
            assert_eq!(outcome.ranking().last(), Some(&arm));
            assert_eq!(outcome.pulls(), study.progress().told);
            if arm != BEST {
                case.assert_found_best(&outcome);
            }
        }
    });
}

#[test]
fn all_arms_but_one_can_be_retired() {
    for_every_algorithm(|case| {
        for kept in 0..ARMS {
            let mut study = case.start(4);
            let tickets = study.ask_many(12);
            settle(&mut *study, tickets.into_iter().step_by(2));
            for arm in (0..ARMS).filter(|&arm| arm != kept) {
                study.retire(arm).unwrap();
            }
            assert!(matches!(
                study.retire(kept),
                Err(Error::ConditionNotMet { .. })
            ));
            assert_eq!(finish(&mut *study).best(), kept);
        }
    });
}

#[test]
fn retiring_releases_what_its_tickets_held_back_and_keeps_their_late_results() {
    let problem = Problem::bounded(3, 0.0, 9.0).minimize();
    let mut study = Study::new(bestarm::with_confidence(0.05), problem, 1).unwrap();
    let tickets = study.ask_many(12);
    let (broken, working): (Vec<Ticket>, Vec<Ticket>) = tickets
        .iter()
        .partition(|ticket| ticket.arm() == tickets[0].arm());
    let (arm, others) = (broken[0].arm(), working.len() as u64);
    study
        .tell_many(working.iter().map(|&ticket| (ticket, 1)))
        .unwrap();
    study.retry(broken[1]).unwrap();
    assert_eq!(study.outcome().pulls(), 0);

    study.retire(arm).unwrap();
    study.retire(arm).unwrap();
    assert!(study.is_retired(arm));
    assert_eq!(
        (study.outcome().pulls(), study.outstanding().count()),
        (others, 0)
    );
    study.retry(broken[0]).unwrap();
    assert_ne!(ticket(study.ask()).arm(), arm);

    study.tell(broken[1], 7).unwrap();
    assert!(matches!(
        study.tell(broken[1], 7),
        Err(Error::DuplicateTicket { .. })
    ));
    assert_eq!(
        (study.outcome().mean(arm), study.progress().told),
        (Some(7.0), others + 1)
    );
}

#[test]
fn the_certificate_goes_to_the_best_arm_that_remains() {
    let mut study = Study::new(bestarm::with_confidence(1e-4), Problem::binary(ARMS), 1).unwrap();
    let tickets = study.ask_many(20);
    settle(&mut study, tickets);
    study.retire(BEST).unwrap();
    assert_eq!(finish(&mut study).certified(), Some(0));
}

#[test]
fn only_the_front_doors_go_on_after_their_winner_is_retired() {
    for_every_algorithm(|case| {
        let mut study = case.start(1);
        assert!(matches!(study.retire(ARMS), Err(Error::UnknownArm { .. })));
        let outcome = finish(&mut *study);
        match study.retire(BEST) {
            Ok(()) => assert!(case.is_door && finish(&mut *study).best() != BEST),
            Err(error) => {
                assert!(!case.is_door && matches!(error, Error::StudyDone { .. }));
                assert_eq!(study.outcome(), outcome);
            }
        }
    });
}

#[test]
fn several_arms_are_retired_at_once() {
    for_every_algorithm(|case| {
        let mut study = case.start(2);
        for _ in 0..12 {
            let tickets = study.ask_many(1);
            settle(&mut *study, tickets);
        }
        study.ask_many(7);
        let before = study.dump();
        assert!(
            study.retire_many(&[0, ARMS]).is_err() && study.retire_many(&[0, 1, 2, 3, 4]).is_err()
        );
        assert_eq!(study.dump(), before);

        study.retire_many(&[3, 0, 3]).unwrap();
        assert!(
            study
                .outstanding()
                .iter()
                .all(|ticket| ![0, 3].contains(&ticket.arm()))
        );
        let counts = study
            .received()
            .iter()
            .map(Summary::count)
            .collect::<Vec<_>>();
        let outcome = finish(&mut *study);
        case.assert_found_best(&outcome);
        for arm in [0, 3] {
            assert!(outcome.ranking()[ARMS - 2..].contains(&arm));
            assert_eq!(outcome.counts()[arm], counts[arm]);
        }
    });
}

#[test]
fn retiring_several_arms_leaves_the_top_k() {
    let mut study = Study::new(with_confidence(0.1).top(3), Problem::binary(5), 1).unwrap();
    assert!(study.retire_many([4, 1, 0]).is_err());
    let mut top = study.outcome().selected();
    top.sort_unstable();
    assert!(study.is_done() && !study.is_retired(0) && top == [0, 2, 3]);
}
