//! Tables of scores on shared examples, and two published rivals that run on them.

use crate::support::{data_file, rng};
use bestarm::instance::Modelled;
use bestarm::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// Scores by arm and then by example, from 0 to 1. Higher is better.
pub struct Matrix {
    pub name: String,
    pub scores: Vec<Vec<f64>>,
    pub means: Vec<f64>,
}

impl Matrix {
    fn new(name: String, scores: Vec<Vec<f64>>) -> Self {
        let mean = |row: &Vec<f64>| row.iter().sum::<f64>() / row.len() as f64;
        let means = scores.iter().map(mean).collect();
        Self {
            name,
            scores,
            means,
        }
    }

    /// A real matrix with its worst and best possible score, if `BESTARM_DATA` is set.
    fn read((name, worst, best): (&str, f64, f64)) -> Option<Self> {
        let path = data_file(&format!("paired/{name}_matrix.csv"))?;
        let rows = csv::Reader::from_path(path).unwrap().into_deserialize();
        let scale = |row: csv::Result<Vec<f64>>| -> Vec<f64> {
            let scores = row.unwrap().into_iter().skip(1);
            scores.map(|it| (it - worst) / (best - worst)).collect()
        };
        Some(Self::new(name.to_owned(), rows.map(scale).collect()))
    }

    /// The real matrices with more examples than arms.
    pub fn real() -> Vec<Self> {
        let files = [
            ("llm_humaneval_plus", 0.0, 1.0),
            ("llm_lcb", 0.0, 1.0),
            ("sat20_seconds", 5_000.0, 0.0),
            ("weka_accuracy", 0.0, 1.0),
            ("llm_mbpp_plus", 0.0, 1.0),
            ("translation_mqm", -25.0, 0.0),
        ];
        files.into_iter().filter_map(Self::read).collect()
    }

    /// The real matrices with far more arms than examples.
    pub fn real_with_few_examples() -> Vec<Self> {
        let names = ["search_trec8", "svm_accuracy", "gcc_flags"].into_iter();
        names
            .filter_map(|name| Self::read((name, 0.0, 1.0)))
            .collect()
    }

    /// An arm solves an example if its skill and some luck exceed the difficulty.
    pub fn graded(arms: usize, examples: usize, spread: f64) -> Self {
        let mut rng = rng(1);
        let mut normal = move || rng.sample::<f64, _>(StandardNormal);
        let difficulties: Vec<f64> = (0..examples).map(|_| 1.5 * normal()).collect();
        let row = |_: usize| -> Vec<f64> {
            let skill = spread * normal();
            let solves = |difficulty: &f64| f64::from(skill + normal() > *difficulty);
            difficulties.iter().map(solves).collect()
        };
        let scores = (0..arms).map(row).collect();
        Self::new(format!("graded, {arms} x {examples}"), scores)
    }

    pub fn arms(&self) -> usize {
        self.scores.len()
    }

    pub fn examples(&self) -> usize {
        self.scores[0].len()
    }

    pub fn cells(&self) -> f64 {
        (self.arms() * self.examples()) as f64
    }

    /// The arms, best first.
    pub fn ranking(&self) -> Vec<usize> {
        let mut arms: Vec<usize> = (0..self.arms()).collect();
        arms.sort_by(|&a, &b| self.means[b].total_cmp(&self.means[a]));
        arms
    }

    /// Whether `arm` is more than `epsilon` below the best.
    pub fn is_bad(&self, arm: usize, epsilon: f64) -> bool {
        self.means
            .iter()
            .any(|mean| mean - self.means[arm] > epsilon + 1e-12)
    }

    /// The scores, with no promise that they repeat.
    pub fn instance(&self) -> impl Modelled {
        let score = |arm: usize, example: usize| self.scores[arm][example];
        from_examples(self.arms(), self.examples(), score).bounded(0.0, 1.0)
    }

    /// A run with that promise.
    pub fn run(&self, algorithm: impl Algorithm, seed: u64) -> Outcome {
        let mut instance = self.instance().repeatable();
        algorithm.run(&mut instance, &mut rng(seed)).unwrap()
    }

    /// Each pull draws an example of its own.
    pub fn independent(&self, seed: u64) -> impl Modelled {
        let (examples, mut rng) = (self.examples(), rng(!seed));
        let draw = move |arm: usize| self.scores[arm][rng.random_range(0..examples)];
        from_fn(self.arms(), draw).bounded(0.0, 1.0)
    }

    /// The arm with the highest total on so many random `examples`. Ties go by lot.
    pub fn even_split(&self, examples: usize, seed: u64) -> usize {
        let mut rng = rng(seed);
        let met = rand::seq::index::sample(&mut rng, self.examples(), examples);
        let total = |arm: usize| -> f64 { met.iter().map(|at| self.scores[arm][at]).sum() };
        let mut totals: Vec<(f64, usize)> = (0..self.arms()).map(|arm| (total(arm), arm)).collect();
        totals.shuffle(&mut rng);
        totals.iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
    }

    /// UCB-E without replacement (Zhou and others, 2024): the arm with the highest mean plus
    /// `sqrt(exploration / scores)` gets a random example that it has not met.
    pub fn ucb_e(&self, budget: u64, exploration: f64, seed: u64) -> usize {
        let (mut rng, arms, examples) = (rng(seed), self.arms(), self.examples());
        let mut unmet = vec![(0..examples).collect::<Vec<usize>>(); arms];
        let (mut sums, mut means) = (vec![0.0; arms], vec![0.0; arms]);
        let mut indices = vec![f64::INFINITY; arms];
        let mut by_lot: Vec<usize> = (0..arms).collect();
        by_lot.shuffle(&mut rng);
        let highest = |keys: &[f64]| -> usize {
            let arms = by_lot.iter().copied();
            arms.reduce(|a, b| if keys[b] > keys[a] { b } else { a })
                .unwrap()
        };
        for _ in 0..budget {
            let arm = highest(&indices);
            let place = rng.random_range(0..unmet[arm].len());
            sums[arm] += self.scores[arm][unmet[arm].swap_remove(place)];
            let count = (examples - unmet[arm].len()) as f64;
            means[arm] = sums[arm] / count;
            indices[arm] = match unmet[arm].len() {
                0 => f64::NEG_INFINITY,
                _ => means[arm] + (exploration / count).sqrt(),
            };
        }
        highest(&means)
    }

    /// irace's race with paired t-tests against the best so far (López-Ibáñez and others, 2016),
    /// made careful: two-sided at 0.01, from the twentieth example on. The function maps a seed to
    /// the winner and the scores that it took.
    pub fn t_race(&self) -> impl Fn(u64) -> (usize, u64) {
        let quantile = |seen: usize| -> f64 {
            let freedom = seen.clamp(2, 1_000) as f64 - 1.0;
            StudentsT::new(0.0, 1.0, freedom)
                .unwrap()
                .inverse_cdf(0.995)
        };
        let critical: Vec<f64> = (0..=1_000).map(quantile).collect();
        move |seed| {
            let mut order: Vec<usize> = (0..self.examples()).collect();
            order.shuffle(&mut rng(seed));
            let mut alive: Vec<usize> = (0..self.arms()).collect();
            let (mut sums, mut squares) = (vec![0.0; self.arms()], vec![0.0; self.arms()]);
            let (mut best, mut pulls) = (0, 0);
            for seen in 1..=order.len() {
                pulls += alive.len() as u64;
                (alive.iter()).for_each(|&arm| sums[arm] += self.scores[arm][order[seen - 1]]);
                let former = best;
                best = *alive
                    .iter()
                    .max_by(|&&a, &&b| sums[a].total_cmp(&sums[b]))
                    .unwrap();
                let from = if best == former { seen - 1 } else { 0 };
                alive.retain(|&arm| {
                    let lead = |&at: &usize| self.scores[best][at] - self.scores[arm][at];
                    let fresh: f64 = order[from..seen].iter().map(|at| lead(at).powi(2)).sum();
                    squares[arm] = if from == 0 {
                        fresh
                    } else {
                        squares[arm] + fresh
                    };
                    let (count, total) = (seen as f64, sums[best] - sums[arm]);
                    let variance = (squares[arm] - total * total / count).max(0.0) / (count - 1.0);
                    seen < 20 || total <= critical[seen.min(1_000)] * (variance * count).sqrt()
                });
                if alive.len() == 1 {
                    break;
                }
            }
            (best, pulls)
        }
    }
}
