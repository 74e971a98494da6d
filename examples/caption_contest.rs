//! Picks the winner of a contest with thousands of entries, from few votes.
//!
//! ```sh
//! cargo run --release --example caption_contest
//! cargo run --release --example caption_contest -- votes.csv --budget 200000 --runs 1000
//! ```

#[path = "support/counts.rs"]
mod counts;

use bestarm::algorithm::AnyAlgorithm;
use bestarm::arm::Finite;
use bestarm::prelude::*;
use bestarm::simulation::MonteCarlo;
use clap::{Parser, ValueEnum};
use counts::Contest;
use indicatif::ProgressBar;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

type Fallible<T> = Result<T, bestarm::BoxedError>;

/// Replays a contest's votes and picks the winner.
#[derive(Parser)]
struct Options {
    /// A CSV file with the columns arm, value and count [default: a generated contest]
    file: Option<PathBuf>,
    /// The votes to spend [default: 100 an entry]
    #[arg(long)]
    budget: Option<u64>,
    #[arg(long, value_enum, default_value = "halving")]
    method: Method,
    /// How often to repeat the contest, to measure the success rate
    #[arg(long, default_value_t = 200)]
    runs: u64,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    /// Sequential Halving as published
    Halving,
    /// Sequential Halving that reuses its samples
    Reuse,
    /// The crate's own method, `with_budget`
    WithBudget,
    /// The same number of votes for every entry
    Uniform,
}

impl Method {
    fn with(self, budget: u64) -> AnyAlgorithm {
        match self {
            Self::Halving => SequentialHalving::new(budget).boxed(),
            Self::Reuse => SequentialHalving::new(budget).reuse_samples().boxed(),
            Self::WithBudget => with_budget(budget).boxed(),
            Self::Uniform => UniformSampling::new(budget).boxed(),
        }
    }
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Fallible<()> {
    let Contest { names, mut bandit } = match &options.file {
        Some(path) => counts::read(path)?,
        None => generated_contest()?,
    };
    let budget = options.budget.unwrap_or(100 * names.len() as u64);
    let algorithm = options.method.with(budget);
    let outcome = algorithm.run(
        &mut bandit,
        &mut Xoshiro256PlusPlus::seed_from_u64(options.seed),
    )?;

    let mut out = std::io::stdout();
    writeln!(out, "{} entries, a budget of {budget} votes\n", names.len())?;
    writeln!(out, "{}\n", outcome.table().names(&names).rows(5))?;
    if options.runs == 0 {
        return Ok(());
    }

    let bar = ProgressBar::new(options.runs);
    let experiment = MonteCarlo::new(options.runs).seed(options.seed);
    let results =
        experiment.run_with_progress(&algorithm, &bandit, |done| bar.set_position(done))?;
    bar.finish_and_clear();
    let errors = results.errors();
    let interval = errors.interval(0.05)?;
    let success = |error: f64| -> f64 { 100.0 * (1.0 - error) };
    writeln!(
        out,
        "Found the true winner in {:.1}% of {} runs (95% interval {:.1}% to {:.1}%); mean shortfall {:.5}.",
        success(errors.value()),
        errors.trials(),
        success(interval.high),
        success(interval.low),
        results.simple_regret().mean,
    )?;
    Ok(())
}

/// 5,000 captions with 1,000 votes each: unfunny (0), somewhat funny (0.5) or funny (1).
fn generated_contest() -> Fallible<Contest> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let appeal = rand_distr::Beta::new(2.0, 12.0)?;
    let caption = |_: usize| -> bestarm::Result<Finite> {
        let amused = (1_000.0 * rng.sample(appeal)) as u64;
        let laughing = amused * amused / 1_000;
        Finite::from_counts([
            (0.0, 1_000 - amused),
            (0.5, amused - laughing),
            (1.0, laughing),
        ])
    };
    let captions = (0..5_000).map(caption).collect::<Result<Vec<_>, _>>()?;
    let names = (0..captions.len())
        .map(|number| format!("caption {number}"))
        .collect();
    Ok(Contest {
        names,
        bandit: Bandit::replay(captions)?,
    })
}
