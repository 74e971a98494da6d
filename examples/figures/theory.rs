//! Three results of the papers, measured.

use crate::Fallible;
use crate::chart::{Axis, Chart, GREY, Series, Style};
use bestarm::algorithm::AnyAlgorithm;
use bestarm::complexity::Gaps;
use bestarm::prelude::*;
use bestarm::simulation::MonteCarlo;
use bestarm::theory::OracleGame;
use bestarm::theory::families::{FlippedFamily, two_level};

const TARGET_ERROR: f64 = 0.1;

/// From a budget and the true gaps, which most algorithms are not told.
type Family = fn(u64, &Gaps) -> AnyAlgorithm;

/// Figure 4.1 of Stephens (2022).
pub fn oracle_game() -> Fallible<Chart> {
    let game = OracleGame::new(1_000, 3.0)?;
    let shares = (0..=60).map(|step| (f64::from(step) / 100.0).max(0.001));
    Ok(Chart {
        title: "The least error and the least regret call for different allocations".to_owned(),
        x: Axis::linear(
            "share of the budget on the near-best arm",
            [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6],
        ),
        y: Axis::linear("exact value", [0.0, 0.2, 0.4, 0.6, 0.8, 1.0]),
        series: vec![
            Series::of(
                "chance of a wrong answer",
                0,
                Style::Curve,
                shares.clone(),
                |share| Ok(game.exact(share)?.error.value()),
            )?,
            Series::of("simple regret", 1, Style::Curve, shares, |share| {
                Ok(game.exact(share)?.regret)
            })?,
        ],
    })
}

pub fn many_good_arms() -> Fallible<Chart> {
    const ARMS: usize = 1_024;
    const GOOD: [f64; 5] = [1.0, 4.0, 16.0, 64.0, 256.0];
    let algorithms: [(&str, Family); 4] = [
        ("with_budget", |budget, _| with_budget(budget).boxed()),
        ("Sequential Halving", |budget, _| {
            SequentialHalving::new(budget).boxed()
        }),
        ("bracketed halving", |budget, _| {
            BracketedHalving::new().max_pulls(budget).boxed()
        }),
        ("Bracketing UCB", |budget, _| {
            BracketingUcb::new(0.1).max_pulls(budget).boxed()
        }),
    ];
    let mut series = Vec::new();
    for (colour, (name, algorithm)) in algorithms.into_iter().enumerate() {
        let least = if colour < 2 { ARMS as u64 } else { 16 };
        series.push(Series::of(name, colour, Style::Measured, GOOD, |good| {
            budget_needed(
                algorithm,
                &two_level(ARMS, good as usize, 0.6, 0.2)?,
                least,
                300,
            )
        })?);
    }
    let first = series[1].points[0].1;
    series.push(Series::of(
        "slope of 1/m",
        GREY,
        Style::Dashed,
        GOOD,
        |good| Ok(first / good),
    )?);
    Ok(Chart {
        title: "Many good arms: m coins at 0.6 among 1,024, the rest at 0.4".to_owned(),
        x: Axis::log("good arms, m", GOOD),
        y: Axis::log("budget for 10% error", [1e2, 1e3, 1e4, 1e5, 1e6]),
        series,
    })
}

/// Carpentier and Locatelli's family, on which an algorithm that is not told the hardness H
/// needs a budget of H log n on some member.
pub fn unknown_hardness() -> Fallible<Chart> {
    const ARMS: [f64; 6] = [4.0, 8.0, 16.0, 32.0, 64.0, 128.0];
    let algorithms: [(&str, Family); 4] = [
        ("with_budget", |budget, _| with_budget(budget).boxed()),
        ("Sequential Halving", |budget, _| {
            SequentialHalving::new(budget).boxed()
        }),
        ("Successive Rejects", |budget, _| {
            SuccessiveRejects::new(budget).boxed()
        }),
        ("elimination, told the gaps", |budget, gaps| {
            KnownGapElimination::new(budget, gaps.gaps()).boxed()
        }),
    ];
    let mut series = Vec::new();
    for (colour, (name, algorithm)) in algorithms.into_iter().enumerate() {
        series.push(Series::of(name, colour, Style::Measured, ARMS, |arms| {
            let family = FlippedFamily::polynomial(arms as usize, 1.0)?;
            let mut members = [0, 1, family.arms() / 4, family.arms() - 1].into_iter();
            members.try_fold(0.0, |worst: f64, member| {
                let budget = budget_needed(algorithm, &family.means(member)?, arms as u64, 2_000)?;
                Ok(worst.max(budget / family.hardness(member)?))
            })
        })?);
    }
    Ok(Chart {
        title: "The price of not knowing the hardness H, on the worst of four flipped problems"
            .to_owned(),
        x: Axis::log("arms", ARMS),
        y: Axis::linear("budget for 10% error, divided by H", (0..=7).map(f64::from)),
        series,
    })
}

/// The budget, to within 3%, at which `algorithm` reaches the target error on these coins.
fn budget_needed(
    algorithm: Family,
    means: &[f64],
    least: u64,
    trials: u64,
) -> bestarm::Result<f64> {
    let (bandit, gaps) = (Bandit::bernoulli(means)?, Gaps::new(means)?);
    let suffices = |budget: f64| -> bestarm::Result<bool> {
        let results = MonteCarlo::new(trials).run(&algorithm(budget as u64, &gaps), &bandit)?;
        Ok(results.errors().value() <= TARGET_ERROR)
    };
    let (mut low, mut high) = (least as f64, least as f64);
    while !suffices(high)? {
        (low, high) = (high, 2.0 * high);
    }
    while high > 1.03 * low {
        let middle = (low * high).sqrt();
        *(if suffices(middle)? {
            &mut high
        } else {
            &mut low
        }) = middle;
    }
    Ok(high)
}
