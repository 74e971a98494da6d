//! Printing the logarithms of a race as times and percentages.

use crate::race::Finish;
use crate::{Fallible, Options};
use std::io::Write;
use std::time::Duration;

pub fn print(options: &Options, finish: &Finish) -> Fallible<()> {
    let Finish {
        outcome,
        timeout,
        hangs,
    } = finish;
    let (best, runs, retired) = (outcome.best(), outcome.counts(), outcome.retired());
    let percent = |logarithm: f64| 100.0 * logarithm.exp_m1();

    let mut out = std::io::stdout();
    let slower = format!("slower by ({}% interval)", 100.0 - 100.0 * options.delta);
    writeln!(out, "{:>6}  {:>9}  {slower:<26}  command", "runs", "time")?;
    for arm in outcome
        .ranking()
        .into_iter()
        .filter(|arm| !retired.contains(arm))
    {
        let time = (outcome.estimate(arm)).map(|time| Duration::from_secs_f64(time.exp()));
        let time = time.map_or("none".to_owned(), |time| format!("{time:.2?}"));
        let gap = outcome.gap(arm, best, options.delta)?;
        let slower = match gap.high.is_finite() {
            _ if arm == best => String::new(),
            true => format!("{:+.1}% to {:+.1}%", percent(gap.low), percent(gap.high)),
            false => "too few runs to say".to_owned(),
        };
        writeln!(
            out,
            "{:>6}  {time:>9}  {slower:<26}  {}",
            runs[arm], options.commands[arm]
        )?;
    }
    for (command, hangs) in options
        .commands
        .iter()
        .zip(hangs)
        .filter(|(_, hangs)| **hangs > 0)
    {
        writeln!(
            out,
            "Hung: {command:?} was killed after {timeout:.1?} in {hangs} of its runs."
        )?;
    }
    let (winner, within) = (&options.commands[best], options.within);
    match outcome.is_certified() {
        true => writeln!(
            out,
            "Certified: {winner:?} is the quickest, to within {within}%."
        )?,
        false => writeln!(
            out,
            "Best guess: {winner:?} (time ran out before a certificate)."
        )?,
    }
    Ok(())
}
