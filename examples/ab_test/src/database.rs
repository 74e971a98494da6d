//! The tables, and what both the servers and the reviewer read from them.

use rusqlite::{Connection, OptionalExtension, Result, params};
use std::path::Path;
use std::time::Duration;

/// The variant that the others have to beat.
pub const CONTROL: usize = 0;

pub const DAY: i64 = 24 * 60 * 60;

/// The days of a cycle. Variants are compared, and the split changes, only on whole ones.
pub const WEEK: usize = 7;

/// With a write-ahead log, reading never waits for a writer.
const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS experiment (one PRIMARY KEY CHECK (one = 1), variants, salt, start);
    CREATE TABLE IF NOT EXISTS shares (first_day, variant, share, PRIMARY KEY (first_day, variant));
    CREATE TABLE IF NOT EXISTS visitors (visitor INTEGER PRIMARY KEY, day, variant, first_seen_at);
    CREATE INDEX IF NOT EXISTS visitors_by_day ON visitors (day, variant);
    CREATE TABLE IF NOT EXISTS purchases (visitor INTEGER, bought_at, PRIMARY KEY (visitor, bought_at));
    CREATE TABLE IF NOT EXISTS refunds (visitor INTEGER, asked_at, PRIMARY KEY (visitor, asked_at));
    CREATE TABLE IF NOT EXISTS days_set_aside (day INTEGER PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS verdict (one PRIMARY KEY CHECK (one = 1), winner, reason);";

/// What is fixed before the first visitor comes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Experiment {
    /// How many there are, with the control.
    pub variants: usize,
    /// Give each experiment its own, so that no two split the visitors alike.
    pub salt: u64,
    /// When day 0 begins.
    pub start: i64,
}

impl Experiment {
    pub fn day(&self, now: i64) -> i64 {
        (now - self.start).div_euclid(DAY)
    }
}

/// How an experiment ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// The variant that every visitor now sees.
    pub winner: usize,
    pub reason: String,
}

pub fn connect(path: &Path) -> Result<Connection> {
    let database = Connection::open(path)?;
    database.busy_timeout(Duration::from_secs(60))?;
    database.pragma_update(None, "synchronous", "NORMAL")?;
    Ok(database)
}

/// Changes nothing in a database that has an experiment already.
pub fn create(database: &Connection, experiment: Experiment) -> Result<()> {
    database.execute_batch(SCHEMA)?;
    let salt = experiment.salt.cast_signed();
    let row = params![experiment.variants, salt, experiment.start];
    database.execute("INSERT OR IGNORE INTO experiment VALUES (1, ?, ?, ?)", row)?;
    Ok(())
}

pub fn experiment(database: &Connection) -> Result<Experiment> {
    let query = "SELECT variants, salt, start FROM experiment";
    database.query_one(query, [], |row| {
        Ok(Experiment {
            variants: row.get(0)?,
            salt: row.get::<_, i64>(1)?.cast_unsigned(),
            start: row.get(2)?,
        })
    })
}

/// The split of a day. It is even at first, and each one lasts until a review replaces it.
pub fn shares(database: &Connection, variants: usize, day: i64) -> Result<Vec<f64>> {
    let query = "SELECT share FROM shares
                 WHERE first_day = (SELECT max(first_day) FROM shares WHERE first_day <= ?)
                 ORDER BY variant";
    let shares: Vec<f64> = (database.prepare_cached(query)?)
        .query_map([day], |row| row.get(0))?
        .collect::<Result<_>>()?;
    Ok(if shares.is_empty() {
        vec![1.0; variants]
    } else {
        shares
    })
}

pub fn verdict(database: &Connection) -> Result<Option<Verdict>> {
    let mut query = database.prepare_cached("SELECT winner, reason FROM verdict")?;
    let verdict = query.query_one([], |row| {
        Ok(Verdict {
            winner: row.get(0)?,
            reason: row.get(1)?,
        })
    });
    verdict.optional()
}
