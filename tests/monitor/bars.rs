//! Margins, ties and the split, at a bar, a control or the edge of the top few.

use crate::support::assert_rate_at_most;
use crate::traffic::{Feed, Service, WEEK};
use bestarm::prelude::*;

/// Arms at 30%, 40%, 20% and 30%.
fn review(monitor: Monitor) -> Review {
    let rows = [6_000, 8_000, 4_000, 6_000].map(|successes| Totals::binary(successes, 20_000));
    monitor
        .review_periods(&[PeriodTotals::new([1.0; 4], rows)])
        .unwrap()
}

#[test]
fn each_question_gets_its_answer_under_every_model() {
    let models = [
        Problem::binary(4),
        Problem::subgaussian(4, 0.5),
        Problem::gaussian(4),
    ];
    for problem in [models, models.map(Problem::stationary)].concat() {
        let [high, low] = [problem, problem.minimize()].map(|it| Monitor::new(it, 0.05));
        let answers: [(Monitor, &[usize]); 9] = [
            (high.top(3), &[0, 1, 3]),
            (high.better_than(0.35), &[1]),
            (high.better_than(0.5), &[]),
            (low.better_than(0.35), &[0, 2, 3]),
            (high.better_than_arm(0).epsilon(0.05), &[1]),
            (high.better_than_arm(1), &[]),
            (high.better_than_arm_by(0, -0.05), &[1, 3]),
            (high.better_than_arm_by(2, 0.15), &[1]),
            (low.better_than_arm_by(0, 0.05), &[2]),
        ];
        for (monitor, answer) in answers {
            let review = review(monitor);
            let mut selected = review.selected().to_vec();
            selected.sort_unstable();
            assert_eq!(
                (review.is_certified(), &selected[..]),
                (true, answer),
                "{monitor:?}"
            );
            assert_eq!(review.certified(), None);
        }
        for tied in [high.top(2), high.better_than(0.3), high.better_than_arm(0)] {
            let review = review(tied);
            assert!(!review.is_certified());
            assert!(
                review
                    .split()
                    .iter()
                    .zip([0.5, 0.0, 0.0, 0.5])
                    .all(|(a, b)| (a - b).abs() < 1e-9),
                "{:?}",
                review.split()
            );
        }
    }
}

#[test]
fn the_control_keeps_the_traffic_and_every_arm_its_least_share() {
    let monitor = Monitor::new(Problem::binary(4), 0.05).better_than_arm(1);
    assert_eq!(review(monitor).split(), [0.0, 1.0, 0.0, 0.0]);
    assert_eq!(
        review(monitor.least_share(0.125)).split(),
        [0.125, 0.625, 0.125, 0.125]
    );
    for bad in [
        monitor.least_share(0.3),
        monitor.top(2),
        monitor.better_than_arm(4),
    ] {
        assert!(bad.review_periods(&[]).is_err());
    }
}

#[test]
fn arms_at_the_boundary_are_misjudged_within_delta() {
    let (delta, runs) = (0.2, 150);
    let monitor = Monitor::new(Problem::binary(4), delta).epsilon(0.03);
    // Arms 1 and 2 are barely more than epsilon above the others, which tie with the bar.
    let flat = Service::new(&[0.3, 0.3301, 0.3301, 0.3], 2_000, 40);
    let drifting = Service {
        curve: &|day, shares| 1.0 + WEEK(day, shares) / 2.0,
        ..flat
    };
    for (monitor, service) in [
        (monitor.top(2), drifting),
        (monitor.better_than_arm(0), drifting),
        (monitor.better_than(0.3), flat),
    ] {
        let reviews: Vec<Review> = (0..runs)
            .map(|seed| service.run(monitor, Feed::Periods, seed).0)
            .collect();
        let certified = reviews.iter().filter(|review| review.is_certified());
        assert!(certified.clone().count() > 140);
        let wrong =
            certified.filter(|review| ![[1, 2], [2, 1]].iter().any(|it| it == review.selected()));
        assert_rate_at_most(wrong.count() as u64, runs, delta);
    }
}
