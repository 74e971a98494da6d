//! A whole service: split the traffic, add up the results, review, and repeat.

use crate::support::{assert_rate_at_most, rng, significantly_above};
use bestarm::prelude::*;
use rand::RngExt;
use rand_distr::Binomial;

struct Service<'a> {
    rates: &'a [f64],
    visitors: f64,
    periods: usize,
    follows_split: bool,
}

#[derive(Default)]
struct History {
    certified: Option<usize>,
    pulls: u64,
    has_missed: bool,
}

impl Service<'_> {
    fn run(&self, monitor: Monitor, seed: u64) -> History {
        let (mut rng, mut history) = (rng(seed), History::default());
        let mut rows = vec![(0, 0); self.rates.len()];
        for _ in 0..self.periods {
            let totals: Vec<Totals> = rows.iter().map(|&(k, n)| Totals::binary(k, n)).collect();
            let review = monitor.review(&totals).unwrap();
            let mut intervals = review.intervals().iter().zip(self.rates);
            history.has_missed |= intervals.any(|(interval, &rate)| !interval.contains(rate));
            history.certified = review.certified();
            if history.certified.is_some() {
                break;
            }
            for (arm, (successes, trials)) in rows.iter_mut().enumerate() {
                let even = 1.0 / self.rates.len() as f64;
                let share = if self.follows_split {
                    review.split()[arm]
                } else {
                    even
                };
                let pulls = (share * self.visitors).ceil() as u64;
                *successes += rng.sample(Binomial::new(pulls, self.rates[arm]).unwrap());
                *trials += pulls;
                history.pulls += pulls;
            }
        }
        history
    }
}

#[test]
fn peeking_every_period_keeps_the_guarantees() {
    let (delta, runs) = (0.2, 250);
    let cases = [
        ([0.5, 0.4999, 0.4999], 0.0, 60.0),
        ([0.003, 0.00199, 0.00199], 0.001, 6_000.0),
    ];
    for (rates, epsilon, visitors) in &cases {
        let service = Service {
            rates,
            visitors: *visitors,
            periods: 30,
            follows_split: true,
        };
        let monitor = Monitor::new(Problem::binary(3), delta).epsilon(*epsilon);
        for monitor in [monitor, monitor.common_cutoff()] {
            let histories: Vec<History> =
                (0..runs).map(|seed| service.run(monitor, seed)).collect();
            let wrong = histories
                .iter()
                .filter(|it| it.certified.is_some_and(|arm| arm > 0));
            assert_rate_at_most(wrong.count() as u64, runs, delta);
            let missed = histories.iter().filter(|it| it.has_missed);
            assert_rate_at_most(missed.count() as u64, runs, delta);
        }
    }
}

#[test]
fn the_split_needs_fewer_pulls_than_an_even_one() {
    let rates = [0.004, 0.003, 0.0025, 0.002, 0.002, 0.0015, 0.001, 0.001];
    let pulls = |follows_split: bool| -> u64 {
        let service = Service {
            rates: &rates,
            visitors: 30_000.0,
            periods: 1_000,
            follows_split,
        };
        let run = |seed: u64| -> u64 {
            let history = service.run(Monitor::new(Problem::binary(8), 0.05), seed);
            assert!(history.certified.is_some());
            history.pulls
        };
        (0..30).map(run).sum()
    };
    let (split, even) = (pulls(true), pulls(false));
    assert!(2 * split < even, "{split} against {even}");
}

/// Arm 0 is the better, but its successes come three periods late. `row` makes totals from the
/// successes, the failures and the pulls that are still unknown.
fn errors_with_late_successes(runs: u64, row: impl Fn(u64, u64, u64) -> Totals) -> u64 {
    let monitor = Monitor::new(Problem::binary(2), 0.2);
    let errs = |&seed: &u64| -> bool {
        let mut rng = rng(seed);
        let [late, prompt] =
            [0.51, 0.5].map(|rate| [(); 8].map(|()| rng.sample(Binomial::new(100, rate).unwrap())));
        (1..=8_usize).any(|period| {
            let sum = |successes: &[u64], periods: usize| successes[..periods].iter().sum::<u64>();
            let (pulls, all) = (100 * period as u64, sum(&late, period));
            let known = sum(&late, period.saturating_sub(3));
            let rows = [
                row(known, pulls - all, all - known),
                Totals::binary(sum(&prompt, period), pulls),
            ];
            monitor.review(&rows).unwrap().certified() == Some(1)
        })
    };
    (0..runs).filter(errs).count() as u64
}

#[test]
fn pending_pulls_make_any_order_of_arrival_safe() {
    let arrived = |successes: u64, failures: u64| Totals::binary(successes, successes + failures);
    let safe = errors_with_late_successes(200, |k, f, pending| arrived(k, f).pending(pending));
    assert_rate_at_most(safe, 200, 0.2);
    let broken = errors_with_late_successes(200, |k, f, _| arrived(k, f));
    assert!(significantly_above(broken, 200, 0.2));
}

#[test]
fn the_default_asks_for_more_evidence_than_a_common_cutoff() {
    let least = |monitor: Monitor| {
        (1_000..2_000).find(|&successes| {
            let rows = [
                Totals::binary(successes, 2_000),
                Totals::binary(1_000, 2_000),
            ];
            monitor.review(&rows).unwrap().certified().is_some()
        })
    };
    let monitor = Monitor::new(Problem::binary(2), 0.05);
    assert!(least(monitor.common_cutoff()).unwrap() < least(monitor).unwrap());
}
