//! Regenerates the figures in `docs/figures`, and their numbers.
//!
//! ```sh
//! cargo run --release --features rayon --example figures
//! ```

mod chart;
mod comparisons;
mod drift;
mod one_run;
mod theory;

use chart::Chart;
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use std::path::PathBuf;

type Fallible<T> = Result<T, bestarm::BoxedError>;
type Figure = fn() -> Fallible<Chart>;

const FIGURES: [(&str, Figure); 7] = [
    ("one-run", one_run::intervals),
    ("drift", drift::verdicts),
    ("error-by-budget", comparisons::error_by_budget),
    ("pulls-by-delta", comparisons::pulls_by_delta),
    ("oracle-game", theory::oracle_game),
    ("many-good-arms", theory::many_good_arms),
    ("unknown-hardness", theory::unknown_hardness),
];

/// Draws the figures of the manual.
#[derive(Parser)]
struct Options {
    /// Where to write them
    #[arg(long, default_value = "docs/figures")]
    folder: PathBuf,
    /// Draws this figure alone
    #[arg(long, value_parser = FIGURES.map(|(name, _)| name))]
    only: Option<String>,
}

fn main() -> Fallible<()> {
    let Options { folder, only } = Options::parse();
    std::fs::create_dir_all(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {msg}")?;
    let bar = ProgressBar::new(FIGURES.len() as u64).with_style(style);
    bar.enable_steady_tick(std::time::Duration::from_millis(500));
    for (name, figure) in FIGURES {
        if only.as_deref().is_none_or(|only| only == name) {
            bar.set_message(name);
            figure()?.save(&folder.join(name))?;
        }
        bar.inc(1);
    }
    bar.finish_and_clear();
    println!("Wrote the figures to {}", folder.display());
    Ok(())
}
