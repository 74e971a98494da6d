//! Tables of scores, and runs on them.

use crate::support::rng;
use bestarm::instance::Modelled;
use bestarm::prelude::*;
use rand::RngExt;

/// Scores from 0 to 1, by arm and then by example.
#[derive(Clone, Debug)]
pub struct Table(pub Vec<Vec<f64>>);

impl Table {
    pub fn new(arms: usize, examples: usize, mut score: impl FnMut(usize, usize) -> f64) -> Self {
        let row = |arm| (0..examples).map(|example| score(arm, example)).collect();
        Self((0..arms).map(row).collect())
    }

    /// Each arm solves the examples that are easy enough for its skill, give or take `noise`.
    pub fn graded(skills: &[f64], examples: usize, noise: f64, seed: u64) -> Self {
        let mut rng = rng(seed);
        Self::new(skills.len(), examples, |arm, example| {
            let difficulty = example as f64 / examples as f64;
            f64::from(skills[arm] + noise * (rng.random::<f64>() - 0.5) > difficulty)
        })
    }

    pub fn arms(&self) -> usize {
        self.0.len()
    }

    pub fn examples(&self) -> usize {
        self.0[0].len()
    }

    pub fn mean(&self, arm: usize) -> f64 {
        self.0[arm].iter().sum::<f64>() / self.examples() as f64
    }

    pub fn gap(&self, arm: usize) -> f64 {
        let means = (0..self.arms()).map(|arm| self.mean(arm));
        means.fold(0.0, f64::max) - self.mean(arm)
    }

    pub fn problem(&self) -> Problem {
        Problem::bounded(self.arms(), 0.0, 1.0).shared_examples(self.examples())
    }

    pub fn instance(&self) -> impl Modelled {
        let score = |arm: usize, example: usize| self.0[arm][example];
        from_examples(self.arms(), self.examples(), score).bounded(0.0, 1.0)
    }

    pub fn score(&self, ticket: Ticket) -> f64 {
        self.0[ticket.arm()][ticket.example().unwrap()]
    }

    pub fn run(&self, algorithm: impl Algorithm, seed: u64) -> Outcome {
        algorithm.run(&mut self.instance(), &mut rng(seed)).unwrap()
    }

    /// Runs, and checks that every arm met the examples in one order, and none of them twice.
    pub fn run_audited(&self, algorithm: impl Algorithm, seed: u64) -> Outcome {
        let mut seen = vec![Vec::new(); self.arms()];
        let score = |arm: usize, example: usize| -> f64 {
            seen[arm].push(example);
            self.0[arm][example]
        };
        let mut instance = from_examples(self.arms(), self.examples(), score).bounded(0.0, 1.0);
        let outcome = algorithm.run(&mut instance, &mut rng(seed)).unwrap();
        drop(instance);
        let counts: Vec<u64> = seen.iter().map(|arm| arm.len() as u64).collect();
        assert_eq!(outcome.counts(), counts);
        let mut order = seen.iter().max_by_key(|arm| arm.len()).unwrap().clone();
        assert!(seen.iter().all(|arm| order.starts_with(arm)));
        order.sort_unstable();
        assert!(order.is_sorted_by(|a, b| a < b), "an example came twice");
        outcome
    }
}

/// `arms` skills that fall evenly from 0.7 by `spread` in all.
pub fn skills(arms: usize, spread: f64) -> Vec<f64> {
    let skill = |arm: usize| 0.7 - spread * arm as f64 / arms as f64;
    (0..arms).map(skill).collect()
}
