//! Visitors who convert at drifting rates, and whose results come one window later.

use bestarm::prelude::*;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::collections::VecDeque;

pub const HOURS: usize = 28 * 24;
const WINDOW_HOURS: usize = 72;

/// What multiplies every rate in an hour.
pub type Curve<'a> = &'a (dyn Fn(usize) -> f64 + Sync);

pub const CURVES: [(&str, Curve); 5] = [
    ("none", &|_| 1.0),
    ("spike", &|hour| 1.0 + (-(hour as f64) / 72.0).exp()),
    ("week", &|hour| {
        1.0 + 0.25 * (hour as f64 * std::f64::consts::TAU / 168.0).sin()
    }),
    ("step", &|hour| if hour < 80 { 1.3 } else { 0.8 }),
    ("trend", &|hour| 0.7 + hour as f64 / 500.0),
];

/// Arm 0 is better than the others by `lift` at every moment.
#[derive(Clone, Copy)]
pub struct Traffic {
    pub arms: usize,
    pub rate: f64,
    pub lift: f64,
    pub visitors_a_day: usize,
}

impl Traffic {
    /// Serves 28 days, or until the study is done.
    pub fn serve<A: Algorithm>(&self, algorithm: A, curve: Curve, seed: u64) -> Outcome {
        let mut study = Study::new(algorithm, Problem::binary(self.arms), seed).unwrap();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
        let mut waiting: VecDeque<(usize, Ticket, bool)> = VecDeque::new();
        for hour in 0..HOURS {
            while let Some(&(due, ticket, has_converted)) = waiting.front()
                && due <= hour
            {
                study.tell(ticket, has_converted).unwrap();
                waiting.pop_front();
            }
            let rate = self.rate * curve(hour);
            for _ in 0..self.visitors_a_day / 24 {
                let Ask::Pull(ticket) = study.ask() else {
                    return study.outcome();
                };
                let lift = if ticket.arm() == 0 { self.lift } else { 0.0 };
                let has_converted = rng.random::<f64>() < rate * (1.0 + lift);
                waiting.push_back((hour + WINDOW_HOURS, ticket, has_converted));
            }
        }
        study.outcome()
    }
}
