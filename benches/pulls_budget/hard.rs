//! Kinds of instance that mislead an adaptive method, against the best of three simple ones.

use crate::case::{Case, Log};
use crate::support::rng;
use bestarm::algorithm::AnyAlgorithm;
use bestarm::arm::{Finite, Gaussian};
use bestarm::prelude::*;
use bestarm::theory::families::two_level;
use rand::RngExt;
use rand_distr::StandardNormal;

const CROWD: usize = 10_000;
const SLOW_TICKET: &str = "a coin at 0.15 and 9 at 0.1, ticket 30 answered last";

/// Pays `prize` with a chance of `percent`, and otherwise nothing.
fn lottery(percent: u64, prize: f64) -> Finite {
    Finite::from_counts([(0.0, 100 - percent), (prize, percent)]).unwrap()
}

fn one_among<A: Clone>(best: A, other: A, others: usize) -> Vec<A> {
    [vec![best], vec![other; others]].concat()
}

/// Ticket 30 is answered only when the study has nothing else to ask.
fn with_a_slow_ticket(rates: Vec<f64>, budget: u64) -> Case {
    let case = Case::new(
        SLOW_TICKET,
        Bandit::bernoulli(&rates).unwrap(),
        budget,
        false,
    );
    let loss = move |algorithm: &AnyAlgorithm, trials: u64, seed: u64| -> Log {
        let (mut noise, trials) = (rng(seed), trials / 4);
        let misses = (0..trials).filter(|_| {
            let problem = Problem::binary(rates.len());
            let mut study = Study::new(algorithm, problem, noise.random()).unwrap();
            let (mut slow, mut asked) = (None, 0);
            loop {
                asked += 1;
                let ticket = match study.ask() {
                    Ask::Pull(ticket) if asked == 30 => {
                        slow = Some(ticket);
                        continue;
                    }
                    Ask::Pull(ticket) => ticket,
                    _ if study.is_done() => break study.outcome().best() != 0,
                    _ => slow.take().unwrap(),
                };
                (study.tell(ticket, noise.random_bool(rates[ticket.arm()]))).unwrap();
            }
        });
        Log::of_rate(misses.count() as u64, trials)
    };
    Case {
        loss: Box::new(loss),
        ..case
    }
}

fn cases() -> Vec<Case> {
    let normal = |mean: f64, sigma: f64| -> Gaussian { Gaussian::new(mean, sigma).unwrap() };
    let coins = |rates: &[f64]| Bandit::bernoulli(rates).unwrap();
    let prices = vec![lottery(2, 100.0), lottery(20, 7.0), lottery(50, 2.5)];
    let constant = Finite::from_counts([(1.0, 1)]).unwrap();
    let jackpot = one_among(lottery(1, 200.0), constant, 9);
    let noisy_jackpot = one_among(lottery(1, 200.0), lottery(50, 2.0), 9);
    let wide = one_among(normal(1.0, 5.0), normal(0.0, 1e-9), 9);
    let wide_among_noisy = one_among(normal(1.0, 5.0), normal(0.0, 1.0), 9);
    let one_good = two_level(100, 1, 0.9, 0.6).unwrap();
    let mut noise = rng(1);
    let uniform: Vec<f64> = (0..CROWD).map(|_| noise.random_range(0.2..0.8)).collect();
    let close = (0..CROWD).map(|_| normal(0.05 * noise.sample::<f64, _>(StandardNormal), 1.0));
    let close: Vec<Gaussian> = close.collect();
    vec![
        Case::new("2% of 100, 20% of 7, 50% of 2.5", prices, 300, false),
        Case::new("1% of 200, and 9 constant at 1", jackpot, 16_000, false),
        Case::new("1% of 200, and 9 at 50% of 2", noisy_jackpot, 16_000, false),
        Case::new("N(1, sd 5), and 9 constant at 0", wide, 800, false),
        Case::new("N(1, sd 5), and 9 N(0, sd 1)", wide_among_noisy, 800, false),
        Case::new("a coin at 0.9, and 99 at 0.3", coins(&one_good), 700, false),
        with_a_slow_ticket(two_level(10, 1, 0.15, 0.05).unwrap(), 6_000),
        Case::new(
            "10,000 coins from 0.2 to 0.8",
            coins(&uniform),
            100_000,
            true,
        ),
        Case::new(
            "10,000 normal means of sd 0.05, noise 1",
            close,
            1_000_000,
            true,
        ),
    ]
}

pub fn print() {
    println!("The share of the budget on which with_budget matches the best simple method\n");
    println!("| Instance | Budget | Loss | with_budget | Best simple method | Its loss | Share |");
    println!("|---|--:|---|--:|---|--:|--:|");
    for case in cases().iter().filter(|case| crate::is_chosen(&case.name)) {
        let (name, budget, trials) = (&case.name, case.budget, case.trials());
        let rivals = [
            ("uniform", UniformSampling::new(budget).boxed()),
            ("halving", SequentialHalving::new(budget).boxed()),
            ("Successive Rejects", SuccessiveRejects::new(budget).boxed()),
        ];
        // The other two stop serving until a slow result is in.
        let rivals = &rivals[..if name == SLOW_TICKET { 1 } else { 3 }];
        let losses = (rivals.iter()).map(|(name, rival)| (name, (case.loss)(rival, trials, 1)));
        let (rival, target) = losses
            .min_by(|a, b| a.1.value.total_cmp(&b.1.value))
            .unwrap();
        let ours = (case.loss)(&with_budget(budget).boxed(), trials, 2);
        let (loss, share) = (case.loss_name(), case.share_to_reach(target, 10));
        println!("| {name} | {budget} | {loss} | {ours:.4} | {rival} | {target:.4} | {share} |");
    }
}
