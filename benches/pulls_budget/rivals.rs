//! The strongest published heuristics, on coins. They are told that the arms are coins, assume
//! no drift, and have no bound on their error at a given budget.

use crate::case::Log;
use crate::support::rng;
use bestarm::prelude::*;
use bestarm::simulation::MonteCarlo;
use bestarm::theory::families::abm_benchmarks;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::Beta;
use statrs::distribution::{Continuous, ContinuousCDF, Normal};

/// A rival decides this many times in a run, and pulls its choice until the next.
const DECISIONS: u64 = 200;

/// The pulls of each arm before the first decision.
const FIRST_PULLS: u64 = 10;

/// Top-two sampling takes the runner-up of its last draw after this many with one winner.
const REDRAWS: usize = 10;

/// The Beta posterior of a coin, from a uniform prior.
#[derive(Clone, Copy)]
struct Posterior {
    heads: f64,
    total: f64,
}

impl Posterior {
    fn mean(self) -> f64 {
        self.heads / self.total
    }

    /// That of one reward.
    fn variance(self) -> f64 {
        self.mean() * (1.0 - self.mean())
    }
}

/// Chooses an arm for a batch of this many pulls.
type Rival = fn(&[Posterior], f64, &mut Xoshiro256PlusPlus) -> usize;

fn highest(arms: usize, score: impl Fn(usize) -> f64) -> usize {
    let scores = (0..arms).map(|arm| (arm, score(arm)));
    scores.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0
}

fn highest_but(left_out: usize, arms: usize, score: impl Fn(usize) -> f64) -> usize {
    highest(arms, |arm| {
        if arm == left_out {
            f64::MIN
        } else {
            score(arm)
        }
    })
}

/// Frazier, Powell and Dayanik (2008): the arm whose batch most raises the expected best mean.
fn knowledge_gradient(arms: &[Posterior], batch: f64, _: &mut Xoshiro256PlusPlus) -> usize {
    let mean = |arm: usize| -> f64 { arms[arm].mean() };
    let leader = highest(arms.len(), mean);
    let (second, normal) = (highest_but(leader, arms.len(), mean), Normal::standard());
    highest(arms.len(), |arm| {
        let total = arms[arm].total;
        let change = (arms[arm].variance() * batch / (total * (total + batch))).sqrt();
        let z = (mean(arm) - mean(if arm == leader { second } else { leader })).abs() / change;
        // Far out, the difference below cancels, and its asymptote serves.
        let ln_gain = match z < 6.0 {
            true => (normal.pdf(z) - z * normal.sf(z)).ln(),
            false => normal.ln_pdf(z) - (z * z + 3.0).ln(),
        };
        change.ln() + ln_gain
    })
}

/// Chen, Lin, Yücesan and Chick (2000): the arm furthest below its asymptotically best share.
fn ocba(arms: &[Posterior], batch: f64, _: &mut Xoshiro256PlusPlus) -> usize {
    let leader = highest(arms.len(), |arm| arms[arm].mean());
    let gap = |arm: &Posterior| -> f64 { (arms[leader].mean() - arm.mean()).max(1e-6) };
    let mut shares: Vec<f64> = (arms.iter().map(|arm| arm.variance() / gap(arm).powi(2))).collect();
    shares[leader] = 0.0;
    let others = (shares.iter().zip(arms)).map(|(share, arm)| share * share / arm.variance());
    shares[leader] = (arms[leader].variance() * others.sum::<f64>()).sqrt();
    let pulls = arms.iter().map(|arm| arm.total).sum::<f64>() + batch;
    let unit = pulls / shares.iter().sum::<f64>();
    highest(arms.len(), |arm| shares[arm] * unit - arms[arm].total)
}

/// Russo (2016): the winner of a posterior draw, or half the time the next other arm to win one.
fn top_two_thompson(arms: &[Posterior], _: f64, rng: &mut Xoshiro256PlusPlus) -> usize {
    let redraws = if rng.random() { REDRAWS } else { 0 };
    let mut draw = || -> Vec<f64> {
        let beta = |arm: &Posterior| Beta::new(arm.heads, arm.total - arm.heads).unwrap();
        arms.iter().map(|arm| rng.sample(beta(arm))).collect()
    };
    let rates = draw();
    let first = highest(arms.len(), |arm| rates[arm]);
    let mut choice = first;
    for _ in 0..redraws {
        let rates = draw();
        choice = highest_but(first, arms.len(), |arm| rates[arm]);
        if rates[choice] > rates[first] {
            break;
        }
    }
    choice
}

fn misses_the_best(rival: Rival, rates: &[f64], budget: u64, seed: u64) -> bool {
    let (mut rng, mut rates) = (rng(seed), rates.to_vec());
    // Ties go by position, so the positions change from run to run.
    let turn = rng.random_range(0..rates.len());
    rates.rotate_left(turn);
    let uniform = Posterior {
        heads: 1.0,
        total: 2.0,
    };
    let (mut arms, mut spent) = (vec![uniform; rates.len()], 0);
    while spent < budget {
        let batch = (budget / DECISIONS).clamp(1, budget - spent);
        let (arm, count) = match (spent / FIRST_PULLS) as usize {
            arm if arm < rates.len() => (arm, FIRST_PULLS),
            _ => (rival(&arms, batch as f64, &mut rng), batch),
        };
        arms[arm].heads += (0..count).filter(|_| rng.random_bool(rates[arm])).count() as f64;
        arms[arm].total += count as f64;
        spent += count;
    }
    let chosen = highest(arms.len(), |arm| arms[arm].mean());
    rates.iter().any(|&rate| rate > rates[chosen])
}

pub fn print() {
    let rivals: [Rival; 3] = [knowledge_gradient, ocba, top_two_thompson];
    println!("The share of runs that miss the best arm\n");
    println!("| Instance | Budget | with_budget | Knowledge gradient | OCBA | Top-two Thompson |");
    println!("|---|--:|--:|--:|--:|--:|");
    let trials = crate::scaled(4_000);
    for (number, benchmark) in (1..).zip(abm_benchmarks()) {
        let (rates, budget) = (&benchmark.means, benchmark.budgets[0]);
        let coins = Bandit::bernoulli(rates).unwrap();
        let ours = MonteCarlo::new(trials).run(&with_budget(budget), &coins);
        let ours = Log::of_rate(ours.unwrap().errors().hits(), trials);
        let cells = rivals.map(|rival| {
            let misses = (0..trials).filter(|&seed| misses_the_best(rival, rates, budget, seed));
            format!(" {:.3} |", Log::of_rate(misses.count() as u64, trials))
        });
        println!("| ABM {number} | {budget} | {ours:.3} |{}", cells.concat());
    }
}
