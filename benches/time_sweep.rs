//! The time of a pull for every algorithm, interface, reward model and size, on random means.
//!
//! It prints one table row for each algorithm and size. A cell is the slowest of the reward
//! models, in nanoseconds a pull, with sampling and start-up included. Arguments select algorithms by
//! a part of their name; `small` leaves out the largest size.

mod support;

use bestarm::arm::Finite;
use bestarm::instance::{Declared, Simulated};
use bestarm::prelude::*;
use bestarm::simulation::MonteCarlo;
use bestarm::{Error, Result, RewardModel};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use std::time::{Duration, Instant};
use support::rng;

const SIZES: [usize; 4] = [2, 100, 10_000, 1_000_000];
const LEAST_TIME: Duration = Duration::from_millis(20);

/// Wide enough that the schedules which do not adapt take only a few pulls an arm. Rewards in a
/// range refuse it, and are left out.
const WIDE_EPSILON: f64 = 4.0;

struct Sweep {
    filters: Vec<String>,
    sizes: &'static [usize],
}

impl Sweep {
    /// `algorithm` is made from the means and the pulls allowed.
    fn rows<A: Algorithm + Sync>(
        &self,
        name: &str,
        algorithm: impl Fn(&[f64], u64) -> A,
    ) -> Result<()> {
        if !self.filters.is_empty() && !self.filters.iter().any(|filter| name.contains(filter)) {
            return Ok(());
        }
        for &arms in self.sizes {
            let means = random_means(arms);
            let algorithm = algorithm(&means, (8 * arms as u64).max(200_000));
            let ratings = means
                .iter()
                .map(|&mean| rating(mean))
                .collect::<Result<_>>()?;
            let normal = Bandit::gaussian(&means, 0.5)?;
            let models = [
                interfaces(
                    &algorithm,
                    Declared::new(Bandit::bernoulli(&means)?, RewardModel::BINARY),
                ),
                interfaces(&algorithm, Bandit::replay(ratings)?.bounded(0.0, 1.0)),
                interfaces(&algorithm, normal.clone().subgaussian(0.5)),
                interfaces(&algorithm, normal.gaussian()),
            ];
            let is_supported = |times: &Result<[f64; 4]>| -> bool {
                use Error::{InvalidParameter, ModelRequired};
                !matches!(
                    times,
                    Err(ModelRequired { .. }
                        | InvalidParameter {
                            name: "epsilon",
                            ..
                        })
                )
            };
            let models: Vec<[f64; 4]> = models
                .into_iter()
                .filter(is_supported)
                .collect::<Result<_>>()?;
            print!("| {name} | {arms} |");
            for interface in 0..4 {
                let slowest = models
                    .iter()
                    .map(|times| times[interface])
                    .fold(0.0, f64::max);
                print!(" {slowest:.*} |", usize::from(slowest < 10.0));
            }
            println!();
        }
        Ok(())
    }
}

/// The two best are close, so that a run on few arms does not end at once.
fn random_means(arms: usize) -> Vec<f64> {
    let mut rng = rng(arms as u64);
    let mut means: Vec<f64> = (0..arms)
        .map(|_| 0.1 + 0.25 * (rng.random::<f64>() + rng.random::<f64>()))
        .collect();
    (means[arms / 2], means[0]) = (0.65, 0.62);
    means
}

fn rating(mean: f64) -> Result<Finite> {
    let top = (1e9 * (mean - 0.1)) as u64;
    Finite::from_counts([(0.0, 800_000_000 - top), (0.5, 200_000_000), (1.0, top)])
}

/// The nanoseconds of a pull through `run`, a closure, a study and the Monte Carlo runner.
fn interfaces<A, I>(algorithm: &A, mut instance: I) -> Result<[f64; 4]>
where
    A: Algorithm + Sync,
    I: Simulated + Clone + Sync,
{
    let (problem, mut noise) = (instance.problem(), rng(1));
    let model = problem.model().unwrap_or(RewardModel::Gaussian);
    let trials = if problem.arms() < 1_000 { 4 } else { 1 };
    Ok([
        per_pull(|rng| Ok(algorithm.run(&mut instance, rng)?.pulls()))?,
        per_pull(|rng| {
            let evaluator = try_from_fn(problem.arms(), |arm| instance.pull(arm, &mut noise));
            Ok(algorithm
                .run(&mut Declared::new(evaluator, model), rng)?
                .pulls())
        })?,
        per_pull(|rng| {
            let mut study = Study::new(algorithm, problem, rng.random())?;
            while let Ask::Pull(ticket) = study.ask() {
                study.tell(ticket, instance.pull(ticket.arm(), rng)?)?;
            }
            Ok(study.outcome().pulls())
        })?,
        per_pull(|rng| {
            let results = MonteCarlo::new(trials)
                .seed(rng.random())
                .run(algorithm, &instance)?;
            Ok((results.pulls().mean * trials as f64) as u64)
        })?,
    ])
}

fn per_pull(mut run: impl FnMut(&mut Xoshiro256PlusPlus) -> Result<u64>) -> Result<f64> {
    let (mut rng, mut pulls, start) = (rng(0), 0, Instant::now());
    let (result, nanoseconds) = support::timed(|| -> Result<()> {
        while start.elapsed() < LEAST_TIME {
            pulls += run(&mut rng)?;
        }
        Ok(())
    });
    result.map(|()| nanoseconds / pulls as f64)
}

fn gaps(means: &[f64]) -> Vec<f64> {
    means.iter().map(|mean| 0.65 - mean).collect()
}

fn main() -> Result<()> {
    #[cfg(feature = "rayon")]
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build_global()
        .expect("the first pool");
    let (small, filters): (Vec<_>, _) = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .partition(|word| word == "small");
    let sizes = if small.is_empty() {
        &SIZES[..]
    } else {
        &SIZES[..3]
    };
    let sweep = Sweep { filters, sizes };
    println!(
        "| Algorithm | Arms | `run` | Closure | `Study` | Monte Carlo |\n|---|--:|--:|--:|--:|--:|"
    );

    sweep.rows("with_budget", |_, pulls| with_budget(pulls))?;
    sweep.rows("UniformSampling", |_, pulls| UniformSampling::new(pulls))?;
    sweep.rows("SequentialHalving", |_, pulls| {
        SequentialHalving::new(pulls)
    })?;
    sweep.rows("SuccessiveRejects", |_, pulls| {
        SuccessiveRejects::new(pulls)
    })?;
    sweep.rows("KnownGapElimination", |means, pulls| {
        KnownGapElimination::new(pulls, &gaps(means))
    })?;
    sweep.rows("UcbE", |means, pulls| {
        UcbE::new(pulls, 2_000.0 + 20.0 * means.len() as f64)
    })?;
    sweep.rows("Moss", |_, pulls| Moss::new(pulls))?;
    sweep.rows("AnytimeHalving", |_, pulls| {
        AnytimeHalving::new().max_pulls(pulls)
    })?;
    sweep.rows("BracketedHalving", |_, pulls| {
        BracketedHalving::new().max_pulls(pulls)
    })?;
    sweep.rows("BracketingUcb", |_, pulls| {
        BracketingUcb::new(0.05).max_pulls(pulls)
    })?;
    sweep.rows("with_confidence", |_, pulls| {
        with_confidence(0.05).max_pulls(pulls)
    })?;
    sweep.rows("TopTwo", |_, pulls| TopTwo::new(0.05).max_pulls(pulls))?;
    sweep.rows("TrackAndStop", |_, pulls| {
        TrackAndStop::new(0.05).max_pulls(pulls)
    })?;
    sweep.rows("Lucb", |_, pulls| Lucb::new(0.05).max_pulls(pulls))?;
    sweep.rows("LilUcb", |_, pulls| LilUcb::new(0.05).max_pulls(pulls))?;
    sweep.rows("SuccessiveElimination", |_, pulls| {
        SuccessiveElimination::new(0.05).max_pulls(pulls)
    })?;
    sweep.rows("UniformExploration", |_, pulls| {
        UniformExploration::new(0.05).max_pulls(pulls)
    })?;
    sweep.rows("ExponentialGapElimination", |_, pulls| {
        ExponentialGapElimination::new(0.05).max_pulls(pulls)
    })?;
    sweep.rows("NaivePac", |_, _| {
        NaivePac::new(0.05).epsilon(WIDE_EPSILON / 4.0)
    })?;
    sweep.rows("MedianElimination", |_, _| {
        MedianElimination::new(0.05).epsilon(WIDE_EPSILON)
    })?;
    sweep.rows("SubsamplingMedianElimination", |means, _| {
        SubsamplingMedianElimination::new(0.05, means.len().min(10)).epsilon(WIDE_EPSILON)
    })
}
