//! Each algorithm against a slow, literal transcription of its definition, on the same rewards.
//!
//! The rewards are continuous, so that there are no ties to break.

use crate::support::rng;
use bestarm::algorithm::SearchRng;
use bestarm::complexity::Gaps;
use bestarm::concentration::{self, RewardFamily, hoeffding_radius, iterated_log_radius};
use bestarm::prelude::*;
use bestarm::strategy::stopping::{LikelihoodRatio, Threshold};
use bestarm::strategy::{Choice, SamplingPolicy, Strategy, Tally};
use rand::RngExt;

const MEANS: [f64; 6] = [0.25, 0.8, 0.45, 0.2, 0.6, 0.3];
const ARMS: usize = MEANS.len();
const DELTA: f64 = 0.1;
const SIGMA: f64 = 0.25;
const GOALS: [(f64, usize); 4] = [(0.0, 1), (0.15, 1), (0.0, 3), (0.1, 2)];

/// Arms whose t-th reward is fixed by the seed.
#[derive(Clone)]
struct Table {
    seed: u64,
    counts: [u64; ARMS],
    sums: [f64; ARMS],
}

impl Table {
    fn new(seed: u64) -> Self {
        Self {
            seed,
            counts: [0; ARMS],
            sums: [0.0; ARMS],
        }
    }

    fn warmed(seed: u64) -> Self {
        let mut table = Self::new(seed);
        table.pull_each(0..ARMS);
        table
    }

    fn pull(&mut self, arm: usize) -> f64 {
        let mut rng = rng(self.seed << 40 | self.counts[arm] << 8 | arm as u64);
        let reward = MEANS[arm] + rng.random_range(-0.19..0.19);
        self.counts[arm] += 1;
        self.sums[arm] += reward;
        reward
    }

    fn pull_each(&mut self, arms: impl IntoIterator<Item = usize>) {
        for arm in arms {
            self.pull(arm);
        }
    }

    fn mean(&self, arm: usize) -> f64 {
        self.sums[arm] / self.counts[arm] as f64
    }

    fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    fn ranked(&self, arms: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut arms: Vec<usize> = arms.into_iter().collect();
        arms.sort_by(|&a, &b| self.mean(b).total_cmp(&self.mean(a)));
        arms
    }

    /// Whether the best `top` means pass the likelihood ratio test against all others.
    fn passes(&self, rule: &LikelihoodRatio, (epsilon, top): (f64, usize), bounded: bool) -> bool {
        let ranked = self.ranked(0..ARMS);
        let pair_passes = |a: usize, b: usize| {
            let cost = |arm: usize, x: f64| {
                self.counts[arm] as f64 * family(bounded).divergence(self.mean(arm), x).unwrap()
            };
            let cost = |x: f64| cost(a, x - epsilon) + cost(b, x);
            let (mut low, mut high) =
                (self.mean(b).max(epsilon), (self.mean(a) + epsilon).min(1.0));
            for _ in 0..30 {
                let (left, right) = ((2.0 * low + high) / 3.0, (low + 2.0 * high) / 3.0);
                (low, high) = if cost(left) < cost(right) {
                    (low, right)
                } else {
                    (left, high)
                };
            }
            let level = rule.level(
                problem(bounded),
                self.counts[a],
                self.counts[b],
                self.total(),
            );
            cost(low) >= level.unwrap()
        };
        (ranked[..top].iter().rev()).all(|&a| ranked[top..].iter().all(|&b| pair_passes(a, b)))
    }
}

fn problem(bounded: bool) -> Problem {
    if bounded {
        Problem::bounded(ARMS, 0.0, 1.0)
    } else {
        Problem::subgaussian(ARMS, SIGMA)
    }
}

fn family(bounded: bool) -> RewardFamily {
    if bounded {
        RewardFamily::Bernoulli
    } else {
        RewardFamily::Gaussian { sigma: SIGMA }
    }
}

fn highest(arms: impl IntoIterator<Item = usize>, value: impl Fn(usize) -> f64) -> usize {
    arms.into_iter()
        .max_by(|&a, &b| value(a).total_cmp(&value(b)))
        .unwrap()
}

/// The arms that `algorithm` pulls, in order.
fn trace(algorithm: impl Algorithm, bounded: bool, seed: u64) -> Vec<usize> {
    let (mut table, mut trace) = (Table::new(seed), Vec::new());
    let mut study = Study::new(algorithm, problem(bounded), seed).unwrap();
    while let Ask::Pull(ticket) = study.ask() {
        study.tell(ticket, table.pull(ticket.arm())).unwrap();
        trace.push(ticket.arm());
    }
    assert!(study.outcome().is_certified());
    trace
}

fn counts(algorithm: impl Algorithm, bounded: bool, seed: u64) -> [u64; ARMS] {
    let mut table = Table::new(seed);
    table.pull_each(trace(algorithm, bounded, seed));
    table.counts
}

#[test]
fn uniform_exploration_and_successive_elimination() {
    for (seed, (epsilon, top)) in (0..24).zip(GOALS.into_iter().cycle()) {
        let literal = |drops: bool, radius: &dyn Fn(u64) -> f64| {
            let (mut table, mut survivors) = (Table::new(seed), Vec::from_iter(0..ARMS));
            loop {
                table.pull_each(survivors.iter().copied());
                survivors = table.ranked(survivors);
                let width = 2.0 * radius(table.counts[survivors[0]]);
                let boundary = table.mean(survivors[top - 1]);
                if boundary - table.mean(survivors[top]) > width - epsilon {
                    return table.counts;
                }
                survivors.retain(|&arm| !drops || boundary - table.mean(arm) <= width);
            }
        };
        let share = DELTA / ARMS as f64;
        assert_eq!(
            counts(
                UniformExploration::new(DELTA).epsilon(epsilon).top(top),
                false,
                seed
            ),
            literal(false, &|t| iterated_log_radius(t, share / 2.0, SIGMA)
                .unwrap())
        );
        assert_eq!(
            counts(
                SuccessiveElimination::new(DELTA).epsilon(epsilon).top(top),
                false,
                seed
            ),
            literal(true, &|t| hoeffding_radius(t, share, SIGMA).unwrap())
        );
    }
}

#[test]
fn lil_ucb() {
    let unproven = |t: u64, factor: f64, stretch: f64, w: f64| {
        let t = t as f64;
        factor * SIGMA * (2.0 * stretch / t * ((stretch * t + 2.0).ln() / w).ln()).sqrt()
    };
    for seed in 0..10 {
        let literal = |lambda: f64, bonus: &dyn Fn(u64) -> f64| {
            let mut table = Table::warmed(seed);
            let dominates =
                |count: u64, total: u64| count as f64 >= 1.0 + lambda * (total - count) as f64;
            while !table
                .counts
                .iter()
                .any(|&count| dominates(count, table.total()))
            {
                table.pull(highest(0..ARMS, |arm| {
                    table.mean(arm) + bonus(table.counts[arm])
                }));
            }
            table.counts
        };
        let lil_ucb = LilUcb::new(DELTA);
        assert_eq!(
            counts(lil_ucb, false, seed),
            literal(16.0, &|t| 2.0
                * iterated_log_radius(t, DELTA / 4.0, SIGMA).unwrap())
        );
        assert_eq!(
            counts(lil_ucb.heuristic(), false, seed),
            literal(1.0 + 10.0 / ARMS as f64, &|t| unproven(
                t,
                1.5,
                1.0,
                DELTA / 5.0
            ))
        );
        assert_eq!(
            counts(lil_ucb.unproven_original(), false, seed),
            literal(9.0, &|t| unproven(
                t,
                2.2,
                1.01,
                (DELTA / 1005.0).powf(1.0 / 1.01)
            ))
        );
    }
}

#[test]
fn lucb() {
    for (seed, (epsilon, top)) in (0..24).zip(GOALS.into_iter().cycle()) {
        let bounded = seed % 3 == 0;
        let mut table = Table::warmed(seed);
        loop {
            let bounds = |arm: usize, arms_at_risk: usize| {
                let (mean, t) = (table.mean(arm), table.counts[arm]);
                let level = DELTA / (2 * arms_at_risk) as f64;
                let radius = iterated_log_radius(t, level, SIGMA).unwrap();
                let divergence = (2.0 * (t as f64).sqrt() / level).ln() / t as f64;
                let low = concentration::bernoulli_kl_lower(mean, divergence).unwrap();
                let high = concentration::bernoulli_kl_upper(mean, divergence).unwrap();
                if bounded {
                    (low, high)
                } else {
                    (mean - radius, mean + radius)
                }
            };
            let (lower, upper) = (|arm| bounds(arm, ARMS - top).0, |arm| bounds(arm, top).1);
            let ranked = table.ranked(0..ARMS);
            let leader = highest(ranked[..top].iter().copied(), |arm| -lower(arm));
            let challenger = highest(ranked[top..].iter().copied(), upper);
            if upper(challenger) - lower(leader) < epsilon {
                break;
            }
            table.pull_each([leader, challenger]);
        }
        let lucb = Lucb::new(DELTA).epsilon(epsilon).top(top);
        assert_eq!(counts(lucb, bounded, seed), table.counts, "{seed}");
    }
}

/// Pulls at random, and the first arms most often.
#[derive(Clone)]
struct Lopsided;

impl SamplingPolicy for Lopsided {
    fn choose(&mut self, _: &Tally, _: u64, rng: &mut SearchRng) -> Option<Choice> {
        Some(Choice::once(
            rng.random_range(0..ARMS).min(rng.random_range(0..ARMS)),
        ))
    }
}

#[test]
fn the_likelihood_ratio_rule_stops_at_the_first_pull_that_it_may() {
    for (seed, (epsilon, top)) in (0..24).zip(GOALS.into_iter().cycle()) {
        let bounded = seed % 3 == 0;
        let threshold = if seed < 12 {
            Threshold::Published
        } else {
            Threshold::Mixture
        };
        let rule = LikelihoodRatio::new(DELTA)
            .epsilon(epsilon)
            .top(top)
            .threshold(threshold);
        let trace = trace(Strategy::new(Lopsided, rule.clone()), bounded, seed);
        let mut table = Table::warmed(seed);
        for &arm in &trace[ARMS..] {
            assert!(!table.passes(&rule, (epsilon, top), bounded), "{seed}");
            table.pull(arm);
        }
        assert!(table.passes(&rule, (epsilon, top), bounded), "{seed}");
    }
}

#[test]
fn track_and_stop() {
    for seed in 0..8 {
        let (bounded, rule) = (seed % 2 == 0, LikelihoodRatio::new(DELTA));
        let trace = trace(TrackAndStop::new(DELTA).solve_every_pull(), bounded, seed);
        let mut table = Table::warmed(seed);
        for &arm in &trace[ARMS..] {
            assert!(!table.passes(&rule, (0.0, 1), bounded));
            let (fewest, total) = (*table.counts.iter().min().unwrap(), table.total() as f64);
            if fewest as f64 <= total.sqrt() {
                assert_eq!(table.counts[arm], fewest);
            } else {
                let gaps = Gaps::new(&Vec::from_iter((0..ARMS).map(|arm| table.mean(arm))));
                let weights = gaps
                    .unwrap()
                    .optimal_allocation(family(bounded))
                    .unwrap()
                    .weights;
                let deficit = |arm: usize| total * weights[arm] - table.counts[arm] as f64;
                assert!(deficit(arm) >= deficit(highest(0..ARMS, deficit)) - 0.003 * total);
            }
            table.pull(arm);
        }
        assert!(table.passes(&rule, (0.0, 1), bounded));
    }
}
