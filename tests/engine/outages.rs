//! Pauses, failures and retirements neither stall a study nor mislead it.

use crate::harness::*;
use crate::support::rng;
use bestarm::prelude::*;
use rand::RngExt;

/// Every kind of evidence that is dealt in blocks, for rewards from 0 to 1.
fn problems(arms: usize) -> [Problem; 4] {
    [
        Problem::bounded(arms, 0.0, 1.0),
        Problem::subgaussian(arms, 0.5),
        Problem::gaussian(arms),
        Problem::new(arms).quantile(0.5),
    ]
}

/// A reward within 0.3 of `mean`.
fn around(mean: f64, rng: &mut Rng) -> f64 {
    mean + rng.random_range(-0.3..0.3)
}

/// Checks that a study which is `disturbed` every 50 pulls takes about as many as one left alone.
#[track_caller]
fn assert_costs_little(disturb: impl Fn(&mut Study<WithConfidence>, u64)) {
    for problem in problems(3) {
        let pulls = |is_disturbed: bool| -> u64 {
            let one = |seed: u64| {
                let sure = with_confidence(1e-3).max_pulls(20_000);
                let (mut study, mut rng) = (Study::new(sure, problem, seed).unwrap(), rng(!seed));
                for step in 0..1_000 {
                    serve(&mut study, 50, |it| {
                        around([0.6, 0.48, 0.4][it.arm()], &mut rng)
                    });
                    if study.is_done() {
                        break;
                    } else if is_disturbed {
                        disturb(&mut study, step);
                    }
                }
                assert!(study.outcome().is_certified(), "{}", study.outcome());
                study.outcome().pulls()
            };
            (0..14).map(one).sum()
        };
        let (disturbed, alone) = (pulls(true), pulls(false));
        assert!(
            4 * disturbed < 7 * alone,
            "{problem:?}: {disturbed} against {alone}"
        );
    }
}

#[test]
fn pausing_and_resuming_a_loser_costs_few_pulls() {
    assert_costs_little(|study, _| study.pause(2).and_then(|()| study.resume(2)).unwrap());
    assert_costs_little(|study, step| match step % 2 {
        0 => study.pause(2).unwrap(),
        _ => study.resume(2).unwrap(),
    });
}

#[test]
fn an_outage_of_the_leader_costs_few_pulls() {
    assert_costs_little(|study, step| match step {
        0 => {
            for ticket in study.ask_many(30) {
                match ticket.arm() {
                    0 => study.retry(ticket).unwrap(),
                    arm => {
                        let reward = around([0.48, 0.4][arm - 1], &mut rng(ticket.number()));
                        study.tell(ticket, reward).unwrap();
                    }
                }
            }
            study.pause(0).unwrap();
        }
        1 => study.resume(0).unwrap(),
        _ => {}
    });
}

/// Checks that arm 0 of three equal arms is seldom certified, when `step` serves each ticket and
/// may pause it. It is resumed at every tenth moment.
#[track_caller]
fn assert_pauses_do_not_flatter(
    problems: &[Problem],
    step: impl Fn(&mut Study<WithConfidence>, Ticket, u64, &mut Rng),
) {
    for &problem in problems {
        assert_rare(70, 0.05, |seed| {
            let sure = with_confidence(0.05);
            let (mut study, mut rng) = (Study::new(sure, problem, seed).unwrap(), rng(!seed));
            for time in 0..400 {
                if time % 10 == 0 && study.is_paused(0) {
                    study.resume(0).unwrap();
                }
                match study.ask() {
                    Ask::Pull(ticket) => step(&mut study, ticket, time, &mut rng),
                    Ask::Wait => {}
                    Ask::Done => break,
                }
            }
            study.outcome().certified() == Some(0)
        });
    }
}

#[test]
fn pausing_an_arm_after_each_low_reward_does_not_flatter_it() {
    assert_pauses_do_not_flatter(&problems(3), |study, ticket, _, rng| {
        let reward = around(0.5, rng);
        study.tell(ticket, reward).unwrap();
        if ticket.arm() == 0 && reward < 0.5 {
            study.pause(0).unwrap();
        }
    });
}

#[test]
fn an_arm_that_fails_whenever_the_level_is_low_is_not_flattered() {
    assert_pauses_do_not_flatter(&problems(3), |study, ticket, time, rng| {
        let is_low = time % 10 >= 5;
        if is_low && ticket.arm() == 0 {
            study.retry(ticket).and_then(|()| study.pause(0)).unwrap();
        } else {
            let reward = around(if is_low { 0.3 } else { 0.7 }, rng);
            study.tell(ticket, reward).unwrap();
        }
    });
}

#[test]
fn the_other_arms_in_doubt_are_served_while_one_is_paused() {
    let stationary = Problem::bounded(6, 0.0, 1.0).stationary();
    for problem in problems(6).into_iter().chain([stationary]) {
        for paused in 0..6 {
            let sure = with_confidence(SURE).top(3);
            let (mut study, mut rng) = (Study::new(sure, problem, 1).unwrap(), rng(2));
            serve(&mut study, 120, |_| around(0.5, &mut rng));
            study.pause(paused).unwrap();
            let before = study.outcome().counts();
            let served = serve(&mut study, 600, |_| around(0.5, &mut rng));
            let after = study.outcome().counts();
            assert_eq!(
                (served, after[paused]),
                (600, before[paused]),
                "{problem:?}"
            );
            let idle = (0..6).filter(|&arm| after[arm] == before[arm]);
            assert!(idle.count() <= 2, "{problem:?}: {before:?} {after:?}");
        }
    }
}

#[test]
fn retiring_an_arm_does_not_refund_its_tickets() {
    let plain = Problem::bounded(4, 0.0, 1.0);
    let table = plain.shared_examples(900);
    let others = [
        plain.stationary(),
        table,
        table.repeatable(),
        table.fresh_examples(),
    ];
    for problem in problems(4).into_iter().chain(others) {
        for door in [
            with_budget(1_000).boxed(),
            with_confidence(SURE).max_pulls(1_000).boxed(),
            with_confidence(SURE).top(2).max_pulls(1_000).boxed(),
        ] {
            let mut study = Study::new(door, problem, 1).unwrap();
            let reward = |it: Ticket| {
                let example = it.example().map_or(it.number(), |it| it as u64);
                around(0.5, &mut rng(4 * example + it.arm() as u64))
            };
            let tickets = study.ask_many(2_000);
            study.retire(0).unwrap();
            study
                .tell_many(tickets.iter().map(|&it| (it, reward(it))))
                .unwrap();
            let pulls = finish(&mut study, reward).pulls();
            let issued = study.progress().issued;
            assert!(
                pulls.max(issued) <= 1_000,
                "{problem:?}: {pulls} of {issued}"
            );
        }
    }
}
