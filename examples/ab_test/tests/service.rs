//! The servers and the reviewer, on databases of their own.

use ab_test::{CONTROL, DAY, Experiment, Reviewer, Server, Status, WINDOW};
use rusqlite::Connection;
use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};
use tempfile::TempDir;

const START: i64 = 1_800_000_000;
const EXPERIMENT: Experiment = Experiment {
    variants: 2,
    salt: u64::MAX,
    start: START,
};

/// Enough visitors to show that refunds have not risen.
const CROWD: i64 = 6_000;

/// The first moment at which the visitors of a week count.
fn closing(week: i64) -> i64 {
    START + (week + 1) * 7 * DAY + WINDOW
}

/// Every call starts a new server or reviewer, so every test is also one of restarts.
struct Site(TempDir);

impl Site {
    fn new() -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        site.reviewer();
        site
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("log")
    }

    fn reviewer(&self) -> Reviewer {
        Reviewer::open(&self.path(), EXPERIMENT).unwrap()
    }

    fn sql(&self, statements: &str) -> Connection {
        let database = Connection::open(self.path()).unwrap();
        database.execute_batch(statements).unwrap();
        database
    }

    fn visit(&self, visitors: Range<i64>, now: i64) -> Vec<usize> {
        let server = Server::start(&self.path()).unwrap();
        visitors.map(|id| server.visit(id, now).unwrap()).collect()
    }

    /// Visitors who buy at these times after their visit, by variant. Each purchase comes twice.
    fn shop(&self, visitors: Range<i64>, now: i64, delays: [&[i64]; 2]) {
        let server = Server::start(&self.path()).unwrap();
        for (visitor, variant) in visitors.clone().zip(self.visit(visitors, now)) {
            for delay in delays[variant].repeat(2) {
                server.purchase(visitor, now + delay).unwrap();
            }
        }
    }

    fn winner(&self, now: i64) -> Option<usize> {
        match self.reviewer().review(now).unwrap() {
            Status::Running(_) => None,
            Status::Ended(verdict) => Some(verdict.winner),
        }
    }
}

#[test]
fn the_best_safe_variant_wins_though_rates_drift_and_its_buyers_are_slowest() {
    let output = Command::new(env!("CARGO_BIN_EXE_ab_test"))
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(printed.ends_with("now sees \"free trial\".\n"), "{printed}");
}

#[test]
fn a_week_counts_once_all_its_windows_have_closed() {
    let site = Site::new();
    site.shop(0..CROWD, START, [&[WINDOW], &[WINDOW - 1]]);
    assert_eq!(site.winner(closing(0) - 1), None);
    assert_eq!(site.winner(closing(0)), Some(1));
}

#[test]
fn a_purchase_before_the_first_visit_neither_counts_nor_hides_a_later_one() {
    let site = Site::new();
    site.shop(0..CROWD, START + 60, [&[-1], &[-DAY, 5, 10]]);
    assert_eq!(site.winner(closing(0)), Some(1));
}

#[test]
fn the_control_stays_if_nothing_beats_it() {
    let site = Site::new();
    site.shop(0..CROWD, START, [&[1], &[]]);
    assert_eq!(site.winner(closing(0)), Some(CONTROL));
}

#[test]
fn a_variant_that_sells_more_but_is_refunded_does_not_win() {
    let site = Site::new();
    site.shop(0..CROWD, START, [&[], &[1]]);
    let server = Server::start(&site.path()).unwrap();
    for (visitor, variant) in (0..).zip(site.visit(0..CROWD / 2, START)) {
        if variant == 1 {
            server.refund(visitor, START + 2).unwrap();
        }
    }
    assert_eq!(site.winner(closing(0)), Some(CONTROL));
}

#[test]
fn the_split_changes_only_when_a_week_begins() {
    let site = Site::new();
    for day in 0..16 {
        assert_eq!(site.winner(START + day * DAY), None);
    }
    let query = "SELECT group_concat(first_day ORDER BY first_day) FROM shares WHERE variant = 0";
    let days: String = site.sql("").query_one(query, [], |row| row.get(0)).unwrap();
    assert_eq!(days, "7,14,21");
}

#[test]
fn a_visitor_keeps_one_variant_while_the_split_moves() {
    let site = Site::new();
    assert_eq!(site.visit(0..200, START - 1), [CONTROL; 200]);
    let shown = site.visit(0..200, START);
    assert!(shown.contains(&0) && shown.contains(&1));
    site.sql("INSERT INTO shares VALUES (1, 0, 0.0), (1, 1, 1.0)");
    assert!(site.visit(200..300, START + DAY - 1).contains(&0));
    assert_eq!(site.visit(0..200, START + DAY), shown);
    assert_eq!(site.visit(300..320, START + 9 * DAY), [1; 20]);
}

#[test]
fn reviews_may_be_repeated_or_missed() {
    let site = Site::new();
    assert_eq!([site.winner(START), site.winner(START + 1)], [None; 2]);
    site.shop(0..CROWD, START + 12 * DAY, [&[], &[1]]);
    assert_eq!(site.winner(closing(0)), None);
    assert_eq!(site.winner(closing(2)), Some(1));
}

#[test]
fn a_database_of_another_experiment_or_of_none_is_refused() {
    let site = Site::new();
    let other = Experiment {
        variants: 3,
        ..EXPERIMENT
    };
    let error = Reviewer::open(&site.path(), other)
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains("variants: 2") && error.contains("variants: 3"),
        "{error}"
    );
    let error = Server::start(&site.0.path().join("new"))
        .err()
        .unwrap()
        .to_string();
    assert!(error.contains("holds no experiment"), "{error}");
}

#[test]
fn a_day_with_lost_rows_is_named_and_can_be_restored_or_set_aside() {
    let mends: [fn(&Site); 2] = [
        |site| drop(site.sql("INSERT INTO visitors SELECT * FROM lost")),
        |site| site.reviewer().set_aside(1).unwrap(),
    ];
    for mend in mends {
        let site = Site::new();
        site.shop(0..400, START + DAY, [&[], &[1]]);
        site.sql(
            "CREATE TABLE lost AS SELECT * FROM visitors WHERE variant = 0;
             DELETE FROM visitors WHERE variant = 0",
        );
        let error = site.reviewer().review(closing(0)).unwrap_err().to_string();
        assert!(
            error.contains("day 1") && error.contains("set_aside"),
            "{error}"
        );

        site.shop(400..400 + CROWD, closing(0), [&[], &[1]]);
        mend(&site);
        assert_eq!(site.winner(closing(2)), Some(1));
    }
}

#[test]
fn the_verdict_stands_and_every_visitor_sees_the_winner() {
    let site = Site::new();
    site.shop(0..CROWD, START, [&[], &[1]]);
    assert_eq!(site.winner(closing(0)), Some(1));
    assert_eq!(site.visit(CROWD - 200..CROWD + 200, closing(0)), [1; 400]);

    site.sql("DELETE FROM purchases");
    assert_eq!(site.winner(closing(9)), Some(1));
    let verdict = site.reviewer().end(CONTROL, "Too late.").unwrap();
    assert!(verdict.winner == 1 && verdict.reason.contains("lift"));
    assert!(site.reviewer().end(2, "No such variant.").is_err());
}

#[test]
fn a_returning_visitor_is_served_while_another_server_writes() {
    let site = Site::new();
    let shown = site.visit(0..20, START);
    let _writer = site.sql("BEGIN IMMEDIATE; INSERT INTO purchases VALUES (1, 1)");
    let before = Instant::now();
    assert_eq!(site.visit(0..20, START + 1), shown);
    assert!(before.elapsed() < Duration::from_secs(10));
}
