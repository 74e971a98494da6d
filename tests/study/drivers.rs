//! Running a study on an evaluator, on one thread and on several.

use crate::algorithms::*;
use bestarm::Error;
use bestarm::prelude::*;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Barrier, Mutex};
use std::time::{Duration, Instant};

type Evaluation = Result<f64, &'static str>;

/// 0 stands for the calling thread.
const WORKERS: [usize; 3] = [0, 1, 6];

fn run<A: Algorithm>(
    driver: Driver<'_, A>,
    workers: usize,
    evaluate: &(dyn Fn(Ticket) -> Evaluation + Sync),
) -> bestarm::Result<Outcome> {
    match workers {
        0 => driver.run(evaluate),
        _ => driver.run_parallel(workers, evaluate),
    }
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
fn assert_carries_on(mut study: Study<SequentialHalving>, workers: usize, bill: &Bill) {
    assert!(!study.is_done());
    assert_eq!(study.progress().told, bill.total());
    let outcome = run(study.driver(), workers, &|ticket| bill.pay(ticket)).unwrap();
    assert_eq!(outcome, finish(&mut halving()));
    assert_eq!(outcome.pulls(), bill.total());
}

#[test]
fn failures_are_retried_and_never_count_as_rewards() {
    for workers in WORKERS {
        let (bill, failed) = (Bill::default(), Mutex::new(BTreeSet::new()));
        let flaky = |ticket: Ticket| -> Evaluation {
            let fails = ticket.number().is_multiple_of(3) && failed.lock().unwrap().insert(ticket);
            if fails {
                Err("timed out")
            } else {
                bill.pay(ticket)
            }
        };
        assert_eq!(
            run(halving().driver(), workers, &flaky).unwrap(),
            finish(&mut halving())
        );
    }
}

#[test]
fn a_lasting_failure_ends_the_run_after_its_retries_and_pauses() {
    for workers in WORKERS {
        let (mut study, bill, attempts) = (halving(), Bill::default(), AtomicU64::new(0));
        let started = Instant::now();
        let driver = study.driver().retries(3).backoff(Duration::from_millis(5));
        let result = run(driver, workers, &|ticket| {
            if ticket.number() != 40 {
                return bill.pay(ticket);
            }
            attempts.fetch_add(1, SeqCst);
            Err("out of credit")
        });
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
fn an_invalid_reward_ends_the_run_and_loses_nothing() {
    for workers in WORKERS {
        let (mut study, bill) = (halving(), Bill::default());
        let result = run(study.driver(), workers, &|ticket| match ticket.number() {
            40 => Ok(f64::NAN),
            _ => bill.pay(ticket),
        });
        assert!(matches!(result, Err(Error::InvalidReward { .. })));
        assert_carries_on(study, workers, &bill);
    }
}

#[test]
fn a_panic_in_the_evaluator_is_raised_after_a_checkpoint_of_every_result() {
    for workers in WORKERS {
        let (mut study, bill, mut saved) = (halving(), Bill::default(), 0);
        let driver = study.driver().checkpoint(1000, |study| {
            saved = study.progress().told;
            Ok::<(), String>(())
        });
        let panic = catch_unwind(AssertUnwindSafe(|| {
            run(driver, workers, &|ticket| match ticket.number() {
                40 => panic!("a bug"),
                _ => bill.pay(ticket),
            })
        }));
        assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"a bug"));
        assert_eq!(saved, bill.total());
        assert_carries_on(study, workers, &bill);
    }
}

#[test]
fn an_interrupted_run_carries_on() {
    for workers in WORKERS {
        let (mut study, bill) = (halving(), Bill::default());
        let driver = study.driver().stop_when(|progress| progress.told >= 50);
        let outcome = run(driver, workers, &|ticket| bill.pay(ticket)).unwrap();
        assert_eq!(outcome.stop_reason(), StopReason::Interrupted);
        assert!((50..50 + workers.max(1) as u64).contains(&outcome.pulls()));
        assert_carries_on(study, workers, &bill);
    }
}

#[test]
fn hooks_see_the_start_every_step_and_the_end() {
    for workers in WORKERS {
        let (mut reports, mut checkpoints, mut study) = (Vec::new(), Vec::new(), halving());
        let driver = study
            .driver()
            .on_progress(|progress| reports.push(progress.told))
            .checkpoint(125, |study| {
                checkpoints.push(study.progress().told);
                Ok::<(), String>(())
            });
        let pulls = run(driver, workers, &|ticket| Ok(reward(ticket)))
            .unwrap()
            .pulls();
        assert_eq!(reports, (0..=pulls).collect::<Vec<_>>());
        assert_eq!(checkpoints, [0, 125, 250, pulls]);
    }
}

#[test]
fn a_failed_checkpoint_ends_the_run_and_loses_nothing() {
    for (workers, works_until) in [(0, 0), (0, 30), (6, 0), (6, 30)] {
        let (mut study, bill) = (halving(), Bill::default());
        let driver = study.driver().checkpoint(10, |study| {
            if study.progress().told < works_until {
                Ok(())
            } else {
                Err("disk full")
            }
        });
        let error = run(driver, workers, &|ticket| bill.pay(ticket)).unwrap_err();
        assert_eq!(error.to_string(), "the hook failed: disk full");
        assert!(works_until > 0 || bill.total() == 0);
        assert_carries_on(study, workers, &bill);
    }
}

#[test]
fn a_panic_in_a_hook_loses_no_result_either() {
    for workers in WORKERS {
        let (mut study, bill) = (halving(), Bill::default());
        let driver = study
            .driver()
            .on_progress(|progress| assert!(progress.told != 30));
        let result = catch_unwind(AssertUnwindSafe(|| {
            run(driver, workers, &|ticket| bill.pay(ticket))
        }));
        assert!(result.is_err());
        assert_carries_on(study, workers, &bill);
    }
}

#[test]
fn workers_really_overlap() {
    let mut study = Study::new(UniformSampling::new(40), Problem::new(ARMS), 1).unwrap();
    let all_four = Barrier::new(4);
    let outcome = run(study.driver(), 4, &|ticket| {
        all_four.wait();
        Ok(reward(ticket))
    });
    assert_eq!(outcome.unwrap().pulls(), 40);
}

#[test]
fn one_slow_evaluation_does_not_let_the_others_spend_without_limit() {
    let mut study = Study::new(bestarm::with_confidence(0.01), Problem::binary(ARMS), 1).unwrap();
    let (bill, most_held_back) = (Bill::default(), RefCell::new(0));
    let driver = study.driver().on_progress(|progress| {
        most_held_back.replace_with(|most| progress.held_back.max(*most));
    });
    let outcome = run(driver, 3, &|ticket| {
        if ticket.number() == 0 {
            while bill.total() < 48 {
                std::thread::yield_now();
            }
            std::thread::sleep(Duration::from_millis(30));
        }
        bill.pay(ticket)
    });
    assert_eq!(outcome.unwrap().certified(), Some(BEST));
    assert!(most_held_back.into_inner() <= 48 + 2);
    assert_eq!(study.outcome().pulls(), bill.total());
}

#[test]
fn batches_give_one_trace_on_any_number_of_threads_and_across_interruptions() {
    let outcome = |workers: usize, stop_every: u64| -> Outcome {
        let mut study =
            Study::new(bestarm::with_confidence(1e-9), Problem::binary(ARMS), 1).unwrap();
        loop {
            let limit = study.progress().told + stop_every;
            let driver = study
                .driver()
                .in_batches(16)
                .stop_when(move |progress| progress.told >= limit);
            let outcome = run(driver, workers, &|ticket| Ok(reward(ticket))).unwrap();
            if study.is_done() && study.progress().outstanding == 0 {
                return outcome;
            }
        }
    };
    let expected = outcome(0, 100_000);
    assert!(expected.certified() == Some(BEST) && expected.pulls() > 64);
    for (workers, stop_every) in [(1, 100_000), (11, 100_000), (0, 1), (11, 7)] {
        assert_eq!(outcome(workers, stop_every), expected);
    }
}

#[test]
fn nothing_is_paid_for_once_the_study_is_done() {
    let mut study = Study::new(bestarm::with_confidence(0.01), Problem::binary(ARMS), 1).unwrap();
    let _in_flight_at_a_crash = study.ask_many(5_000);
    let bill = Bill::default();
    for _ in 0..2 {
        let outcome = run(study.driver(), 0, &|ticket| bill.pay(ticket)).unwrap();
        assert_eq!(
            (outcome.certified(), outcome.pulls()),
            (Some(BEST), bill.total())
        );
        assert!(bill.total() < 1_000);
    }
}
