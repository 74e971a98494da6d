//! Certificates that hold under drift: the method behind `with_confidence`.
//!
//! Each claim about the arms has an *account*, which starts with a part of delta and bets on every
//! block. A bet is fair or worse if its claim is false, so an account that ever holds 1 has proved
//! its claim. Stakes and shares come from estimates, and affect the pulls but never the guarantee.
//! `docs/proofs/blocks.md` has the proofs.

mod capital;
mod duel;
mod estimates;
mod normality;
mod pace;
mod screen;
mod shares;
mod shortlist;
pub mod tune;
mod wager;

use crate::algorithm::{Report, SearchRng};
use crate::blocks::{Block, Books, Event, Method, Plan};
use crate::confidence::RewardModel;
use crate::error::{Result, require_intact};
use crate::outcome::{Question, Scope, StopReason};
use crate::record::Dealing;
use capital::Capital;
use duel::Duel;
use estimates::{Belief, Estimates};
use normality::Extremes;
use pace::Pace;
use screen::{Screen, control};
use shares::Period;
use shortlist::{Fate, Shortlist};
use tune::t;
use wager::Wager;

/// The accounts of one kind of question.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Rule {
    Best(Duel),
    Top(Shortlist),
    Bar(Screen),
}

impl Default for Rule {
    fn default() -> Self {
        Self::Best(Duel::default())
    }
}

/// The method of `with_confidence` on ordinary arms.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Race {
    rule: Rule,
    capital: Capital,
    /// The arms that the run began with.
    first_arms: usize,
    verdict: StopReason,
    /// The unit of the estimates, which a shortlist's books are in too.
    unit: f64,
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    estimates: Estimates,
    /// Kept only if the rewards are declared normal.
    extremes: Vec<Extremes>,
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    pace: Pace,
    #[cfg_attr(feature = "serde", serde(skip))]
    beliefs: Vec<Belief>,
    #[cfg_attr(feature = "serde", serde(skip))]
    wishes: Vec<(usize, f64)>,
}

/// The model and the delta, which `begin` and `validate` have found to be there.
fn terms(books: &Books) -> (RewardModel, f64) {
    let model = books.setting.model().unwrap_or(RewardModel::Gaussian);
    (model, books.goal.delta.unwrap_or(0.0))
}

impl Race {
    fn is_suspect(&self, arm: usize) -> bool {
        self.extremes.get(arm).is_some_and(Extremes::is_suspect)
    }

    /// Returns whether the estimates had to be rebuilt.
    fn recover(&mut self, books: &Books) -> bool {
        let are_lost = self.estimates.are_lost();
        if are_lost {
            self.estimates.rebuild(self.unit, terms(books).0, books);
        }
        are_lost
    }

    fn review(&mut self, books: &Books) {
        self.unit = self.estimates.unit;
        let is_decided = match &mut self.rule {
            Rule::Best(duel) => duel.is_decided(books),
            Rule::Top(shortlist) => shortlist.having(Fate::Open).next().is_none(),
            Rule::Bar(screen) => !books.in_play().any(|arm| screen.is_open(arm, books)),
        };
        let extremes = || books.in_play().map_while(|arm| self.extremes.get(arm));
        self.verdict = if extremes().any(Extremes::refutes) {
            StopReason::ModelRefuted
        } else if is_decided && !extremes().any(Extremes::is_suspect) {
            StopReason::Certified
        } else {
            StopReason::Running
        };
    }

    fn share_out(&mut self, books: &Books, plan: &mut Plan, rng: &mut SearchRng) {
        let is_even = terms(books).0 == RewardModel::Gaussian;
        let length = self.pace.begin_period(books);
        plan.clear();
        if books.told() == 0 && books.in_play().all(|arm| books.rewards(arm).count() == 0) {
            return books.available().for_each(|arm| plan.give(arm, 1));
        }
        if let Rule::Best(duel) = &mut self.rule {
            self.estimates.survey(books, duel.champion);
            duel.elect(books.in_play(), &self.estimates, books);
            self.review(books);
            if self.verdict != StopReason::Running {
                return;
            }
        } else {
            self.estimates
                .survey(books, control(books).unwrap_or(usize::MAX));
        }
        let mut wishes = std::mem::take(&mut self.wishes);
        let (estimates, is_suspect) = (&self.estimates, |arm: usize| -> bool {
            self.is_suspect(arm)
        });
        match &self.rule {
            Rule::Best(duel) => {
                let period = Period {
                    duel,
                    estimates,
                    length,
                    is_even,
                };
                period.share_out(is_suspect, &mut wishes, books, plan, rng);
            }
            Rule::Top(shortlist)
                if shortlist
                    .having(Fate::Open)
                    .all(|arm| books.is_available(arm)) =>
            {
                let is_open =
                    |&arm: &usize| -> bool { shortlist.fate(arm) == Fate::Open || is_suspect(arm) };
                books
                    .available()
                    .filter(is_open)
                    .for_each(|arm| plan.give(arm, 1));
            }
            Rule::Top(_) => {}
            Rule::Bar(screen) => {
                let is_open =
                    |arm: usize| -> bool { screen.is_open(arm, books) || is_suspect(arm) };
                Screen::share_out(is_open, is_even, estimates, books, plan);
            }
        }
        self.wishes = wishes;
    }

    /// Starts the accounts again if retiring `arms` may have changed the right answer.
    fn retire(&mut self, arms: &[usize], books: &Books) {
        let (delta, has_evidence) = (terms(books).1, books.told() > 0);
        match &mut self.rule {
            Rule::Best(duel) => {
                duel.elect(books.in_play(), &self.estimates, books);
                if has_evidence && !arms.iter().all(|&arm| duel.is_beaten(arm)) {
                    // Half of the new capital goes to what every pair's pulls so far have proved.
                    let (capital, champion) = (
                        self.capital.next(delta) - std::f64::consts::LN_2,
                        duel.champion,
                    );
                    let (all, added) = (
                        books.arms() as f64,
                        books.arms().saturating_sub(self.first_arms) as f64,
                    );
                    let pairs = (all * (all - 1.0) * (added + 1.0) * (added + 2.0)).ln();
                    duel.reopen(books, |arm, slack| match arm == champion {
                        true => capital,
                        false => {
                            let proved =
                                books
                                    .history
                                    .log_evidence(books.setting, champion, arm, slack);
                            capital + crate::numeric::log_add_exp(0.0, proved - pairs)
                        }
                    });
                }
            }
            Rule::Top(shortlist)
                if arms
                    .iter()
                    .all(|&arm| shortlist.fate(arm) == Fate::Rejected) => {}
            Rule::Top(shortlist) => {
                let capital = if has_evidence {
                    self.capital.next(delta)
                } else {
                    Capital::first(delta)
                };
                shortlist.reset(books, capital);
            }
            Rule::Bar(_) => {}
        }
    }
}

impl Method for Race {
    const CERTIFIES: bool = true;

    fn begin(&mut self, books: &Books) -> Result<()> {
        let model = books.setting.require_model("`with_confidence`")?;
        match (books.goal.question, books.goal.top, &self.rule) {
            (Question::Best, 1, _) | (Question::Best, _, Rule::Top(_)) | (_, 1, Rule::Bar(_)) => {}
            (Question::Best, _, _) => self.rule = Rule::Top(Shortlist::default()),
            _ => self.rule = Rule::Bar(Screen::default()),
        }
        let capital = Capital::first(terms(books).1);
        match &mut self.rule {
            Rule::Best(duel) => duel.reset(books, capital),
            Rule::Top(shortlist) => shortlist.reset(books, capital),
            Rule::Bar(screen) => screen.reset(books, capital),
        }
        (self.capital, self.first_arms, self.pace) =
            (Capital::default(), books.arms(), Pace::default());
        self.estimates.reset(books, model);
        self.extremes.clear();
        if model == RewardModel::Gaussian {
            self.extremes.resize(books.arms(), Extremes::default());
        }
        self.review(books);
        Ok(())
    }

    fn plan(&mut self, books: &Books, plan: &mut Plan, rng: &mut SearchRng) {
        self.recover(books);
        if plan.is_empty() || self.pace.is_period_over(books) {
            self.share_out(books, plan, rng);
        }
        let (dealing, growth) = match terms(books).0 {
            // A block of normal rewards is a single bet, which can at most double an account.
            RewardModel::Gaussian => (Dealing::Rounds, t(37, 0.030)),
            RewardModel::SubGaussian { .. } => (Dealing::Rounds, t(38, 0.033)),
            _ => (Dealing::Independent, t(38, 0.033)),
        };
        plan.dealing = dealing;
        plan.pulls = self.pace.block(plan.weights().count(), growth, books);
    }

    fn settle(&mut self, block: &Block, books: &Books) {
        // Estimates that already count the block must not choose its stakes.
        if self.recover(books) {
            return;
        }
        let (model, estimates) = (terms(books).0, &self.estimates);
        self.beliefs.clear();
        (self.beliefs).extend(block.cells.iter().map(|cell| estimates.belief(cell.arm)));
        if self.verdict != StopReason::Running {
            return self.estimates.learn(block, &self.beliefs, books);
        }
        let (wager, pace) = (Wager::on(block, model, estimates, books), &mut self.pace);
        pace.forget_accounts();
        match &mut self.rule {
            Rule::Best(duel) => duel.settle(block, &self.beliefs, &wager, pace, estimates, books),
            Rule::Bar(screen) => {
                screen.settle(block, &self.beliefs, &wager, pace, estimates, books)
            }
            Rule::Top(shortlist) => {
                if shortlist.settle(block, model, estimates, books) {
                    pace.cut_period(books);
                }
            }
        }
        self.estimates.learn(block, &self.beliefs, books);
        if !self.extremes.is_empty() {
            (block.rewards()).for_each(|(arm, rewards)| self.extremes[arm].note(rewards));
        }
        self.review(books);
        if let (Rule::Best(duel), StopReason::Running) = (&mut self.rule, self.verdict) {
            let former = duel.champion;
            duel.elect(
                block.cells.iter().map(|cell| cell.arm),
                &self.estimates,
                books,
            );
            if duel.champion != former {
                self.pace.cut_period(books);
                self.review(books);
            }
        }
    }

    fn adapt(&mut self, event: Event<'_>, books: &Books) {
        let (model, delta) = terms(books);
        self.recover(books);
        match event {
            Event::Retired(arms) => self.retire(arms, books),
            Event::Joined(_) => {
                self.estimates.add_arms(books);
                if model == RewardModel::Gaussian {
                    self.extremes.resize(books.arms(), Extremes::default());
                }
                let capital = self.capital.next(delta);
                match &mut self.rule {
                    Rule::Best(duel) => duel.add_arms(books, capital),
                    Rule::Top(shortlist) => shortlist.reset(books, capital),
                    Rule::Bar(screen) => screen.add_arms(books, capital),
                }
            }
            Event::EarlierTotals => {
                let totals = books.in_play().map(|arm| (arm, books.rewards(arm)));
                self.estimates.absorb(totals, books);
            }
            Event::Rescheduled => return,
        }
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
            let class = match &self.rule {
                Rule::Best(duel) => u8::from(is_certified && arm == duel.champion),
                Rule::Top(shortlist) => shortlist.fate(arm) as u8,
                Rule::Bar(screen) if screen.is_above(arm) => 2,
                Rule::Bar(_) => u8::from(Some(arm) == control(books)),
            };
            // Within a class, arms rank by their estimates, squeezed to between -1 and 1.
            let Belief {
                count, mean, doubt, ..
            } = self.estimates.belief(arm);
            let cautious = mean - t(22, 0.688) * doubt.sqrt();
            let rank = if count > 0.0 {
                cautious / (1.0 + cautious.abs())
            } else {
                -1.0
            };
            standing.merit = 4.0 * f64::from(class) + rank;
        }
        if let Rule::Bar(screen) = &self.rule {
            report.top = books.in_play().filter(|&arm| screen.is_above(arm)).count();
        }
        self.estimates.report(books, report);
        let scope = if books.setting.is_stationary() {
            Scope::Stationary
        } else {
            Scope::Drifting
        };
        report.goal = books.goal.guarantee(scope);
        if self.verdict != StopReason::Running {
            report.stop = self.verdict;
        }
    }

    fn validate(&self, books: &Books) -> Result<()> {
        let model = books.setting.require_model("`with_confidence`")?;
        let fits = match (books.goal.question, books.goal.top, &self.rule) {
            (Question::Best, 1, Rule::Best(duel)) => duel.is_intact(books),
            (Question::Best, 2.., Rule::Top(shortlist)) => shortlist.is_intact(books),
            (Question::Best, ..) => false,
            (_, _, rule) => matches!(rule, Rule::Bar(screen) if screen.is_intact(books)),
        };
        let watched = if model == RewardModel::Gaussian {
            books.arms()
        } else {
            0
        };
        let intact = fits
            && books.goal.delta.is_some()
            && self.estimates.is_intact(books)
            && self.extremes.len() == watched;
        require_intact(intact, "the accounts do not fit the question")
    }
}
