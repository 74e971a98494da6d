//! The A/B example: stateless servers, and a review of their log.

#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../src/main.rs"]
mod example;

use example::service::{Reviewer, Server, WINDOW_HOURS};

#[test]
fn the_best_variant_wins_though_rates_drift_and_its_buyers_are_slowest() {
    let folder = tempfile::tempdir().unwrap();
    let review = example::simulate(&folder.path().join("log"), 1).unwrap();
    assert_eq!(review.certified(), Some(2));
}

#[test]
fn a_visitor_keeps_one_variant_and_counts_once_when_the_window_has_closed() {
    let folder = tempfile::tempdir().unwrap();
    let database = folder.path().join("log");
    let mut reviewer = Reviewer::create(&database, 2).unwrap();
    reviewer.begin_period(0).unwrap();
    let [first, second] = [(); 2].map(|()| Server::start(&database, 7).unwrap());
    let visit = |server: &Server, visitors: std::ops::Range<i64>, now: i64| -> Vec<usize> {
        visitors.map(|id| server.visit(id, now).unwrap()).collect()
    };
    let shown = visit(&first, 0..200, 0);
    // Everybody buys twice, and those of variant 0 an hour too late.
    for (visitor, &variant) in (0..).zip(&shown) {
        for server in [&first, &second] {
            let hour = WINDOW_HOURS - variant as i64;
            server.purchase(visitor, hour).unwrap();
        }
    }
    assert_eq!(reviewer.begin_period(1).unwrap().leader(), None);
    assert_eq!(reviewer.begin_period(WINDOW_HOURS).unwrap().leader(), None);
    let review = reviewer.begin_period(WINDOW_HOURS + 1).unwrap();
    assert_eq!(review.certified(), Some(1));
    assert!(review.gap(1, 0, 0.05).unwrap().contains(1.0));

    rusqlite::Connection::open(&database)
        .and_then(|log| log.execute("UPDATE shares SET share = variant", []))
        .unwrap();
    assert_eq!(visit(&second, 0..200, 99), shown);
    assert_eq!(visit(&second, 200..220, 99), [1; 20]);
}
