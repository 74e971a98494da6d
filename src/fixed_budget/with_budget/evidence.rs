//! Each arm's rewards with the level of their blocks taken out.

use super::prior::Prior;
use super::standardized::{Scale, Standardized};
use crate::blocks::Books;
use crate::record::Cell;
use crate::stats::Summary;

/// How much of the suspicion of drift carries over to the next block.
const MEMORY: f64 = 0.7;

/// The suspicion at which blocks get levels of their own: 3.9 of its standard deviations.
const ALARM: f64 = 5.5;

/// A surprise of this part of the arms' own standard errors may be the fault of the prior.
const PRIOR_ERROR: f64 = 0.5;
const PRIOR_ERROR_IN_A_CROWD: f64 = 1.0;

/// The test for drift reads at most this many of a block's cells, evenly spaced.
const TESTED_CELLS: usize = 256;

/// A block's level is measured against means that are shrunk by at most this many times the
/// rewards an arm. Too little would take the end of a lucky run for a fall in the level.
const LEVEL_DOUBT: f64 = 4.0;

/// The prior is fitted again after this growth of the rewards, or this many more for each arm.
const REFIT_GROWTH: f64 = 0.25;
const REFIT_REWARDS: f64 = 16.0;

/// A reward is the level of its block, plus the effect of its arm, plus noise.
///
/// All of it follows from the books and their history.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Evidence {
    pub scale: Scale,
    /// One for each arm, or none before it is built.
    pub tallies: Vec<Standardized>,
    pub prior: Prior,
    /// The rewards in the tallies, now and when the prior was fitted.
    pub rewards: f64,
    fitted_rewards: f64,
    /// That of the last block.
    level: f64,
    /// A fading sum of the blocks' surprises, each in its standard errors.
    suspicion: f64,
}

/// How far a block's rewards were above what its arms led one to expect.
struct Surprise {
    size: f64,
    error: f64,
}

impl Evidence {
    pub fn is_built(&self, books: &Books) -> bool {
        self.tallies.len() == books.arms()
    }

    /// Starts again from `books`, with a level for each block if they `have_levels`.
    pub fn rebuild(&mut self, books: &Books, have_levels: bool) {
        let mut tallies = std::mem::take(&mut self.tallies);
        tallies.clear();
        tallies.resize(books.arms(), Standardized::default());
        *self = Self {
            tallies,
            ..Self::default()
        };
        if have_levels {
            (books.history.periods()).for_each(|period| self.read_levelled(period.cells, books));
        } else {
            self.read_totals(0..books.arms(), books);
        }
    }

    /// Reads a block that shares its level with all others, so that the totals say everything.
    pub fn read_totals(&mut self, arms: impl Iterator<Item = usize> + Clone, books: &Books) {
        if !self.scale.is_set() {
            self.scale = Scale::of((0..books.arms()).map(|arm| books.rewards(arm)));
            (0..books.arms()).for_each(|arm| self.read_total(arm, books));
        }
        arms.for_each(|arm| self.read_total(arm, books));
        self.refit_if_due(books);
    }

    #[inline]
    fn read_total(&mut self, arm: usize, books: &Books) {
        let tally = self.scale.tally(books.rewards(arm));
        self.rewards += tally.count - self.tallies[arm].count;
        self.tallies[arm] = tally;
    }

    /// Reads a block that has a level of its own.
    pub fn read_levelled(&mut self, cells: &[Cell], books: &Books) {
        if !self.scale.is_set() {
            // Every earlier reward was its block's level, so the tallies' means are 0 in any unit.
            self.scale = Scale::of(cells.iter().map(|cell| &cell.rewards));
        }
        self.level = self
            .surprise(cells, usize::MAX)
            .map_or(self.level, |it| it.size);
        for cell in cells {
            let tally = self.scale.tally(&cell.rewards);
            self.tallies[cell.arm].absorb(tally, self.level);
            self.rewards += tally.count;
        }
        self.refit_if_due(books);
    }

    /// Whether a block that is not yet read shows, with those before it, that the level moves.
    pub fn detects_drift(&mut self, cells: &[Cell]) -> bool {
        let can_tell = self.scale.is_set() && self.prior.has_repeats;
        if can_tell && let Some(surprise) = self.surprise(cells, TESTED_CELLS) {
            self.suspicion = MEMORY * self.suspicion + surprise.size / surprise.error;
        }
        self.suspicion.abs() > ALARM
    }

    /// The best estimate of the block's level from the arms that were seen before, if any were.
    fn surprise(&self, cells: &[Cell], most_cells: usize) -> Option<Surprise> {
        let doubt = (self.prior).doubt(LEVEL_DOUBT * self.rewards / self.tallies.len() as f64);
        let (mut weights, mut excess, mut uncertainty) = (0.0, 0.0, 0.0);
        for cell in cells.iter().step_by(1 + cells.len() / most_cells) {
            let (known, count) = (self.tallies[cell.arm], cell.rewards.weight());
            if known.count > 0.0 && count > 0.0 {
                let belief = self.prior.belief(known, doubt);
                let weight = count / (belief.variance + count * belief.uncertainty);
                weights += weight;
                excess += weight * (self.scale.mean(&cell.rewards) - belief.mean);
                uncertainty += weight * belief.uncertainty;
            }
        }
        let allowance = self.prior.by_crowding(PRIOR_ERROR, PRIOR_ERROR_IN_A_CROWD);
        (weights > 0.0).then(|| Surprise {
            size: excess / weights,
            error: ((1.0 + allowance * allowance * uncertainty) / weights).sqrt(),
        })
    }

    fn refit_if_due(&mut self, books: &Books) {
        let wait = (REFIT_GROWTH * self.fitted_rewards).min(REFIT_REWARDS * books.arms() as f64);
        if self.rewards - self.fitted_rewards >= wait || self.prior.noisy_arms == 0.0 {
            self.refit(books);
        }
    }

    pub fn refit(&mut self, books: &Books) {
        self.prior = Prior::fit(&self.tallies, |arm| books.is_in_play(arm));
        self.fitted_rewards = self.rewards;
    }

    /// All rewards together, and their mean in the tallies: one point on both scales.
    pub fn average(&self, books: &Books) -> (Summary, f64) {
        let (mut rewards, mut levelled) = (Summary::EMPTY, Standardized::default());
        for (arm, &tally) in self.tallies.iter().enumerate() {
            rewards.merge(books.rewards(arm));
            levelled.absorb(tally, 0.0);
        }
        (rewards, levelled.mean)
    }
}

/// Whether the books hold rewards from before the run, which the history lacks.
pub(super) fn has_earlier_totals(books: &Books) -> bool {
    let counts = (0..books.arms()).map(|arm| u128::from(books.rewards(arm).count()));
    books.setting.is_stationary() && counts.sum::<u128>() > books.told().into()
}
