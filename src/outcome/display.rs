//! An outcome as a table with a verdict.

use super::{Guarantee, Outcome, StopReason};
use std::fmt::{self, Display, Formatter};

const DEFAULT_ROWS: usize = 10;

/// A printable view of an [`Outcome`]: the leading arms, then a one-line verdict.
#[derive(Clone, Debug)]
pub struct Table<'a> {
    outcome: &'a Outcome,
    names: Vec<String>,
    rows: usize,
}

impl Outcome {
    /// The table that the outcome prints as, with room to name the arms.
    ///
    /// ```
    /// use bestarm::prelude::*;
    ///
    /// let mut prompts = from_fn(2, |arm| [6.5, 8.0][arm]);
    /// let outcome = SequentialHalving::new(20).run(&mut prompts, &mut rand::rng())?;
    /// assert_eq!(
    ///     outcome.table().names(["terse", "step by step"]).to_string(),
    ///     "rank  arm           pulls   mean\n\
    ///     \x20  1  step by step     10  8.000\n\
    ///     \x20  2  terse            10  6.500\n\
    ///     Best guess after 20 pulls: step by step (not certified)."
    /// );
    /// # Ok::<(), bestarm::Error>(())
    /// ```
    pub fn table(&self) -> Table<'_> {
        Table {
            outcome: self,
            names: Vec::new(),
            rows: DEFAULT_ROWS.max(self.report.top),
        }
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.table().fmt(f)
    }
}

impl Table<'_> {
    /// Names the arms, in order. Arms beyond the end of `names` keep their numbers.
    #[must_use]
    pub fn names(self, names: impl IntoIterator<Item = impl Display>) -> Self {
        // A prompt with line breaks in it would break the table.
        let one_line = |name: String| -> String { name.replace(char::is_control, " ") };
        let names = names.into_iter().take(self.outcome.problem.arms());
        Self {
            names: names.map(|name| one_line(name.to_string())).collect(),
            ..self
        }
    }

    /// Shows this many arms, in place of 10.
    #[must_use]
    pub fn rows(self, rows: usize) -> Self {
        Self { rows, ..self }
    }

    /// The last line alone.
    pub fn verdict(&self) -> String {
        let outcome = self.outcome;
        let pulls = match outcome.pulls() {
            1 => "1 pull".to_owned(),
            count => format!("{count} pulls"),
        };
        let top: Vec<String> = outcome
            .top()
            .into_iter()
            .map(|arm| self.name(arm))
            .collect();
        let top = top.join(", ");
        if let Some(guarantee) = outcome.guarantee() {
            let (claim, delta) = (claim(guarantee, outcome.report.top), guarantee.delta);
            let basis = if outcome.is_heuristic() {
                ", heuristic: not proven"
            } else {
                ""
            };
            return format!("Certified after {pulls}: {top} {claim} (delta = {delta:?}{basis}).");
        }
        let state = match outcome.stop_reason() {
            StopReason::Completed | StopReason::Certified => "",
            StopReason::Running => "still running; ",
            StopReason::PullCap => "reached the cap on pulls; ",
            StopReason::Deadline => "out of time; ",
            StopReason::Interrupted => "interrupted; ",
            StopReason::ModelRefuted => "the rewards break the declared model; ",
        };
        let is_exact = outcome.report.goal.is_some_and(|goal| goal.epsilon == 0.0);
        let note = match outcome.report.held_back {
            0 if is_exact && outcome.stop_reason() == StopReason::PullCap => {
                " If the best arms may tie, set an epsilon.".to_owned()
            }
            0 => String::new(),
            count => format!(" Results held back by an outstanding ticket: {count}."),
        };
        format!("Best guess after {pulls}: {top} ({state}not certified).{note}")
    }

    fn name(&self, arm: usize) -> String {
        self.names
            .get(arm)
            .cloned()
            .unwrap_or_else(|| format!("arm {arm}"))
    }

    fn cells(&self, arms: &[usize]) -> Vec<[String; 4]> {
        let means: Vec<f64> = arms
            .iter()
            .filter_map(|&arm| self.outcome.mean(arm))
            .collect();
        let format_mean = mean_format(&means);
        let row = |(place, &arm): (usize, &usize)| -> [String; 4] {
            [
                (place + 1).to_string(),
                self.name(arm),
                self.outcome.report.standings[arm]
                    .rewards
                    .count()
                    .to_string(),
                self.outcome.mean(arm).map_or("-".to_owned(), &format_mean),
            ]
        };
        let header = ["rank", "arm", "pulls", "mean"].map(String::from);
        std::iter::once(header)
            .chain(arms.iter().enumerate().map(row))
            .collect()
    }
}

impl Display for Table<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let arms = self.outcome.leading(self.rows);
        let cells = self.cells(&arms);
        let [a, b, c, d] = [0, 1, 2, 3].map(|column| {
            let widest = cells.iter().map(|row| row[column].chars().count()).max();
            // Formatting panics on a width beyond `u16`.
            widest.unwrap_or(0).min(u16::MAX.into())
        });
        for [rank, name, pulls, mean] in &cells {
            writeln!(f, "{rank:>a$}  {name:<b$}  {pulls:>c$}  {mean:>d$}")?;
        }
        match self
            .outcome
            .report
            .standings
            .len()
            .saturating_sub(arms.len())
        {
            0 => {}
            rest => writeln!(f, "{:a$}  and {rest} more", "")?,
        }
        f.write_str(&self.verdict())
    }
}

fn claim(Guarantee { epsilon, rank, .. }: Guarantee, recommended: usize) -> String {
    let verb = if recommended == 1 { "is" } else { "are" };
    match (rank, epsilon > 0.0) {
        (1, false) => format!("{verb} the best"),
        (1, true) => format!("{verb} within {epsilon:?} of the best"),
        (_, false) => format!("{verb} in the top {rank}"),
        (_, true) => format!("{verb} within {epsilon:?} of the top {rank}"),
    }
}

/// One format for a column: four digits of the largest mean, and more if they all agree in those.
fn mean_format(means: &[f64]) -> impl Fn(f64) -> String + use<> {
    let low = means.iter().copied().fold(f64::INFINITY, f64::min);
    let high = means.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let exponent = |x: f64| -> i32 {
        if x > 0.0 && x.is_finite() {
            x.log10().floor() as i32
        } else {
            0
        }
    };
    let size = exponent(low.abs().max(high.abs()));
    let spread = if high > low {
        exponent(high - low)
    } else {
        size
    };
    let digits = (size - spread + 1).clamp(3, 15);
    move |mean| match size {
        -6..=12 => format!("{mean:.*}", (digits - size).max(0) as usize),
        _ => format!("{mean:.*e}", digits as usize),
    }
}
