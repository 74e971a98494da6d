//! The part to copy: servers that hold no state, and one job that reviews their log.

use bestarm::BoxedError;
use bestarm::prelude::*;
use rand::distr::weighted::WeightedIndex;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rusqlite::{Connection, params};
use std::path::Path;
use std::time::Duration;

/// A visitor converts by buying within this many hours of the first visit.
pub const WINDOW_HOURS: i64 = 72;

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    CREATE TABLE periods (period INTEGER PRIMARY KEY, ended_at INTEGER);
    CREATE TABLE shares (period, variant, share, PRIMARY KEY (period, variant));
    CREATE TABLE visitors (visitor INTEGER PRIMARY KEY, period, variant, first_seen_at);
    CREATE INDEX visitors_by_cell ON visitors (period, variant);
    CREATE TABLE purchases (visitor INTEGER PRIMARY KEY, first_bought_at);";

/// A row for each variant of each period whose visitors have all had their full window.
const TOTALS: &str = "
    SELECT period, share, count(visitors.visitor),
           count(*) FILTER (WHERE first_bought_at < first_seen_at + :window)
    FROM periods JOIN shares USING (period)
    LEFT JOIN visitors USING (period, variant)
    LEFT JOIN purchases USING (visitor)
    WHERE ended_at + :window <= :now
    GROUP BY period, variant ORDER BY period, variant";

fn connect(database: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(database)?;
    connection.busy_timeout(Duration::from_secs(60))?;
    connection.pragma_update(None, "synchronous", "NORMAL")?;
    Ok(connection)
}

/// Draws that every server computes alike. Seeding a generator mixes the bits, and the salt is
/// mixed first, or neighbouring salts would only swap visitors around.
pub fn hash(salt: u64, visitor: i64) -> Xoshiro256PlusPlus {
    let key: u64 = Xoshiro256PlusPlus::seed_from_u64(salt).random();
    Xoshiro256PlusPlus::seed_from_u64(key ^ visitor.cast_unsigned())
}

/// Run as many as you like, and start or stop one at any time.
pub struct Server {
    database: Connection,
    /// One for each experiment, so that no two split the visitors alike.
    salt: u64,
}

impl Server {
    /// Connects to an experiment that a `Reviewer` has begun.
    pub fn start(database: &Path, salt: u64) -> rusqlite::Result<Self> {
        connect(database).map(|database| Self { database, salt })
    }

    /// The variant to show. A visitor keeps the first one, however the shares move.
    pub fn visit(&self, visitor: i64, now: i64) -> Result<usize, BoxedError> {
        let current = "SELECT period, share FROM shares
                       WHERE period = (SELECT max(period) FROM periods) ORDER BY variant";
        let rows: Vec<(i64, f64)> = (self.database.prepare_cached(current)?)
            .query_map([], |row| row.try_into())?
            .collect::<Result<_, _>>()?;
        let shares = WeightedIndex::new(rows.iter().map(|&(_, share)| share))?;
        let (period, variant) = (rows[0].0, hash(self.salt, visitor).sample(shares));

        (self.database)
            .prepare_cached("INSERT OR IGNORE INTO visitors VALUES (?, ?, ?, ?)")?
            .execute(params![visitor, period, variant, now])?;
        let kept = "SELECT variant FROM visitors WHERE visitor = ?";
        Ok((self.database.prepare_cached(kept)?).query_row([visitor], |row| row.get(0))?)
    }

    /// Logs a purchase. It may be delivered twice.
    pub fn purchase(&self, visitor: i64, bought_at: i64) -> rusqlite::Result<()> {
        let log = "INSERT INTO purchases VALUES (?1, ?2)
                   ON CONFLICT DO UPDATE SET first_bought_at = min(first_bought_at, ?2)";
        (self
            .database
            .prepare_cached(log)?
            .execute([visitor, bought_at]))
        .map(drop)
    }
}

/// The job that ends each period. It too keeps everything in the database.
pub struct Reviewer {
    database: Connection,
    monitor: Monitor,
    variants: usize,
}

impl Reviewer {
    /// Makes the tables of a new experiment.
    pub fn create(database: &Path, variants: usize) -> rusqlite::Result<Self> {
        let database = connect(database)?;
        database.execute_batch(SCHEMA)?;
        // The tolerance lets the test end even if the two best variants are as good as equal.
        let monitor = Monitor::new(Problem::binary(variants), 0.05).epsilon(0.001);
        Ok(Self {
            database,
            monitor,
            variants,
        })
    }

    /// Reviews the totals, and begins a period with the split that they call for.
    pub fn begin_period(&mut self, now: i64) -> Result<Review, BoxedError> {
        let review = self.monitor.review_periods(&self.closed_periods(now)?)?;
        let change = self.database.transaction()?;
        change.execute(
            "UPDATE periods SET ended_at = ? WHERE ended_at IS NULL",
            [now],
        )?;
        change.execute("INSERT INTO periods DEFAULT VALUES", [])?;
        let period = change.last_insert_rowid();
        for (variant, share) in review.split().iter().enumerate() {
            let row = params![period, variant, share];
            change.execute("INSERT INTO shares VALUES (?, ?, ?)", row)?;
        }
        change.commit()?;
        Ok(review)
    }

    fn closed_periods(&self, now: i64) -> rusqlite::Result<Vec<PeriodTotals>> {
        let read = |row: &rusqlite::Row| -> rusqlite::Result<(f64, Totals)> {
            Ok((row.get(1)?, Totals::binary(row.get(3)?, row.get(2)?)))
        };
        let rows: Vec<(f64, Totals)> = (self.database.prepare(TOTALS)?)
            .query_map(&[(":window", &WINDOW_HOURS), (":now", &now)], read)?
            .collect::<Result<_, _>>()?;
        let period = |rows: &[(f64, Totals)]| {
            let (shares, totals): (Vec<_>, Vec<_>) = rows.iter().copied().unzip();
            PeriodTotals::new(shares, totals)
        };
        Ok(rows.chunks(self.variants).map(period).collect())
    }
}
