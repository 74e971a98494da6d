//! Arms that are judged by a quantile.

#[path = "../support/mod.rs"]
mod support;

mod answers;
mod gaps;
mod live;
mod validity;

use bestarm::algorithm::AnyAlgorithm;
use bestarm::prelude::*;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

type Noise = Xoshiro256PlusPlus;

/// A reward, from the arm, the number of the pull and a generator.
type Rewards<'a> = &'a mut dyn FnMut(usize, u64, &mut Noise) -> f64;

fn median(arms: usize) -> Problem {
    Problem::new(arms).quantile(0.5)
}

/// Noise with a median of 0, and no mean.
fn cauchy(noise: &mut Noise) -> f64 {
    noise.sample(rand_distr::Cauchy::new(0.0, 1.0).unwrap())
}

/// Answers up to `most` tickets, and returns their arms.
fn play<A: Algorithm>(study: &mut Study<A>, most: usize, rewards: Rewards<'_>) -> Vec<usize> {
    let (mut noise, mut arms) = (support::rng(study.outcome().pulls()), Vec::new());
    while arms.len() < most
        && let Ask::Pull(ticket) = study.ask()
    {
        study
            .tell(ticket, rewards(ticket.arm(), ticket.number(), &mut noise))
            .unwrap();
        arms.push(ticket.arm());
    }
    arms
}

fn run(door: &AnyAlgorithm, problem: Problem, seed: u64, rewards: Rewards<'_>) -> Outcome {
    let (mut study, mut noise) = (Study::new(door, problem, seed).unwrap(), support::rng(seed));
    play(&mut study, usize::MAX, &mut |arm, time, _| {
        rewards(arm, time, &mut noise)
    });
    assert!(study.is_done());
    study.outcome()
}
