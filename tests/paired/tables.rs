//! Tables of scores, and runs on them.

use crate::support::rng;
use bestarm::Question;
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
        Problem::bounded(self.arms(), 0.0, 1.0)
            .shared_examples(self.examples())
            .repeatable()
    }

    pub fn instance(&self) -> impl Modelled {
        let score = |arm: usize, example: usize| self.0[arm][example];
        from_examples(self.arms(), self.examples(), score)
            .bounded(0.0, 1.0)
            .repeatable()
    }

    pub fn score(&self, ticket: Ticket) -> f64 {
        self.0[ticket.arm()][ticket.example().unwrap()]
    }

    pub fn run(&self, algorithm: impl Algorithm, seed: u64) -> Outcome {
        algorithm.run(&mut self.instance(), &mut rng(seed)).unwrap()
    }

    /// The same scores, `times` times over. Past 40 examples an arm, arms are raced together.
    pub fn repeated(&self, times: usize) -> Self {
        Self(self.0.iter().map(|row| row.repeat(times)).collect())
    }

    /// Scores tickets one by one until the study waits or ends, and returns how many.
    pub fn finish(&self, study: &mut Study<impl Algorithm>) -> u64 {
        self.score_some(study, u64::MAX)
    }

    pub fn score_some(&self, study: &mut Study<impl Algorithm>, most: u64) -> u64 {
        for told in 0..most {
            let Ask::Pull(ticket) = study.ask() else {
                return told;
            };
            study.tell(ticket, self.score(ticket)).unwrap();
        }
        most
    }

    /// Whether `outcome` has a right answer to `question`, among the arms that are not retired.
    pub fn is_right(
        &self,
        outcome: &Outcome,
        top: usize,
        question: Question,
        epsilon: f64,
    ) -> bool {
        let (chosen, retired) = (outcome.selected(), outcome.retired());
        let in_play = (0..outcome.problem().arms()).filter(|arm| !retired.contains(arm));
        let bar = match question {
            Question::BetterThan { value } => value,
            Question::BetterThanArm { control, margin } => self.mean(control) + margin,
            _ => {
                let mut means: Vec<f64> = in_play.map(|arm| self.mean(arm)).collect();
                means.sort_by(|a, b| b.total_cmp(a));
                let is_good = |&arm: &usize| self.mean(arm) + epsilon + 1e-12 >= means[top - 1];
                return chosen.len() == top && chosen.iter().all(is_good);
            }
        };
        let is_control = |arm: usize| matches!(question, Question::BetterThanArm { control, .. } if control == arm);
        in_play.into_iter().all(|arm| match chosen.contains(&arm) {
            true => self.mean(arm) > bar + 1e-12,
            false => self.mean(arm) <= bar + epsilon + 1e-12 || is_control(arm),
        })
    }

    /// Runs, and checks that no arm met an example twice, and that all met them in one order unless
    /// there are more arms than examples.
    pub fn run_audited(&self, algorithm: impl Algorithm, seed: u64) -> Outcome {
        let mut seen = vec![Vec::new(); self.arms()];
        let score = |arm: usize, example: usize| -> f64 {
            seen[arm].push(example);
            self.0[arm][example]
        };
        let mut instance = from_examples(self.arms(), self.examples(), score)
            .bounded(0.0, 1.0)
            .repeatable();
        let outcome = algorithm.run(&mut instance, &mut rng(seed)).unwrap();
        drop(instance);
        let counts: Vec<u64> = seen.iter().map(|arm| arm.len() as u64).collect();
        assert_eq!(outcome.counts(), counts);
        let order = seen.iter().max_by_key(|arm| arm.len()).unwrap();
        assert!(self.arms() > self.examples() || seen.iter().all(|arm| order.starts_with(arm)));
        for mut examples in seen {
            examples.sort_unstable();
            assert!(examples.is_sorted_by(|a, b| a < b), "an example came twice");
        }
        outcome
    }
}

/// `arms` skills that fall evenly from 0.7 by `spread` in all.
pub fn skills(arms: usize, spread: f64) -> Vec<f64> {
    let skill = |arm: usize| 0.7 - spread * arm as f64 / arms as f64;
    (0..arms).map(skill).collect()
}

pub fn first_arms(table: &Table, arms: usize) -> Problem {
    Problem::bounded(arms, 0.0, 1.0)
        .shared_examples(table.examples())
        .repeatable()
}
