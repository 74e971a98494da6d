//! The records of release 0.2, in its studies and in its outcomes.

use super::examples::Scores;
use super::{Beaten, Cell, Dealing, History, Period, Record};
use crate::error::{MAX_MAGNITUDE, Result, require_intact};
use crate::stats::Summary;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Held the place of a result that had not come, or never would.
const MISSING: f64 = -1e200;

/// The most pulls that an arm had in one round.
const MOST_PER_ROUND: usize = 8;

/// A period takes rounds until they have grown by one part in this many.
const PERIOD_GROWTH: u32 = 8;

/// With field names a [`History`] reads the old one too, so `H` may be either.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "Record")]
pub(crate) struct OldRecord<H = OldHistory> {
    history: H,
    #[serde(default)]
    beaten: Beaten,
    #[serde(default)]
    samples: Samples,
    #[serde(default)]
    scores: Scores,
}

impl OldRecord<History> {
    pub(crate) fn migrate(self, arms: usize) -> Result<Record> {
        Ok(Record {
            history: match self.samples.arms.is_empty() {
                true => self.history,
                false => self.samples.migrate(arms)?,
            },
            beaten: self.beaten,
            scores: self.scores,
        })
    }
}

impl OldRecord {
    pub(crate) fn migrate(self, arms: usize) -> Result<Record> {
        let record = OldRecord {
            history: self.history.migrate(arms)?,
            beaten: self.beaten,
            samples: self.samples,
            scores: self.scores,
        };
        record.migrate(arms)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct OldHistory {
    dealing: Dealing,
    headings: Vec<Heading>,
    cells: Vec<Cell>,
}

#[derive(Serialize, Deserialize)]
struct Heading {
    first_cell: usize,
    pulls: u64,
    is_predicted: bool,
    dealing: Dealing,
}

impl OldHistory {
    pub(crate) fn migrate(&self, arms: usize) -> Result<History> {
        let starts = self.headings.iter().map(|heading| heading.first_cell);
        let bounds = starts.chain([self.cells.len()]);
        require_intact(bounds.clone().is_sorted(), "the periods overlap")?;
        let mut history = History::default();
        for (heading, end) in self.headings.iter().zip(bounds.skip(1)) {
            let period = Period {
                cells: &self.cells[heading.first_cell..end],
                pulls: heading.pulls,
                is_predicted: heading.is_predicted,
                dealing: heading.dealing,
                ..Period::default()
            };
            history.push(period, &[]);
        }
        history.mark_as_inherited();
        history.validate(arms).map(|()| history)
    }
}

/// Every reward of a run on quantiles, which was dealt in rounds.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Samples {
    arms: Vec<Series>,
    /// The rounds, from the first on, that await no result.
    pub finished: u32,
}

#[derive(Serialize, Deserialize)]
struct Series {
    per_round: usize,
    /// The rounds that it took part in.
    spans: Vec<Range<u32>>,
    rewards: Vec<f64>,
}

impl Series {
    /// The span that has `round`, or else the next.
    fn span(&self, round: u32) -> Option<&Range<u32>> {
        (self.spans).get(self.spans.partition_point(|span| span.end <= round))
    }

    fn is_intact(&self) -> bool {
        let rounds: usize = self.spans.iter().map(|span| span.len()).sum();
        (1..=MOST_PER_ROUND).contains(&self.per_round)
            && self.spans.iter().all(|span| span.start < span.end)
            && self.spans.is_sorted_by(|a, b| a.end < b.start)
            && rounds.checked_mul(self.per_round) == Some(self.rewards.len())
            && (self.rewards.iter()).all(|&it| it == MISSING || it.abs() <= MAX_MAGNITUDE)
    }
}

impl Samples {
    pub(crate) fn per_round(&self, arm: usize) -> usize {
        self.arms.get(arm).map_or(1, |series| series.per_round)
    }

    fn rounds(&self) -> u32 {
        let spans = self.arms.iter().filter_map(|series| series.spans.last());
        spans.map(|span| span.end).max().unwrap_or(0)
    }

    pub(crate) fn open_rounds(&self) -> u64 {
        self.rounds().saturating_sub(self.finished).into()
    }

    /// An empty cell for each arm of a `round`.
    pub(crate) fn cells(&self, round: u32) -> Vec<Cell> {
        let has_part = |it: &Series| -> bool { it.span(round).is_some_and(|it| it.start <= round) };
        let arms = self.arms.iter().enumerate().filter(|it| has_part(it.1));
        let pulls: usize = arms.clone().map(|(_, series)| series.per_round).sum();
        arms.map(|(arm, series)| blank(arm, series.per_round as f64 / pulls as f64))
            .collect()
    }

    /// The history of a run of so many `arms`, in which rounds of the same arms make a period.
    pub(crate) fn migrate(&self, arms: usize) -> Result<History> {
        let is_possible = self.arms.len() <= arms && self.arms.iter().all(Series::is_intact);
        require_intact(is_possible, "an arm's rewards are impossible")?;
        let mut unread: Vec<&[f64]> = self.arms.iter().map(|it| &it.rewards[..]).collect();
        let (mut history, mut round, rounds) = (History::default(), 0, self.rounds());
        while round < rounds {
            let spans = self.arms.iter().filter_map(|series| series.span(round));
            let turns = spans.flat_map(|span| [span.start, span.end]);
            let longest = round.saturating_add(1 + round / PERIOD_GROWTH);
            let end =
                (turns.chain([self.finished]).filter(|&turn| turn > round)).fold(longest, u32::min);
            let rewards = self.cells(round).into_iter().map(|Cell { arm, .. }| {
                let pulls = (end - round) as usize * self.per_round(arm);
                (arm, unread[arm].split_off(..pulls).unwrap_or_default())
            });
            let rewards: Vec<(usize, &[f64])> = rewards.collect();
            for layer in 0..MOST_PER_ROUND {
                self.push_layer(&rewards, layer, round < self.finished, &mut history);
            }
            round = end;
        }
        history.validate(arms).map(|()| history)
    }

    /// Adds a period of each arm's `layer`-th pull in each of some rounds. Cheap arms had several,
    /// in a random order, and only equal shares can be compared under drift.
    fn push_layer(
        &self,
        rewards: &[(usize, &[f64])],
        layer: usize,
        is_finished: bool,
        history: &mut History,
    ) {
        let rewards = rewards.iter().filter(|it| layer < self.per_round(it.0));
        let share = 1.0 / rewards.clone().count() as f64;
        let blank: Vec<Cell> = rewards.clone().map(|it| blank(it.0, share)).collect();
        let mut push = |cells: &[Cell], samples: &[(u32, f64)], missing: Option<usize>| {
            let period = Period {
                cells,
                pulls: samples.len() as u64 + u64::from(missing.is_some()),
                dealing: Dealing::InheritedRounds,
                missing,
                ..Period::default()
            };
            if period.pulls > 0 {
                history.push(period, samples);
            }
        };
        let (mut cells, mut samples) = (blank.clone(), Vec::new());
        for (cell, &(arm, rewards)) in cells.iter_mut().zip(rewards) {
            for &reward in rewards.iter().skip(layer).step_by(self.per_round(arm)) {
                if reward != MISSING {
                    cell.rewards.push(reward);
                    samples.push((arm as u32, reward));
                } else if is_finished {
                    // A period can lack only one result, which then counts against every claim.
                    push(&blank, &[], Some(arm));
                }
            }
        }
        push(&cells, &samples, None);
    }
}

fn blank(arm: usize, share: f64) -> Cell {
    let rewards = Summary::EMPTY;
    Cell {
        arm,
        share,
        rewards,
    }
}
