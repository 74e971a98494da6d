//! What an evaluator may return, and the facts that an instance may state.

use crate::support::rng;
use bestarm::Error;
use bestarm::arm::Reward;
use bestarm::prelude::*;
use rust_decimal::Decimal;
use std::time::Duration;

/// The reward as a run and a study read it, which have to agree.
fn read<T: Reward<K> + Copy, K>(reward: T) -> bestarm::Result<f64> {
    let algorithm = UniformSampling::new(4);
    let outcome = algorithm.run(&mut from_fn(2, |_| reward), &mut rng(0))?;
    let mut study = Study::new(algorithm, Problem::new(2), 0)?;
    let ticket = study.ask_many(1)[0];
    study.tell(ticket, reward)?;
    assert_eq!(study.outcome().mean(ticket.arm()), outcome.mean(0));
    Ok(outcome.mean(0).unwrap())
}

#[derive(Clone, Copy)]
struct Stars(u8);

impl Reward for Stars {
    fn into_f64(self) -> f64 {
        f64::from(self.0) / 5.0
    }
}

/// A number that no float stands for.
#[derive(Clone, Copy)]
struct Imaginary;

impl num_traits::ToPrimitive for Imaginary {
    fn to_i64(&self) -> Option<i64> {
        None
    }

    fn to_u64(&self) -> Option<u64> {
        None
    }
}

#[test]
fn numbers_truths_and_times_are_rewards_without_an_annotation() {
    assert_eq!(read(Decimal::new(1_925, 2)).unwrap(), 19.25);
    assert_eq!(read(Duration::from_millis(1_500)).unwrap(), 1.5);
    assert_eq!(read(true).unwrap(), 1.0);
    assert_eq!(read(-3).unwrap(), -3.0);
    assert_eq!(read(Stars(4)).unwrap(), 0.8);
    assert!(matches!(read(Imaginary), Err(Error::InvalidReward { .. })));
}

#[test]
fn facts_go_in_any_order() {
    let arms = || from_fn(3, |arm| arm);
    let problem = Problem::new(3)
        .clipped(0.0, 9.0)
        .quantile(0.9)
        .stationary()
        .minimize();
    let forwards = arms()
        .clipped(0.0, 9.0)
        .quantile(0.9)
        .stationary()
        .minimize();
    let backwards = arms()
        .minimize()
        .stationary()
        .quantile(0.9)
        .clipped(0.0, 9.0);
    assert_eq!(
        (forwards.problem(), backwards.problem()),
        (problem, problem)
    );

    let scores = from_examples(2, 5, |arm, _| arm == 0)
        .fresh_examples()
        .binary();
    assert_eq!(
        scores.problem(),
        Problem::binary(2).shared_examples(5).fresh_examples()
    );
}

#[test]
fn clipping_decides_the_winner_in_batches_and_pull_by_pull() {
    let orders = || {
        let mut calls = 0;
        let order = move |arm: usize| {
            calls += usize::from(arm == 0);
            [if calls % 10 == 0 { 1e6 } else { -5.0 }, 30.0][arm]
        };
        from_fn(2, order).clipped(0.0, 100.0)
    };
    let algorithm = UniformSampling::new(200);
    let one_by_one = algorithm.run(&mut orders(), &mut rng(0)).unwrap();
    let batched = algorithm
        .run(&mut orders().stationary(), &mut rng(0))
        .unwrap();
    for outcome in [one_by_one, batched] {
        assert_eq!(
            (outcome.best(), outcome.means()),
            (1, vec![Some(10.0), Some(30.0)])
        );
        assert!(
            outcome
                .table()
                .verdict()
                .contains("rewards clipped to 0.0..100.0")
        );
    }
}

#[test]
fn a_batch_that_fails_keeps_the_rewards_before_it() {
    let mut rewards = [2.0; 7].into_iter().chain([f64::NAN]);
    let mut arms = from_fn(2, |_| rewards.next().unwrap())
        .stationary()
        .minimize();
    let error = UniformSampling::new(20)
        .run(&mut arms, &mut rng(0))
        .unwrap_err();
    let outcome = error.outcome().unwrap();
    assert_eq!(
        (outcome.pulls(), outcome.mean(outcome.best())),
        (7, Some(2.0))
    );
}
