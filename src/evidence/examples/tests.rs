//! "One bet" of `docs/proofs/shared-examples.md`.

use super::{Expectation, Forecast, LogWealth, RowAccount, RowBet};
use approx::assert_relative_eq;

const VALUES: [f64; 5] = [0.9, -0.7, 0.3, 0.25, -0.1];

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn the_next_value_is_expected_at_the_mean_of_those_left() {
    for seen in 0..VALUES.len() {
        let (past, left) = VALUES.split_at(seen);
        for (size, expected) in [(Some(5), mean(left)), (None, mean(&VALUES))] {
            let next = Expectation::after(seen, past.iter().sum(), size);
            assert_relative_eq!(next.at(mean(&VALUES)), expected, epsilon = 1e-12);
        }
    }
}

#[test]
fn a_bet_is_fair_at_any_line_and_loses_nothing_at_the_mean() {
    let (past, left) = VALUES.split_at(2);
    let next = Expectation::after(2, past.iter().sum(), Some(5));
    let wealth = |line: f64, tested: f64| -> f64 {
        let factor = |&value: &f64| -> f64 {
            let mut wealth = LogWealth::default();
            wealth.settle(RowBet { line, stake: 0.7 }, next, value);
            wealth.evidence(tested).exp()
        };
        mean(&left.iter().map(factor).collect::<Vec<_>>())
    };
    let truth = mean(&VALUES);
    assert_relative_eq!(wealth(mean(left), truth), 1.0, epsilon = 1e-12);
    assert!(wealth(mean(left), truth + 1e-6) > 1.0);
    assert!(
        [-0.4, 0.1, 0.2, 0.9]
            .iter()
            .all(|&it| wealth(it, truth) < 1.0)
    );
}

#[test]
fn no_forecast_can_stake_everything() {
    let next = Expectation::after(2, 0.2, Some(5));
    for (mean, most) in [(-0.9, 1.0), (0.2, 0.5), (0.99, 1.0), (2.0, 1.5), (0.5, 3.0)] {
        for (variance, error) in [(0.0, 0.0), (1e-4, 1e-3), (0.5, 0.1)] {
            for target in [None, Some(-2.0), Some(0.3), Some(2.0)] {
                let forecast = Forecast {
                    mean,
                    variance,
                    error,
                    most,
                };
                let RowBet { line, stake } = forecast.bet(next, target);
                let is_safe = line <= most && stake > 0.0 && stake * (most - line) < 1.0;
                assert!(is_safe, "{forecast:?} {target:?}");
            }
        }
    }
}

#[test]
fn a_value_that_is_passed_over_leaves_the_list() {
    // With one value left, it is certain, and a fair bet can win nothing.
    let mut account = RowAccount::default();
    VALUES[..4].iter().for_each(|&value| account.pass(value));
    account.bet(VALUES[4], 1.0, Some(5), Some(mean(&VALUES)));
    let won = account.bound.evidence(mean(&VALUES));
    assert!(
        (-0.1..=1e-12).contains(&won) && account.bound.slope > 0.0,
        "{won}"
    );
}

#[test]
fn the_ceiling_is_where_the_evidence_reaches_the_threshold() {
    let mut account = RowAccount::default();
    (VALUES.iter()).for_each(|&value| account.bet(value, 1.0, None, None));
    let carried = RowAccount::carrying(account.bound);
    assert_eq!((carried.bound, carried.seen), (account.bound, 0));
    let ceiling = account.bound.ceiling(3.0);
    assert_relative_eq!(account.bound.evidence(ceiling), 3.0, epsilon = 1e-12);
}

#[test]
fn an_account_stays_finite_over_a_long_list() {
    let mut account = RowAccount::default();
    (VALUES.repeat(20).iter()).for_each(|&value| account.bet(value, 1.0, None, Some(0.5)));
    let won = account.bound.evidence(0.5);
    assert!(won.is_finite() && won > 1.0, "{won}");
}
