//! Prints how many pulls an experiment will need, from guessed means.
//!
//! ```sh
//! cargo run --release --example plan
//! cargo run --release --example plan -- 0.021 0.020 0.018 --epsilon 0.0005
//! cargo run --release --example plan -- -3.1 -3.4 -4.0 --sigma 2 --delta 0.01
//! ```

use std::io::Write;
use std::process::ExitCode;

use bestarm::simulation::Planner;
use clap::Parser;

/// Plans an experiment that looks for the highest mean, the top few, or those that clear a bar.
#[derive(Parser)]
#[command(allow_negative_numbers = true)]
struct Options {
    /// A guess at each arm's mean reward
    #[arg(default_values_t = [0.5, 0.45, 0.43, 0.4])]
    means: Vec<f64>,
    /// The standard deviation of normal rewards [default: rewards are 0 or 1]
    #[arg(long)]
    sigma: Option<f64>,
    /// The accepted chance of a wrong answer
    #[arg(long, default_value_t = 0.05)]
    delta: f64,
    /// Accept any arm this close to the best
    #[arg(long, default_value_t = 0.0)]
    epsilon: f64,
    /// Look for this many of the best arms
    #[arg(long, default_value_t = 1, group = "question")]
    top: usize,
    /// Look for every arm that is better than this value
    #[arg(long, group = "question")]
    better_than: Option<f64>,
    /// Look for every arm that beats the one with this number, from 0
    #[arg(long, group = "question")]
    control: Option<usize>,
    /// The most simulated runs times arms; raise it for a small delta or many arms
    #[arg(long)]
    max_work: Option<u64>,
}

fn main() -> ExitCode {
    print_plans(&Options::parse()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn print_plans(options: &Options) -> Result<(), bestarm::BoxedError> {
    let &Options {
        ref means,
        sigma,
        delta,
        epsilon,
        top,
        better_than,
        control,
        max_work,
    } = options;
    let mut planner = match sigma {
        Some(sigma) => Planner::gaussian(means, sigma),
        None => Planner::bernoulli(means),
    };
    planner = planner.epsilon(epsilon).top(top);
    if let Some(value) = better_than {
        planner = planner.better_than(value);
    }
    if let Some(control) = control {
        planner = planner.better_than_arm(control);
    }
    if let Some(max_work) = max_work {
        planner = planner.max_work(max_work);
    }
    let mut out = std::io::stdout().lock();
    let budget = planner.budget_for(delta)?;
    writeln!(
        out,
        "Budget for an error rate of {delta:?} (simulating with_budget)\n{budget}\n"
    )?;
    let pulls = planner.pulls_for(delta)?;
    writeln!(
        out,
        "Pulls to certify at delta = {delta:?} (simulating with_confidence)\n{pulls}"
    )?;
    Ok(())
}
