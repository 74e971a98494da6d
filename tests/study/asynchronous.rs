//! The async driver, and the look-ahead that it shares with the others, on a simulated clock.

use crate::algorithms::*;
use bestarm::Error;
use bestarm::prelude::*;
use futures::FutureExt;
use futures_executor::block_on;
use std::cell::Cell;
use std::future::pending;
use std::time::Duration;
use tokio::time::{Instant, sleep, timeout};

const IN_FLIGHT: usize = 16;

/// Runs `study` with calls of one second, but for the slow ones. Returns the share of the time for
/// which the workers were busy.
async fn run_timed<A: Algorithm>(
    study: &mut Study<A>,
    in_flight: usize,
    slow_call: fn(u64) -> Option<u64>,
) -> f64 {
    let (start, busy) = (Instant::now(), &Cell::new(0));
    let evaluate = |ticket: Ticket| async move {
        let seconds = slow_call(ticket.number()).unwrap_or(1);
        busy.set(busy.get() + seconds);
        sleep(Duration::from_secs(seconds)).await;
        let score = |example: usize| example * 7 % 20 < [10, 8, 16, 12, 6][ticket.arm()];
        Ok::<f64, Error>(
            ticket
                .example()
                .map_or(reward(ticket), |at| score(at).into()),
        )
    };
    study.driver().run_async(in_flight, evaluate).await.unwrap();
    busy.get() as f64 / (start.elapsed().as_secs_f64() * in_flight as f64)
}

#[tokio::test(start_paused = true)]
async fn a_race_whose_first_ticket_is_answered_last_pays_about_what_a_serial_run_does() {
    let mut paid = [0, 0];
    for seed in 0..10 {
        for (paid, in_flight) in paid.iter_mut().zip([1, IN_FLIGHT]) {
            let problem = Problem::binary(ARMS).shared_examples(1_000);
            let mut study = Study::new(with_confidence(0.05), problem, seed).unwrap();
            run_timed(&mut study, in_flight, |number| {
                (number == 0).then_some(9_000)
            })
            .await;
            assert_eq!(study.outcome().certified(), Some(BEST));
            *paid += study.progress().told;
        }
    }
    println!("scores in 10 runs, serial and {IN_FLIGHT} in flight: {paid:?}");
    assert!(paid[1] as f64 <= 1.25 * paid[0] as f64, "{paid:?}");
}

#[tokio::test(start_paused = true)]
async fn workers_stay_busy_when_every_pull_is_needed() {
    async fn check<A: Algorithm>(algorithm: A, problem: Problem) {
        let mut study = Study::new(algorithm, problem, 1).unwrap();
        let one_in_200 = |number: u64| number.is_multiple_of(200).then_some(60);
        let busy = run_timed(&mut study, IN_FLIGHT, one_in_200).await;
        println!(
            "{} keeps workers {busy:.2} busy",
            std::any::type_name::<A>()
        );
        assert!(busy > 0.8, "{busy}");
    }
    let problem = Problem::binary(ARMS);
    check(UniformSampling::new(20_000), problem).await;
    check(SequentialHalving::new(20_000), problem).await;
    check(with_budget(20_000), problem).await;
}

#[tokio::test(start_paused = true)]
async fn the_future_is_send_and_dropping_it_loses_nothing() {
    let task = tokio::spawn(async {
        let mut study = Study::new(UniformSampling::new(100), Problem::binary(ARMS), 1).unwrap();
        let mut saved = 0;
        let driver = study.driver().checkpoint(1_000, |study| {
            saved = study.progress().told;
            Ok::<(), Error>(())
        });
        let run = driver
            .on_progress(|_| ())
            .run_async(4, |ticket| async move {
                if ticket.number() >= 30 {
                    pending::<()>().await;
                }
                Ok::<_, Error>(reward(ticket))
            });
        assert!(timeout(Duration::from_secs(9), run).await.is_err());
        (study, saved)
    });
    let (mut study, saved) = task.await.unwrap();
    assert_eq!((saved, study.progress().outstanding), (30, 4));
    assert_eq!(ticket(study.ask()).number(), 30);
    assert_eq!(finish(&mut study).pulls(), 100);
}

#[test]
fn evaluations_that_never_wait_still_let_the_executor_have_its_turn() {
    let mut study = Study::new(UniformSampling::new(1_000), Problem::binary(2), 1).unwrap();
    let run = study
        .driver()
        .run_async(2, |_| async { Ok::<_, Error>(true) });
    assert!(run.now_or_never().is_none());
    assert!((1..100).contains(&study.progress().told));
}

#[test]
fn a_run_goes_on_without_an_arm_that_is_paused_after_failing() {
    let mut study = Study::new(with_budget(300), Problem::binary(ARMS), 1).unwrap();
    let evaluate = |ticket: Ticket| async move {
        (ticket.arm() != 1)
            .then(|| reward(ticket))
            .ok_or("its provider is down")
    };
    let error = block_on(study.driver().retries(1).run_async(4, evaluate));
    assert!(matches!(error, Err(Error::Evaluator { arm: 1, .. })));
    study.pause(1).unwrap();
    let outcome = block_on(study.driver().run_async(4, evaluate)).unwrap();
    assert_eq!((outcome.best(), outcome.pulls()), (BEST, 300));
}
