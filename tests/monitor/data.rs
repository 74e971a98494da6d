//! Monitors, totals and reviews as plain data.

use bestarm::prelude::*;
use serde_json::{Value, from_value, json, to_value};

fn review() -> Review {
    let rows = [
        Totals::binary(500, 1_000).pending(3),
        Totals::new(1_000, 0.25, 0.1875),
    ];
    let monitor = Monitor::new(Problem::binary(2).minimize(), 0.05).epsilon(0.01);
    monitor
        .review_periods(&[PeriodTotals::new([1.0; 2], rows)])
        .unwrap()
}

#[test]
fn a_review_is_readable_and_comes_back_whole() {
    let empty = Monitor::new(Problem::gaussian(3), 0.05)
        .review_periods(&[])
        .unwrap();
    for review in [review(), empty] {
        let text = serde_json::to_string(&review).unwrap();
        assert!(text.contains(&review.to_string()));
        assert_eq!(serde_json::from_str::<Review>(&text).unwrap(), review);
    }
    assert_eq!(to_value(review()).unwrap()["selected"], json!([1]));
}

#[test]
fn damage_is_refused() {
    let damages: [(&str, Value); 7] = [
        ("/selected", json!([0])),
        ("/shares", json!("Unknown")),
        ("/monitor/delta", json!(0.95)),
        ("/monitor/top", json!(3)),
        ("/periods/0/shares", json!([1.0])),
        ("/periods/0/totals/0/count", json!(499)),
        ("/periods/0/totals/0/rewards/Binary/successes", json!(251)),
    ];
    for (path, value) in damages {
        let mut data = to_value(review()).unwrap();
        *data.pointer_mut(path).unwrap() = value;
        assert!(from_value::<Review>(data).is_err(), "{path}");
    }
    let monitor = Monitor::new(Problem::binary(2), 0.95);
    assert!(from_value::<Monitor>(to_value(monitor).unwrap()).is_err());
    assert!(from_value::<Totals>(to_value(Totals::binary(2, 1)).unwrap()).is_err());
}
