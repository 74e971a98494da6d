//! Finding an arm's cell in a period, and the periods of an arm, without a search.

use super::Cell;
use std::sync::OnceLock;

/// A period with fewer cells than this is searched.
const WORTH_LISTING: usize = 8;

/// Which of 64 consecutive arms have a cell, and how many earlier arms do.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Page {
    present: u64,
    earlier: usize,
}

/// The place of the cell of `arm` among those that `pages` list, if it has one.
#[inline]
pub(super) fn look_up(pages: &[Page], arm: usize) -> Option<usize> {
    let (page, bit) = (pages.get(arm / 64)?, 1 << (arm % 64));
    (page.present & bit != 0)
        .then(|| page.earlier + (page.present & (bit - 1)).count_ones() as usize)
}

/// A period in which an arm had a share.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seat {
    pub period: usize,
    /// The place of its cell in that period.
    pub slot: usize,
    /// The arm's rewards up to the end of that period.
    pub rewards: usize,
}

/// Adds the seats of a `period` with these `cells` to each arm's list.
pub(super) fn seat(seats: &mut Vec<Vec<Seat>>, period: usize, cells: &[Cell]) {
    let arms = cells.last().map_or(0, |cell| cell.arm + 1);
    seats.resize_with(arms.max(seats.len()), Vec::new);
    for (slot, cell) in cells.iter().enumerate() {
        let earlier = seats[cell.arm].last().map_or(0, |seat| seat.rewards);
        let rewards = earlier.saturating_add(cell.rewards.count() as usize);
        seats[cell.arm].push(Seat {
            period,
            slot,
            rewards,
        });
    }
}

/// What is worked out from a history's cells, and never saved.
#[derive(Clone, Debug, Default)]
pub(super) struct Directory {
    /// Each arm's, once any have been asked for.
    pub seats: OnceLock<Vec<Vec<Seat>>>,
    /// Those of the first periods.
    pages: Vec<Page>,
    /// Where each period's pages end.
    ends: Vec<usize>,
}

impl Directory {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.pages.clear();
        self.ends.clear();
        self.seats.take();
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.pages.clone_from(&other.pages);
        self.ends.clone_from(&other.ends);
        self.seats.take();
    }

    #[inline]
    pub(super) fn periods(&self) -> usize {
        self.ends.len()
    }

    /// Lists the next period, unless it is short or sparse, or has every arm.
    #[inline]
    pub(super) fn push(&mut self, cells: &[Cell]) {
        let (start, arms) = (self.pages.len(), cells.last().map_or(0, |it| it.arm + 1));
        if (WORTH_LISTING.max(arms / 64)..arms).contains(&cells.len()) {
            self.pages
                .resize(start + arms.div_ceil(64), Page::default());
            for (slot, cell) in cells.iter().enumerate().rev() {
                let page = &mut self.pages[start + cell.arm / 64];
                (page.present, page.earlier) = (page.present | 1 << (cell.arm % 64), slot);
            }
        }
        self.ends.push(self.pages.len());
    }

    /// The pages of a `period`, or none if it is not listed.
    #[inline]
    pub(super) fn of(&self, period: usize) -> &[Page] {
        let Some(&end) = self.ends.get(period) else {
            return &[];
        };
        &self.pages[period.checked_sub(1).map_or(0, |last| self.ends[last])..end]
    }
}

/// It says nothing that the cells do not, so a history equals its loaded copy, which has none.
impl PartialEq for Directory {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Cell, History, Period};
    use crate::stats::Summary;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn every_arm_is_found_where_a_search_finds_it(
            periods in prop::collection::vec(prop::collection::btree_set(0..300_usize, 1..200), 1..4),
        ) {
            let mut history = History::default();
            for arms in &periods {
                let cell = |&arm| Cell { arm, share: 1.0, rewards: Summary::EMPTY };
                let cells: Vec<Cell> = arms.iter().map(cell).collect();
                history.push(Period { cells: &cells, ..Period::default() }, &[]);
            }
            for (period, arms) in history.periods().zip(&periods) {
                for arm in 0..400 {
                    prop_assert_eq!(period.slot(arm), arms.iter().position(|&it| it == arm));
                }
            }
        }
    }
}
