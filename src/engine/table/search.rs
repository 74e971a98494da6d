//! The state machine that hands out a table's rounds and hears their scores.

use super::TableSearch;
use super::sheet::{Proof, Sheet, TableEvidence};
use crate::algorithm::{Change, Pull, Report, Search, Step};
use crate::engine::Roster;
use crate::error::{Result, require_intact};
use crate::instance::Setting;
use crate::outcome::{Scope, StopReason};
use crate::stats::Summary;

impl TableSearch {
    /// Whether the answer is right, with no tolerance, whatever the unknown scores are.
    fn is_exact(&self) -> bool {
        let mut roster: Roster = self.roster.clone();
        (roster.goal.delta, roster.goal.epsilon) = (Some(0.5), 0.0);
        roster
            .constraints
            .guardrails
            .iter_mut()
            .for_each(|guardrail| guardrail.epsilon = 0.0);
        let mut sheets: Vec<&Sheet> = self.sheets.iter().map(|it| &it.sheet).collect();
        let mut answer = self.answer.clone();
        let sorted = |arms: &[usize]| -> std::collections::BTreeSet<usize> {
            arms.iter().copied().collect()
        };
        roster.has_choice()
            && answer.review(&roster, &mut sheets)
            && sorted(&answer.selected) == sorted(&self.answer.selected)
    }

    /// Checks a search that was just loaded, and works out whatever is not saved.
    #[cfg(feature = "serde")]
    pub(in crate::engine) fn restore(&mut self) -> Result<()> {
        let roster = &self.roster;
        roster.validate()?;
        let (arms, cohorts, metrics) = (
            roster.arms(),
            roster.errors.cohorts.len(),
            self.sheets.len(),
        );
        require_intact(metrics == roster.settings().count(), "a metric is missing")?;
        let (is_apart, examples) = (self.is_apart(), roster.setting.examples().unwrap_or(0));
        super::check(roster, is_apart)?;
        for (TableEvidence { sheet, proof }, setting) in
            self.sheets.iter_mut().zip(roster.settings())
        {
            sheet.table.restore(arms, examples)?;
            let is_possible = match &*proof {
                Proof::None => roster.goal.delta.is_none() && sheet.table.orders.len() == cohorts,
                Proof::Together(together) => {
                    roster.goal.delta.is_some() && !is_apart && together.is_intact(sheet, cohorts)
                }
                Proof::Apart(apart) => is_apart && sheet.size().is_some() && apart.is_intact(sheet),
            };
            require_intact(
                is_possible && sheet.setting == setting,
                "the evidence of the search is impossible",
            )?;
            sheet.refit(roster.seed);
        }
        let marks = |it: &'_ TableEvidence| -> Vec<[usize; 3]> {
            (it.sheet.table.rows.iter())
                .map(|row| [row.order, row.asked, row.scores.len()])
                .collect()
        };
        let fits = self.answer.is_intact(roster)
            && self
                .sheets
                .iter()
                .all(|it| marks(it) == marks(&self.sheets[0]))
            && self.round.iter().all(|&(arm, _)| arm < arms)
            && (self.repeats.as_ref())
                .is_none_or(|repeats| repeats.is_intact(arms, examples, metrics));
        require_intact(fits, "the round of the search is impossible")
    }
}

impl Search for TableSearch {
    #[inline]
    fn ask(&mut self, _: u64) -> Step {
        if self.is_done() {
            return Step::Done;
        }
        let Some((pull, is_repeat)) = self.next_pull() else {
            return Step::Wait;
        };
        match &mut self.repeats {
            Some(repeats) if is_repeat => repeats.hand_out(),
            _ => {
                self.sheets
                    .iter_mut()
                    .for_each(|it| it.sheet.table.rows[pull.arm].asked += 1);
                self.round.rotate_left(1);
            }
        }
        self.roster.pay(pull.arm, 1);
        (self.outstanding, self.has_begun_round) = (self.outstanding + 1, true);
        Step::Pull(pull)
    }

    #[inline]
    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        self.tell_guarded(pull, rewards, &[], None);
    }

    #[inline]
    fn tell_guarded(&mut self, pull: Pull, rewards: &Summary, guardrails: &[f64], _: Option<f64>) {
        if self.outstanding == 0 || pull.arm >= self.roster.arms() {
            return;
        }
        self.outstanding -= 1;
        let is_scored = rewards.count() == 1 && guardrails.len() + 1 == self.sheets.len();
        let scores = is_scored.then(|| {
            [rewards.mean()]
                .into_iter()
                .chain(guardrails.iter().copied())
        });
        let is_repeat = self
            .repeats
            .as_mut()
            .is_some_and(|repeats| repeats.hear(scores.clone()));
        match scores {
            None => self.roster.refund(pull.arm),
            Some(scores) => {
                self.roster.totals[pull.arm].push(rewards.mean());
                if !is_repeat {
                    for (evidence, score) in self.sheets.iter_mut().zip(scores.clone()) {
                        evidence
                            .sheet
                            .table
                            .record(pull.arm, pull.slot as u32, score);
                    }
                    self.repeats
                        .iter_mut()
                        .for_each(|repeats| repeats.note(pull, scores.clone()));
                }
            }
        }
        self.advance();
    }

    fn withdraw(&mut self, pull: Pull) -> bool {
        self.tell(pull, &Summary::EMPTY);
        true
    }

    #[inline]
    fn is_next_pull_needed(&self) -> bool {
        !self.is_done()
    }

    fn report(&self, report: &mut Report) {
        let TableEvidence { sheet, proof } = &self.sheets[0];
        let scope = (sheet.size()).map_or(Scope::Population, |_| Scope::TheseExamples);
        self.roster.report(scope, self.stop, report);
        let is_ranking = self.roster.goal.question.is_ranking();
        let estimate = |evidence: &TableEvidence, arm: usize| -> f64 {
            let (estimate, is_main) = (
                evidence.sheet.estimate(arm),
                std::ptr::eq(evidence, &self.sheets[0]),
            );
            if is_ranking && is_main && !estimate.mean.is_nan() {
                estimate.merit
            } else {
                estimate.mean
            }
        };
        self.answer.report(
            &self.roster,
            &self.sheets,
            estimate,
            &self.answer.selected,
            report,
        );
        for (arm, row) in sheet.table.rows.iter().enumerate() {
            match proof {
                Proof::Apart(apart) => report.record.scores.push_bounds(row.known, apart.of(arm)),
                _ => report
                    .record
                    .scores
                    .push_prefix(row.known, row.order, &row.scores),
            }
        }
        report.details.repeats = self.repeats.as_ref().map(|repeats| repeats.agreed);
        report.is_exact = self.is_done() && report.details.repeats != Some(0) && self.is_exact();
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.stop != StopReason::Running
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        self.roster.reset(setting, seed)?;
        Self::new(self.roster.clone(), false).map(|search| *self = search)
    }

    fn change(&mut self, change: Change<'_>) -> Result<()> {
        self.apply(change)
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        self.take_out(arms)
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        let is_a_score = |pull: &Pull| -> bool {
            pull.arm < setting.arms() && Some(pull.slot) < setting.examples()
        };
        let adds_up = outstanding.len() == self.outstanding && outstanding.iter().all(is_a_score);
        require_intact(adds_up, "the pulls of the search do not add up")?;
        let goes_on = self.is_done()
            || self.outstanding > 0
            || self.roster.available().count() < self.roster.in_play().count()
            || self.clone().next_pull().is_some();
        require_intact(goes_on, "the search has nothing to ask, and has not ended")
    }
}
