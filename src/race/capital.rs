//! How delta is shared between a study as it began and its later changes.

use crate::blocks::Books;

/// The part of delta that is kept for arms that join or retire.
const RESERVE: f64 = 0.05;

/// The changes that have drawn on the reserve.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Capital {
    changes: u32,
}

impl Capital {
    /// The logarithm of the part of delta for the study as it began.
    pub(super) fn first(books: &Books) -> f64 {
        part_of_delta(1.0 - RESERVE, books)
    }

    /// The logarithm of the part for one more change. The parts total the reserve.
    pub(super) fn next(&mut self, books: &Books) -> f64 {
        self.changes = self.changes.saturating_add(1);
        let change = f64::from(self.changes);
        part_of_delta(RESERVE / (change * (change + 1.0)), books)
    }

    pub(super) fn changes(&self) -> u64 {
        self.changes.into()
    }
}

fn part_of_delta(part: f64, books: &Books) -> f64 {
    books.goal.delta.unwrap_or(0.0).ln() + part.ln()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algorithm::Goal;
    use crate::blocks::BlockSearch;
    use crate::instance::Problem;
    use crate::race::Race;

    #[test]
    fn the_parts_total_delta() {
        let (goal, setting) = (
            Goal::new(Some(0.2), 10),
            Problem::binary(2).setting().unwrap(),
        );
        let search = BlockSearch::<Race>::start(goal, &[], setting, 0).unwrap();
        let (books, mut capital) = (search.books(), Capital::default());
        let later: f64 = (0..100_000).map(|_| capital.next(books).exp()).sum();
        assert!((0.2 - 1e-6..=0.2).contains(&(Capital::first(books).exp() + later)));
    }
}
