//! Studies that are extended, take new arms, pause some, or start from earlier results.

use crate::algorithms::*;
use crate::support::{assert_rate_at_most, rng, significantly_above};
use bestarm::Error;
use bestarm::algorithm::{Pull, Report, Search, Step};
use bestarm::prelude::*;
use rand::RngExt;
use std::sync::{Arc, Mutex};

/// Pulls one at a time, `most` times or until the study is done.
fn pull<A: Algorithm>(study: &mut Study<A>, most: u64, mut reward: impl FnMut(Ticket) -> bool) {
    for _ in 0..most {
        let Ask::Pull(ticket) = study.ask() else {
            break;
        };
        study.tell(ticket, reward(ticket)).unwrap();
    }
}

#[test]
fn a_study_that_stops_at_its_cap_can_be_extended_to_its_certificate() {
    let algorithm = with_confidence(0.001).max_pulls(1_000);
    let (mut study, mut rng) = (
        Study::new(algorithm, Problem::binary(2), 1).unwrap(),
        rng(1),
    );
    let mut coin = |ticket: Ticket| rng.random_bool([0.5, 0.56][ticket.arm()]);
    pull(&mut study, u64::MAX, &mut coin);
    let capped = study.outcome();
    assert_eq!(
        (capped.stop_reason(), capped.pulls()),
        (StopReason::PullCap, 1_000)
    );

    study.extend(100_000).unwrap();
    assert_eq!(study.outcome().counts(), capped.counts());
    pull(&mut study, u64::MAX, &mut coin);
    assert_eq!(study.outcome().certified(), Some(1));
    assert!(matches!(
        study.extend(u64::MAX),
        Err(Error::TooLarge { .. })
    ));
}

#[test]
fn a_better_arm_that_joins_after_the_verdict_wins() {
    for_every_door(|case| {
        let mut study = case.start(3);
        study.retire(BEST).unwrap();
        let before = finish(&mut *study).counts();
        // The last of them pays what the best did.
        assert_eq!(study.add_arms(3).unwrap(), ARMS..ARMS + 3);
        study.extend(5_000).unwrap();
        assert_eq!(study.outcome().counts(), [&before[..], &[0; 3]].concat());
        assert!(!study.is_done() && !study.outcome().is_certified());
        assert!(finish(&mut *study).selected().contains(&(ARMS + BEST)));
    });
}

#[test]
fn a_winner_that_is_retired_makes_way_for_a_certificate_among_the_rest() {
    for problem in [
        Problem::binary(ARMS),
        Problem::binary(ARMS).shared_examples(9_000),
    ] {
        let mut study = Study::new(with_confidence(1e-4), problem, 1).unwrap();
        assert_eq!(finish(&mut study).certified(), Some(BEST));
        study.retire(BEST).unwrap();
        assert_eq!(finish(&mut study).certified(), Some(0));
    }
}

#[test]
fn a_paused_arm_is_not_pulled_and_its_failed_ticket_holds_nothing_back() {
    for_every_door(|case| {
        // Without arm 0, which may be the control, nothing could be compared.
        let first = |seed: u64| {
            let mut study = case.start(seed);
            (ticket(study.ask()), study)
        };
        let (failed, mut study) = (1..).map(first).find(|it| it.0.arm() > 0).unwrap();
        study.retry(failed).unwrap();
        study.pause(failed.arm()).unwrap();
        let tickets = study.ask_many(4);
        assert!(!tickets.is_empty() && tickets.iter().all(|other| other.arm() != failed.arm()));
        settle(&mut *study, tickets);
        assert_eq!(
            (study.progress().held_back, study.outstanding()),
            (0, vec![])
        );

        study.resume(failed.arm()).unwrap();
        let outcome = finish(&mut *study);
        assert!(outcome.counts()[failed.arm()] > 0 && outcome.selected().contains(&BEST));
    });
}

#[test]
fn a_pause_keeps_waiting_for_tickets_that_have_not_failed() {
    let mut study = Study::new(with_confidence(0.05), Problem::binary(2), 1).unwrap();
    let visitors = study.ask_many(20);
    study.pause(0).unwrap();
    assert_eq!(study.outstanding().collect::<Vec<_>>(), visitors);
    for refused in [study.pause(1), study.retire(1)] {
        assert!(matches!(refused, Err(Error::ConditionNotMet { .. })));
    }
    assert!(matches!(study.pause(2), Err(Error::UnknownArm { .. })));
}

#[test]
fn a_published_algorithm_says_what_it_cannot_do() {
    let problem = Problem::binary(2).stationary();
    let mut study = Study::new(SequentialHalving::new(100), problem, 1).unwrap();
    let refusals = [
        study.extend(1),
        study.add_arms(1).map(drop),
        study.pause(0),
        study.start_from_totals(&[Summary::default(); 2]),
    ];
    for error in refusals.map(Result::unwrap_err) {
        assert!(matches!(error, Error::Unsupported { .. }));
        assert!(error.to_string().contains("with_budget"));
    }
    assert!(study.is_fresh() && study.problem() == problem);
    assert!(Study::new(SequentialHalving::new(100), problem.quantile(0.5), 1).is_err());
}

#[test]
fn earlier_totals_are_read_in_the_users_sign_and_use_no_budget() {
    let totals = [Summary::binary(900, 1_000), Summary::binary(100, 1_000)].map(Result::unwrap);
    let problem = Problem::binary(2).minimize();
    let mut drifting = Study::new(with_budget(10), problem, 1).unwrap();
    assert!(drifting.start_from_totals(&totals).is_err());

    let mut study = Study::new(with_budget(10), problem.stationary(), 1).unwrap();
    let impossible = [totals[0], Summary::of(&[3.0]).unwrap()];
    assert!(study.start_from_totals(&impossible).is_err());
    assert!(study.start_from_totals(&totals[..1]).is_err());
    study.start_from_totals(&totals).unwrap();
    assert!(study.start_from_totals(&totals).is_err());
    assert_eq!(study.outcome().means(), [Some(0.9), Some(0.1)]);
    pull(&mut study, u64::MAX, |_| true);
    assert_eq!(
        (study.outcome().best(), study.outcome().pulls()),
        (1, 2_010)
    );
}

#[test]
fn a_whole_table_of_earlier_scores_needs_no_call() {
    let problem = Problem::bounded(2, 0.0, 9.0).minimize().shared_examples(50);
    let mut study = Study::new(with_confidence(0.05), problem, 1).unwrap();
    for bad in [(2, 0, 1), (0, 50, 1), (0, 1, 10), (0, 0, 1)] {
        assert!(study.start_from_scores([(0, 0, 1), bad]).is_err() && study.is_fresh());
    }
    let table = (0..50).flat_map(|example| [(0, example, 5), (1, example, 4)]);
    study.start_from_scores(table).unwrap();
    assert_eq!(
        (study.ask(), study.outcome().certified()),
        (Ask::Done, Some(1))
    );
}

#[test]
fn a_clipped_problem_records_the_clipped_reward() {
    let mut study = Study::new(with_budget(9), Problem::new(2).clipped(0.0, 5.0), 1).unwrap();
    let tickets = study.ask_many(2);
    study.tell(tickets[1], 80).unwrap();
    assert_eq!(study.received()[tickets[1].arm()].sum(), 5.0);
    assert!(study.tell(tickets[0], f64::INFINITY).is_err());
}

/// Pulls arm 0 for ever, and notes each reward with its prediction.
#[derive(Clone, Default)]
struct Listener(Arc<Mutex<Vec<Heard>>>);

type Heard = (f64, Option<f64>);

impl Algorithm for Listener {
    type Search = Self;

    fn start(&self, _: bestarm::Setting, _: u64) -> bestarm::Result<Self> {
        Ok(self.clone())
    }
}

impl Search for Listener {
    fn ask(&mut self, count: u64) -> Step {
        let (arm, slot) = (0, 0);
        Step::Pull(Pull { arm, count, slot })
    }
    fn tell(&mut self, _: Pull, rewards: &Summary) {
        self.0.lock().unwrap().push((rewards.sum(), None));
    }
    fn tell_predicted(&mut self, _: Pull, rewards: &Summary, prediction: f64) {
        self.0
            .lock()
            .unwrap()
            .push((rewards.sum(), Some(prediction)));
    }
    fn retire(&mut self, _: &[usize]) -> usize {
        0
    }
    fn report(&self, _: &mut Report) {}
    fn restart(&mut self, _: bestarm::Setting, _: u64) -> bestarm::Result<()> {
        Ok(())
    }
    fn validate(&self, _: bestarm::Setting, _: &[Pull]) -> bestarm::Result<()> {
        Ok(())
    }
}

#[test]
fn a_prediction_stays_with_its_ticket_and_reaches_the_search_in_its_sign() {
    let heard = Listener::default();
    let mut study = Study::new(&heard, Problem::binary(2).minimize(), 1).unwrap();
    for bad in [-0.1, 1.5, f64::NAN] {
        assert!(study.ask_with_prediction(bad).is_err() && study.is_fresh());
    }
    let first = ticket(study.ask_with_prediction(0.25).unwrap());
    let plain = ticket(study.ask());
    let last = ticket(study.ask_with_prediction(0.5).unwrap());
    study.retry(first).unwrap();
    assert_eq!(study.ask_with_prediction(0.75).unwrap(), Ask::Pull(first));
    study
        .tell_many([(last, 1), (plain, 0), (first, 1)])
        .unwrap();
    let expected = [(-1.0, Some(-0.25)), (0.0, None), (-1.0, Some(-0.5))];
    assert_eq!(*heard.0.lock().unwrap(), expected);
}

#[test]
fn a_worse_arm_that_joins_as_all_rates_rise_is_not_certified() {
    let (delta, trials, problem) = (0.05, 100, Problem::binary(2));
    let (mut errors, mut errors_of_pooling) = (0, 0);
    for seed in 0..trials {
        let algorithm = with_confidence(delta).epsilon(0.005).max_pulls(4_000);
        let (mut study, mut rng) = (Study::new(algorithm, problem, seed).unwrap(), rng(!seed));
        pull(&mut study, 3_000, |_| rng.random_bool(0.2));
        study.add_arms(1).unwrap();
        pull(&mut study, u64::MAX, |ticket| {
            rng.random_bool([0.6, 0.6, 0.58][ticket.arm()])
        });
        errors += u64::from(study.outcome().certified() == Some(2));

        let pooled = |arm: &Summary| Totals::binary(arm.sum().round() as u64, arm.count());
        let totals: Vec<Totals> = study.received().iter().map(pooled).collect();
        let review = Monitor::new(Problem::binary(3).stationary(), delta).review(&totals);
        errors_of_pooling += u64::from(review.unwrap().certified() == Some(2));
    }
    assert_rate_at_most(errors, trials, delta);
    assert!(significantly_above(errors_of_pooling, trials, delta));
}

/// Each newcomer is a hair worse than arm 0, and gets its turn to be lucky.
#[test]
fn arms_that_keep_joining_until_one_wins_bring_no_more_false_certificates() {
    let (delta, trials, newcomers, turn) = (0.2, 200, 30, 300);
    let algorithm = with_confidence(delta).max_pulls(turn);
    let errors = |starts_afresh: bool| -> u64 {
        let is_fooled = |&seed: &u64| -> bool {
            let start = |seed: u64| Study::new(algorithm, Problem::binary(2), seed).unwrap();
            let (mut study, mut rng) = (start(seed), rng(!seed));
            (0..newcomers).any(|_| {
                let mean = |arm: usize| if arm == 0 { 0.5 } else { 0.499 };
                pull(&mut study, turn, |ticket| {
                    rng.random_bool(mean(ticket.arm()))
                });
                let is_fooled = study.outcome().certified().is_some_and(|arm| arm > 0);
                if starts_afresh {
                    study = start(rng.random());
                } else {
                    study.add_arms(1).and_then(|_| study.extend(turn)).unwrap();
                }
                is_fooled
            })
        };
        (0..trials).filter(is_fooled).count() as u64
    };
    assert_rate_at_most(errors(false), trials, delta);
    assert!(significantly_above(errors(true), trials, delta));
}
