//! Every arm that clears a bar: each has one account for being above it, and one for being below.

use super::estimates::{Belief, Estimates};
use super::pace::Pace;
use super::shares::{central_weight, weight_against};
use super::wager::{Payout, Runner, Wager};
use crate::blocks::{Block, Books, Plan};
use crate::outcome::Question;

/// The weight of each open arm, which lets the control's be a fraction of it.
const WEIGHT: u32 = 2;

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
        let Accounts { above, below } = self.accounts[arm];
        above < 0.0 && below < 0.0 && Some(arm) != control(books)
    }

    /// Settles the open arms' bets on a block. `beliefs` are of its cells, from before it.
    pub(super) fn settle(
        &mut self,
        block: &Block,
        beliefs: &[Belief],
        wager: &Wager,
        pace: &mut Pace,
        estimates: &Estimates,
        books: &Books,
    ) {
        let runner = |slot: usize| -> Runner {
            Runner {
                cell: &block.cells[slot],
                belief: &beliefs[slot],
            }
        };
        let (epsilon, tolerance) = (books.goal.epsilon, estimates.scaled(books.goal.epsilon));
        // Between the bar and epsilon above it either answer is right, so leads are from the middle.
        let aims = |lead: f64, doubt: f64| -> [f64; 2] {
            [1.0, -1.0]
                .map(|sign| wager.aim(sign * (lead - 0.5 * tolerance), doubt, 0.5 * tolerance))
        };
        for (slot, (arm, rewards)) in block.rewards().enumerate() {
            if !self.is_open(arm, books) {
                continue;
            }
            let own = runner(slot);
            let [above, below]: [Payout; 2] = match (books.goal.question, estimates.level) {
                (Question::BetterThanArm { control, margin }, _) => {
                    let Ok(seat) = block.cells.binary_search_by_key(&control, |cell| cell.arm)
                    else {
                        return;
                    };
                    let control = runner(seat);
                    let lead = own.belief.mean - control.belief.mean - estimates.scaled(margin);
                    let [up, down] = aims(lead, own.belief.doubt + control.belief.doubt);
                    [
                        wager.between(own, control, up, -margin),
                        wager.between(control, own, down, margin + epsilon),
                    ]
                }
                (Question::BetterThan { value }, Some(level)) => {
                    let bar = books.setting.problem().orient_value(value);
                    let [up, down] = aims(
                        own.belief.mean - estimates.scaled(bar - level),
                        own.belief.doubt,
                    );
                    [
                        wager.against(own, rewards, bar, 1.0, up),
                        wager.against(own, rewards, bar + epsilon, -1.0, down),
                    ]
                }
                _ => return,
            };
            let accounts = &mut self.accounts[arm];
            accounts.above += above.helped;
            accounts.below += below.helped;
            pace.watch(-accounts.above, above.pace);
            pace.watch(-accounts.below, below.pace);
            if !self.is_open(arm, books) {
                pace.cut_period(books);
            }
        }
    }

    /// Pulls every arm for which `is_open` equally, and the control as often as suits them all.
    pub(super) fn share_out(
        is_open: impl Fn(usize) -> bool,
        is_even: bool,
        estimates: &Estimates,
        books: &Books,
        plan: &mut Plan,
    ) {
        let control = control(books);
        if control.is_some_and(|control| !books.is_available(control)) {
            return;
        }
        let centre = control.map(|control| (control, estimates.belief(control)));
        let is_coarse = is_even || centre.is_none() || books.told() < 16 * books.arms() as u64;
        let (weight, mut central) = (if is_coarse { 1 } else { WEIGHT }, 0.0);
        if !books.available().any(&is_open) {
            return;
        }
        let pulls_all = is_even && books.goal.least_share > 0.0;
        for arm in books
            .available()
            .filter(|&arm| (pulls_all || is_open(arm)) && Some(arm) != control)
        {
            plan.give(arm, weight);
            if let Some((control, belief)) = &centre {
                central += weight_against(
                    weight,
                    (*control, belief),
                    (arm, &estimates.belief(arm)),
                    books,
                );
            }
        }
        if let Some(control) = control {
            plan.give(control, if is_even { 1 } else { central_weight(central) });
        }
    }

    pub(super) fn is_intact(&self, books: &Books) -> bool {
        self.accounts.len() == books.arms()
    }
}
