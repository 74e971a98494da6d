//! Runs shell commands in random order until the quickest is certified, or time is up.
//!
//! ```sh
//! cargo run --release -p fastest -- 'sleep 0.02' 'sleep 0.021' 'sleep 0.03'
//! ```

mod command;

use bestarm::Error;
use bestarm::prelude::*;
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::Write;
use std::process::ExitCode;
use std::time::{Duration, Instant};

type Fallible<T> = Result<T, bestarm::BoxedError>;

/// The part of the time that the warm-up runs may take together.
const WARM_UP_PART: f64 = 0.5;

/// Finds the quickest of some shell commands. A command that fails is left out.
///
/// The exit status is 0 with a certificate, 3 if time ran out first, and 1 or 2 for an error.
#[derive(Parser)]
struct Options {
    #[arg(required = true, num_args = 2..)]
    commands: Vec<String>,
    /// Gives up after this many seconds, with a best guess
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// Accepts a command that is slower by this percentage of the quickest warm-up run
    #[arg(long, default_value_t = 1.0)]
    within: f64,
    /// What to compare: 0.5 for the median time, 0.95 for a tail
    #[arg(long, default_value_t = 0.5)]
    quantile: f64,
    /// The chance of a wrong certificate
    #[arg(long, default_value_t = 0.05)]
    delta: f64,
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(outcome) if outcome.is_certified() => ExitCode::SUCCESS,
        Ok(_) => ExitCode::from(3),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Fallible<Outcome> {
    let time = Duration::from_secs(options.seconds.into());
    let deadline = Instant::now() + time;
    let start = |arms: usize, epsilon: f64| {
        let problem = Problem::new(arms).quantile(options.quantile).minimize();
        Study::new(
            with_confidence(options.delta).epsilon(epsilon),
            problem,
            rand::random(),
        )
    };
    // A bad option is refused before any command is run.
    start(options.commands.len(), options.within)?;

    let (commands, quickest) = warm_up(&options.commands, time.mul_f64(WARM_UP_PART))?;
    let epsilon = format!("{:.1e}", quickest * options.within / 100.0).parse()?;
    let mut study = start(commands.len(), epsilon)?.named(&commands)?;
    let outcome = race(&mut study, &commands, deadline)?;
    writeln!(std::io::stdout(), "Times in milliseconds\n\n{outcome}")?;
    Ok(outcome)
}

/// Runs each command once, and returns those that work and the least of their times.
fn warm_up(commands: &[String], time: Duration) -> Fallible<(Vec<&str>, f64)> {
    let (mut working, mut quickest) = (Vec::new(), f64::INFINITY);
    for command in commands {
        match command::time(command, time / commands.len() as u32) {
            Ok(milliseconds) => {
                working.push(command.as_str());
                quickest = quickest.min(milliseconds);
            }
            Err(failure) => eprintln!("Left out: {command:?} {failure}"),
        }
    }
    if working.len() < 2 {
        return Err("fewer than two commands work, so there is nothing to compare".into());
    }
    Ok((working, quickest))
}

fn race(
    study: &mut Study<bestarm::WithConfidence>,
    commands: &[&str],
    deadline: Instant,
) -> Fallible<Outcome> {
    let left = || deadline.saturating_duration_since(Instant::now());
    let style = ProgressStyle::with_template("{spinner} {elapsed}: {pos} runs, now {wide_msg}")?;
    let bar = ProgressBar::no_length()
        .with_style(style)
        .with_finish(indicatif::ProgressFinish::AndClear);
    loop {
        let result = study
            .driver()
            .retries(0)
            .on_progress(|progress| bar.set_position(progress.told))
            .stop_when(|_| left().is_zero())
            .run(|ticket| {
                bar.set_message(format!("{:?}", commands[ticket.arm()]));
                command::time(commands[ticket.arm()], left())
            });
        match result {
            // The deadline cut a run short. The next pass stops at once, with the outcome.
            Err(Error::Evaluator { source, .. })
                if matches!(source.downcast_ref(), Some(command::Failure::TooSlow(_))) => {}
            Err(Error::Evaluator { arm, source, .. }) => {
                bar.suspend(|| eprintln!("Retired: {:?} {source}", commands[arm]));
                study.retire(arm)?;
            }
            other => return Ok(other?),
        }
    }
}
