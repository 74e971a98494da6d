//! Keeping the board up to date in the order that a sampler suggests.
//!
//! The sampler says which challenger to examine next, and hears what came of it. It only ever
//! gets the board to read, so nothing that it does can spoil a certificate.

use super::{Finding, Scoreboard};
use crate::strategy::sampling::Challengers;
use crate::strategy::{Choice, Tally};

impl Scoreboard {
    /// The pull that `sampler` wants, once the board has counted its last request.
    #[inline]
    pub(crate) fn next_pull(
        &mut self,
        sampler: &mut Challengers,
        tally: &Tally,
        most: u64,
    ) -> Option<Choice> {
        if !self.has_begun(tally) {
            return None;
        }
        if let Some(arm) = sampler.finished_batch() {
            self.refresh(arm, tally);
            sampler.note(arm, self, tally);
        }
        sampler.choose(self, tally, most)
    }

    /// Notes that `arm` has new rewards, unless `sampler` knows that more are about to come.
    #[inline]
    pub(crate) fn observe(&mut self, sampler: &mut Challengers, arm: usize, tally: &Tally) {
        if !self.has_begun(tally) || arm >= tally.arms() || !sampler.is_worth_a_look(arm, tally) {
            return;
        }
        self.refresh(arm, tally);
        sampler.note(arm, self, tally);
        if self.is_review_due(tally) {
            self.review(tally);
            sampler.note_all(self, tally);
        }
        self.examine_in_order(sampler, tally);
    }

    /// Examines the most urgent challengers, until one of them keeps its role.
    #[inline]
    pub(crate) fn examine_in_order(&mut self, sampler: &mut Challengers, tally: &Tally) {
        while self.verdict().is_none()
            && let Some(challenger) = sampler.first()
        {
            match self.examine(challenger, tally) {
                Finding::Unchanged(matchup) => return sampler.note_first(matchup),
                Finding::Promoted { reopened: true, .. } => sampler.note_all(self, tally),
                Finding::Promoted { demoted, .. } => sampler.note(demoted, self, tally),
                Finding::Passed => {}
            }
            sampler.note(challenger, self, tally);
        }
        // Only paused challengers are left. They get no pulls, but may pass as they stand.
        if self.verdict().is_none() {
            for &arm in tally.active() {
                self.test_if_open(arm, tally);
            }
        }
    }
}
