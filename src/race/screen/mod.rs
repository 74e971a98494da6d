//! Every arm that clears a bar: each has one account for being above it, and one for being below.

use super::pace::Pace;
use super::wager::{Lead, Payout, Wager};
use crate::blocks::Books;
use crate::outcome::Question;

/// The evidence on each side, in nats. A side has won at 0.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Accounts {
    above: f64,
    below: f64,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Screen {
    accounts: Vec<Accounts>,
}

#[inline]
pub(super) fn control(books: &Books) -> Option<usize> {
    match books.goal.question {
        Question::BetterThanArm { control, .. } => Some(control),
        _ => None,
    }
}

impl Screen {
    pub(super) fn reset(&mut self, books: &Books, capital: f64) {
        self.accounts.clear();
        self.add_arms(books, capital);
    }

    /// Only one of an arm's two accounts can win wrongly, so `capital` is split among the arms.
    pub(super) fn add_arms(&mut self, books: &Books, capital: f64) {
        let judged = (self.accounts.len()..books.arms()).filter(|&arm| Some(arm) != control(books));
        let each = capital - (judged.count().max(1) as f64).ln();
        self.accounts.resize(
            books.arms(),
            Accounts {
                above: each,
                below: each,
            },
        );
    }

    pub(super) fn is_above(&self, arm: usize) -> bool {
        self.accounts[arm].above >= 0.0
    }

    pub(super) fn is_open(&self, arm: usize, books: &Books) -> bool {
        !(self.is_above(arm) || self.accounts[arm].below >= 0.0 || Some(arm) == control(books))
    }

    /// Settles the open arms' bets on a block.
    pub(super) fn settle(&mut self, wager: &Wager, pace: &mut Pace) {
        for (slot, cell) in wager.block.cells.iter().enumerate() {
            if self.is_open(cell.arm, wager.books)
                && let Some([above, below]) = payouts(slot, wager)
            {
                let accounts = &mut self.accounts[cell.arm];
                accounts.above += above.helped;
                accounts.below += below.helped;
                pace.watch(-accounts.above, above.pace);
                pace.watch(-accounts.below, below.pace);
                if !self.is_open(cell.arm, wager.books) {
                    pace.cut_period(wager.books);
                }
            }
        }
    }

    pub(super) fn is_intact(&self, books: &Books) -> bool {
        self.accounts.len() == books.arms()
    }
}

/// What the bets win that the arm in `slot` is above the bar, and below the bar plus epsilon.
fn payouts(slot: usize, wager: &Wager) -> Option<[Payout; 2]> {
    let (books, estimates) = (wager.books, wager.estimates);
    let (epsilon, half) = (books.goal.epsilon, 0.5 * wager.epsilon);
    // Between the bar and epsilon above it either answer is right, so leads are from the middle.
    let aims = |mean: f64, doubt: f64| -> [f64; 2] {
        [mean - half, half - mean].map(|mean| wager.aim(Lead { mean, doubt }, half))
    };
    match books.goal.question {
        Question::BetterThanArm { control, margin } => {
            let control = wager.block.slot_of(control)?;
            let lead = wager.lead(slot, control);
            let [up, down] = aims(lead.mean - estimates.scaled(margin), lead.doubt);
            Some([
                wager.between(slot, control, up, -margin),
                wager.between(control, slot, down, margin + epsilon),
            ])
        }
        Question::BetterThan { value } => {
            let (bar, own) = (
                books.setting.problem().orient_value(value),
                wager.beliefs[slot],
            );
            let [up, down] = aims(
                own.mean - estimates.scaled(bar - estimates.level?),
                own.doubt,
            );
            Some([
                wager.against(slot, bar, 1.0, up),
                wager.against(slot, bar + epsilon, -1.0, down),
            ])
        }
        Question::Best => None,
    }
}

#[cfg(test)]
mod tests;
