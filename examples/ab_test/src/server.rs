//! Assigning visitors, and logging what they do.

use crate::database::{self, CONTROL, Experiment};
use bestarm::BoxedError;
use rand::distr::weighted::WeightedIndex;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rusqlite::{Connection, OptionalExtension, params};
use std::path::Path;

/// Draws that every server computes alike. Seeding a generator mixes the bits, and the salt is
/// mixed first, or neighbouring salts would only swap visitors around.
pub fn hash(salt: u64, visitor: i64) -> Xoshiro256PlusPlus {
    let key: u64 = Xoshiro256PlusPlus::seed_from_u64(salt).random();
    Xoshiro256PlusPlus::seed_from_u64(key ^ visitor.cast_unsigned())
}

/// Run as many as you like, and start or stop one at any time.
pub struct Server {
    database: Connection,
    experiment: Experiment,
}

impl Server {
    /// Connects to an experiment that a `Reviewer` has opened.
    pub fn start(path: &Path) -> Result<Self, BoxedError> {
        let database = database::connect(path)?;
        let experiment = database::experiment(&database)
            .map_err(|error| format!("{} holds no experiment: {error}", path.display()))?;
        Ok(Self {
            database,
            experiment,
        })
    }

    /// The variant to show. A visitor keeps the first one until the experiment ends.
    ///
    /// Only a new visitor causes a write, so nobody else waits for the database's lock.
    pub fn visit(&self, visitor: i64, now: i64) -> Result<usize, BoxedError> {
        if let Some(verdict) = database::verdict(&self.database)? {
            return Ok(verdict.winner);
        }
        match self.logged_variant(visitor).optional()? {
            Some(variant) => Ok(variant),
            None if now < self.experiment.start => Ok(CONTROL),
            None => self.assign(visitor, now),
        }
    }

    /// Logs a purchase. It may be delivered twice, late, or before the visitor's first visit.
    pub fn purchase(&self, visitor: i64, bought_at: i64) -> rusqlite::Result<()> {
        let log = "INSERT OR IGNORE INTO purchases VALUES (?, ?)";
        self.database
            .prepare_cached(log)?
            .execute([visitor, bought_at])?;
        Ok(())
    }

    /// Logs a request for a refund. It too may be delivered twice, or late.
    pub fn refund(&self, visitor: i64, asked_at: i64) -> rusqlite::Result<()> {
        let log = "INSERT OR IGNORE INTO refunds VALUES (?, ?)";
        self.database
            .prepare_cached(log)?
            .execute([visitor, asked_at])?;
        Ok(())
    }

    fn assign(&self, visitor: i64, now: i64) -> Result<usize, BoxedError> {
        let day = self.experiment.day(now);
        let shares = database::shares(&self.database, self.experiment.variants, day)?;
        let variant = hash(self.experiment.salt, visitor).sample(WeightedIndex::new(shares)?);
        (self.database)
            .prepare_cached("INSERT OR IGNORE INTO visitors VALUES (?, ?, ?, ?)")?
            .execute(params![visitor, day, variant, now])?;
        // Another server may have met the visitor a moment earlier.
        Ok(self.logged_variant(visitor)?)
    }

    fn logged_variant(&self, visitor: i64) -> rusqlite::Result<usize> {
        let query = "SELECT variant FROM visitors WHERE visitor = ?";
        (self.database.prepare_cached(query)?).query_one([visitor], |row| row.get(0))
    }
}
