//! Synthetic tables of scores, in which arms differ in skill and in the examples that suit them.

use crate::families::Task;
use bestarm::prelude::*;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rand_distr::StandardNormal;

/// The tasks that a table's constants are fitted on, or wider ones that are `held_out`.
pub fn tables(held_out: bool) -> Vec<Task> {
    // Arms, examples, and the scores an arm of a budget, or none for a certificate.
    let shapes = [
        (100, 40, Some(3)),
        (30, 200, Some(12)),
        (100, 40, None),
        (30, 100, None),
    ];
    let mut tasks = Vec::new();
    for (arms, examples, scores) in shapes {
        let arms = if held_out { arms + arms / 3 } else { arms };
        for is_binary in [false, true] {
            tasks.push(Task {
                name: format!("{arms} x {examples}, budget {scores:?}, binary {is_binary}"),
                arms,
                loss: Box::new(move |seed| loss(arms, examples, scores, is_binary, seed)),
            });
        }
    }
    tasks
}

/// The regret of a budget, or the scores of a certificate, on a table of its own.
fn loss(arms: usize, examples: usize, scores: Option<usize>, is_binary: bool, seed: u64) -> f64 {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut traits = || -> [f64; 3] { std::array::from_fn(|_| rng.sample(StandardNormal)) };
    let columns: Vec<[f64; 3]> = (0..examples).map(|_| traits()).collect();
    let row = |_: usize| -> Vec<f64> {
        let own = traits();
        let score = |column: &[f64; 3]| -> f64 {
            let [noise, ..] = traits();
            let odds = 0.4 * own[0] + column[0] + 0.4 * (own[1] * column[1] + own[2] * column[2]);
            match is_binary {
                true => f64::from(odds + noise > 0.0),
                false => 1.0 / (1.0 + (-odds - 0.2 * noise).exp()),
            }
        };
        columns.iter().map(score).collect()
    };
    let table: Vec<Vec<f64>> = (0..arms).map(row).collect();
    let mean = |arm: usize| -> f64 { table[arm].iter().sum::<f64>() / examples as f64 };
    let mut instance = from_examples(arms, examples, |arm, example| table[arm][example])
        .bounded(0.0, 1.0)
        .repeatable();
    match scores {
        Some(scores) => {
            let outcome = with_budget((scores * arms) as u64).run(&mut instance, &mut rng);
            (0..arms).map(mean).fold(0.0, f64::max) - mean(outcome.unwrap().best())
        }
        None => (with_confidence(0.05).run(&mut instance, &mut rng).unwrap()).pulls() as f64,
    }
}
