//! Each arm's totals in each period of fixed, random shares.

use crate::stats::Summary;

/// How the pulls of a period were assigned to its arms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Dealing {
    /// Each pull by a draw of its own. Rewards in a range are dealt so.
    #[default]
    Independent,
    /// In short rounds, each with the same counts in a fresh random order.
    Rounds,
}

/// One arm in one period.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Cell {
    pub arm: usize,
    /// Its chance of getting each pull, which is positive.
    pub share: f64,
    /// Its rewards, which may be none. In a period with predictions, each is less its prediction.
    pub rewards: Summary,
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
}

/// The periods of a run, oldest first. Higher rewards are better.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct History {
    pub dealing: Dealing,
    headings: Vec<Heading>,
    cells: Vec<Cell>,
}

impl History {
    #[inline]
    pub(crate) fn clear(&mut self) {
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
        });
        self.cells.extend_from_slice(cells);
    }

    /// Adds later pulls to the last period if they had its shares, and otherwise a period.
    pub(crate) fn continue_with(&mut self, cells: &[Cell], is_predicted: bool) {
        let is_alike = |(a, b): (&Cell, &Cell)| -> bool { (a.arm, a.share) == (b.arm, b.share) };
        let Some(last) = self.headings.last_mut().filter(|last| {
            let own = &self.cells[last.first_cell..];
            last.is_predicted == is_predicted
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
        })
    }
}
