//! The checks of a search that was loaded. Its table has checked itself.

use super::{ExampleSearch, Method};
use crate::algorithm::{Pull, Search};
use crate::error::{Result, check_budget, require_intact};
use crate::instance::Setting;
use crate::paired::scoresheet::{Row, Status};

impl ExampleSearch {
    pub(super) fn check_restored(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        let (books, arms) = (&self.books, setting.arms());
        require_intact(books.setting == setting, "the search is of another problem")?;
        self.check(setting, self.is_apart())?;
        check_budget(books.goal.limit, self.first_limit)?;
        let is_in_play =
            |&arm: &usize| -> bool { arm < arms && books.table.rows[arm].is_in_play() };
        let control = books.hurdle().and_then(|hurdle| hurdle.control);
        let fits = books.cohorts.last() == Some(&arms)
            && books.cohorts.is_sorted_by(|a, b| 0 < *a && a < b)
            && books.in_play().count() >= books.goal.top
            && books.answer.len() <= arms
            && books.answer.iter().chain(&control).all(is_in_play)
            && (0.0..=2.0 * books.goal.limit as f64).contains(&self.spent);
        require_intact(fits, "the books of the search are impossible")?;
        let is_possible = match &self.method {
            Method::Budget(_) => {
                books.goal.delta.is_none() && books.table.orders.len() == books.cohorts.len()
            }
            Method::Together(race) => books.goal.delta.is_some() && race.is_intact(books),
            Method::Apart(bounds) => {
                books.goal.delta.is_some() && books.size().is_some() && bounds.is_intact(books)
            }
        };
        require_intact(is_possible, "the evidence of the search is impossible")?;
        let is_a_score = |pull: &Pull| -> bool { pull.arm < arms && pull.slot < books.examples() };
        let adds_up = outstanding.len() == self.outstanding
            && outstanding.iter().all(is_a_score)
            && self.round.iter().all(|&(arm, _)| arm < arms);
        require_intact(adds_up, "the pulls of the search do not add up")?;
        let is_paused = |row: &Row| -> bool { row.status == Status::Paused };
        let goes_on = self.is_done()
            || self.outstanding > 0
            || books.table.rows.iter().any(is_paused)
            || self.clone().next_pull().is_some();
        require_intact(goes_on, "the search has nothing to ask, and has not ended")
    }
}
