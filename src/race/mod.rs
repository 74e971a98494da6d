//! Certificates that hold under drift: the method behind `with_confidence`.
//!
//! Each claim about the arms has an *account*, which starts with a part of delta and bets on every
//! block. A bet is fair or worse if its claim is false, so an account that ever holds 1 has proved
//! its claim. `docs/proofs/blocks.md` has the proofs.
//!
//! Stakes and shares come from estimates, and affect the pulls but never the guarantee. Their
//! constants were fitted by simulation on synthetic families of 2 to 900 arms.

mod capital;
mod crowd;
mod duel;
mod estimates;
#[cfg(test)]
mod fairness;
mod normality;
mod pace;
mod rule;
mod screen;
mod seating;
mod shares;
#[cfg(test)]
mod tests;
mod wager;

pub(crate) use duel::FEW_ARMS;

use crate::algorithm::{Report, SearchRng};
use crate::blocks::{Allotment, Block, Books, Event, Method};
use crate::confidence::RewardModel;
use crate::error::{Result, require_intact};
use crate::outcome::{Scope, StopReason};
use crate::record::Dealing;
use capital::Capital;
use estimates::{Belief, Estimates};
use normality::Normality;
use pace::Pace;
use rule::Rule;
use shares::Sharing;
use wager::Wager;

/// The method of `with_confidence` on ordinary arms.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Race {
    rule: Rule,
    capital: Capital,
    /// The pulls that had been dealt when the accounts last started again. None is bet on.
    void_pulls: u64,
    verdict: StopReason,
    normality: Normality,
    /// The unit of the estimates, which the lanes of the top k are in too.
    unit: f64,
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    estimates: Estimates,
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    pace: Pace,
    #[cfg_attr(feature = "serde", serde(skip))]
    beliefs: Vec<Belief>,
    #[cfg_attr(feature = "serde", serde(skip))]
    wishes: Vec<(usize, f64)>,
}

/// The reward model, which `begin` and `validate` have found to be there.
#[inline]
fn model(books: &Books) -> RewardModel {
    books.setting.model().unwrap_or(RewardModel::Gaussian)
}

impl Race {
    /// Rebuilds estimates that another release saved, and returns whether it had to.
    fn recover(&mut self, books: &Books) -> bool {
        let are_lost = self.estimates.are_lost();
        if are_lost {
            self.estimates.rebuild(self.unit, books);
        }
        are_lost
    }

    fn review(&mut self, books: &Books) {
        self.unit = self.estimates.unit;
        self.verdict = if self.normality.is_refuted() {
            StopReason::ModelRefuted
        } else if self.rule.is_decided(books) && !self.normality.has_suspects(books) {
            StopReason::Certified
        } else {
            StopReason::Running
        };
    }
}

impl Method for Race {
    const CERTIFIES: bool = true;

    fn begin(&mut self, books: &Books) -> Result<()> {
        books.setting.require_model("`with_confidence`")?;
        self.rule.begin(books, Capital::first(books));
        (self.capital, self.void_pulls, self.pace) = (Capital::default(), 0, Pace::default());
        self.estimates.reset(books);
        self.normality.reset(books);
        self.review(books);
        Ok(())
    }

    fn plan(&mut self, books: &Books, plan: &mut Allotment, rng: &mut SearchRng) {
        self.recover(books);
        if plan.is_empty() || self.pace.is_period_over(books) {
            plan.clear();
            let sharing = Sharing {
                length: self.pace.begin_period(books),
                estimates: &self.estimates,
                normality: &self.normality,
                books,
            };
            match &self.rule {
                _ if self.estimates.level.is_none() => sharing.evenly(|_| true, plan),
                Rule::Best(duel) => sharing.for_duel(duel, &mut self.wishes, plan, rng),
                Rule::Top(seating) => sharing.for_seating(seating, &mut self.wishes, plan),
                Rule::Bar(screen) => sharing.for_screen(screen, plan),
            }
        }
        plan.dealing = match model(books).range() {
            Some(_) => Dealing::Independent,
            None => Dealing::Rounds,
        };
        plan.pulls = self.pace.block(plan.weights().count(), books);
    }

    fn settle(&mut self, block: &Block, books: &Books) {
        // Estimates that already count the block must not choose its stakes.
        if self.recover(books) {
            return;
        }
        let Self {
            estimates,
            beliefs,
            rule,
            pace,
            ..
        } = self;
        beliefs.clear();
        beliefs.extend(block.cells.iter().map(|cell| estimates.belief(cell.arm)));
        pace.forget_accounts();
        if self.verdict == StopReason::Running && books.told() > self.void_pulls {
            rule.settle(&Wager::on(block, beliefs, estimates, books), pace);
        }
        estimates.learn(block, beliefs, books);
        if self.verdict != StopReason::Running {
            return;
        }
        self.normality.note(block);
        // Whatever steers a bet changes here alone, or it could depend on when results arrive.
        let has_surveyed = estimates.survey_if_due(rule.centre(books), books);
        if let Rule::Best(duel) = rule
            && !duel.is_decided(books)
        {
            let has_changed = if has_surveyed {
                duel.elect(books.in_play(), estimates, books)
            } else {
                duel.elect(block.cells.iter().map(|cell| cell.arm), estimates, books)
            };
            if has_changed {
                pace.cut_period(books);
            }
        }
        self.review(books);
    }

    fn adapt(&mut self, event: Event<'_>, books: &Books) {
        self.recover(books);
        match event {
            Event::Retired(arms) => {
                if !self.rule.has_ruled_out(arms) {
                    // Accounts that have never bet can start again with the capital that they had.
                    let capital = match books.told() + self.capital.changes() {
                        0 => Capital::first(books),
                        _ => self.capital.next(books),
                    };
                    self.rule.begin(books, capital);
                    self.void_pulls = books.asked();
                }
                if let Rule::Best(duel) = &mut self.rule
                    && (self.void_pulls == books.asked() || arms.contains(&duel.champion))
                {
                    duel.elect(books.in_play(), &self.estimates, books);
                }
            }
            Event::Joined(_) => {
                self.estimates.add_arms(books);
                self.normality.add_arms(books);
                // Until the first pull, the study is as good as a new one with more arms.
                if books.asked() + self.capital.changes() == 0 {
                    self.rule.begin(books, Capital::first(books));
                } else {
                    self.rule.add_arms(books, self.capital.next(books));
                }
            }
            Event::EarlierTotals => self.estimates.rebuild(self.unit, books),
            Event::Rescheduled => return,
        }
        self.normality.recount(books);
        self.review(books);
    }

    fn is_finished(&self, _: &Books) -> bool {
        self.verdict != StopReason::Running
    }

    fn report(&self, books: &Books, report: &mut Report) {
        if self.estimates.are_lost() {
            let mut race = self.clone();
            race.recover(books);
            return race.report(books, report);
        }
        let is_certified = self.verdict == StopReason::Certified;
        for (arm, standing) in report.standings.iter_mut().enumerate() {
            // Within a class, arms rank by their estimates, squeezed to between -1 and 1.
            let belief = self.estimates.belief(arm);
            let squeezed = belief.cautious() / (1.0 + belief.cautious().abs());
            let rank = if belief.count > 0.0 { squeezed } else { -1.0 };
            standing.merit = 4.0 * f64::from(self.rule.class(arm, is_certified, books)) + rank;
        }
        if let Rule::Bar(screen) = &self.rule {
            report.top = books.in_play().filter(|&arm| screen.is_above(arm)).count();
        }
        let is_beaten = |&arm: &usize| -> bool { self.rule.is_beaten(arm, books) };
        report
            .record
            .beaten
            .arms
            .extend(books.in_play().filter(is_beaten));
        report.record.beaten.delta = books.goal.delta.unwrap_or(0.0);
        self.estimates.report(books, report);
        report.goal = books.goal.guarantee(match books.setting.is_stationary() {
            true => Scope::Stationary,
            false => Scope::Drifting,
        });
        if self.verdict != StopReason::Running {
            report.stop = self.verdict;
        }
    }

    fn validate(&self, books: &Books) -> Result<()> {
        books.setting.require_model("`with_confidence`")?;
        let is_intact = books.goal.delta.is_some()
            && self.rule.is_intact(books)
            && self.estimates.is_intact(books)
            && self.normality.is_intact(books);
        require_intact(is_intact, "the accounts do not fit the question")
    }
}
