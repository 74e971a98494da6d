//! Running a study on an evaluator, on one thread, on several, and as a future.

use crate::algorithms::*;
use bestarm::Error;
use bestarm::prelude::*;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Barrier, Mutex};
use std::time::{Duration, Instant};

type Evaluation = Result<f64, Failure>;

#[derive(Clone, Copy)]
enum Workers {
    CallingThread,
    Threads(usize),
    #[cfg(feature = "async")]
    Futures(usize),
}

const WORKERS: &[Workers] = &[
    Workers::CallingThread,
    Workers::Threads(1),
    Workers::Threads(6),
    #[cfg(feature = "async")]
    Workers::Futures(6),
];

/// A macro, since the call that runs a driver settles its type.
macro_rules! run {
    ($driver:expr, $workers:expr, $evaluate:expr) => {{
        let evaluate: &(dyn Fn(Ticket) -> Evaluation + Sync) = $evaluate;
        match $workers {
            Workers::CallingThread => $driver.run(evaluate),
            Workers::Threads(count) => $driver.run_parallel(count, evaluate),
            #[cfg(feature = "async")]
            Workers::Futures(count) => {
                let run = $driver.run_async(count, |ticket| async move { evaluate(ticket) });
                futures_executor::block_on(run)
            }
        }
    }};
}

fn halving() -> Study<SequentialHalving> {
    Study::new(SequentialHalving::new(300), Problem::binary(ARMS), 1).unwrap()
}

/// The tickets that have been paid for. Paying for one twice fails the test.
#[derive(Default)]
struct Bill(Mutex<BTreeSet<u64>>);

impl Bill {
    fn pay(&self, ticket: Ticket) -> Evaluation {
        assert!(self.0.lock().unwrap().insert(ticket.number()));
        Ok(reward(ticket))
    }

    fn total(&self) -> u64 {
        self.0.lock().unwrap().len() as u64
    }
}

/// Checks that the study has every result paid for, and carries on to the unbroken run's outcome.
fn assert_carries_on(mut study: Study<SequentialHalving>, workers: Workers, bill: &Bill) {
    assert!(!study.is_done());
    assert_eq!(study.progress().told, bill.total());
    let outcome = run!(study.driver(), workers, &|ticket| bill.pay(ticket)).unwrap();
    assert_eq!(outcome, finish(&mut halving()));
    assert_eq!(outcome.pulls(), bill.total());
}

#[test]
fn failures_are_retried_and_never_count_as_rewards() {
    for &workers in WORKERS {
        let (bill, failed) = (Bill::default(), Mutex::new(BTreeSet::new()));
        let flaky = |ticket: Ticket| -> Evaluation {
            let fails = ticket.number().is_multiple_of(3) && failed.lock().unwrap().insert(ticket);
            if fails {
                Err("timed out".into())
            } else {
                bill.pay(ticket)
            }
        };
        let mut study = halving();
        assert_eq!(
            run!(study.driver(), workers, &flaky).unwrap(),
            finish(&mut halving())
        );
    }
}

#[test]
fn a_lasting_failure_ends_the_run_after_its_retries_and_pauses() {
    for &workers in WORKERS {
        let (mut study, bill, attempts) = (halving(), Bill::default(), AtomicU64::new(0));
        let started = Instant::now();
        let result = run!(
            study.driver().retries(3).backoff(Duration::from_millis(5)),
            workers,
            &|ticket| {
                if ticket.number() != 40 {
                    return bill.pay(ticket);
                }
                attempts.fetch_add(1, SeqCst);
                Err("out of credit".into())
            }
        );
        let arm = study.outstanding().next().unwrap().arm();
        assert_eq!(
            result.unwrap_err().to_string(),
            format!("evaluating arm {arm} failed: out of credit")
        );
        assert_eq!(attempts.into_inner(), 4);
        assert_eq!(ticket(study.ask()).number(), 40);
        assert!(started.elapsed() >= Duration::from_millis(5 + 10));
        assert_carries_on(study, workers, &bill);
    }
}

#[test]
fn a_failure_that_is_permanent_or_would_take_too_long_is_not_retried() {
    let failures: [fn() -> Failure; 2] = [
        || Failure::permanent(std::fmt::Error),
        || Failure::retry_after(Duration::from_secs(3601), std::fmt::Error),
    ];
    for failure in failures {
        assert!(failure().into_error().is::<std::fmt::Error>());
        for &workers in WORKERS {
            let (mut study, bill, attempts) = (halving(), Bill::default(), AtomicU64::new(0));
            let result = run!(study.driver(), workers, &|ticket| {
                if ticket.number() != 40 {
                    return bill.pay(ticket);
                }
                attempts.fetch_add(1, SeqCst);
                Err(failure())
            });
            let Err(Error::Evaluator { source, .. }) = result else {
                panic!("{result:?}");
            };
            assert!(source.is::<std::fmt::Error>());
            assert_eq!(attempts.into_inner(), 1);
            assert_carries_on(study, workers, &bill);
        }
    }
}

#[test]
fn a_stated_pause_replaces_the_backoff_and_uses_a_retry() {
    // Longer than one of the naps that a pause is taken in.
    let pause = Duration::from_millis(300);
    for &workers in WORKERS {
        let (mut study, bill, attempts) = (halving(), Bill::default(), Mutex::new(Vec::new()));
        let result = run!(study.driver().retries(1), workers, &|ticket| {
            if ticket.number() != 40 {
                return bill.pay(ticket);
            }
            attempts.lock().unwrap().push(Instant::now());
            Err(Failure::retry_after(pause, "too many requests"))
        });
        assert!(matches!(result, Err(Error::Evaluator { .. })));
        let attempts = attempts.into_inner().unwrap();
        assert!(attempts.len() == 2 && attempts[1] - attempts[0] >= pause);
        assert_carries_on(study, workers, &bill);
    }
}

#[test]
fn a_run_can_be_interrupted_during_a_long_pause() {
    let pause = Duration::from_secs(600);
    for &workers in WORKERS {
        let (mut study, started) = (halving(), Instant::now());
        let is_late = |_| started.elapsed() > Duration::from_millis(50);
        let outcome = run!(study.driver().stop_when(is_late), workers, &|_| {
            Err(Failure::retry_after(pause, "too many requests"))
        });
        assert_eq!(outcome.unwrap().stop_reason(), StopReason::Interrupted);
        assert!(started.elapsed() < pause / 2);
    }
}

#[test]
fn an_error_names_the_arm_and_the_example() {
    let (problem, long) = (Problem::binary(2).shared_examples(1), "é".repeat(61));
    let words = [
        r#""terse" (arm 0)"#.to_owned(),
        format!("{:?}... (arm 1)", "é".repeat(60)),
    ];
    for &workers in WORKERS {
        for (arm, words) in words.iter().enumerate() {
            let study = Study::new(with_budget(2), problem, 1).unwrap();
            let mut study = study.named(["terse", &long]).unwrap();
            let result = run!(study.driver(), workers, &|ticket| {
                (ticket.arm() != arm)
                    .then_some(1.0)
                    .ok_or_else(|| Failure::permanent("too long"))
            });
            let expected = format!("evaluating {words} on example 0 failed: too long");
            assert_eq!(result.unwrap_err().to_string(), expected);
        }
    }
}

#[test]
fn an_invalid_reward_ends_the_run_and_loses_nothing() {
    for &workers in WORKERS {
        let (mut study, bill) = (halving(), Bill::default());
        let result = run!(study.driver(), workers, &|ticket| match ticket.number() {
            40 => Ok(f64::NAN),
            _ => bill.pay(ticket),
        });
        assert!(matches!(result, Err(Error::InvalidReward { .. })));
        assert_carries_on(study, workers, &bill);
    }
}

#[test]
fn a_panic_in_the_evaluator_is_raised_after_a_checkpoint_of_every_result() {
    for &workers in WORKERS {
        let (mut study, bill, mut saved) = (halving(), Bill::default(), 0);
        let panic = catch_unwind(AssertUnwindSafe(|| {
            run!(
                study.driver().checkpoint(1000, |study| {
                    saved = study.progress().told;
                    Ok::<(), String>(())
                }),
                workers,
                &|ticket| match ticket.number() {
                    40 => panic!("a bug"),
                    _ => bill.pay(ticket),
                }
            )
        }));
        assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"a bug"));
        assert_eq!(saved, bill.total());
        assert_carries_on(study, workers, &bill);
    }
}

#[test]
fn an_interrupted_run_carries_on() {
    for &workers in WORKERS {
        let (mut study, bill) = (halving(), Bill::default());
        let outcome = run!(
            study.driver().stop_when(|progress| progress.told >= 50),
            workers,
            &|ticket| bill.pay(ticket)
        )
        .unwrap();
        assert_eq!(outcome.stop_reason(), StopReason::Interrupted);
        assert!((50..56).contains(&outcome.pulls()));
        assert_carries_on(study, workers, &bill);
    }
}

#[test]
fn hooks_see_the_start_every_step_and_the_end() {
    for &workers in WORKERS {
        let (mut reports, mut checkpoints, mut study) = (Vec::new(), Vec::new(), halving());
        let pulls = run!(
            study
                .driver()
                .on_progress(|progress| reports.push(progress.told))
                .checkpoint(125, |study| {
                    checkpoints.push(study.progress().told);
                    Ok::<(), String>(())
                }),
            workers,
            &|ticket| Ok(reward(ticket))
        )
        .unwrap()
        .pulls();
        assert_eq!(reports, (0..=pulls).collect::<Vec<_>>());
        assert_eq!(checkpoints, [0, 125, 250, pulls]);
    }
}

#[test]
fn a_failed_checkpoint_ends_the_run_and_loses_nothing() {
    for (workers, works_until) in WORKERS
        .iter()
        .flat_map(|&workers| [(workers, 0), (workers, 30)])
    {
        let (mut study, bill) = (halving(), Bill::default());
        let error = run!(
            study.driver().checkpoint(10, |study| {
                if study.progress().told < works_until {
                    Ok(())
                } else {
                    Err("disk full")
                }
            }),
            workers,
            &|ticket| bill.pay(ticket)
        )
        .unwrap_err();
        assert_eq!(error.to_string(), "the hook failed: disk full");
        assert!(works_until > 0 || bill.total() == 0);
        assert_carries_on(study, workers, &bill);
    }
}

#[test]
fn a_panic_in_a_hook_loses_no_result_either() {
    for &workers in WORKERS {
        let (mut study, bill) = (halving(), Bill::default());
        let result = catch_unwind(AssertUnwindSafe(|| {
            run!(
                study
                    .driver()
                    .on_progress(|progress| assert!(progress.told != 30)),
                workers,
                &|ticket| bill.pay(ticket)
            )
        }));
        assert!(result.is_err());
        assert_carries_on(study, workers, &bill);
    }
}

#[test]
fn workers_really_overlap() {
    let mut study = Study::new(UniformSampling::new(40), Problem::new(ARMS), 1).unwrap();
    let all_four = Barrier::new(4);
    let outcome = run!(study.driver(), Workers::Threads(4), &|ticket| {
        all_four.wait();
        Ok(reward(ticket))
    });
    assert_eq!(outcome.unwrap().pulls(), 40);
}

#[test]
fn one_slow_evaluation_does_not_let_the_others_spend_without_limit() {
    let mut study = Study::new(Lucb::new(0.01), Problem::binary(ARMS), 1).unwrap();
    // A hook of a blocking run need not be `Send`, and does not change the driver's type.
    let (bill, most_held_back) = (Bill::default(), Rc::new(Cell::new(0)));
    let driver: Driver<'_, Lucb> = study.driver().on_progress(|progress| {
        if progress.held_back == progress.told {
            most_held_back.set(progress.held_back);
        }
    });
    let outcome = driver.run_parallel(8, |ticket| {
        if ticket.number() == 0 {
            while bill.total() < 7 {
                std::thread::yield_now();
            }
            std::thread::sleep(Duration::from_millis(30));
        }
        bill.pay(ticket)
    });
    assert_eq!(outcome.unwrap().certified(), Some(BEST));
    assert!(most_held_back.get() < 8);
    assert_eq!(study.outcome().pulls(), bill.total());
}

#[test]
fn batches_give_one_trace_on_any_number_of_threads_and_across_interruptions() {
    let outcome = |workers: Workers, stop_every: u64| -> Outcome {
        let mut study =
            Study::new(bestarm::with_confidence(1e-9), Problem::binary(ARMS), 1).unwrap();
        loop {
            let limit = study.progress().told + stop_every;
            let outcome = run!(
                study
                    .driver()
                    .in_batches(16)
                    .stop_when(move |progress| progress.told >= limit),
                workers,
                &|ticket| Ok(reward(ticket))
            )
            .unwrap();
            if study.is_done() && study.progress().outstanding == 0 {
                return outcome;
            }
        }
    };
    let expected = outcome(Workers::CallingThread, 100_000);
    assert!(expected.certified() == Some(BEST) && expected.pulls() > 64);
    for &workers in WORKERS {
        for stop_every in [100_000, 7, 1] {
            assert_eq!(outcome(workers, stop_every), expected);
        }
    }
}

#[test]
fn nothing_is_paid_for_once_the_study_is_done() {
    let mut study = Study::new(bestarm::with_confidence(0.01), Problem::binary(ARMS), 1).unwrap();
    let _in_flight_at_a_crash = study.ask_many(5_000);
    let bill = Bill::default();
    for _ in 0..2 {
        let outcome = run!(study.driver(), Workers::CallingThread, &|ticket| bill
            .pay(ticket))
        .unwrap();
        assert_eq!(
            (outcome.certified(), outcome.pulls()),
            (Some(BEST), bill.total())
        );
        assert!(bill.total() < 1_000);
    }
}
