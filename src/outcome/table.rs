//! An outcome as a table with a verdict.

use super::columns::{Column, NumberFormat};
use super::names::Names;
use super::verdict::verdict;
use super::{GuardrailReport, Outcome, Question, Scope};
use crate::confidence::Interval;
use std::fmt::{self, Display, Formatter};

const DEFAULT_ROWS: usize = 10;

/// An interval is a search, so only this many rows get one.
const ROWS_WITH_INTERVALS: usize = 30;

/// The chance that an interval of a table misses, unless the run has a larger delta of its own.
const TABLE_DELTA: f64 = 0.05;

/// A printable view of an [`Outcome`]: the leading arms, any notes on reading them, and a
/// one-line verdict.
#[derive(Clone, Debug)]
pub struct Table<'a> {
    outcome: &'a Outcome,
    names: Option<Vec<String>>,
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
    ///
    /// After a front door, or with a reward model, each arm's [gap](Self::gap) to the leader or the
    /// control is shown too. Each interval is that of `gap`, at 95% or the run's own lower confidence.
    pub fn table(&self) -> Table<'_> {
        Table {
            outcome: self,
            names: None,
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
    ///
    /// A name is printed on one line, and cut short if it is over 48 columns wide.
    #[must_use]
    pub fn names(self, names: impl IntoIterator<Item = impl Display>) -> Self {
        let names = names.into_iter().take(self.outcome.problem.arms());
        Self {
            names: Some(names.map(|name| name.to_string()).collect()),
            ..self
        }
    }

    /// Shows this many arms, in place of 10. A control is shown wherever it ranks.
    #[must_use]
    pub fn rows(self, rows: usize) -> Self {
        Self { rows, ..self }
    }

    /// The last line alone.
    pub fn verdict(&self) -> String {
        verdict(self.outcome, self.labels())
    }

    fn labels(&self) -> Names<'_> {
        Names(self.names.as_ref().unwrap_or(&self.outcome.names))
    }

    fn control(&self) -> Option<usize> {
        (self.outcome.report.question.control())
            .filter(|&control| control < self.outcome.problem.arms())
    }

    /// No smaller than the run's, so that the intervals agree with its verdict.
    fn delta(&self) -> f64 {
        (self.outcome.guarantee()).map_or(TABLE_DELTA, |promise| promise.delta.max(TABLE_DELTA))
    }

    /// The arm that gaps are measured from.
    fn baseline(&self) -> usize {
        self.control().unwrap_or(self.outcome.best)
    }

    fn lines(&self) -> Vec<Line> {
        let outcome = self.outcome;
        let mut ranked: Vec<(usize, usize)> = (0..).zip(outcome.leading(self.rows)).collect();
        let is_hidden = |control: &usize| -> bool { ranked.iter().all(|(_, arm)| arm != control) };
        if let Some(control) = self.control().filter(is_hidden) {
            let is_ahead = |arm: &usize| -> bool { outcome.rank_order(*arm, control).is_lt() };
            let place = (0..outcome.problem.arms()).filter(is_ahead).count();
            ranked.push((place, control));
        }
        let (baseline, delta) = (self.baseline(), self.delta());
        let line = |(place, arm): (usize, usize)| -> Line {
            let is_retired = outcome.report.standings[arm].is_retired();
            let is_bounded = arm != baseline && place < ROWS_WITH_INTERVALS && !is_retired;
            Line {
                place,
                is_selected: place < outcome.report.top,
                arm,
                value: outcome.estimate(arm),
                interval: is_bounded
                    .then(|| outcome.gap(arm, baseline, delta).ok())
                    .flatten(),
            }
        };
        let mut lines: Vec<Line> = ranked.into_iter().map(line).collect();
        // A margin can select an arm below the control, or leave out one above it.
        if self.control().is_some() && outcome.report.details.guardrails.is_empty() {
            let places: Vec<usize> = lines.iter().map(|line| line.place).collect();
            let score = |line: &Line| -> f64 {
                let value = line
                    .value
                    .filter(|_| !outcome.report.standings[line.arm].is_retired());
                value.map_or(f64::MIN, |it| outcome.problem.orient_value(it))
            };
            lines.sort_by(|a, b| score(b).total_cmp(&score(a)));
            (lines.iter_mut().zip(places)).for_each(|(line, place)| line.place = place);
        }
        lines
    }

    fn columns(&self, lines: &[Line]) -> Vec<Column> {
        let (outcome, baseline) = (self.outcome, self.baseline());
        let format = NumberFormat::fitting(lines.iter().filter_map(|line| line.value));
        let column = |heading: &str, cell: &dyn Fn(&Line) -> String| -> Column {
            Column::new(heading, lines.iter().map(cell))
        };
        let pulls = |arm: usize| -> u64 { outcome.report.standings[arm].rewards.count() };
        let mut columns = vec![
            column("rank", &|line| (line.place + 1).to_string()),
            column("arm", &|line| self.labels().label(line.arm)).on_the_left(),
            column("pulls", &|line| pulls(line.arm).to_string()),
            column(&self.value_heading(), &|line| {
                line.value
                    .map_or("-".to_owned(), |value| format.plain(value))
            }),
        ];
        let has_intervals = lines.iter().any(|line| line.interval.is_some());
        if has_intervals || !outcome.report.record.is_empty() && lines.len() > 1 {
            let level = outcome.estimate(baseline);
            columns.push(column("gap", &|line| match line.value.zip(level) {
                _ if line.arm == baseline => String::new(),
                Some((value, level)) => format.signed(value - level),
                None => "-".to_owned(),
            }));
        }
        if has_intervals {
            let ends = |Interval { low, high }: Interval| -> String {
                format!("{} to {}", format.signed(low), format.signed(high))
            };
            let heading = format!("{}% interval", (1e3 * (1.0 - self.delta())).floor() / 10.0);
            columns.push(column(&heading, &|line| {
                line.interval.map(ends).unwrap_or_default()
            }));
        }
        let details = &outcome.report.details;
        let figures = |heading: &str, figure: &dyn Fn(usize) -> Option<f64>| -> Column {
            let format = NumberFormat::fitting(lines.iter().filter_map(|line| figure(line.arm)));
            column(heading, &|line| {
                figure(line.arm).map_or("-".to_owned(), |it| format.plain(it))
            })
        };
        for found in &details.guardrails {
            columns.push(figures(&label_of(found), &|arm| found.estimates[arm]));
        }
        if !details.prices.is_empty() {
            columns.push(figures("price", &|arm| Some(details.prices[arm])));
        }
        if !details.costs.is_empty() {
            columns.push(figures("spent", &|arm| {
                Some(details.costs[arm] * pulls(arm) as f64)
            }));
        }
        columns.push(column("", &|line| self.mark(line)).on_the_left());
        columns
    }

    fn value_heading(&self) -> String {
        let problem = self.outcome.problem;
        match problem.quantile_level() {
            _ if !self.outcome.has_estimates() && problem.is_clipped() => "clipped mean".to_owned(),
            _ if !self.outcome.has_estimates() => "mean".to_owned(),
            Some(0.5) => "median".to_owned(),
            Some(level) => format!("{level:?} quantile"),
            None => "adjusted mean".to_owned(),
        }
    }

    fn mark(&self, line: &Line) -> String {
        let (report, arm) = (&self.outcome.report, &line.arm);
        let mut guardrails = report.details.guardrails.iter();
        if report.standings[*arm].is_retired() {
            "retired".to_owned()
        } else if self.control() == Some(*arm) {
            "control".to_owned()
        } else if let Some(found) = guardrails
            .clone()
            .find(|it| it.failing.binary_search(arm).is_ok())
        {
            format!("fails {}", label_of(found))
        } else if let Some(found) = guardrails.find(|it| it.doubtful.binary_search(arm).is_ok()) {
            format!("may fail {}", label_of(found))
        } else if (report.question != Question::Best || !report.details.guardrails.is_empty())
            && line.is_selected
        {
            "selected".to_owned()
        } else {
            String::new()
        }
    }

    /// What a reader needs in order not to misread these lines.
    fn notes(&self, lines: &[Line]) -> impl Iterator<Item = String> {
        let problem = self.outcome.problem;
        let adjustment = match (problem.quantile_level(), problem.examples()) {
            _ if !self.outcome.has_estimates() => None,
            (Some(_), _) if !self.outcome.compares_quantiles_in_blocks() => None,
            (Some(_), _) => Some("Quantiles are adjusted for when each arm was pulled."),
            (None, None) => {
                Some("Means are adjusted for when, and how often, each arm was pulled.")
            }
            (None, Some(_)) => {
                Some("Means are adjusted for which examples each arm was scored on.")
            }
        };
        let has_intervals = lines.iter().any(|line| line.interval.is_some());
        let assumption = match self.outcome.scope_of_gaps() {
            Scope::Stationary => ", assuming no drift",
            Scope::Drifting if problem.quantile_level().is_some() => {
                ", if they are the same at every quantile and time"
            }
            Scope::Drifting => ", averaged over the run",
            Scope::TheseExamples => ", on these examples",
            Scope::ExpectedScores => ", in expected scores on these examples",
            Scope::Population => ", in the population",
        };
        let gaps = has_intervals.then(|| {
            let baseline = self.labels().label(self.baseline());
            format!("Gaps are to {baseline}{assumption}. Each interval covers its own pair, with no allowance for the other rows or for picking a leader.")
        });
        let upset = self.upset(lines).map(|arm| {
            let name = self.labels().label(arm);
            format!("{name} looks better than its rank: ranks also weigh how many pulls an arm had, and which.")
        });
        [adjustment.map(str::to_owned), gaps, upset]
            .into_iter()
            .flatten()
    }

    /// The first arm that shows a better value than the one above it.
    fn upset(&self, lines: &[Line]) -> Option<usize> {
        let Outcome {
            problem, report, ..
        } = self.outcome;
        let score = |line: &Line| -> Option<f64> { Some(problem.orient_value(line.value?)) };
        let is_upset = |pair: &&[Line]| -> bool {
            let is_better = score(&pair[0]).is_some() && score(&pair[1]) > score(&pair[0]);
            // A guardrail or a price puts an arm below a worse one, and the table says so.
            let is_plain = report.details.guardrails.is_empty() && report.details.prices.is_empty();
            is_better && is_plain && !report.standings[pair[1].arm].is_retired()
        };
        lines.windows(2).find(is_upset).map(|pair| pair[1].arm)
    }
}

impl Display for Table<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let lines = self.lines();
        let columns = self.columns(&lines);
        for row in 0..=lines.len() {
            let cells: Vec<String> = columns.iter().map(|column| column.cell(row)).collect();
            writeln!(f, "{}", cells.join("  ").trim_end())?;
        }
        match self.outcome.problem.arms().saturating_sub(lines.len()) {
            0 => {}
            rest => writeln!(f, "{}  and {rest} more", " ".repeat(columns[0].width))?,
        }
        self.notes(&lines)
            .try_for_each(|note| writeln!(f, "{note}"))?;
        f.write_str(&self.verdict())
    }
}

/// The name of a guardrail, made safe to print.
fn label_of(found: &GuardrailReport) -> String {
    Names(std::slice::from_ref(&found.guardrail.name)).label(0)
}

/// One arm's figures, in the user's sign.
struct Line {
    /// In the ranking, from 0.
    place: usize,
    is_selected: bool,
    arm: usize,
    value: Option<f64>,
    interval: Option<Interval>,
}
