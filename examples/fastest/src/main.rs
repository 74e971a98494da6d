//! Runs shell commands in random order until the quickest is certified, or time is up.
//!
//! ```sh
//! cargo run --release -p fastest -- 'sleep 0.02' 'sleep 0.021' 'sleep 0.03'
//! ```

mod command;
mod group;
mod race;
mod report;

use clap::Parser;
use race::Race;
use std::process::ExitCode;
use std::time::Duration;

type Fallible<T> = Result<T, bestarm::BoxedError>;

/// Finds the quickest of some shell commands. A command that fails is left out.
///
/// The exit status is 0 with a certificate, 3 if time ran out first, and 1 or 2 for an error.
#[derive(Parser)]
struct Options {
    #[arg(required = true, num_args = 2..)]
    commands: Vec<String>,
    /// A command to run before every run, which is not timed
    #[arg(long, value_name = "COMMAND")]
    prepare: Option<String>,
    /// The runs of each command that come first and do not count
    #[arg(long, value_name = "RUNS", default_value_t = 3)]
    warmup: u32,
    /// Gives up after this many seconds, with a best guess
    #[arg(long, default_value = "60", value_parser = seconds)]
    seconds: Duration,
    /// Kills a run after this many seconds, and counts it as that slow [default: a twentieth of
    /// --seconds, or three times the quickest warm-up run if that is more]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Accepts a command that is slower than the quickest by this percentage
    #[arg(long, default_value_t = 1.0)]
    within: f64,
    /// What to compare: 0.5 for the median time, 0.95 for a tail
    #[arg(long, default_value_t = 0.5)]
    quantile: f64,
    /// The chance of a wrong certificate
    #[arg(long, default_value_t = 0.05)]
    delta: f64,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds @ 0.001..=1e9) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("give a number of seconds from 0.001 to 1e9"),
    }
}

/// Whether there is a certificate.
fn run(options: &Options) -> Fallible<bool> {
    group::kill_on_interrupt()?;
    let finish = Race::new(options)?.run()?;
    report::print(options, &finish)?;
    Ok(finish.outcome.is_certified())
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(3),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
