//! What a change to a study does to its table.

use super::scoresheet::Row;
use super::sheet::{Proof, TableEvidence};
use super::{TableSearch, check};
use crate::algorithm::Change;
use crate::error::{Error, Result, require_condition};
use crate::outcome::StopReason;

impl TableSearch {
    pub(super) fn apply(&mut self, change: Change<'_>) -> Result<()> {
        let (arms, is_apart) = (self.roster.arms(), self.is_apart());
        match change {
            Change::EarlierScores(scores) => self.add_earlier_scores(scores)?,
            Change::EarlierTotals(_) => {
                return Err(Error::Unsupported {
                    user: "a study on shared examples",
                    what: "earlier totals: give the score of each example",
                });
            }
            _ => {}
        }
        self.roster
            .change(change, |roster| check(roster, is_apart))?;
        self.add_rows();
        // Only new arms or scores can overturn a verdict.
        let is_news = self.roster.arms() > arms || matches!(change, Change::EarlierScores(_));
        if self.roster.arms() > arms {
            // Arms that join one straight after another are checked together.
            let cohorts = &self.roster.errors.cohorts;
            let newest = cohorts.iter().rev().nth(1).map_or(0, |it| it.arms);
            self.repeats.iter_mut().for_each(|it| it.renew(newest));
            self.reconsider();
        }
        if is_news || self.stop != StopReason::Certified {
            self.resume();
        }
        Ok(())
    }

    /// Gives each arm that has none a row, on an order that it cannot have been written for.
    pub(super) fn add_rows(&mut self) {
        let (roster, is_apart) = (&self.roster, self.is_apart());
        let cohort = roster.errors.cohorts.len() - 1;
        for (TableEvidence { sheet, proof }, setting) in
            self.sheets.iter_mut().zip(roster.settings())
        {
            let examples = sheet.examples();
            sheet.setting = setting;
            if !is_apart && sheet.table.orders.len() == cohort {
                // An example that has been seen is no fair draw from the population any more.
                let seen = sheet
                    .size()
                    .map_or_else(|| sheet.table.used_examples(), |_| Vec::new());
                sheet.table.shuffle(cohort, examples, &seen, roster.seed);
            }
            for arm in sheet.arms()..roster.arms() {
                let order = if is_apart { arm } else { cohort };
                sheet.table.rows.push(Row {
                    order,
                    ..Row::default()
                });
                if is_apart {
                    sheet.table.shuffle(arm, examples, &[], roster.seed);
                }
            }
            if let Proof::Together(together) = proof {
                together.grow(roster.arms(), cohort);
            }
        }
    }

    fn add_earlier_scores(&mut self, scores: &[(usize, usize, f64)]) -> Result<()> {
        let (subject, is_apart, roster) = ("earlier scores", self.is_apart(), &self.roster);
        require_condition(
            subject,
            self.sheets.len() == 1,
            "a study without guardrails",
        )?;
        let sheet = &mut self.sheets[0].sheet;
        let is_fresh = roster.asked == 0 && sheet.table.rows.iter().all(|row| row.disturbed == 0);
        require_condition(subject, is_fresh, "a study that has asked for nothing")?;
        let condition = "examples that were picked without regard to any score, or the others are no fair \
                         sample: state that with `Problem::blind_earlier_scores`";
        let is_fair = sheet.size().is_some() || roster.setting.problem().has_blind_earlier_scores();
        require_condition("starting from scores on fresh examples", is_fair, condition)?;
        let mut cells: Vec<(usize, usize)> = scores.iter().map(|it| (it.0, it.1)).collect();
        cells.sort_unstable();
        let is_new = (cells.iter())
            .all(|&(arm, example)| arm < sheet.arms() && example < sheet.examples())
            && cells.is_sorted_by(|a, b| a < b)
            && !sheet.table.has_any(&cells);
        require_condition(subject, is_new, "each arm and example at most once")?;

        let (examples, seed, newest) = (
            sheet.examples(),
            roster.seed,
            roster.errors.cohorts.len() - 1,
        );
        for &(arm, example, score) in scores {
            sheet.table.record(arm, example as u32, score);
            self.roster.totals[arm].push(score);
        }
        // Examples that have been seen may have shaped the arms, so they prove nothing of a population.
        if sheet.size().is_none() {
            let seen = sheet.table.spare_examples(0..sheet.arms());
            sheet.table.shuffle(newest, examples, &seen, seed);
        }
        // An arm with an order of its own is sampled only where it is unknown.
        for arm in (0..sheet.arms()).filter(|_| is_apart) {
            let skipped = sheet.table.spare_examples(arm..arm + 1);
            sheet.table.shuffle(arm, examples, &skipped, seed);
            sheet.table.rows[arm].skipped = sheet.table.rows[arm].known;
        }
        Ok(())
    }

    pub(super) fn take_out(&mut self, arms: &[usize]) -> usize {
        let taken = self.roster.retire(arms);
        if taken > 0 {
            self.reconsider();
            self.resume();
        }
        taken
    }

    /// Makes the guess one about the arms now in play, without waiting for the round to end.
    fn reconsider(&mut self) {
        (self.sheets.iter_mut()).for_each(|it| it.sheet.refit(self.roster.seed));
        self.answer.review(&self.roster, &mut self.sheets);
    }

    /// Goes on after a change, from a fresh plan unless the round is under way.
    fn resume(&mut self) {
        if !self.has_begun_round {
            self.round.clear();
        }
        self.advance();
    }
}
