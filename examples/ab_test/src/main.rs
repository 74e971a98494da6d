//! An A/B/n test on several stateless servers, which share one SQLite database.
//!
//! `cargo run --release -p ab_test`
//!
//! The library beside this file is the part to copy. This file simulates the visitors: their rates
//! drift, some come back to another server, and their purchases come days late, some of them twice.

use ab_test::{CONTROL, DAY, Experiment, Reviewer, Server, Status, Verdict, WEEK, hash};
use bestarm::BoxedError;
use clap::Parser;
use rand::RngExt;
use rand_distr::Exp1;
use std::f64::consts::TAU;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::thread;

/// Each variant's name, its usual chance of a purchase, the mean hours until the purchase, and the
/// share of purchases that are refunded. The banner sells most, but fails the guardrail. The right
/// variant's buyers are the slowest, so counting purchases as they come would mislead.
const VARIANTS: [(&str, f64, f64, f64); 4] = [
    ("current page", 0.050, 4.0, 0.05),
    ("countdown banner", 0.090, 0.5, 0.40),
    ("free trial", 0.080, 24.0, 0.05),
    ("longer form", 0.020, 4.0, 0.05),
];

const HOUR: f64 = 3_600.0;
const SERVERS: usize = 3;
const VISITORS_PER_DAY: i64 = 1_200;
const MOST_DAYS: i64 = 90;
const CHANCE_OF_RETURN: f64 = 0.2;
const CHANCE_OF_REPEAT: f64 = 0.1;

/// Simulates an A/B/n test on stateless servers.
#[derive(Parser)]
struct Options {
    /// Fixes the visitors and their assignment.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// A new file in which to keep the database, to look at afterwards.
    #[arg(long, value_name = "FILE")]
    database: Option<PathBuf>,
}

/// A visitor, the time of a purchase, and whether a refund follows an hour later.
type Purchase = (i64, i64, bool);

/// What every rate is multiplied by: a weekly cycle, and the excitement of the launch.
fn mood(now: i64) -> f64 {
    let days = now as f64 / DAY as f64;
    (1.0 + 0.25 * (TAU * days / 7.0).sin()) * (1.0 + (-days / 3.0).exp())
}

/// Sends one server its part of a day's traffic, and returns the purchases that will follow.
fn serve(server: &Server, place: usize, day: i64, seed: u64) -> Result<Vec<Purchase>, BoxedError> {
    let mut purchases = Vec::new();
    let first = day * VISITORS_PER_DAY;
    for visitor in (first..first + VISITORS_PER_DAY)
        .skip(place)
        .step_by(SERVERS)
    {
        let mut rng = hash(!seed, visitor);
        let now = visitor * DAY / VISITORS_PER_DAY;
        let (_, rate, mean_delay, refunded) = VARIANTS[server.visit(visitor, now)?];
        if rng.random_bool(rate * mood(now)) {
            let delay = mean_delay * HOUR * rng.sample::<f64, _>(Exp1);
            let deliveries = 1 + usize::from(rng.random_bool(CHANCE_OF_REPEAT));
            purchases.extend(std::iter::repeat_n(
                (visitor, now + delay as i64, rng.random_bool(refunded)),
                deliveries,
            ));
        }
        if day > 0 && rng.random_bool(CHANCE_OF_RETURN) {
            server.visit(rng.random_range(0..first), now)?;
        }
    }
    Ok(purchases)
}

/// Runs the test until it has a verdict, and prints a line a week.
fn simulate(database: &Path, seed: u64) -> Result<Verdict, BoxedError> {
    let experiment = Experiment {
        variants: VARIANTS.len(),
        salt: seed,
        start: 0,
    };
    let mut purchases: Vec<Purchase> = Vec::new();
    println!("week  split");
    for day in 0..MOST_DAYS {
        // The reviewer and the servers are new every day, as after a deployment.
        match Reviewer::open(database, experiment)?.review(day * DAY)? {
            Status::Running(review) if day == 0 || (day + 1) % WEEK as i64 == 0 => {
                println!("{:>4}  {:.2?}", (day + 1) / WEEK as i64, review.split());
            }
            Status::Running(_) => {}
            Status::Ended(verdict) => return Ok(verdict),
        }
        let work = |place: usize| serve(&Server::start(database)?, place, day, seed);
        thread::scope(|scope| -> Result<(), BoxedError> {
            let servers = (0..SERVERS).map(|place| scope.spawn(move || work(place)));
            for server in servers.collect::<Vec<_>>() {
                purchases.extend(server.join().map_err(|_| "a server panicked")??);
            }
            Ok(())
        })?;
        let (checkout, midnight) = (Server::start(database)?, (day + 1) * DAY);
        for (visitor, time, is_refunded) in purchases.extract_if(.., |it| it.1 < midnight) {
            checkout.purchase(visitor, time)?;
            if is_refunded {
                checkout.refund(visitor, time + HOUR as i64)?;
            }
        }
    }
    Reviewer::open(database, experiment)?.end(CONTROL, "Time ran out without a certificate.")
}

fn run(options: Options) -> Result<(), BoxedError> {
    let folder = tempfile::tempdir()?;
    let database = options.database.unwrap_or(folder.path().join("ab.sqlite"));
    if database.exists() {
        return Err(format!("{} exists: name a new file", database.display()).into());
    }
    let Verdict { winner, reason } = simulate(&database, options.seed)?;
    println!(
        "\n{reason}\nEvery visitor now sees {:?}.",
        VARIANTS[winner].0
    );
    Ok(())
}

fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
