//! The daily job, which turns the log into next week's split or a verdict.

use crate::database::{self, CONTROL, DAY, Experiment, Verdict, WEEK};
use bestarm::prelude::*;
use bestarm::{BoxedError, Constraints, Error};
use rusqlite::{Connection, named_params, params};
use std::path::Path;

/// A purchase or a refund counts if it comes within this time after the visitor's first visit.
pub const WINDOW: i64 = 3 * DAY;

/// The visitors of one variant on one day: those who bought, those who asked for a refund, and all.
const TOTALS: &str = "
    SELECT count(*) FILTER (WHERE EXISTS (
               SELECT * FROM purchases
               WHERE purchases.visitor = visitors.visitor
                 AND bought_at >= first_seen_at AND bought_at < first_seen_at + :window)),
           count(*) FILTER (WHERE EXISTS (
               SELECT * FROM refunds
               WHERE refunds.visitor = visitors.visitor
                 AND asked_at >= first_seen_at AND asked_at < first_seen_at + :window)),
           count(*)
    FROM visitors
    WHERE day = :day AND variant = :variant
      AND day / :week NOT IN (SELECT day / :week FROM days_set_aside)";

/// The question: which variants convert better than the control over whole weeks, and add less than
/// one refund in a hundred visitors? The tolerances let the experiment end even if a variant makes
/// no difference, or sits right at that limit.
fn monitor(variants: usize) -> Monitor<Constraints> {
    let refunds = Guardrail::new("refunds", Problem::binary(variants).minimize())
        .better_than_arm_by(CONTROL, -0.01)
        .epsilon(0.002);
    Monitor::new(Problem::binary(variants), 0.05)
        .better_than_arm(CONTROL)
        .epsilon(0.001)
        .cycle(WEEK)
        .subject_to(refunds)
}

/// Reviews the purchases and the refunds of each of `days`.
fn review_days(variants: usize, days: &[[PeriodTotals; 2]]) -> Result<Review, BoxedError> {
    let table = |metric: usize| -> Vec<_> { days.iter().map(|day| day[metric].clone()).collect() };
    monitor(variants)
        .review_metrics(&[table(0), table(1)])
        .map_err(explain)
}

#[derive(Debug)]
pub enum Status {
    Running(Box<Review>),
    Ended(Verdict),
}

pub struct Reviewer {
    database: Connection,
    experiment: Experiment,
}

impl Reviewer {
    /// Begins the experiment, or goes on with it if the database has it already.
    pub fn open(path: &Path, experiment: Experiment) -> Result<Self, BoxedError> {
        // Settings that the monitor refuses are not stored.
        review_days(experiment.variants, &[])?;
        let database = database::connect(path)?;
        database::create(&database, experiment)?;
        let stored = database::experiment(&database)?;
        if stored != experiment {
            return Err(format!("{} holds {stored:?}, not {experiment:?}", path.display()).into());
        }
        Ok(Self {
            database,
            experiment,
        })
    }

    /// Reviews the log, and stores either next week's split or the verdict.
    ///
    /// Run it early each day. A second run on one day does no harm, and after a run that is
    /// missed or fails, the servers keep the split that they have.
    pub fn review(&mut self, now: i64) -> Result<Status, BoxedError> {
        if let Some(verdict) = database::verdict(&self.database)? {
            return Ok(Status::Ended(verdict));
        }
        // Only days whose visitors have all had their whole window, or quick buyers would lead.
        let days = (0..self.experiment.day(now - WINDOW)).map(|day| self.totals(day));
        let days = days.collect::<Result<Vec<_>, _>>()?;
        let review = review_days(self.experiment.variants, &days)?;
        if review.is_certified() {
            let winner = review.selected().first().copied().unwrap_or(CONTROL);
            return Ok(Status::Ended(self.end(winner, &reason(&review, winner)?)?));
        }
        // A week's visitors all have to meet one split, so the new one waits for the next week. It
        // comes from the whole weeks, since a review that ends in mid-week keeps that week's split.
        let review = review_days(self.experiment.variants, &days[..days.len() / WEEK * WEEK])?;
        let next_week = self.experiment.day(now).div_euclid(WEEK as i64) + 1;
        self.store_split(next_week * WEEK as i64, review.split())?;
        Ok(Status::Running(Box::new(review)))
    }

    /// Leaves out of every review a day whose log is damaged, and with it the rest of its week,
    /// which would not be a whole one. Their rows are kept.
    ///
    /// Never choose a day by its conversions: that could make any variant win.
    pub fn set_aside(&self, day: i64) -> rusqlite::Result<()> {
        self.database
            .execute("INSERT OR IGNORE INTO days_set_aside VALUES (?)", [day])?;
        Ok(())
    }

    /// Shows `winner` to every visitor from now on. The first verdict stands, and is returned.
    pub fn end(&self, winner: usize, reason: &str) -> Result<Verdict, BoxedError> {
        if winner >= self.experiment.variants {
            return Err(format!("there is no variant {winner}").into());
        }
        let store = "INSERT OR IGNORE INTO verdict VALUES (1, ?, ?)";
        self.database.execute(store, params![winner, reason])?;
        Ok(database::verdict(&self.database)?.ok_or("the verdict was not stored")?)
    }

    /// The day's purchases, and its refunds.
    fn totals(&self, day: i64) -> rusqlite::Result<[PeriodTotals; 2]> {
        let variants = self.experiment.variants;
        let mut query = self.database.prepare_cached(TOTALS)?;
        let rows = (0..variants).map(|variant| {
            let cell = named_params! {
                ":day": day, ":variant": variant, ":window": WINDOW, ":week": WEEK
            };
            query.query_one(cell, |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]))
        });
        let rows = rows.collect::<Result<Vec<[u64; 3]>, _>>()?;
        let shares = database::shares(&self.database, variants, day)?;
        Ok([0, 1].map(|metric| {
            let totals = rows.iter().map(|row| Totals::binary(row[metric], row[2]));
            PeriodTotals::new(shares.clone(), totals.collect::<Vec<_>>())
        }))
    }

    fn store_split(&mut self, first_day: i64, split: &[f64]) -> rusqlite::Result<()> {
        let change = self.database.transaction()?;
        for (variant, share) in split.iter().enumerate() {
            let row = params![first_day, variant, share];
            change.execute("INSERT OR REPLACE INTO shares VALUES (?, ?, ?)", row)?;
        }
        change.commit()
    }
}

fn reason(review: &Review, winner: usize) -> bestarm::Result<String> {
    if winner == CONTROL {
        return Ok(review.to_string());
    }
    let lift = review.lift(winner, CONTROL, 0.05)?;
    let [low, high] = [lift.low, lift.high].map(|end| 100.0 * end);
    Ok(format!(
        "{review}\nThe lift of arm {winner} is from {low:+.0}% to {high:+.0}%."
    ))
}

fn explain(error: Error) -> BoxedError {
    match error {
        Error::SampleRatio {
            period,
            arm,
            expected,
            found,
            ..
        } => format!(
            "on or up to day {period}, variant {arm} has {found} visitors where its share gives \
             about {expected:.0}: restore the lost rows, or leave its week out with `set_aside`"
        )
        .into(),
        other => other.into(),
    }
}
