//! The same drifting traffic under a rule that allows drift, and under one that assumes none.

#[path = "../../tests/race/traffic.rs"]
mod traffic;

use crate::Fallible;
use crate::chart::{Axis, Chart, Series, Style};
use bestarm::prelude::*;
use bestarm::strategy::{Strategy, sampling::TopTwoSampling, stopping::EvidenceRule};
use traffic::{CURVES, Traffic};

const DELTA: f64 = 0.05;
const EPSILON: f64 = 0.005;
const RUNS: u64 = 300;
const TRAFFIC: Traffic = Traffic {
    arms: 4,
    rate: 0.3,
    lift: 0.05,
    visitors_a_day: 4_800,
};

pub fn verdicts() -> Fallible<Chart> {
    let spike = CURVES.iter().find(|(name, _)| *name == "spike");
    let (_, spike) = spike.ok_or("there is no curve with a spike")?;
    let race = with_confidence(DELTA).epsilon(EPSILON);
    let totals = Strategy::new(
        TopTwoSampling::new(),
        EvidenceRule::new(DELTA).epsilon(EPSILON),
    );
    let rules = [
        ("with_confidence", 1, race.boxed()),
        ("rule on totals", 0, totals.boxed()),
    ];
    let mut series = Vec::new();
    for (name, colour, rule) in rules {
        let outcomes: Vec<Outcome> = (0..RUNS)
            .map(|seed| TRAFFIC.serve(rule.clone(), *spike, seed))
            .collect();
        for (verdict, is_right, style) in [
            ("right", true, Style::Curve),
            ("wrong", false, Style::Dashed),
        ] {
            let share_within = |days: f64| -> bestarm::Result<f64> {
                let alike = outcomes.iter().filter(|outcome| {
                    outcome.pulls() as f64 <= days * TRAFFIC.visitors_a_day as f64
                        && outcome
                            .certified()
                            .is_some_and(|arm| (arm == 0) == is_right)
                });
                Ok(alike.count() as f64 / RUNS as f64)
            };
            let days = (0..=48).map(|step| 0.5 * f64::from(step));
            series.push(Series::of(
                format!("{name}: {verdict}"),
                colour,
                style,
                days,
                share_within,
            )?);
        }
    }
    Ok(Chart {
        title: "Four pages, one 5% better throughout, after a launch that doubles every rate"
            .to_owned(),
        x: Axis::linear(
            "days of visitors counted",
            [0.0, 4.0, 8.0, 12.0, 16.0, 20.0, 24.0],
        ),
        y: Axis::linear("share of runs certified", [0.0, 0.2, 0.4, 0.6, 0.8, 1.0]),
        series,
    })
}
