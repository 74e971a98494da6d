//! The Monte Carlo runner, its results, and the planner.

use crate::dice::{Dice, assert_sound};
use crate::doors::ask;
use crate::studies::Storable;
use bestarm::arm::Finite;
use bestarm::prelude::*;
use bestarm::simulation::{MAX_TRIALS, MonteCarlo, Planner, Results};

fn experiment(d: &Dice) -> MonteCarlo {
    let start = d.maybe(d.count(), |_| MAX_TRIALS - 2);
    match d.below(3) {
        0 => MonteCarlo::new(d.size() as u64 % 50),
        1 => MonteCarlo::range(start..d.pick(&[0, u64::MAX])),
        _ => MonteCarlo::range(start..start.saturating_add(d.below(4) as u64)),
    }
}

fn inspect(d: &Dice, results: &Results) {
    let rates = [
        results.errors(),
        results.certified(),
        results.false_certificates(),
        results.capped(),
    ];
    let rate = d.pick(&rates);
    assert!(rate.hits() <= rate.trials() && rate.trials() == results.trials());
    if let Some(interval) = d.sound(rate.interval(d.real())) {
        assert!(interval.contains(rate.value()), "{interval:?} for {rate:?}");
    }
    assert_sound(&(results.simple_regret(), results.pulls(), results.cost()));
    d.accept(results.pulls_quantile(d.real()));
}

pub fn monte_carlo(d: &Dice) {
    let constant = |mean: f64| bestarm::arm::Constant::new(mean).ok();
    let arms: Vec<_> = d.reals().into_iter().filter_map(constant).collect();
    let costs = d.costs(arms.len());
    let instance = arms.subgaussian(d.real()).minimize();
    let algorithm = match d.below(2) {
        0 => crate::algorithms::halving(d, d.count()).boxed(),
        _ => ask!(d, with_confidence(d.real()).max_pulls(20)).boxed(),
    };
    let (seed, epsilon) = (d.count(), d.real());
    let first = experiment(d)
        .seed(seed)
        .epsilon(epsilon)
        .costs(&costs)
        .run(&algorithm, &instance);
    let Some(results) = d.accept(first) else {
        return;
    };
    let mut results = results.reloaded();
    let second = d.maybe(experiment(d).seed(seed).costs(costs), |second| {
        second.epsilon(epsilon)
    });
    if let Some(more) = d.accept(second.run_with_progress(&algorithm, &instance, |_| {})) {
        d.accept(results.merge(&more));
    }
    inspect(d, &results.reloaded());
}

pub fn planner(d: &Dice) {
    let means = d.reals();
    for planner in [
        Planner::bernoulli(&means),
        Planner::gaussian(&means, d.real()),
        Planner::replay(
            means
                .iter()
                .flat_map(|&mean| Finite::from_counts([(mean, 1), (d.real(), 2)]))
                .collect(),
        ),
    ] {
        let planner = match d.below(8) {
            0 => planner.clipped(d.real(), d.real()),
            1 => planner.quantile(d.real()),
            2 => planner.stationary().minimize(),
            _ => planner,
        };
        let planner = ask!(d, planner)
            .costs(d.costs(means.len()))
            .epsilon(d.real())
            .seed(d.count())
            .max_work(d.count().min(250));
        d.sound(
            planner
                .budget_for(d.real())
                .map(|plan| (plan, plan.to_string())),
        );
        d.sound(
            planner
                .pulls_for(d.real())
                .map(|plan| (plan, plan.to_string())),
        );
    }
}
