//! Monitors, with every question, on cumulative totals and on periods.

use crate::dice::Dice;
use crate::doors::ask;
use crate::runs::TwoRewards;
use crate::studies::Storable;
use bestarm::prelude::*;

fn row(d: &Dice) -> Totals {
    let row = match d.below(4) {
        0 => Totals::new(d.count(), d.real(), d.real()),
        1 => Totals::binary(d.count(), d.count()),
        _ => d.summary().into(),
    };
    row.pending(d.pick(&[0, 0, 0, d.count()]))
}

fn monitor(d: &Dice, problem: Problem) -> Monitor {
    let monitor = Monitor::new(d.maybe(problem, |problem| d.facts(problem)), d.real());
    let monitor = d.maybe(monitor, |monitor| ask!(d, monitor));
    let monitor = d.maybe(monitor, |monitor| monitor.epsilon(d.real()));
    let monitor = d.maybe(monitor, |monitor| monitor.rounded_to(d.real()));
    let monitor = monitor.least_share(d.pick(&[0.0, 0.0, d.real()]));
    d.maybe(monitor, Monitor::common_cutoff)
}

fn inspect(d: &Dice, review: Review, arms: usize) {
    let review = review.reloaded();
    let split = review.split();
    assert!((split.iter().sum::<f64>() - 1.0).abs() < 1e-9, "{review:?}");
    assert!(split.iter().all(|&share| share >= 0.0));
    let (a, b, delta) = (d.below(arms + 1), d.below(arms), d.real());
    let comparisons = [
        d.accept(review.gap(a, b, delta)),
        d.accept(review.lift(a, b, delta)),
    ];
    for interval in review
        .intervals()
        .iter()
        .chain(comparisons.iter().flatten())
    {
        assert!(interval.low <= interval.high, "{interval:?} in {review:?}");
    }
    assert!(review.leader().max(review.certified()) < Some(arms));
    assert!(review.selected().iter().all(|&arm| arm < arms));
    assert!(!review.to_string().contains("NaN"));
}

pub fn cumulative(d: &Dice) {
    let rows: Vec<Totals> = (0..d.below(4)).map(|_| row(d)).collect();
    let monitor = monitor(d, d.problem(rows.len()));
    let reviews = [
        d.accept(monitor.review(&rows)),
        d.accept(monitor.review_with_shares(&d.reals(), &rows)),
    ];
    for review in reviews.into_iter().flatten() {
        inspect(d, review, rows.len());
    }
}

/// Most counts fit their shares, so that the review gets past that check.
pub fn periods(d: &Dice) {
    let arms = 1 + d.below(4);
    let problem = d.problem(arms);
    let source = TwoRewards::new(d, problem);
    let period = |_: usize| {
        let pulls = d.count();
        let cell = |arm: usize| match d.below(12) {
            0 => (d.real(), row(d)),
            1 => (d.real(), Totals::binary(0, 0)),
            _ => (
                1.0,
                Totals::new(pulls, source.draw(arm), d.pick(&[0.0, 0.0, d.real()])),
            ),
        };
        let (shares, rows): (Vec<f64>, Vec<Totals>) = (0..arms).map(cell).unzip();
        PeriodTotals::new(shares, rows)
    };
    let periods: Vec<PeriodTotals> = (0..d.below(4)).map(period).collect();
    if let Some(review) = d.accept(monitor(d, problem).review_periods(&periods)) {
        inspect(d, review, arms);
    }
}
