//! One run, as its user would watch it.

use crate::Fallible;
use crate::chart::{Axis, Chart, GREY, Series, Style};
use bestarm::prelude::*;
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

const DELTA: f64 = 0.05;
const PROMPTS: [(&str, f64); 3] = [
    ("step by step", 0.72),
    ("two examples", 0.62),
    ("terse", 0.45),
];

pub fn intervals() -> Fallible<Chart> {
    let mut prompts = Bandit::bernoulli(&PROMPTS.map(|(_, rate)| rate))?;
    let mut study = Study::new(with_confidence(DELTA), prompts.problem(), 0)?;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut history = Vec::new();
    while let Ask::Pull(ticket) = study.ask() {
        study.tell(ticket, prompts.pull(ticket.arm(), &mut rng)?)?;
        if ticket.number() % 20 == 0 || study.is_done() {
            history.push((
                ticket.number() as f64 + 1.0,
                study.outcome().intervals(DELTA)?,
            ));
        }
    }

    let band = |(arm, (name, _)): (usize, (&str, f64))| -> Series {
        let highs = history
            .iter()
            .map(|(pulls, intervals)| (*pulls, intervals[arm].high));
        let lows = history
            .iter()
            .rev()
            .map(|(pulls, intervals)| (*pulls, intervals[arm].low));
        Series {
            name: name.to_owned(),
            colour: arm,
            style: Style::Band,
            points: highs.chain(lows).collect(),
        }
    };
    let mut series: Vec<Series> = PROMPTS.into_iter().enumerate().map(band).collect();
    let outcome = study.outcome();
    let (winner, _) = PROMPTS[outcome.certified().ok_or("the run certified no arm")?];
    let pulls = outcome.pulls() as f64;
    let points = vec![(pulls, 0.0), (pulls, 1.0)];
    series.push(Series {
        name: format!("\"{winner}\" certified"),
        colour: GREY,
        style: Style::Dashed,
        points,
    });
    Ok(Chart {
        title: format!("with_confidence({DELTA}) on three prompts: pulls go where the doubt is"),
        x: Axis::linear(
            "pulls in all",
            (0..=outcome.pulls() / 250 + 1).map(|tick| 250.0 * tick as f64),
        ),
        y: Axis::linear(
            "interval for the success rate",
            [0.0, 0.2, 0.4, 0.6, 0.8, 1.0],
        ),
        series,
    })
}
