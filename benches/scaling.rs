//! How the time and the size of a save grow when a job has ten times the arms.

mod support;

use bestarm::prelude::*;
use rand::RngExt;
use support::{rng, timed};

/// The pulls between two changes.
const BETWEEN: usize = 10;

fn mean(arm: usize) -> f64 {
    rng(arm as u64).random_range(0.2..0.6)
}

/// A study of `problem` whose arms are added or retired one at a time. Returns the bytes of its save.
fn churn<A>(door: A, problem: Problem, arms: usize, is_adding: bool) -> usize
where
    A: Algorithm,
    Study<A>: serde::Serialize,
{
    let (mut study, mut rng) = (Study::new(door, problem, 1).unwrap(), rng(1));
    for arm in 2..arms {
        for _ in 0..BETWEEN {
            if let Ask::Pull(ticket) = study.ask() {
                let reward = mean(ticket.arm()) + rng.random_range(-0.2..0.4);
                study.tell(ticket, reward).unwrap();
            }
        }
        match is_adding {
            true => study.add_arms(1).map(drop).unwrap(),
            false => study.retire(arm).unwrap(),
        }
    }
    serde_json::to_vec(&study).unwrap().len()
}

/// `job` takes a number of arms, and returns the bytes that it saves, if any.
fn row(name: &str, arms: usize, job: impl Fn(usize) -> Option<usize>) {
    let [small, large] = [arms, 10 * arms].map(|arms| timed(|| job(arms)));
    let room = (small.0.zip(large.0)).map(|(small, large)| large as f64 / small as f64);
    let room = room.map_or(String::new(), |ratio| format!("{ratio:.0}"));
    let (seconds, ratio) = (large.1 / 1e9, large.1 / small.1);
    println!(
        "| {name} | {} | {seconds:.2} | {ratio:.0} | {room} |",
        10 * arms
    );
}

fn main() {
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    println!("| Job | Arms | Seconds | Times the time of a tenth | Times its save |");
    println!("|---|--:|--:|--:|--:|");
    for (change, is_adding) in [("added", true), ("retired", false)] {
        let first = |arms: usize| -> usize { if is_adding { 2 } else { arms } };
        let means = |arms: usize| -> Problem { Problem::bounded(first(arms), 0.0, 1.0) };
        let sure = with_confidence(0.05);
        row(
            &format!("A certificate, arms {change} singly"),
            300,
            |arms| Some(churn(sure, means(arms), arms, is_adding)),
        );
        row("The same on a budget", 300, |arms| {
            let budget = with_budget((2 * BETWEEN * arms) as u64);
            Some(churn(budget, means(arms), arms, is_adding))
        });
        row("The same for a median", 300, |arms| {
            let medians = Problem::new(first(arms)).quantile(0.5);
            Some(churn(sure, medians, arms, is_adding))
        });
    }
    row("A certificate on 200 shared examples", 1_000, |arms| {
        let means: Vec<f64> = (0..arms).map(mean).collect();
        let score = |arm: usize, example: usize| -> bool {
            rng((arm * 200 + example) as u64).random_bool(means[arm])
        };
        let mut table = from_examples(arms, 200, score).binary().repeatable();
        with_confidence(0.05).run(&mut table, &mut rng(1)).unwrap();
        None
    });
}
