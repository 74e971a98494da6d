//! Asking, telling and retrying.

use crate::algorithms::*;
use bestarm::Error;
use bestarm::prelude::*;

#[test]
fn every_algorithm_finds_the_best_arm_and_counts_every_result() {
    for_every_algorithm(|case| {
        let mut study = case.start(3);
        let outcome = finish(&mut *study);
        case.assert_found_best(&outcome);
        assert_eq!(outcome.pulls(), study.progress().issued);
        assert_ne!(outcome.stop_reason(), StopReason::Running);
    });
}

#[test]
fn one_seed_gives_one_trace_and_minimising_mirrors_it() {
    for_every_algorithm(|case| {
        let mut rewards = case.start_on(Problem::bounded(ARMS, 0.0, 1.0), 5).unwrap();
        let mut costs = case
            .start_on(Problem::bounded(ARMS, -1.0, 0.0).minimize(), 5)
            .unwrap();
        for _ in 0..300 {
            let (ours, theirs) = (rewards.ask_many(3), costs.ask_many(3));
            assert_eq!(ours.len(), theirs.len());
            for (ours, theirs) in ours.into_iter().zip(theirs) {
                assert_eq!(
                    (ours.arm(), ours.example()),
                    (theirs.arm(), theirs.example())
                );
                rewards.tell(ours, reward(ours)).unwrap();
                costs.tell(theirs, -reward(ours)).unwrap();
            }
        }
        assert_eq!(rewards.outcome().ranking(), costs.outcome().ranking());
        assert_eq!(
            rewards.received()[BEST].mean(),
            -costs.received()[BEST].mean()
        );
    });
}

#[test]
fn a_thousand_asks_before_any_reward_spread_over_the_arms() {
    for_every_algorithm(|case| {
        let mut study = case.start(1);
        let tickets = study.ask_many(1000);
        let count = |arm: usize| tickets.iter().filter(|ticket| ticket.arm() == arm).count();
        let counts: Vec<usize> = (0..ARMS).map(count).collect();
        assert!(
            counts
                .iter()
                .all(|&count| count > 0 && 2 * count < tickets.len()),
            "{counts:?}"
        );
        assert_eq!(study.outstanding(), tickets);
        settle(&mut *study, tickets.into_iter().rev());
        case.assert_found_best(&finish(&mut *study));
    });
}

#[test]
fn the_front_doors_keep_serving_and_spreading_behind_a_lost_ticket() {
    for algorithm in [
        bestarm::with_confidence(0.05).boxed(),
        bestarm::with_budget(100_000).boxed(),
    ] {
        for results_before in [0, 200] {
            let mut study = Study::new(&algorithm, Problem::binary(4), 1).unwrap();
            let reward = |ticket: Ticket| ticket.number() % 7 < 3;
            for _ in 0..results_before {
                let ticket = ticket(study.ask());
                study.tell(ticket, reward(ticket)).unwrap();
            }
            let lost = ticket(study.ask());
            for _ in 0..10_000 {
                let ticket = ticket(study.ask());
                study.tell(ticket, reward(ticket)).unwrap();
            }
            assert_eq!(study.progress().held_back, 10_000);
            assert_eq!(study.outcome().pulls(), results_before);
            assert!(
                study
                    .outcome()
                    .to_string()
                    .ends_with("held back by an outstanding ticket: 10000.")
            );
            assert_eq!(study.outstanding().collect::<Vec<_>>(), [lost]);
            let counts: Vec<u64> = study.received().iter().map(Summary::count).collect();
            assert_eq!(counts.iter().sum::<u64>(), results_before + 10_000);
            assert!(counts.iter().all(|&count| count < 6_000), "{counts:?}");

            study.tell(lost, false).unwrap();
            assert_eq!(study.outcome().pulls(), results_before + 10_001);
        }
    }
}

#[test]
fn outstanding_pulls_count_against_the_budget() {
    let mut study = Study::new(UniformSampling::new(20), Problem::new(4), 1).unwrap();
    let tickets = study.ask_many(usize::MAX);
    assert_eq!((tickets.len(), study.ask()), (20, Ask::Wait));
    study
        .tell_many(tickets.iter().map(|&ticket| (ticket, ticket.arm())))
        .unwrap();
    assert_eq!((study.ask(), study.outcome().best()), (Ask::Done, 3));
}

#[test]
fn refused_results_change_nothing() {
    for_every_algorithm(|case| {
        let mut study = case.start(1);
        let tickets = study.ask_many(3);
        let (counted, waiting, held_back) = (tickets[0], tickets[1], tickets[2]);
        settle(&mut *study, [counted, held_back]);
        let before = study.dump();

        for told in [counted, held_back] {
            assert!(matches!(
                study.tell(told, 1.0),
                Err(Error::DuplicateTicket { .. })
            ));
            assert!(matches!(
                study.retry(told),
                Err(Error::DuplicateTicket { .. })
            ));
        }
        for seed in [1, 2] {
            let foreign = case.start(seed).ask_many(2)[1];
            assert!(matches!(
                study.tell(foreign, 1.0),
                Err(Error::ForeignTicket { .. })
            ));
            assert!(matches!(
                study.retry(foreign),
                Err(Error::ForeignTicket { .. })
            ));
        }
        let unissued = waiting
            .to_string()
            .replacen("1-", "77-", 1)
            .parse()
            .unwrap();
        assert!(matches!(
            study.tell(unissued, 1.0),
            Err(Error::UnknownTicket { ticket: 77 })
        ));
        for value in [f64::NAN, f64::INFINITY, -1.0, 0.5, 5.0] {
            let message = study.tell(waiting, value).unwrap_err().to_string();
            assert!(message.contains(&format!("arm {} gave the reward {value:?}", waiting.arm())));
        }
        assert_eq!(study.dump(), before);
    });
}

#[test]
fn a_batch_of_results_is_recorded_whole_or_not_at_all() {
    let mut study = Study::new(UniformSampling::new(20), Problem::binary(4), 1).unwrap();
    let [a, b, c] = study.ask_many(3)[..] else {
        panic!()
    };
    let before = study.dump();
    assert!(matches!(
        study.tell_many([(a, 1), (b, 2)]),
        Err(Error::InvalidReward { .. })
    ));
    assert!(matches!(
        study.tell_many([(a, 1), (b, 0), (a, 1)]),
        Err(Error::DuplicateTicket { ticket: 0 })
    ));
    assert_eq!(study.dump(), before);
    study.tell_many([(c, 1), (a, 0)]).unwrap();
    let Progress {
        issued,
        told,
        outstanding,
        held_back,
        ..
    } = study.progress();
    assert_eq!((issued, told, outstanding, held_back), (3, 2, 1, 1));
}

#[test]
fn a_withheld_result_promotes_no_arm_and_its_retry_lets_the_study_finish() {
    for_every_algorithm(|case| {
        let mut study = case.start(1);
        let mut tickets = study.ask_many(300);
        let withheld = tickets.remove(0);
        settle(&mut *study, tickets);
        for _ in 0..300 {
            let more = study.ask_many(1);
            settle(&mut *study, more);
        }
        assert!(!study.is_done());
        assert_eq!(study.outcome().pulls(), 0);

        let issued = study.progress().issued;
        study.retry(withheld).unwrap();
        study.retry(withheld).unwrap();
        assert_eq!(study.ask(), Ask::Pull(withheld));
        assert_eq!(study.progress().issued, issued);
        assert_ne!(study.ask(), Ask::Pull(withheld));
        case.assert_found_best(&finish(&mut *study));
    });
}

#[test]
fn the_last_result_of_a_round_decides_who_goes_on() {
    for (last_reward, survivor) in [(-100.0, false), (100.0, true)] {
        let mut study = Study::new(SequentialHalving::new(80), Problem::new(4), 1).unwrap();
        let mut round = study.ask_many(usize::MAX);
        let last = round.pop().unwrap();
        study
            .tell_many(round.iter().map(|&ticket| (ticket, ticket.arm())))
            .unwrap();
        assert_eq!(study.ask(), Ask::Wait);
        study.retry_outstanding();
        assert_eq!((study.ask(), study.ask()), (Ask::Pull(last), Ask::Wait));
        study.tell(last, last_reward).unwrap();
        let next_round = study.ask_many(usize::MAX);
        assert_eq!(
            next_round.iter().any(|ticket| ticket.arm() == last.arm()),
            survivor
        );
    }
}

#[test]
fn a_result_that_overtakes_its_retry_counts_once() {
    let mut study = Study::new(UniformSampling::new(4), Problem::binary(4), 1).unwrap();
    let slow = ticket(study.ask());
    study.retry(slow).unwrap();
    study.tell(slow, true).unwrap();
    assert_eq!(ticket(study.ask()).number(), 1);
    assert_eq!(study.outcome().pulls(), 1);
}

#[test]
fn results_after_the_verdict_are_counted_and_the_verdict_stands() {
    for_every_algorithm(|case| {
        let mut study = case.start(1);
        let mut in_flight = std::collections::VecDeque::new();
        loop {
            in_flight.extend(study.ask_many(200 - in_flight.len()));
            settle(&mut *study, in_flight.pop_front());
            if study.is_done() {
                break;
            }
        }
        let verdict = study.outcome();
        for &ticket in &in_flight {
            study.retry(ticket).unwrap();
            assert_eq!(study.ask(), Ask::Done);
            study.tell(ticket, f64::from(ticket.arm() != BEST)).unwrap();
        }
        let outcome = study.outcome();
        assert_eq!(
            (outcome.best(), outcome.certified(), outcome.stop_reason()),
            (verdict.best(), verdict.certified(), verdict.stop_reason())
        );
        assert_eq!(outcome.pulls(), verdict.pulls() + in_flight.len() as u64);
        assert!(!in_flight.is_empty() || case.name != "with_confidence");
    });
}

#[test]
fn one_arm_needs_no_pulls_and_no_arms_is_an_error() {
    for_every_algorithm(|case| {
        assert!(matches!(
            case.start_on(Problem::binary(0), 1),
            Err(Error::NoArms)
        ));
        if !case.fixes_arms() {
            let mut study = case.start_on(Problem::binary(1), 1).unwrap();
            assert_eq!((study.ask(), study.outcome().best()), (Ask::Done, 0));
        }
    });
}

#[test]
fn a_ticket_survives_as_text_and_a_damaged_one_is_refused() {
    for_every_algorithm(|case| {
        let mut study = case.start(1);
        let ticket = study.ask_many(2)[1];
        let text = ticket.to_string();
        assert_eq!(format!(" {text}\n").parse::<Ticket>().unwrap(), ticket);
        assert_eq!(ticket.example().is_some(), case.shares_examples);
        for place in 0..text.len() {
            assert!(text[..place].parse::<Ticket>().is_err());
            let mut altered = text.clone();
            altered.replace_range(
                place..=place,
                if &text[place..=place] == "7" {
                    "8"
                } else {
                    "7"
                },
            );
            assert!(
                altered
                    .parse()
                    .and_then(|altered| study.tell(altered, 1.0))
                    .is_err(),
                "{altered}"
            );
        }
    });
}
