//! Gaps, lifts and certified epsilons on shared examples.

use crate::support::{assert_rate_at_most, rng, significantly_above};
use crate::tables::{Table, skills};
use bestarm::prelude::*;

const DELTA: f64 = 0.2;
const RUNS: u64 = 100;

#[test]
fn claims_hold_however_often_they_are_read() {
    // Arm 1 leads on nineteen examples in twenty, and loses in the end.
    let table = Table::new(3, 120, |arm, at| [0.96, f64::from(at % 20 > 0), 0.5][arm]);
    let (gap, lift) = (0.96 - 0.95, 0.96 / 0.95 - 1.0);
    let algorithms = [
        with_confidence(1e-6).boxed(),
        PairedRacing::new(1e-6).boxed(),
        with_budget(200).boxed(),
        PairedHalving::new(200).boxed(),
    ];
    for algorithm in algorithms {
        let mut failures = [0; 4];
        for seed in 0..RUNS {
            let mut study = Study::new(&algorithm, table.problem(), seed).unwrap();
            let mut has_failed = [false; 4];
            while table.score_some(&mut study, 25) > 0 {
                let outcome = study.outcome();
                let interval = outcome.gap(0, 1, DELTA).unwrap();
                let holds =
                    |value: f64| (interval.low - 1e-12..=interval.high + 1e-12).contains(&value);
                let relative = outcome.lift(0, 1, DELTA).unwrap();
                has_failed[0] |= !holds(gap);
                has_failed[1] |= relative.low > lift + 1e-12 || relative.high < lift - 1e-12;
                let epsilon = outcome.certified_epsilon(DELTA).unwrap();
                has_failed[2] |= epsilon + 1e-12 < table.gap(outcome.best());
                // The broken interval is two standard errors wide on each side.
                let rewards = outcome.summary(1).unwrap();
                let error = (rewards.variance() / rewards.count() as f64).sqrt();
                has_failed[3] |= (rewards.mean() - 0.95).abs() > 2.0 * error;
            }
            (0..4).for_each(|claim| failures[claim] += u64::from(has_failed[claim]));
        }
        failures[..3]
            .iter()
            .for_each(|&it| assert_rate_at_most(it, RUNS, DELTA));
        assert!(
            significantly_above(failures[3], RUNS, DELTA),
            "{failures:?}"
        );
    }
}

#[test]
fn a_gap_gains_from_pairing_and_is_exact_at_the_end() {
    // Unpaired, 400 scores each would leave a width of about 0.2.
    let table = Table::graded(&[0.55, 0.5], 20_000, 0.0, 1);
    let gap = table.run(with_budget(800), 1).gap(0, 1, 0.05).unwrap();
    assert!(
        gap.low > 0.0 && gap.high < 0.1 && gap.contains(0.05),
        "{gap:?}"
    );

    let mut seconds = from_examples(2, 4, |arm, example| 10 * arm + example)
        .minimize()
        .repeatable();
    let outcome = with_budget(8).run(&mut seconds, &mut rng(1)).unwrap();
    assert!(outcome.is_exact());
    let partial = with_budget(4).run(&mut seconds, &mut rng(1)).unwrap();
    assert!(partial.gap(1, 0, 0.05).is_err());

    let table = Table::graded(&skills(3, 0.5), 40, 0.5, 1);
    let outcome = table.run(with_budget(120), 1);
    let gap = outcome.gap(0, 2, 0.05).unwrap();
    assert!(gap.width() < 1e-12 && (gap.low - table.gap(2)).abs() < 1e-12);
    assert_eq!(outcome.certified_epsilon(0.05).unwrap(), 0.0);
}
