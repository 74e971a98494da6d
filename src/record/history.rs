//! Each arm's totals in each period of fixed, random shares.

use crate::error::{MAX_PULLS, Result, require_intact};
use crate::stats::Summary;

/// A period goes on only while it has less than one in this many of all the pulls, because bets
/// take their baselines from earlier periods.
const LONGEST_PART: u64 = 6;

/// How the pulls of a period were assigned to its arms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Dealing {
    /// Each pull by a draw of its own. Rewards in a range are dealt so.
    #[default]
    Independent,
    /// In short rounds, each with the same counts in a fresh random order. A period holds whole
    /// rounds, and says nothing about a pair whose counts are not in the ratio of their shares.
    Rounds,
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

/// A stretch of consecutive pulls whose shares were fixed before it began.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Period<'a> {
    /// In the order of their arms. An arm without a share has no cell.
    pub cells: &'a [Cell],
    /// The rewards of all the cells together.
    pub pulls: u64,
    /// Whether a prediction, within the range of the rewards, was taken off each reward.
    pub is_predicted: bool,
    pub dealing: Dealing,
}

impl<'a> Period<'a> {
    pub(crate) fn cell(&self, arm: usize) -> Option<&'a Cell> {
        let place = self.cells.binary_search_by_key(&arm, |cell| cell.arm);
        place.ok().map(|place| &self.cells[place])
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Heading {
    first_cell: usize,
    pulls: u64,
    is_predicted: bool,
    dealing: Dealing,
}

/// The periods of a run, oldest first. Higher rewards are better.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct History {
    /// How the periods that are added from now on were dealt.
    pub dealing: Dealing,
    headings: Vec<Heading>,
    cells: Vec<Cell>,
}

impl History {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.dealing = Dealing::default();
        self.headings.clear();
        self.cells.clear();
    }

    /// Becomes a copy of `other`, in its own buffers.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.dealing = other.dealing;
        self.headings.clone_from(&other.headings);
        self.cells.clone_from(&other.cells);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.headings.is_empty()
    }

    /// Adds a period, from cells in the order of their arms.
    pub(crate) fn push(&mut self, cells: &[Cell], is_predicted: bool) {
        self.headings.push(Heading {
            first_cell: self.cells.len(),
            pulls: cells.iter().map(|cell| cell.rewards.count()).sum(),
            is_predicted,
            dealing: self.dealing,
        });
        self.cells.extend_from_slice(cells);
    }

    /// Adds later pulls to the last period if they had its shares and it is short, and otherwise a
    /// period.
    pub(crate) fn continue_with(&mut self, cells: &[Cell], is_predicted: bool) {
        let is_alike = |(a, b): (&Cell, &Cell)| -> bool { (a.arm, a.share) == (b.arm, b.share) };
        let pulls: u64 = self.headings.iter().map(|heading| heading.pulls).sum();
        let Some(last) = self.headings.last_mut().filter(|last| {
            let own = &self.cells[last.first_cell..];
            (last.is_predicted, last.dealing) == (is_predicted, self.dealing)
                && last.pulls <= pulls / LONGEST_PART
                && own.len() == cells.len()
                && own.iter().zip(cells).all(is_alike)
        }) else {
            return self.push(cells, is_predicted);
        };
        for (own, later) in self.cells[last.first_cell..].iter_mut().zip(cells) {
            own.rewards.merge(&later.rewards);
            last.pulls += later.rewards.count();
        }
    }

    pub(crate) fn periods(&self) -> impl Iterator<Item = Period<'_>> + Clone {
        let later = self.headings.iter().skip(1).map(|next| next.first_cell);
        let ends = later.chain([self.cells.len()]);
        self.headings.iter().zip(ends).map(|(heading, end)| Period {
            cells: &self.cells[heading.first_cell..end],
            pulls: heading.pulls,
            is_predicted: heading.is_predicted,
            dealing: heading.dealing,
        })
    }

    /// Checks a restored history of this many `arms`.
    pub(crate) fn validate(&self, arms: usize) -> Result<()> {
        let starts = self.headings.iter().map(|heading| heading.first_cell);
        let bounds = starts.chain([self.cells.len()]);
        let is_laid_out = bounds.clone().next() == Some(0) && bounds.is_sorted();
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
                && counts.fold(0, u64::saturating_add) == pulls
                && total <= MAX_PULLS;
            require_intact(holds, "a period's shares or totals are impossible")?;
        }
        Ok(())
    }
}
