//! An A/B/n test on several stateless servers, which share one SQLite database.
//!
//! `cargo run --release -p ab_test`
//!
//! `service.rs` is the part to copy. This file simulates the visitors: their rates drift, some
//! come back to another server, and their purchases come days late, some of them twice.

pub mod service;

use bestarm::BoxedError;
use bestarm::prelude::*;
use clap::Parser;
use rand::RngExt;
use rand_distr::Exp1;
use service::{Reviewer, Server, hash};
use std::f64::consts::TAU;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::thread;

/// Each variant's name, its usual chance of a purchase, and the mean hours until the purchase.
/// The best variant's buyers are the slowest, so counting purchases as they come would mislead.
const VARIANTS: [(&str, f64, f64); 4] = [
    ("current page", 0.050, 4.0),
    ("countdown banner", 0.055, 0.5),
    ("free trial", 0.080, 24.0),
    ("longer form", 0.035, 4.0),
];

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

/// A visitor, and the hour of a purchase.
type Purchase = (i64, i64);

/// What every rate is multiplied by: a weekly cycle, and the excitement of the launch.
fn mood(hour: i64) -> f64 {
    let days = hour as f64 / 24.0;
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
        let hour = visitor * 24 / VISITORS_PER_DAY;
        let (_, rate, mean_delay) = VARIANTS[server.visit(visitor, hour)?];
        if rng.random_bool(rate * mood(hour)) {
            let delay = mean_delay * rng.sample::<f64, _>(Exp1);
            let deliveries = 1 + usize::from(rng.random_bool(CHANCE_OF_REPEAT));
            purchases.extend(std::iter::repeat_n(
                (visitor, hour + delay as i64),
                deliveries,
            ));
        }
        if day > 0 && rng.random_bool(CHANCE_OF_RETURN) {
            server.visit(rng.random_range(0..first), hour)?;
        }
    }
    Ok(purchases)
}

/// Runs the test until it has a verdict, and prints a line a day.
pub fn simulate(database: &Path, seed: u64) -> Result<Review, BoxedError> {
    let mut reviewer = Reviewer::create(database, VARIANTS.len())?;
    let mut review = reviewer.begin_period(0)?;
    let mut purchases: Vec<Purchase> = Vec::new();
    println!("day  split of the next day");
    for day in 0..MOST_DAYS {
        // New servers every day, as after a deployment.
        let work = |place: usize| serve(&Server::start(database, seed)?, place, day, seed);
        thread::scope(|scope| -> Result<(), BoxedError> {
            let servers = (0..SERVERS).map(|place| scope.spawn(move || work(place)));
            for server in servers.collect::<Vec<_>>() {
                purchases.extend(server.join().map_err(|_| "a server panicked")??);
            }
            Ok(())
        })?;
        let (checkout, midnight) = (Server::start(database, seed)?, 24 * (day + 1));
        for (visitor, hour) in purchases.extract_if(.., |&mut (_, hour)| hour < midnight) {
            checkout.purchase(visitor, hour)?;
        }

        // Looking every day does not weaken the guarantee.
        review = reviewer.begin_period(midnight)?;
        println!("{:>3}  {:.2?}", day + 1, review.split());
        if review.is_certified() {
            break;
        }
    }
    Ok(review)
}

fn run(options: Options) -> Result<(), BoxedError> {
    let folder = tempfile::tempdir()?;
    let database = options.database.unwrap_or(folder.path().join("ab.sqlite"));
    if database.exists() {
        return Err(format!("{} exists: name a new file", database.display()).into());
    }
    let review = simulate(&database, options.seed)?;
    println!("\n{review}");
    if let Some(leader @ 1..) = review.leader() {
        let lift = review.lift(leader, 0, 0.05)?;
        let [control, leader] = [0, leader].map(|variant| VARIANTS[variant].0);
        let [low, high] = [lift.low, lift.high].map(|end| 100.0 * end);
        println!("The lift of {leader:?} over {control:?} is from {low:+.0}% to {high:+.0}%.");
    }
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
