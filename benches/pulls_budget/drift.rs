//! What drift costs: four weeks of visitors on ten arms, with results three days late.

use crate::case::Log;
use crate::support::rng;
use bestarm::prelude::*;
use rand::RngExt;
use std::collections::VecDeque;
use std::f64::consts::TAU;

const ARMS: usize = 10;
const RATE: f64 = 0.3;
const DAYS: u64 = 28;
const WINDOW_DAYS: u64 = 3;

/// The multiplier of every rate, by the day.
type Curve = fn(f64) -> f64;

const CURVES: [(&str, Curve); 4] = [
    ("week", |day| 1.0 + 0.25 * (TAU * day / 7.0).sin()),
    ("spike", |day| 1.0 + (-day / 3.0).exp()),
    ("step", |day| if day < 14.0 { 1.1 } else { 0.9 }),
    ("trend", |day| 0.9 + 0.2 * day / DAYS as f64),
];

/// The visitors a day, how much better arm 0 is, and the trials.
const TRAFFIC: [(u64, f64, u64); 3] =
    [(9_600, 0.05, 400), (1_600, 0.05, 4_000), (100, 0.2, 25_000)];

fn misses(curve: Curve, daily: u64, lift: f64, trials: u64) -> u64 {
    let (budget, window) = (DAYS * daily, (WINDOW_DAYS * daily) as usize);
    let rate = |visitor: u64| -> f64 { RATE * curve(visitor as f64 / daily as f64) };
    let rates: Vec<f64> = (0..budget).map(rate).collect();
    let mut noise = rng(daily);
    let missed = (0..trials).filter(|&seed| {
        let mut study = Study::new(with_budget(budget), Problem::binary(ARMS), seed).unwrap();
        let mut waiting = VecDeque::new();
        for &rate in &rates {
            let Ask::Pull(ticket) = study.ask() else {
                panic!("a visitor was not served");
            };
            let rate = rate * if ticket.arm() == 0 { 1.0 + lift } else { 1.0 };
            waiting.push_back((ticket, noise.random::<f64>() < rate));
            if waiting.len() > window
                && let Some((ticket, converted)) = waiting.pop_front()
            {
                study.tell(ticket, converted).unwrap();
            }
        }
        for (ticket, converted) in waiting {
            study.tell(ticket, converted).unwrap();
        }
        study.outcome().best() != 0
    });
    missed.count() as u64
}

pub fn print() {
    println!("Misses under drift, and the budget that it costs against the same traffic without\n");
    println!("| Visitors a day | Lift | Curve | Wrong | Budget |\n|--:|--:|---|--:|--:|");
    for (daily, lift, trials) in TRAFFIC {
        let trials = crate::scaled(trials);
        let flat = misses(|_| 1.0, daily, lift, trials);
        let [half, whole] = [misses(|_| 1.0, daily / 2, lift, trials), flat];
        let [half, whole] = [half, whole].map(|misses| Log::of_rate(misses, trials));
        let row = |name: &str, misses: u64| {
            let (percent, loss) = (100.0 * lift, Log::of_rate(misses, trials));
            let share = loss.share_between(0.5, 2.0, half, whole);
            let cost = Log {
                value: -share.value,
                ..share
            };
            // A few misses say nothing about a ratio.
            let is_measurable = name != "none" && flat >= 30;
            let cost = if is_measurable {
                cost.to_string()
            } else {
                String::new()
            };
            println!("| {daily} | {percent}% | {name} | {misses} of {trials} | {cost} |");
        };
        row("none", flat);
        for (name, curve) in CURVES {
            row(name, misses(curve, daily, lift, trials));
        }
    }
}
