//! A whole service: split the traffic, add up the results, review, and repeat.

use bestarm::prelude::*;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rand_distr::Binomial;
use std::f64::consts::TAU;

/// Rates change this often within a period.
const SLICES: usize = 4;

/// What all the rates are multiplied by, given the time in periods and the shares.
pub type Curve<'a> = &'a dyn Fn(f64, &[f64]) -> f64;

pub const FLAT: Curve = &|_, _| 1.0;
pub const SPIKE: Curve = &|day, _| 1.0 + (-day / 3.0).exp();
pub const WEEK: Curve = &|day, _| 1.0 + 0.25 * (TAU * day / 7.0).sin();
pub const STEP: Curve = &|day, _| if day < 5.5 { 1.25 } else { 0.75 };
pub const RISE: Curve = &|day, _| 0.7 + 0.6 * (day / 28.0).min(1.0);
pub const FALL: Curve = &|day, _| 1.3 - 0.6 * (day / 28.0).min(1.0);

/// High just when arm 0 has less traffic than a rival.
pub const CHASE: Curve = &|_, shares| {
    let is_behind = shares.iter().any(|&share| share > shares[0]);
    if is_behind { 1.25 } else { 0.75 }
};

/// What the service tells its monitor.
#[derive(Clone, Copy, PartialEq)]
pub enum Feed {
    Periods,
    Cumulative,
}

#[derive(Clone, Copy)]
pub struct Service<'a> {
    pub rates: &'a [f64],
    pub curve: Curve<'a>,
    pub visitors: u64,
    pub periods: usize,
    /// The periods that results take to come in.
    pub lag: usize,
}

impl<'a> Service<'a> {
    /// With no drift and no lag.
    pub fn new(rates: &'a [f64], visitors: u64, periods: usize) -> Self {
        Self {
            rates,
            curve: FLAT,
            visitors,
            periods,
            lag: 0,
        }
    }

    /// Follows the suggested split up to the first certificate, and shows `watch` each review.
    /// Returns the last review, and the pulls in it.
    pub fn watch(
        &self,
        monitor: Monitor,
        feed: Feed,
        seed: u64,
        mut watch: impl FnMut(&Review),
    ) -> (Review, u64) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (mut periods, mut sums) = (vec![], vec![(0, 0); self.rates.len()]);
        let totals = |rows: &[(u64, u64)]| -> Vec<Totals> {
            rows.iter().map(|&(k, n)| Totals::binary(k, n)).collect()
        };
        let mut waiting = std::collections::VecDeque::new();
        for period in 0.. {
            let review = match feed {
                Feed::Periods => monitor.review_periods(&periods),
                Feed::Cumulative => monitor.review(&totals(&sums)),
            };
            let review = review.unwrap();
            watch(&review);
            if review.is_certified() || periods.len() == self.periods {
                return (review, periods.len() as u64 * self.visitors);
            }
            let shares = review.split().to_vec();
            waiting.push_back((self.serve(period, &shares, &mut rng), shares));
            if waiting.len() > self.lag {
                let (rows, shares) = waiting.pop_front().unwrap();
                for (sum, row) in sums.iter_mut().zip(&rows) {
                    *sum = (sum.0 + row.0, sum.1 + row.1);
                }
                periods.push(PeriodTotals::new(shares, totals(&rows)));
            }
        }
        unreachable!()
    }

    pub fn run(&self, monitor: Monitor, feed: Feed, seed: u64) -> (Review, u64) {
        self.watch(monitor, feed, seed, |_| {})
    }

    /// Each arm's successes and trials in one period.
    fn serve(
        &self,
        period: usize,
        shares: &[f64],
        rng: &mut Xoshiro256PlusPlus,
    ) -> Vec<(u64, u64)> {
        let mut rows = vec![(0, 0); shares.len()];
        for slice in 0..SLICES {
            let time = period as f64 + (slice as f64 + 0.5) / SLICES as f64;
            let level = (self.curve)(time, shares);
            let counts = deal(self.visitors / SLICES as u64, shares, rng);
            for ((row, pulls), rate) in rows.iter_mut().zip(counts).zip(self.rates) {
                let successes = rng.sample(Binomial::new(pulls, level * rate).unwrap());
                *row = (row.0 + successes, row.1 + pulls);
            }
        }
        rows
    }
}

/// How many of `pulls` each arm gets by independent draws.
pub fn deal(mut pulls: u64, shares: &[f64], rng: &mut Xoshiro256PlusPlus) -> Vec<u64> {
    let count = |arm: usize| {
        let rest: f64 = shares[arm..].iter().sum();
        let chance = if rest > 0.0 { shares[arm] / rest } else { 0.0 };
        let count = rng.sample(Binomial::new(pulls, chance).unwrap());
        pulls -= count;
        count
    };
    (0..shares.len()).map(count).collect()
}
