//! Ways to drive a study or a monitor on simulated rewards.

use crate::support::{assert_rate_at_most, rng, significantly_above};
use bestarm::arm::Reward;
use bestarm::prelude::*;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Binomial, StandardNormal};
use std::fmt::Display;

pub type Rng = Xoshiro256PlusPlus;

/// A delta at which a single run may be expected to be right.
pub const SURE: f64 = 1e-7;

pub fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

/// The totals of so many `trials` of a coin.
pub fn tosses(trials: u64, rate: f64, rng: &mut Rng) -> Totals {
    Totals::binary(rng.sample(Binomial::new(trials, rate).unwrap()), trials)
}

/// Answers up to `most` tickets, one at a time, and returns how many there were.
pub fn serve<A: Algorithm, T: Reward<K>, K>(
    study: &mut Study<A>,
    most: u64,
    mut reward: impl FnMut(Ticket) -> T,
) -> u64 {
    for served in 0..most {
        let Ask::Pull(ticket) = study.ask() else {
            return served;
        };
        study.tell(ticket, reward(ticket)).unwrap();
    }
    most
}

/// Serves `study` to its end.
#[track_caller]
pub fn finish<A: Algorithm, T: Reward<K>, K>(
    study: &mut Study<A>,
    reward: impl FnMut(Ticket) -> T,
) -> Outcome {
    serve(study, 5_000_000, reward);
    assert!(study.is_done(), "it does not end: {}", study.outcome());
    study.outcome()
}

/// Serves one cycle of a week. `reward` is told the day, from 0 to 6.
pub fn serve_week<A: Algorithm, T: Reward<K>, K>(
    study: &mut Study<A>,
    visitors_a_day: u64,
    mut reward: impl FnMut(usize, Ticket) -> T,
) {
    for day in 0..7 {
        serve(study, visitors_a_day, |ticket| reward(day, ticket));
    }
    study.end_cycle().unwrap();
}

/// A whole study, whose rewards have a generator of their own.
#[track_caller]
pub fn play<A: Algorithm, T: Reward<K>, K>(
    algorithm: A,
    problem: Problem,
    seed: u64,
    mut reward: impl FnMut(Ticket, &mut Rng) -> T,
) -> Outcome {
    let (mut study, mut rng) = (Study::new(algorithm, problem, seed).unwrap(), rng(!seed));
    finish(&mut study, |ticket| reward(ticket, &mut rng))
}

/// The totals of `count` rewards.
pub fn totals(count: u64, mut reward: impl FnMut() -> f64) -> Totals {
    let rewards: Vec<f64> = (0..count).map(|_| reward()).collect();
    Summary::of(&rewards).unwrap().into()
}

/// How many of so many `visitors` each arm gets, by a draw for each.
pub fn assign(visitors: u64, split: &[f64], rng: &mut Rng) -> Vec<u64> {
    let mut left = visitors;
    let draw = |arm: usize| {
        let part = split[arm] / split[arm..].iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let count = rng.sample(Binomial::new(left, part.min(1.0)).unwrap());
        left -= count;
        count
    };
    (0..split.len()).map(draw).collect()
}

/// Follows the suggested split for up to so many `periods`, and returns the first review that is
/// certified, or the last. `rows` maps a period, an arm and its pulls to totals for each metric.
pub fn follow_rows<X: bestarm::MaybeConstraints>(
    monitor: &Monitor<X>,
    (arms, periods, visitors): (usize, usize, u64),
    seed: u64,
    mut rows: impl FnMut(usize, usize, u64, &mut Rng) -> Vec<Totals>,
) -> bestarm::Result<Review> {
    let (mut split, mut rng) = (vec![1.0 / arms as f64; arms], rng(seed));
    let mut tables: Vec<Vec<PeriodTotals>> = Vec::new();
    for period in 0.. {
        let counts = assign(visitors, &split, &mut rng);
        let rows = Vec::from_iter((0..arms).map(|arm| rows(period, arm, counts[arm], &mut rng)));
        tables.resize(rows[0].len(), Vec::new());
        for (metric, table) in tables.iter_mut().enumerate() {
            let column = Vec::from_iter(rows.iter().map(|row| row[metric]));
            table.push(PeriodTotals::new(split.clone(), column));
        }
        let review = monitor.review_metrics(&tables)?;
        if review.is_certified() || period + 1 == periods {
            return Ok(review);
        }
        split = review.split().to_vec();
    }
    unreachable!()
}

/// The same for coins. `rates` maps a period and an arm to a rate for each metric.
pub fn follow<X: bestarm::MaybeConstraints, const METRICS: usize>(
    monitor: &Monitor<X>,
    traffic: (usize, usize, u64),
    seed: u64,
    rates: impl Fn(usize, usize) -> [f64; METRICS],
) -> Review {
    let rows = |period, arm, count, rng: &mut Rng| {
        Vec::from(rates(period, arm).map(|rate| tosses(count, rate, rng)))
    };
    follow_rows(monitor, traffic, seed, rows).unwrap()
}

/// Whether an arm of this `rate` passes `example`, in a table that is the same on every call.
pub fn passes(salt: usize, example: usize, rate: f64) -> bool {
    rng((salt as u64) << 32 | example as u64).random_bool(rate)
}

/// In how many of so many seeded `runs` something `happens`.
pub fn count(runs: u64, mut happens: impl FnMut(u64) -> bool) -> u64 {
    (0..runs).filter(|&seed| happens(seed)).count() as u64
}

#[track_caller]
pub fn assert_rare(runs: u64, bound: f64, happens: impl FnMut(u64) -> bool) {
    assert_rate_at_most(count(runs, happens), runs, bound);
}

/// Checks that `assert_rare` would fail within so many `runs`, as it should on a broken variant.
#[track_caller]
pub fn assert_common(runs: u64, bound: f64, mut happens: impl FnMut(u64) -> bool) {
    let mut hits = 0;
    let is_plain = (1..=runs).any(|run| {
        hits += u64::from(happens(run - 1));
        significantly_above(hits, run, bound)
    });
    assert!(is_plain, "{hits} of {runs} is not plainly above {bound}");
}

#[track_caller]
pub fn assert_says(text: impl Display, words: &[&str]) {
    let text = text.to_string();
    let flat = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for word in words {
        assert!(flat.contains(word), "no {word:?} in:\n{text}");
    }
}

#[track_caller]
pub fn assert_refused<T>(result: bestarm::Result<T>, words: &[&str]) {
    match result {
        Ok(_) => panic!("accepted, and not refused with {words:?}"),
        Err(error) => assert_says(error, words),
    }
}

/// Saving and loading, or without that feature cloning.
pub trait Reopen {
    fn reopen(&self) -> Self;
}

#[cfg(feature = "serde")]
impl<T: serde::Serialize + serde::de::DeserializeOwned> Reopen for T {
    fn reopen(&self) -> Self {
        serde_json::from_str(&serde_json::to_string(self).unwrap()).unwrap()
    }
}

#[cfg(not(feature = "serde"))]
impl<T: Clone> Reopen for T {
    fn reopen(&self) -> Self {
        self.clone()
    }
}

pub fn sorted(mut arms: Vec<usize>) -> Vec<usize> {
    arms.sort_unstable();
    arms
}
