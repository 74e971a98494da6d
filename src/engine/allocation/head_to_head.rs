//! The check behind the error bound: no arm wins that another has led from the screening on.

use super::screening_pulls;
use crate::engine::{Evidence, Fold, Scale};
use crate::outcome::Question;
use crate::stats::Summary;

/// The check needs this many screening pulls an arm. With fewer, a lead is too often luck.
pub(crate) const AMPLE_SCREENING: u64 = 16;

/// Among more arms than this, too many keep a lucky lead within blocks for all to get a rematch. The
/// check then takes a lead in the sample means too, and the bound assumes no drift.
pub(crate) const SMALL_FIELD: usize = 50;

/// After this many favourites have failed, an arm that led the last of them is taken.
const TRIES: usize = 8;

/// Comparisons of two arms within the blocks that had both.
#[derive(Clone, Copy)]
pub(in crate::engine) struct HeadToHead<'a> {
    fold: &'a Fold,
    scale: Scale,
    screening: f64,
}

impl<'a> HeadToHead<'a> {
    /// `None` if the run is not one that the check is for.
    pub fn of(fold: &'a Fold) -> Option<Self> {
        let (roster, screening) = (&fold.roster, screening_pulls(&fold.roster));
        let applies = screening >= AMPLE_SCREENING as f64
            && (roster.goal.question, roster.goal.top, roster.goal.delta)
                == (Question::Best, 1, None)
            && fold.metrics.len() == 1
            && !roster.setting.problem().is_in_cycles();
        let means = fold.metrics[0]
            .means()
            .filter(|means| applies && means.earlier.is_empty())?;
        Some(Self {
            fold,
            scale: means.scale(),
            screening,
        })
    }

    /// Whether `rival` has led `arm` after every block since they had the weight of a screening.
    fn has_always_led(self, rival: usize, arm: usize) -> bool {
        let (mut lead, mut weight) = (0.0, 0.0);
        let (is_small, mut totals) = (self.fold.roster.arms() <= SMALL_FIELD, [Summary::EMPTY; 2]);
        for period in self.fold.metrics[0].history().periods() {
            let cells = [period.cell(rival), period.cell(arm)];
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

    /// The arms that have always led `arm`, in order.
    pub fn always_ahead_of(self, arm: usize) -> impl Iterator<Item = usize> {
        (self.fold.roster.in_play()).filter(move |&rival| self.has_always_led(rival, arm))
    }

    /// The arm of highest merit, with ties broken by lot.
    fn best_of(self, arms: impl Iterator<Item = usize>) -> Option<usize> {
        let (roster, evidence) = (&self.fold.roster, &self.fold.metrics[0]);
        arms.max_by(|&a, &b| {
            (evidence.merit(a).total_cmp(&evidence.merit(b)))
                .then_with(|| roster.lot(a).cmp(&roster.lot(b)))
        })
    }

    /// The arm of highest merit that no other has always led.
    pub fn winner(self) -> Option<usize> {
        let (roster, mut beaten) = (&self.fold.roster, [usize::MAX; TRIES]);
        for attempt in 0..TRIES {
            let arm = self.best_of(roster.in_play().filter(|arm| !beaten.contains(arm)))?;
            if self.always_ahead_of(arm).next().is_none() {
                return Some(arm);
            }
            beaten[attempt] = arm;
        }
        // Each step goes to an arm that did better in the screening, so there is a last one.
        let next = |&arm: &usize| -> Option<usize> { self.best_of(self.always_ahead_of(arm)) };
        std::iter::successors(Some(beaten[0]), next)
            .take(roster.arms())
            .last()
    }
}
