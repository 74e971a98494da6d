//! Only whole cycles are evidence, in a study and in a monitor.

use crate::harness::*;
use crate::support::rng;
use bestarm::prelude::*;
use rand::RngExt;

/// The variant is far ahead on the first two days, and a little behind over the week.
fn weekly(day: usize, arm: usize) -> f64 {
    0.5 + [0.0, if day < 2 { 0.3 } else { -0.125 }][arm]
}

fn start(door: WithConfidence, arms: usize) -> Study<WithConfidence> {
    Study::new(door, Problem::binary(arms).in_cycles(), 1).unwrap()
}

/// Only arm 1 ever converts, which a hundred visitors would prove.
fn plainly(ticket: Ticket) -> bool {
    ticket.arm() == 1
}

/// A period in which arm 1 is plainly the better.
fn period(visitors: u64) -> PeriodTotals {
    let rows = [1, 5].map(|tenths| Totals::binary(visitors * tenths / 10, visitors));
    PeriodTotals::new([1.0; 2], rows)
}

#[test]
fn a_study_does_not_certify_a_variant_that_wins_only_at_weekends() {
    for door in [
        with_confidence(0.05),
        with_confidence(0.05).better_than_arm(0),
    ] {
        assert_rare(40, 0.05, |seed| {
            let mut study = Study::new(door, Problem::binary(2).in_cycles(), seed).unwrap();
            let mut rng = rng(!seed);
            for _ in 0..3 {
                serve_week(&mut study, 100, |day, it| {
                    rng.random_bool(weekly(day, it.arm()))
                });
            }
            study.outcome().is_certified() && study.outcome().selected() == [1]
        });
        assert_common(40, 0.05, |seed| {
            let outcome = play(
                door.max_pulls(2_100),
                Problem::binary(2),
                seed,
                |it, rng| rng.random_bool(weekly(it.number() as usize / 100 % 7, it.arm())),
            );
            outcome.is_certified() && outcome.selected() == [1]
        });
    }
}

#[test]
fn a_monitor_does_not_certify_a_variant_that_wins_only_at_weekends() {
    let rates = |day: usize, arm: usize| [0.05 * [1.0, if day % 7 < 2 { 1.1 } else { 0.94 }][arm]];
    let plain = Monitor::new(Problem::binary(2), 0.05);
    for monitor in [plain, plain.better_than_arm(0)] {
        let is_fooled = |monitor: Monitor, seed: u64| {
            let review = follow(&monitor, (2, 28, 50_000), seed, rates);
            review.is_certified() && review.selected() == [1]
        };
        assert_rare(40, 0.05, |seed| is_fooled(monitor.cycle(7), seed));
        assert_common(60, 0.05, |seed| is_fooled(monitor, seed));
    }
}

#[test]
fn a_variant_that_equals_the_control_wins_within_delta() {
    let level = |day: usize| [0.3, 0.3, 0.1, 0.1, 0.1, 0.1, 0.2][day % 7];
    let monitor = Monitor::new(Problem::binary(2), 0.05)
        .better_than_arm(0)
        .epsilon(0.01);
    assert_rare(100, 0.05, |seed| {
        let review = follow(&monitor.cycle(7), (2, 56, 2_000), seed, |day, _| {
            [level(day)]
        });
        review.is_certified() && review.selected() == [1]
    });
    let door = with_confidence(0.05).better_than_arm(0).epsilon(0.1);
    assert_rare(100, 0.05, |seed| {
        let mut study = Study::new(door, Problem::binary(2).in_cycles(), seed).unwrap();
        let mut rng = rng(!seed);
        for _ in 0..8 {
            serve_week(&mut study, 30, |day, _| rng.random_bool(level(day)));
        }
        study.outcome().is_certified() && study.outcome().selected() == [1]
    });
}

#[test]
fn a_cycle_counts_once_it_has_ended_and_all_its_results_are_in() {
    let mut study = start(with_confidence(0.05), 2);
    assert_eq!(serve(&mut study, 2_000, plainly), 2_000);
    assert!(!study.outcome().is_certified());
    let late = study.ask_many(1)[0];
    study.end_cycle().unwrap();
    serve(&mut study, 100, plainly);
    assert!(!study.outcome().is_certified());
    study.tell(late, plainly(late)).unwrap();
    assert_eq!(study.outcome().certified(), Some(1));
    assert_says(study.outcome(), &["average of each whole cycle"]);
}

#[test]
fn shares_change_only_between_cycles() {
    let rates = [0.5, 0.5, 0.05];
    let (problem, mut rng) = (Problem::binary(3).in_cycles(), rng(1));
    for door in [with_confidence(SURE).boxed(), with_budget(12_000).boxed()] {
        let mut study = Study::new(door, problem, 1).unwrap();
        let mut hopeless = |study: &mut Study<_>| {
            let mut pulls = 0;
            serve(study, 1_500, |it| {
                pulls += u64::from(it.arm() == 2);
                rng.random_bool(rates[it.arm()])
            });
            pulls
        };
        for _ in 0..2 {
            crate::support::assert_rate(hopeless(&mut study), 1_500, 1.0 / 3.0);
        }
        study.end_cycle().unwrap();
        assert!(hopeless(&mut study) < 250);
    }
}

#[test]
fn a_cycle_that_is_cut_short_is_no_evidence() {
    type Cut = fn(&mut Study<WithConfidence>);
    let cuts: [(u64, Cut); 3] = [
        (600, |study| study.extend(9_000).unwrap()),
        (9_000, |study| {
            study.pause(0).and_then(|()| study.resume(0)).unwrap()
        }),
        (9_000, |study| study.retire(2).unwrap()),
    ];
    for (cap, cut) in cuts {
        let mut study = start(with_confidence(0.05).max_pulls(cap), 3);
        serve(&mut study, 700, plainly);
        cut(&mut study);
        serve(&mut study, 700, plainly);
        study.end_cycle().unwrap();
        assert!(!study.outcome().is_certified(), "{}", study.outcome());
        serve_week(&mut study, 100, |_, it| plainly(it));
        assert_eq!(study.outcome().certified(), Some(1), "{}", study.outcome());
    }
}

#[test]
fn a_cap_within_a_cycle_leaves_no_certificate_and_no_gap() {
    let mut study = start(with_confidence(0.05).max_pulls(600), 2);
    serve_week(&mut study, 100, |_, it| plainly(it));
    let outcome = study.outcome();
    assert_eq!(outcome.stop_reason(), StopReason::PullCap);
    assert!(outcome.gap(1, 0, 0.05).unwrap().contains(0.0), "{outcome}");
}

#[test]
fn a_gap_is_about_whole_cycles() {
    let (mut study, mut rng) = (start(with_confidence(SURE), 2), rng(1));
    serve_week(&mut study, 300, |day, it| {
        rng.random_bool(weekly(day, it.arm()))
    });
    serve(&mut study, 6_000, |it| rng.random_bool(weekly(0, it.arm())));
    let average = (0..7).map(|day| weekly(day, 1) - 0.5).sum::<f64>() / 7.0;
    let gap = study.outcome().gap(1, 0, 1e-6).unwrap();
    assert!(gap.contains(average) && gap.width() < 0.4, "{gap:?}");

    let monitor = Monitor::new(Problem::binary(2), SURE).cycle(7);
    let review = follow(&monitor, (2, 9, 20_000), 1, |day, arm| {
        [weekly(day % 7, arm)]
    });
    let gap = review.gap(1, 0, 1e-6).unwrap();
    assert!(gap.contains(average) && gap.width() < 0.1, "{gap:?}");
}

#[test]
fn a_monitor_waits_for_a_cycle_that_is_unfinished_or_still_growing() {
    let monitor = Monitor::new(Problem::binary(2), 0.05).cycle(7);
    let review = |last: &[u64]| {
        let periods = Vec::from_iter([1_000; 6].iter().chain(last).map(|&it| period(it)));
        monitor.review_periods(&periods).unwrap()
    };
    for waiting in [review(&[]), review(&[400])] {
        assert_eq!(
            (waiting.certified(), waiting.split()),
            (None, &[0.5; 2][..])
        );
    }
    for whole in [review(&[1_000]), review(&[400, 10])] {
        assert_eq!(whole.certified(), Some(1));
        assert_says(&whole, &["average of each whole cycle"]);
    }
}

#[test]
fn what_cannot_keep_to_cycles_is_refused() {
    let (sure, coins) = (with_confidence(0.05), Problem::binary(2));
    let mut plain = Study::new(sure, coins, 1).unwrap();
    assert_refused(plain.end_cycle(), &["cycle"]);
    for problem in [
        Problem::gaussian(2),
        Problem::subgaussian(2, 1.0),
        coins.quantile(0.5),
        coins.shared_examples(100),
    ] {
        assert_refused(Study::new(sure, problem.in_cycles(), 1), &["cycle"]);
    }
    for published in [SequentialHalving::new(100).boxed(), Lucb::new(0.05).boxed()] {
        assert_refused(Study::new(published, coins.in_cycles(), 1), &["cycle"]);
    }

    let monitor = Monitor::new(coins, 0.05);
    let rows = [Totals::binary(10, 100); 2];
    assert_refused(monitor.cycle(7).review(&rows), &["review_periods"]);
    assert_refused(monitor.cycle(0).review_periods(&[]), &["period"]);
    let moved = PeriodTotals::new([1.0, 1.1], rows);
    assert_refused(
        monitor.cycle(7).review_periods(&[period(100), moved]),
        &["same shares"],
    );
    let normal_arms = Monitor::new(Problem::gaussian(2), 0.05).cycle(7);
    assert_refused(normal_arms.review_periods(&[period(100)]), &["cycle"]);
    // The problem does not say how many periods make a cycle.
    let unsized_cycles = Monitor::new(coins.in_cycles(), 0.05);
    assert_refused(unsized_cycles.review_periods(&[period(100)]), &["cycle"]);
}

#[test]
fn run_refuses_cycles_before_any_pull() {
    struct Weekly;
    impl Instance for Weekly {
        fn problem(&self) -> Problem {
            Problem::binary(2).in_cycles()
        }
        fn pull<R: rand::Rng + ?Sized>(&mut self, _: usize, _: &mut R) -> bestarm::Result<f64> {
            panic!("pulled");
        }
    }
    for door in [with_confidence(0.05).boxed(), with_budget(100).boxed()] {
        assert_refused(door.run(&mut Weekly, &mut rng(1)), &["cycle"]);
    }
}
