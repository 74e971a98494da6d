//! Each arm's totals in each period of fixed, random shares.

use super::directory::{Directory, Page, Seat, look_up, seat};
use super::shared::Shared;
use crate::error::{MAX_MAGNITUDE, MAX_PULLS, Result, require_intact};
use crate::stats::Summary;
use std::ops::Range;

/// The places of every period of any history.
pub(crate) const ALL_PERIODS: Range<usize> = 0..usize::MAX;

/// How the pulls of a period were assigned to its arms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Dealing {
    /// Each pull by a draw of its own.
    #[default]
    Independent,
    /// In short rounds, each with the same counts in a fresh random order. Only a budget deals so,
    /// and no certificate rests on it.
    Rounds,
    /// In one long round: independent draws, given that they meet the shares exactly.
    Shuffled,
    /// In rounds that give every arm one pull, on a shared example that is drawn for the round.
    Paired,
    /// In short rounds, by release 0.2, whose gaps in a range rested on them. They still do, and so
    /// assume as they did then that no mean depends on the order within its round.
    InheritedRounds,
}

/// One arm in one period.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "SavedCell", into = "SavedCell"))]
pub(crate) struct Cell {
    pub arm: usize,
    /// Its chance of getting each pull, which is positive.
    pub share: f64,
    /// Its rewards, which may be none. In a period with predictions, each is less its prediction.
    pub rewards: Summary,
}

/// A cell's arm, its share and its [sums](Summary::deviations). Cells are too many to save with
/// the names of their fields.
#[cfg(feature = "serde")]
type SavedCell = (usize, f64, (u64, f64, f64, f64));

#[cfg(feature = "serde")]
impl From<Cell> for SavedCell {
    fn from(cell: Cell) -> Self {
        (cell.arm, cell.share, cell.rewards.deviations())
    }
}

#[cfg(feature = "serde")]
impl From<SavedCell> for Cell {
    fn from((arm, share, (count, origin, deviations, squares)): SavedCell) -> Self {
        let rewards = Summary::from_deviations(count, origin, deviations, squares);
        Self {
            arm,
            share,
            rewards,
        }
    }
}

/// A block that has ended: consecutive pulls whose shares were fixed before it began.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Period<'a> {
    /// In the order of their arms. An arm without a share has no cell.
    pub cells: &'a [Cell],
    /// The pulls of all the cells together.
    pub pulls: u64,
    /// Whether a prediction, within the range of the rewards, was taken off each reward.
    pub is_predicted: bool,
    pub dealing: Dealing,
    /// The arm of its last pull, if that never gave a reward.
    pub missing: Option<usize>,
    /// For each cell, the lowest and the highest rewards that it may stand for. It is empty if the
    /// cells are exact.
    pub blur: &'a [[Summary; 2]],
    /// Where each arm's cell is. With none, the cells are searched.
    pub pages: &'a [Page],
}

impl<'a> Period<'a> {
    #[inline]
    pub(crate) fn slot(&self, arm: usize) -> Option<usize> {
        if !self.pages.is_empty() {
            return look_up(self.pages, arm);
        }
        // Many periods have every arm, and need no search.
        if self.cells.get(arm).is_some_and(|cell| cell.arm == arm) {
            return Some(arm);
        }
        self.cells.binary_search_by_key(&arm, |cell| cell.arm).ok()
    }

    #[inline]
    pub(crate) fn cell(&self, arm: usize) -> Option<&'a Cell> {
        self.slot(arm).map(|slot| &self.cells[slot])
    }

    /// The examples that were drawn, if its arms met them side by side.
    pub(crate) fn rounds(&self) -> u64 {
        self.pulls.div_ceil(self.cells.len() as u64)
    }

    /// Whether `cell` lacks the reward of a pull, which then counts against every claim.
    #[inline]
    pub(crate) fn is_short(&self, cell: &Cell) -> bool {
        match self.dealing {
            Dealing::Paired => cell.rewards.count() < self.rounds(),
            _ => self.missing == Some(cell.arm),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Heading {
    first_cell: usize,
    pulls: u64,
    is_predicted: bool,
    dealing: Dealing,
    missing: Option<usize>,
}

/// The periods of a run, oldest first. Higher rewards are better.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct History {
    headings: Vec<Heading>,
    /// Most of the memory of a run in a crowd, so an outcome takes no copy.
    cells: Shared<Cell>,
    /// Each arm's rewards in order, where the evidence needs more than their totals.
    #[cfg_attr(feature = "serde", serde(default))]
    samples: Vec<Vec<f64>>,
    /// One for each cell, or none. Only a monitor has any, and it is never saved.
    #[cfg_attr(feature = "serde", serde(skip))]
    blur: Vec<[Summary; 2]>,
    #[cfg_attr(feature = "serde", serde(skip))]
    directory: Directory,
}

impl History {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.headings.clear();
        self.cells.clear();
        self.samples.clear();
        self.blur.clear();
        self.directory.clear();
    }

    /// Becomes a copy of `other`, in its own buffers.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.headings.clone_from(&other.headings);
        self.cells.clone_from(&other.cells);
        self.samples.clone_from(&other.samples);
        self.directory.copy_from(&other.directory);
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.headings.len()
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.headings.is_empty()
    }

    /// Adds a period. Its `samples`, each an arm and a reward in the order of issue, are either
    /// given for every period or for none.
    pub(crate) fn push(&mut self, period: Period<'_>, samples: &[(u32, f64)]) {
        self.headings.push(Heading {
            first_cell: self.cells.len(),
            pulls: period.pulls,
            is_predicted: period.is_predicted,
            dealing: period.dealing,
            missing: period.missing,
        });
        self.cells.to_mut().extend_from_slice(period.cells);
        self.blur.extend_from_slice(period.blur);
        for index in self.directory.periods()..self.len() {
            self.directory.push(&self.cells[self.places(index)]);
        }
        if let Some(seats) = self.directory.seats.get_mut() {
            seat(seats, self.headings.len() - 1, period.cells);
        }
        for &(arm, reward) in samples {
            if self.samples.len() <= arm as usize {
                self.samples.resize_with(arm as usize + 1, Vec::new);
            }
            self.samples[arm as usize].push(reward);
        }
    }

    /// The places of a period's cells among all of them.
    #[inline]
    fn places(&self, index: usize) -> Range<usize> {
        let next = self.headings.get(index + 1);
        self.headings[index].first_cell..next.map_or(self.cells.len(), |next| next.first_cell)
    }

    #[inline]
    pub(crate) fn period(&self, index: usize) -> Period<'_> {
        let (heading, places) = (&self.headings[index], self.places(index));
        Period {
            cells: &self.cells[places.clone()],
            pulls: heading.pulls,
            is_predicted: heading.is_predicted,
            dealing: heading.dealing,
            missing: heading.missing,
            blur: self.blur.get(places).unwrap_or_default(),
            pages: self.directory.of(index),
        }
    }

    pub(crate) fn periods(&self) -> impl DoubleEndedIterator<Item = Period<'_>> + Clone {
        (0..self.len()).map(|index| self.period(index))
    }

    /// Notes that release 0.2 dealt every period so far.
    #[cfg(feature = "serde")]
    pub(crate) fn mark_as_inherited(&mut self) {
        let in_rounds = self
            .headings
            .iter_mut()
            .filter(|it| it.dealing == Dealing::Rounds);
        in_rounds.for_each(|heading| heading.dealing = Dealing::InheritedRounds);
    }

    /// Whether its pulls were scores on examples that the arms met side by side.
    pub(crate) fn is_paired(&self) -> bool {
        (self.headings.first()).is_some_and(|first| first.dealing == Dealing::Paired)
    }

    /// The rewards of `arm`, if they are kept.
    #[inline]
    pub(crate) fn samples(&self, arm: usize) -> &[f64] {
        self.samples.get(arm).map_or(&[], Vec::as_slice)
    }

    /// Each of these `periods` that all of `arms` were in, with their cells and their samples from it.
    pub(crate) fn shared_samples<const ARMS: usize>(
        &self,
        arms: [usize; ARMS],
        periods: Range<usize>,
    ) -> impl Iterator<Item = (Period<'_>, [(&Cell, &[f64]); ARMS])> {
        let mut unread = arms.map(|arm| self.seats(arm));
        let fewest = unread.into_iter().min_by_key(|seats| seats.len());
        let indices = fewest.unwrap_or_default().iter().map(|seat| seat.period);
        let indices = indices.filter(move |index| periods.contains(index));
        indices.filter_map(move |index| {
            let (period, mut sides) = (self.period(index), [None; ARMS]);
            for ((side, seats), arm) in sides.iter_mut().zip(&mut unread).zip(arms) {
                // An arm is in a period at most once, so its seat is no further on than this.
                let behind = index.checked_sub(seats.first()?.period)?;
                let reach = &seats[..seats.len().min(behind + 1)];
                let place = match reach[reach.len() - 1].period == index {
                    true => reach.len() - 1,
                    false => reach.partition_point(|seat| seat.period < index),
                };
                *seats = &seats[place..];
                let seat = seats.first().filter(|seat| seat.period == index)?;
                *seats = &seats[1..];
                let (cell, end) = (&period.cells[seat.slot], seat.rewards);
                let start = end.checked_sub(cell.rewards.count() as usize)?;
                *side = Some((cell, self.samples(arm).get(start..end)?));
            }
            let any = sides[0]?;
            Some((period, sides.map(|side| side.unwrap_or(any))))
        })
    }

    fn seats(&self, arm: usize) -> &[Seat] {
        let seats = self.directory.seats.get_or_init(|| {
            let mut seats = Vec::new();
            (0..self.len()).for_each(|index| seat(&mut seats, index, self.period(index).cells));
            seats
        });
        seats.get(arm).map_or(&[], Vec::as_slice)
    }

    /// Checks a restored history of this many `arms`.
    pub(crate) fn validate(&self, arms: usize) -> Result<()> {
        let starts = self.headings.iter().map(|heading| heading.first_cell);
        let bounds = starts.chain([self.cells.len()]);
        let is_laid_out = bounds.clone().next() == Some(0) && bounds.is_sorted_by(|a, b| a < b);
        require_intact(is_laid_out, "the periods overlap")?;
        let mut total = 0;
        for Period { cells, pulls, .. } in self.periods() {
            let is_possible = |cell: &Cell| -> bool {
                cell.arm < arms && cell.share > 0.0 && cell.share <= 1.0 && cell.rewards.is_intact()
            };
            let counts = cells.iter().map(|cell| cell.rewards.count());
            total = pulls.saturating_add(total);
            let holds = cells.iter().all(is_possible)
                && cells.is_sorted_by(|a, b| a.arm < b.arm)
                && counts.fold(0, u64::saturating_add) <= pulls
                && total <= 2 * MAX_PULLS;
            require_intact(holds, "a period's shares or totals are impossible")?;
        }
        let is_reward = |reward: &f64| -> bool { reward.abs() <= MAX_MAGNITUDE };
        let holds = self.samples.len() <= arms && self.samples.iter().flatten().all(is_reward);
        require_intact(holds, "an arm's rewards are impossible")
    }
}
