//! An A/B/n test whose conversions arrive days late, some of them twice.
//!
//! `cargo run --release --features serde --example ab_test`
//!
//! `Experiment` is the part to copy into a service. `main` simulates the visitors.

use bestarm::prelude::*;
use bestarm::{BoxedError, Error};
use clap::Parser;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rand_distr::Exp1;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};

/// Each variant's name, its chance of a purchase, and the mean hours until the purchase.
/// The best variant's buyers are the slowest, so counting purchases as they come would mislead.
const VARIANTS: [(&str, f64, f64); 4] = [
    ("current page", 0.010, 4.0),
    ("countdown banner", 0.011, 0.5),
    ("free trial", 0.015, 24.0),
    ("longer form", 0.007, 4.0),
];

/// A visit converts if the purchase comes within this many hours.
const ATTRIBUTION_HOURS: usize = 72;

const VISITORS_PER_HOUR: usize = 200;

#[derive(Serialize, Deserialize)]
struct Experiment {
    study: Study<WithConfidence>,
    /// The tickets that had been issued by the end of each recent hour.
    issued_by_hour: VecDeque<u64>,
}

impl Experiment {
    fn new(seed: u64) -> bestarm::Result<Self> {
        // The tolerance lets the test end even if the two best variants are as good as equal.
        let algorithm = bestarm::with_confidence(0.05).epsilon(0.001);
        let study = Study::new(algorithm, Problem::binary(VARIANTS.len()), seed)?;
        Ok(Self {
            study,
            issued_by_hour: VecDeque::new(),
        })
    }

    /// The variant to show a new visitor, and a cookie if the visit is part of the test.
    fn visit(&mut self) -> (usize, Option<String>) {
        match self.study.ask() {
            Ask::Pull(ticket) => (ticket.arm(), Some(ticket.to_string())),
            Ask::Wait | Ask::Done => (self.study.outcome().best(), None),
        }
    }

    fn purchase(&mut self, cookie: &str) -> bestarm::Result<()> {
        match self.study.tell(cookie.parse()?, true) {
            // It was delivered twice, or came after the visit had been closed.
            Err(Error::DuplicateTicket { .. }) => Ok(()),
            other => other,
        }
    }

    /// Closes the visits that are too old to convert. Not buying is a result like any other.
    fn end_hour(&mut self) -> bestarm::Result<()> {
        self.issued_by_hour.push_back(self.study.progress().issued);
        if self.issued_by_hour.len() > ATTRIBUTION_HOURS
            && let Some(cutoff) = self.issued_by_hour.pop_front()
        {
            let expired = self
                .study
                .outstanding()
                .take_while(|ticket| ticket.number() < cutoff);
            let results: Vec<_> = expired.map(|ticket| (ticket, false)).collect();
            self.study.tell_many(results)?;
        }
        Ok(())
    }
}

/// Simulates an A/B/n test with delayed conversions.
#[derive(Parser)]
struct Options {
    /// Fixes the visitors and the study's own choices.
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn main() -> Result<(), BoxedError> {
    let seed = Options::parse().seed;
    let mut experiment = Experiment::new(seed)?;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
    let mut purchases_by_hour: BTreeMap<u64, Vec<String>> = BTreeMap::new();

    println!("day  visits  counted  still open  leader");
    for hour in 1.. {
        for _ in 0..VISITORS_PER_HOUR {
            let (variant, cookie) = experiment.visit();
            let (_, rate, mean_delay) = VARIANTS[variant];
            if let Some(cookie) = cookie.filter(|_| rng.random_bool(rate)) {
                let delay = mean_delay * rng.sample::<f64, _>(Exp1);
                let deliveries = if rng.random_bool(0.1) { 2 } else { 1 };
                let due = purchases_by_hour.entry(hour + delay as u64).or_default();
                due.extend(std::iter::repeat_n(cookie, deliveries));
            }
        }
        for cookie in purchases_by_hour.remove(&hour).unwrap_or_default() {
            experiment.purchase(&cookie)?;
        }
        experiment.end_hour()?;

        if hour % 24 == 0 {
            // The nightly deployment: the service saves its state, and a new process loads it.
            experiment = serde_json::from_str(&serde_json::to_string(&experiment)?)?;
            print_day(hour / 24, &experiment.study);
            if experiment.study.is_done() {
                break;
            }
        }
    }

    let outcome = experiment.study.outcome();
    println!(
        "\n{}",
        outcome.table().names(VARIANTS.map(|(name, ..)| name))
    );
    Ok(())
}

/// Looking every day does not weaken the guarantee.
fn print_day(day: u64, study: &Study<WithConfidence>) {
    let (outcome, visits) = (study.outcome(), study.progress().issued);
    let counted = outcome.pulls();
    let leader = if counted == 0 {
        "-"
    } else {
        VARIANTS[outcome.best()].0
    };
    println!(
        "{day:>3}  {visits:>6}  {counted:>7}  {:>10}  {leader}",
        visits - counted
    );
}
