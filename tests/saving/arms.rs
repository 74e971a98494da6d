//! The arms behind every saved study. The saved files rest on these rewards, so they never change.

use bestarm::RewardModel;
use bestarm::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// How good each arm is, whichever way the problem points.
pub const MERITS: [f64; 5] = [0.3, 0.05, 0.95, 0.2, 0.1];
pub const ARMS: usize = MERITS.len();
pub const BEST: usize = 2;

/// A reward that suits the problem, and depends only on the ticket's number and arm.
pub fn reward(problem: Problem, ticket: Ticket) -> f64 {
    let seed = (ticket.number().wrapping_mul(ARMS as u64)).wrapping_add(ticket.arm() as u64);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mean = mean(problem, MERITS[ticket.arm() % ARMS]);
    let coin = rng.random_bool(mean);
    shaped(problem, mean, coin, &mut rng)
}

/// The reward of an arm with this `merit`, at its `draw`: a ticket's number, or an example.
pub fn reward_at(problem: Problem, arm: usize, merit: f64, draw: u64) -> f64 {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(draw << 8 | arm as u64);
    // An example is about as hard for one arm as for another.
    let luck: f64 = match problem.examples().is_some() && rng.random_bool(0.7) {
        true => Xoshiro256PlusPlus::seed_from_u64(!draw).random(),
        false => rng.random(),
    };
    let mean = mean(problem, merit);
    shaped(problem, mean, luck < mean, &mut rng)
}

fn mean(problem: Problem, merit: f64) -> f64 {
    if problem.is_minimizing() {
        1.0 - merit
    } else {
        merit
    }
}

fn shaped(problem: Problem, mean: f64, coin: bool, rng: &mut Xoshiro256PlusPlus) -> f64 {
    match problem.model() {
        Some(RewardModel::TwoValued { low, high }) => [low, high][usize::from(coin)],
        Some(RewardModel::Bounded { low, high }) => {
            low + (high - low) * (0.7 * f64::from(coin) + rng.random_range(0.0..0.3))
        }
        _ => mean + rng.random_range(-0.5..0.5) + rng.random_range(-0.5..0.5),
    }
}
