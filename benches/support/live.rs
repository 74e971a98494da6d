//! A study on simulated coins, with results that come back late.

use crate::support::rng;
use bestarm::prelude::*;
use rand::RngExt;
use std::collections::VecDeque;

/// Keeps `in_flight` tickets out, and answers the oldest or, if `shuffled`, one at random.
/// Returns the pulls paid for, those in flight at the verdict included.
pub fn simulate<A: Algorithm>(
    algorithm: A,
    means: &[f64],
    in_flight: usize,
    shuffled: bool,
    seed: u64,
) -> u64 {
    let mut study = Study::new(algorithm, Problem::binary(means.len()), seed).unwrap();
    let (mut tickets, mut rng) = (VecDeque::with_capacity(in_flight), rng(!seed));
    loop {
        match study.ask() {
            Ask::Pull(ticket) => {
                tickets.push_back(ticket);
                if tickets.len() < in_flight {
                    continue;
                }
            }
            Ask::Wait => {}
            Ask::Done => return study.progress().issued,
        }
        let place = if shuffled {
            rng.random_range(0..tickets.len())
        } else {
            0
        };
        let ticket = tickets.swap_remove_front(place).unwrap();
        study
            .tell(ticket, rng.random::<f64>() < means[ticket.arm()])
            .unwrap();
    }
}
