//! The daily job, which turns the log into tomorrow's split or a verdict.

use crate::database::{self, CONTROL, DAY, Experiment, Verdict};
use bestarm::prelude::*;
use bestarm::{BoxedError, Error};
use rusqlite::{Connection, named_params, params};
use std::path::Path;

/// A visitor converts by buying within this time after the first visit.
pub const WINDOW: i64 = 3 * DAY;

/// The buyers and the visitors of one variant on one day.
const TOTALS: &str = "
    SELECT count(*) FILTER (WHERE EXISTS (
               SELECT * FROM purchases
               WHERE purchases.visitor = visitors.visitor
                 AND bought_at >= first_seen_at AND bought_at < first_seen_at + :window)),
           count(*)
    FROM visitors
    WHERE day = :day AND variant = :variant AND day NOT IN days_set_aside";

/// The question: which variants convert better than the control? The tolerance lets the
/// experiment end even if a variant makes no difference.
fn monitor(variants: usize) -> Monitor {
    Monitor::new(Problem::binary(variants), 0.05)
        .better_than_arm(CONTROL)
        .epsilon(0.001)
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
        monitor(experiment.variants).review_periods(&[])?;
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

    /// Reviews the log, and stores either tomorrow's split or the verdict.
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
        let review = monitor(self.experiment.variants).review_periods(&days);
        let review = review.map_err(explain)?;
        if review.is_certified() {
            let winner = review.selected().first().copied().unwrap_or(CONTROL);
            return Ok(Status::Ended(self.end(winner, &reason(&review, winner)?)?));
        }
        // Today's visitors all have to meet one split, so the new one waits for tomorrow.
        self.store_split(self.experiment.day(now) + 1, review.split())?;
        Ok(Status::Running(Box::new(review)))
    }

    /// Leaves out of every review a day whose log is damaged. Its rows are kept.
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

    fn totals(&self, day: i64) -> rusqlite::Result<PeriodTotals> {
        let variants = self.experiment.variants;
        let mut query = self.database.prepare_cached(TOTALS)?;
        let totals = (0..variants).map(|variant| {
            let cell = named_params! { ":day": day, ":variant": variant, ":window": WINDOW };
            query.query_one(cell, |row| Ok(Totals::binary(row.get(0)?, row.get(1)?)))
        });
        let totals = totals.collect::<Result<Vec<_>, _>>()?;
        let shares = database::shares(&self.database, variants, day)?;
        Ok(PeriodTotals::new(shares, totals))
    }

    fn store_split(&mut self, first_day: i64, split: &[f64]) -> rusqlite::Result<()> {
        let change = self.database.transaction()?;
        for (variant, share) in split.iter().enumerate() {
            let row = params![first_day, variant, share];
            change.execute("INSERT OR IGNORE INTO shares VALUES (?, ?, ?)", row)?;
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
             about {expected:.0}: restore the lost rows, or leave the day out with `set_aside`"
        )
        .into(),
        other => other.into(),
    }
}
