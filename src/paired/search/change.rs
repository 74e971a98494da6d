//! Changes to a search that is under way, or has ended.

use super::ExampleSearch;
use crate::algorithm::Change;
use crate::error::{Error, MAX_PULLS, Result, check_arm, check_size, require_condition};
use crate::outcome::StopReason;
use crate::paired::scoresheet::{Row, Status};

impl ExampleSearch {
    pub(super) fn apply(&mut self, change: Change<'_>) -> Result<()> {
        match change {
            Change::Extend(more) => {
                let limit = self.books.goal.limit.saturating_add(more);
                self.books.goal.limit = check_size("pulls", limit, MAX_PULLS)?;
            }
            Change::AddArms(0) => {}
            Change::AddArms(count) => self.add_arms(count)?,
            Change::Pause(arm) | Change::Resume(arm) => {
                let arm = check_arm(arm, self.books.arms())?;
                let row = &mut self.books.table.rows[arm];
                require_condition("a pause", row.is_in_play(), "an arm that is in play")?;
                row.status = match change {
                    Change::Pause(_) => Status::Paused,
                    _ => Status::Available,
                };
            }
            Change::EarlierScores(scores) => self.add_earlier_scores(scores)?,
            Change::EarlierTotals(_) => {
                return Err(Error::Unsupported {
                    user: "a study on shared examples",
                    what: "earlier totals: give the score of each example",
                });
            }
        }
        // Only new arms or scores can overturn a verdict.
        let is_news = matches!(change, Change::AddArms(1..) | Change::EarlierScores(_));
        if is_news || self.stop != StopReason::Certified {
            self.resume();
        }
        Ok(())
    }

    /// Retires as many of `arms` as leaves the question an answer.
    pub(super) fn take_out(&mut self, arms: &[usize]) -> usize {
        let books = &mut self.books;
        let control = books.hurdle().and_then(|hurdle| hurdle.control);
        let room = books.in_play().count().saturating_sub(books.goal.top);
        let is_blind = books
            .table
            .rows
            .iter()
            .all(|row| row.asked == 0 && row.known.count() == 0);
        let mut taken = 0;
        for &arm in arms.iter().take(room) {
            match books.table.rows.get_mut(arm) {
                Some(row) if row.is_in_play() && control != Some(arm) => {
                    row.status = if is_blind {
                        Status::NeverRan
                    } else {
                        Status::Retired
                    };
                }
                _ => break,
            }
            taken += 1;
        }
        if taken > 0 {
            books
                .answer
                .retain(|&arm| books.table.rows[arm].is_in_play());
            self.resume();
        }
        taken
    }

    fn add_arms(&mut self, count: usize) -> Result<()> {
        let condition = "arms without costs, since those of the new ones are unknown";
        require_condition("adding arms", self.books.costs.is_empty(), condition)?;
        let old = self.books.arms();
        let problem = self.books.setting.problem();
        let setting = problem.with_arms(old.saturating_add(count)).setting()?;
        self.check(setting, self.is_apart())?;

        let (is_apart, books) = (self.is_apart(), &mut self.books);
        let (examples, seed) = (books.examples(), books.seed);
        books.setting = setting;
        // Arms that join one straight after another share a part of delta.
        if self.has_begun_cohort {
            books.cohorts.push(old);
            if !is_apart {
                // An example that has been seen is no fair draw from the population any more.
                let seen = books
                    .size()
                    .map_or_else(|| books.table.used_examples(), |_| Vec::new());
                books
                    .table
                    .shuffle(books.cohorts.len() - 1, examples, &seen, seed);
            }
        }
        let cohort = books.cohorts.len() - 1;
        (books.cohorts[cohort], self.has_begun_cohort) = (setting.arms(), false);
        for arm in old..setting.arms() {
            let order = if is_apart { arm } else { cohort };
            books.table.rows.push(Row {
                order,
                ..Row::default()
            });
            if is_apart {
                books.table.shuffle(arm, examples, &[], seed);
            }
        }
        Ok(())
    }

    fn add_earlier_scores(&mut self, scores: &[(usize, usize, f64)]) -> Result<()> {
        let (is_apart, books) = (self.is_apart(), &mut self.books);
        let is_fresh = self.spent == 0.0 && books.table.rows.iter().all(|row| row.disturbed == 0);
        require_condition(
            "earlier scores",
            is_fresh,
            "a study that has asked for nothing",
        )?;
        let mut cells: Vec<(usize, usize)> = scores.iter().map(|it| (it.0, it.1)).collect();
        cells.sort_unstable();
        let is_new = |&(arm, example): &(usize, usize)| -> bool {
            arm < books.arms() && example < books.examples()
        };
        let is_new = cells.iter().all(is_new)
            && cells.is_sorted_by(|a, b| a < b)
            && !books.table.has_any(&cells);
        require_condition(
            "earlier scores",
            is_new,
            "each arm and example at most once",
        )?;

        self.has_begun_cohort = true;
        for &(arm, example, score) in scores {
            books.table.record(arm, example as u32, score);
        }
        // Examples that have been seen may have shaped the arms, so they prove nothing of a population.
        if books.size().is_none() && books.goal.delta.is_some() {
            let (newest, seen) = (books.cohorts.len() - 1, books.table.used_examples());
            let examples = books.examples();
            books.table.shuffle(newest, examples, &seen, books.seed);
        }
        // An arm with an order of its own is sampled only where it is unknown.
        for arm in (0..books.arms()).filter(|_| is_apart) {
            let (examples, skipped) = (books.examples(), books.table.spare_examples(arm));
            books.table.shuffle(arm, examples, &skipped, books.seed);
            books.table.rows[arm].skipped = books.table.rows[arm].known;
        }
        Ok(())
    }

    /// Goes on after a change, from a fresh plan unless the round is under way.
    fn resume(&mut self) {
        if !self.has_begun_round {
            self.round.clear();
        }
        self.advance();
    }
}
