//! Results whose delay depends on the reward.

use crate::algorithms::*;
use crate::support::{assert_rate_at_most, rng, significantly_above};
use bestarm::algorithm::{Search, Step};
use bestarm::prelude::*;
use rand::RngExt;
use std::collections::VecDeque;

const DELAY: u64 = 500;

#[test]
fn late_successes_of_the_best_arm_mislead_no_algorithm() {
    for_every_algorithm(|case| {
        for seed in 0..5 {
            let mut study = case.start(seed);
            let mut late: VecDeque<Ticket> = VecDeque::new();
            loop {
                match study.ask() {
                    Ask::Pull(ticket) if ticket.arm() == BEST && reward(ticket) == 1.0 => {
                        late.push_back(ticket)
                    }
                    Ask::Pull(ticket) => settle(&mut *study, [ticket]),
                    Ask::Wait => settle(&mut *study, [late.pop_front().unwrap()]),
                    Ask::Done => break,
                }
                if late
                    .front()
                    .is_some_and(|oldest| oldest.number() + DELAY < study.progress().issued)
                {
                    settle(&mut *study, late.pop_front());
                }
            }
            case.assert_found_best(&study.outcome());
        }
    });
}

/// A few lucky rewards steer thousands of pulls that are asked for before any more come back.
#[test]
fn pulls_asked_on_stale_results_bring_no_false_certificates() {
    for_every_algorithm(|case| {
        if case.shares_examples {
            // Its best arm is the one with the best total on those examples, not `BEST`.
            return;
        }
        let (trials, mut errors, mut delta) = (100, 0, 0.0);
        for seed in 0..trials {
            let (mut study, mut rng) = (case.start(seed), rng(seed));
            for most in [ARMS, ARMS, 5_000] {
                for ticket in study.ask_many(most) {
                    let mean = if ticket.arm() == BEST { 0.32 } else { 0.3 };
                    study.tell(ticket, rng.random_bool(mean).into()).unwrap();
                }
            }
            let outcome = study.outcome();
            if let Some(promise) = outcome
                .guarantee()
                .filter(|promise| promise.epsilon == 0.0 && !outcome.is_heuristic())
            {
                (errors, delta) = (errors + u64::from(outcome.best() != BEST), promise.delta);
            }
        }
        assert!(
            errors == 0 || !significantly_above(errors, trials, delta),
            "{errors} errors"
        );
    });
}

/// Runs two close arms with the better one's successes late. `ask` gives a handle and an arm,
/// and `tell` takes the handle back.
fn run_with_late_successes<S, T>(
    state: &mut S,
    seed: u64,
    ask: impl Fn(&mut S) -> Option<(T, usize)>,
    tell: impl Fn(&mut S, T, bool),
) {
    let (mut rng, mut late) = (rng(seed), VecDeque::new());
    for now in 0.. {
        let Some((handle, arm)) = ask(state) else {
            break;
        };
        match rng.random_bool([0.5, 0.505][arm]) {
            true if arm == 1 => late.push_back((now + DELAY, handle)),
            success => tell(state, handle, success),
        }
        if late.front().is_some_and(|&(due, _)| due <= now) {
            tell(state, late.pop_front().unwrap().1, true);
        }
    }
    late.into_iter()
        .for_each(|(_, handle)| tell(state, handle, true));
}

#[test]
fn the_error_rate_stays_below_delta_where_arrival_order_breaks_it() {
    let (delta, trials, problem) = (0.1, 500, Problem::binary(2));
    let algorithm = bestarm::with_confidence(delta).max_pulls(2_000);

    let errs_in_a_study = |&seed: &u64| -> bool {
        let mut study = Study::new(algorithm, problem, seed).unwrap();
        run_with_late_successes(
            &mut study,
            seed,
            |study| match study.ask() {
                Ask::Pull(ticket) => Some((ticket, ticket.arm())),
                _ => None,
            },
            |study, ticket, success| study.tell(ticket, success).unwrap(),
        );
        assert!(study.is_done());
        study.outcome().certified() == Some(0)
    };
    assert_rate_at_most(
        (0..trials).filter(errs_in_a_study).count() as u64,
        trials,
        delta,
    );

    let errs_in_arrival_order = |&seed: &u64| -> bool {
        let mut search = algorithm.start(problem.setting().unwrap(), seed).unwrap();
        run_with_late_successes(
            &mut search,
            seed,
            |search| match search.ask(1) {
                Step::Pull(pull) => Some((pull, pull.arm)),
                _ => None,
            },
            |search, pull, success| search.tell(pull, &Summary::binary(success.into(), 1).unwrap()),
        );
        let mut report = bestarm::algorithm::Report::default();
        search.report(&mut report);
        report.stop == StopReason::Certified
            && report.standings[0].merit > report.standings[1].merit
    };
    let errors = (0..trials).filter(errs_in_arrival_order).count() as u64;
    assert!(significantly_above(errors, trials, delta), "{errors}");
}
