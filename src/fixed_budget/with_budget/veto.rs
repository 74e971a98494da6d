//! The check behind the error bound: no arm wins that another has led from the screening on.

use super::answer::best_of;
use super::evidence::has_earlier_totals;
use super::method::screening_pulls;
use super::standardized::Scale;
use crate::algorithm::Standing;
use crate::blocks::Books;
use crate::outcome::Question;
use crate::record::Cell;
use crate::stats::Summary;

/// The check needs this many screening pulls an arm. With fewer, a lead is too often luck.
pub(super) const AMPLE_SCREENING: u64 = 16;

/// Among more arms than this, too many keep a lucky lead within blocks for all to be heard. A veto
/// then takes a lead in the sample means too, and the bound assumes no drift.
pub(super) const SMALL_FIELD: usize = 50;

/// After this many favourites have failed, an arm that led the last of them is taken.
const TRIES: usize = 8;

/// Comparisons of two arms within the blocks that had both.
#[derive(Clone, Copy)]
pub(super) struct HeadToHead<'a> {
    books: &'a Books,
    scale: Scale,
    screening: f64,
}

impl<'a> HeadToHead<'a> {
    /// `None` if the run is not one that the check is for.
    pub fn of(books: &'a Books, scale: Scale) -> Option<Self> {
        let screening = screening_pulls(books);
        let applies = screening >= AMPLE_SCREENING as f64
            && (books.goal.question, books.goal.top) == (Question::Best, 1)
            && !has_earlier_totals(books);
        applies.then_some(Self {
            books,
            scale,
            screening,
        })
    }

    /// Whether `rival` has led `arm` after every block since they had the weight of a screening.
    fn has_always_led(self, rival: usize, arm: usize) -> bool {
        let (mut lead, mut weight) = (0.0, 0.0);
        let (is_small, mut totals) = (self.books.arms() <= SMALL_FIELD, [Summary::EMPTY; 2]);
        for period in self.books.history.periods() {
            // A period of the screening has every arm, so needs no search.
            let cell = |arm: usize| -> Option<&Cell> {
                let in_place = period.cells.get(arm).filter(|cell| cell.arm == arm);
                in_place.or_else(|| period.cell(arm))
            };
            let cells = [cell(rival), cell(arm)];
            if let [Some(a), Some(b)] = cells {
                let (a, b) = (&a.rewards, &b.rewards);
                let more = a.weight() * b.weight() / (a.weight() + b.weight()).max(1.0);
                lead += more * (self.scale.mean(a) - self.scale.mean(b));
                weight += more;
            }
            if !is_small {
                for (total, cell) in totals.iter_mut().zip(cells) {
                    total.merge(cell.map_or(&Summary::EMPTY, |cell| &cell.rewards));
                }
            }
            let leads_in_all =
                || -> bool { self.scale.mean(&totals[0]) > self.scale.mean(&totals[1]) };
            if 2.0 * weight >= self.screening && !(lead > 0.0 && (is_small || leads_in_all())) {
                return false;
            }
        }
        2.0 * weight >= self.screening
    }

    fn objectors(self, arm: usize) -> impl Iterator<Item = usize> {
        (self.books.in_play()).filter(move |&rival| self.has_always_led(rival, arm))
    }

    /// The arm of highest merit that no other has always led.
    pub fn winner(self, standings: &[Standing]) -> Option<usize> {
        let books = self.books;
        let mut beaten = [usize::MAX; TRIES];
        for attempt in 0..TRIES {
            let others = books.in_play().filter(|arm| !beaten.contains(arm));
            let arm = best_of(others, books, standings)?;
            if self.objectors(arm).next().is_none() {
                return Some(arm);
            }
            beaten[attempt] = arm;
        }
        // Each step goes to an arm that did better in the screening, so there is a last one.
        let next =
            |&arm: &usize| -> Option<usize> { best_of(self.objectors(arm), books, standings) };
        let chain = std::iter::successors(Some(beaten[0]), next);
        chain.take(books.arms()).last()
    }
}

/// The arms that would veto the leader. They are pulled beside it, until one of the two gives way.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Objectors {
    leader: Option<usize>,
    /// In order.
    pub arms: Vec<usize>,
}

impl Objectors {
    pub fn clear(&mut self) {
        self.leader = None;
        self.arms.clear();
    }

    pub fn update(&mut self, leader: usize, check: HeadToHead<'_>) {
        if self.leader.replace(leader) == Some(leader) {
            self.arms.retain(|&arm| check.has_always_led(arm, leader));
        } else {
            self.arms.clear();
            self.arms.extend(check.objectors(leader));
        }
    }
}
