//! The algorithms side by side, with their bounds.

use crate::Fallible;
use crate::chart::{Axis, Chart, GREY, Series, Style};
use bestarm::algorithm::AnyAlgorithm;
use bestarm::complexity::Gaps;
use bestarm::concentration::{LogProbability, RewardFamily};
use bestarm::prelude::*;
use bestarm::simulation::MonteCarlo;
use bestarm::theory::{families::abm_benchmarks, on_instance::best_arm_pulls};

type Family<'a, T> = &'a dyn Fn(T) -> AnyAlgorithm;
type Bound<'a> = &'a dyn Fn(u64) -> bestarm::Result<LogProbability>;

pub fn error_by_budget() -> Fallible<Chart> {
    let [_, _, _, _, benchmark, ..] = abm_benchmarks();
    let (bandit, gaps) = (
        Bandit::bernoulli(&benchmark.means)?,
        Gaps::new(&benchmark.means)?,
    );
    let algorithms: [(&str, Family<'_, u64>); 6] = [
        ("with_budget", &|budget| with_budget(budget).boxed()),
        ("Sequential Halving", &|budget| {
            SequentialHalving::new(budget).boxed()
        }),
        ("Successive Rejects", &|budget| {
            SuccessiveRejects::new(budget).boxed()
        }),
        ("uniform sampling", &|budget| {
            UniformSampling::new(budget).boxed()
        }),
        ("halving, reused samples", &|budget| {
            SequentialHalving::new(budget).reuse_samples().boxed()
        }),
        ("UCB-E, told the hardness", &|budget| {
            UcbE::new(budget, gaps.hardness().h1).boxed()
        }),
    ];
    let bounds: [(usize, Bound<'_>); 3] = [
        (1, &|budget| {
            SequentialHalving::new(budget).error_bound(&gaps, 0.5)
        }),
        (2, &|budget| {
            SuccessiveRejects::new(budget).error_bound(&gaps, 0.5)
        }),
        (3, &|budget| {
            UniformSampling::new(budget).error_bound(&gaps, 0.5)
        }),
    ];

    let mut series = Vec::new();
    for (colour, (name, algorithm)) in algorithms.into_iter().enumerate() {
        let budgets = [
            500, 1_000, 2_000, 3_000, 4_000, 6_000, 8_000, 10_000, 12_000, 16_000,
        ]
        .map(f64::from);
        series.push(Series::of(
            name,
            colour,
            Style::Measured,
            budgets,
            |budget| {
                Ok(MonteCarlo::new(30_000)
                    .run(&algorithm(budget as u64), &bandit)?
                    .errors()
                    .value())
            },
        )?);
    }
    for (colour, bound) in bounds {
        let name = format!("bound: {}", algorithms[colour].0);
        let budgets = (1..=32).map(|step| 500.0 * f64::from(step));
        series.push(Series::of(
            name,
            colour,
            Style::Dashed,
            budgets,
            |budget| Ok(bound(budget as u64)?.value()),
        )?);
    }
    Ok(Chart {
        title: "Fixed budget: 15 coins, the best at 0.5 and the rest from 0.45 down to 0.125"
            .to_owned(),
        x: Axis::linear("budget", [0.0, 4e3, 8e3, 12e3, 16e3]),
        y: Axis::log("chance of a wrong answer", [1e-3, 1e-2, 0.1, 1.0]),
        series,
    })
}

pub fn pulls_by_delta() -> Fallible<Chart> {
    const DELTAS: [f64; 5] = [1e-1, 1e-3, 1e-5, 1e-7, 1e-9];
    let means = [0.3, 0.21, 0.2, 0.19, 0.18];
    let (bandit, gaps) = (Bandit::bernoulli(&means)?, Gaps::new(&means)?);
    let algorithms: [(&str, Family<'_, f64>); 6] = [
        ("with_confidence", &|delta| with_confidence(delta).boxed()),
        ("top-two", &|delta| TopTwo::new(delta).boxed()),
        ("Track-and-Stop", &|delta| TrackAndStop::new(delta).boxed()),
        ("LUCB", &|delta| Lucb::new(delta).boxed()),
        ("lil'UCB", &|delta| LilUcb::new(delta).boxed()),
        ("top-two, unproven heuristic", &|delta| {
            TopTwo::new(delta).heuristic().boxed()
        }),
    ];
    let mut series = Vec::new();
    for (colour, (name, algorithm)) in algorithms.into_iter().enumerate() {
        series.push(Series::of(
            name,
            colour,
            Style::Measured,
            DELTAS,
            |delta| {
                Ok(MonteCarlo::new(300)
                    .run(&algorithm(delta), &bandit)?
                    .pulls()
                    .mean)
            },
        )?);
    }
    let deltas = (4..=36).map(|step| 0.1_f64.powf(f64::from(step) / 4.0));
    series.push(Series::of(
        "lower bound",
        GREY,
        Style::Dashed,
        deltas,
        |delta| best_arm_pulls(&gaps, RewardFamily::Bernoulli, delta),
    )?);
    Ok(Chart {
        title: "Fixed confidence: coins at 0.30, 0.21, 0.20, 0.19 and 0.18".to_owned(),
        x: Axis::log("delta", DELTAS),
        y: Axis::log(
            "mean pulls to a certificate",
            [500.0, 1e3, 3e3, 1e4, 3e4, 1e5, 3e5, 1e6],
        ),
        series,
    })
}
