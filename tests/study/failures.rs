//! The results that come back with the error of a run.

use bestarm::algorithm::AnyAlgorithm;
use bestarm::prelude::*;
use bestarm::{Error, try_from_examples};
use std::cell::Cell;

const BUDGET: u64 = 10_000;

/// An evaluator that pays 1, 2 or 3 by the arm, until its call number `failing`.
struct Credit {
    failing: u64,
    counts: Cell<[u64; 3]>,
}

impl Credit {
    fn until(failing: u64) -> Self {
        let counts = Cell::default();
        Self { failing, counts }
    }

    fn spend(&self, arm: usize) -> Result<f64, &'static str> {
        let mut counts = self.counts.get();
        if counts.iter().sum::<u64>() + 1 == self.failing {
            return Err("out of credit");
        }
        counts[arm] += 1;
        self.counts.set(counts);
        Ok(arm as f64 + 1.0)
    }

    #[track_caller]
    fn assert_all_in(&self, result: bestarm::Result<Outcome>) {
        let error = result.unwrap_err();
        let outcome = error.outcome().unwrap();
        assert_eq!(outcome.counts(), self.counts.get());
        assert_eq!(outcome.stop_reason(), StopReason::Interrupted);
        assert!((0..3).all(|arm| {
            outcome
                .mean(arm)
                .is_none_or(|mean| mean == arm as f64 + 1.0)
        }));
    }
}

fn algorithms() -> [AnyAlgorithm; 5] {
    [
        with_budget(BUDGET).boxed(),
        SequentialHalving::new(BUDGET).boxed(),
        UniformSampling::new(BUDGET).boxed(),
        AnytimeHalving::new().boxed(),
        Lucb::new(1e-9).boxed(),
    ]
}

#[test]
fn a_failed_run_returns_every_reward_before_the_failure() {
    let rng = &mut crate::support::rng(1);
    for failing in [1, 2, 50, 9_999] {
        for algorithm in algorithms() {
            // So wide a model keeps a run for a certificate going.
            let credit = Credit::until(failing);
            let mut arms = try_from_fn(3, |arm| credit.spend(arm)).subgaussian(1e3);
            credit.assert_all_in(algorithm.run(&mut arms, rng));

            let credit = Credit::until(failing);
            let arms = from_fn(3, |arm| credit.spend(arm).unwrap_or(f64::NAN));
            let mut in_batches = arms.subgaussian(1e3).stationary().minimize();
            credit.assert_all_in(algorithm.run(&mut in_batches, rng));
        }
        // Unboxed, these take the searches' own tight loops.
        let credit = Credit::until(failing);
        let mut arms = try_from_fn(3, |arm| credit.spend(arm)).subgaussian(1e3);
        credit.assert_all_in(with_budget(BUDGET).run(&mut arms, rng));
        credit.counts.take();
        credit.assert_all_in(with_confidence(1e-9).run(&mut arms, rng));
        credit.counts.take();
        credit.assert_all_in(SequentialHalving::new(BUDGET).run(&mut arms, rng));
        credit.counts.take();
        let mut table = try_from_examples(3, 10_000, |arm, _| credit.spend(arm));
        credit.assert_all_in(PairedHalving::new(BUDGET).run(&mut table, rng));
    }
}

#[test]
fn a_drivers_error_has_the_results_that_are_held_back_too() {
    let mut study = Study::new(UniformSampling::new(30), Problem::new(3), 1).unwrap();
    let tickets = study.ask_many(10);
    let later = tickets[1..].iter().map(|&ticket| (ticket, 1.0));
    study.tell_many(later).unwrap();
    let error = study.driver().retries(0).run(|_| Err::<f64, _>("down"));
    assert_eq!(error.unwrap_err().outcome().unwrap().pulls(), 9);
}

#[test]
fn other_errors_have_no_outcome() {
    let error = "7-1-abc".parse::<Ticket>().unwrap_err();
    assert!(matches!(error, Error::MalformedTicket) && error.outcome().is_none());
}
