//! The five arms behind every saved study.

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
    let merit = MERITS[ticket.arm() % ARMS];
    let mean = if problem.is_minimizing() {
        1.0 - merit
    } else {
        merit
    };
    let coin = f64::from(rng.random_bool(mean));
    match problem.model() {
        Some(RewardModel::TwoValued { low, high }) => [low, high][coin as usize],
        Some(RewardModel::Bounded { low, high }) => {
            low + (high - low) * (0.7 * coin + rng.random_range(0.0..0.3))
        }
        _ => mean + rng.random_range(-0.5..0.5) + rng.random_range(-0.5..0.5),
    }
}
