//! The best arm: each arm has one account, which bets on the champion against it.
//!
//! Only the best arm's account can win wrongly, whoever the champions were, so nothing is paid
//! for the number of arms.

use super::estimates::{Belief, Estimates};
use super::pace::Pace;
use super::tune::t;
use super::wager::{Runner, Wager};
use crate::blocks::{Block, Books};
use crate::numeric::log_add_exp;
use std::f64::consts::LN_2;

/// The period is cut short once this share of its pulls goes to arms that have passed.
const IDLE_SHARE: f64 = 0.1;

/// The evidence that an arm is not the best, in nats. It has won at 0.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Account {
    wealth: f64,
    /// What the latest bets, all on `creditor`, would have won besides had it been given epsilon.
    /// That counts only towards certifying that arm.
    credit: f64,
    creditor: usize,
}

impl Account {
    fn new(wealth: f64) -> Self {
        Self {
            wealth,
            credit: 0.0,
            creditor: 0,
        }
    }

    /// The evidence that this is not the best arm, or that `candidate` is within epsilon of it.
    #[inline]
    fn against(&self, candidate: usize) -> f64 {
        self.wealth
            + if self.creditor == candidate {
                self.credit
            } else {
                0.0
            }
    }

    #[inline]
    fn credit(&mut self, arm: usize, nats: f64) {
        let kept = if self.creditor == arm {
            self.credit
        } else {
            0.0
        };
        (self.creditor, self.credit) = (arm, kept + nats);
    }
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Duel {
    accounts: Vec<Account>,
    /// A change of champion forfeits credit. So each ordered pair of a few arms has an account of
    /// its own, in a square table, which bets that the row is within epsilon of the column.
    pairs: Vec<f64>,
    paired: usize,
    /// The arm that will be certified, if every other passes against it.
    pub champion: usize,
}

impl Duel {
    pub(super) fn reset(&mut self, books: &Books, capital: f64) {
        self.accounts.clear();
        let arms = books.arms();
        let is_paired = books.goal.epsilon > 0.0 && arms as f64 <= t(44, 16.0);
        let general = if is_paired {
            (t(41, 0.023) * (arms as f64 - 1.5)).min(0.5)
        } else {
            1.0
        };
        self.paired = if is_paired && arms > 1 { arms } else { 0 };
        self.pairs.clear();
        let each = capital + ((1.0 - general) / (arms as f64 - 1.0)).ln();
        self.pairs.resize(self.paired * self.paired, each);
        self.add_arms(books, capital + general.ln());
        self.champion = books
            .in_play()
            .max_by_key(|&arm| books.lot(arm))
            .unwrap_or(0);
    }

    pub(super) fn add_arms(&mut self, books: &Books, capital: f64) {
        self.accounts.resize(books.arms(), Account::new(capital));
    }

    /// Whether `arm` is proved not to be the best.
    pub(super) fn is_beaten(&self, arm: usize) -> bool {
        self.accounts[arm].wealth >= 0.0
    }

    /// Opens fresh accounts. `opening(arm, slack)` is the wealth of one, given the champion.
    pub(super) fn reopen(&mut self, books: &Books, opening: impl Fn(usize, f64) -> f64) {
        (self.pairs, self.paired) = (Vec::new(), 0);
        for arm in books.in_play() {
            let mut account = Account::new(opening(arm, 0.0));
            if books.goal.epsilon > 0.0 {
                account.credit(
                    self.champion,
                    (opening(arm, books.goal.epsilon) - account.wealth).max(0.0),
                );
            }
            self.accounts[arm] = account;
        }
    }

    #[inline]
    pub(super) fn evidence(&self, arm: usize) -> f64 {
        self.against(arm, self.champion)
    }

    /// The evidence that `arm` is not both the best and more than epsilon better than `candidate`.
    #[inline]
    fn against(&self, arm: usize, candidate: usize) -> f64 {
        let general = self.accounts[arm].against(candidate);
        if arm.max(candidate) >= self.paired {
            return general;
        }
        let own = self.pairs[candidate * self.paired + arm];
        // The sum of the two accounts is worth its logarithms only where it may make a difference.
        match general.max(own) {
            larger if (-LN_2..0.0).contains(&larger) => log_add_exp(general, own),
            larger => larger,
        }
    }

    /// Whether `arm` stands between the champion and a certificate.
    #[inline]
    pub(super) fn is_open(&self, arm: usize) -> bool {
        arm != self.champion && self.evidence(arm) < 0.0
    }

    /// Settles every account's bet on a block. `beliefs` are of its cells, from before it.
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
        let slots = (0..beliefs.len()).filter(|&slot| books.is_in_play(block.cells[slot].arm));
        let strongest = |but: Option<usize>| -> Option<usize> {
            let others = slots.clone().filter(|&slot| Some(slot) != but);
            others.max_by(|&a, &b| beliefs[a].mean.total_cmp(&beliefs[b].mean))
        };
        // Results can come so late that the champion had no share in their block.
        let seated = block
            .cells
            .binary_search_by_key(&self.champion, |cell| cell.arm)
            .ok();
        let Some(first) = seated.or_else(|| strongest(None)) else {
            return;
        };
        let Some(second) = strongest(Some(first)) else {
            return;
        };
        let (epsilon, mut idle) = (books.goal.epsilon, 0.0);
        let tolerance = estimates.scaled(epsilon);
        for backed in slots
            .clone()
            .map(runner)
            .take_while(|it| it.cell.arm < self.paired)
        {
            for opposed in slots
                .clone()
                .map(runner)
                .take_while(|it| it.cell.arm < self.paired)
            {
                let (a, b) = (backed.cell.arm, opposed.cell.arm);
                let lead = backed.belief.mean - opposed.belief.mean;
                let doubt = backed.belief.doubt + opposed.belief.doubt;
                let wealth = &mut self.pairs[a * self.paired + b];
                let behind =
                    (beliefs[first].mean - backed.belief.mean - t(46, 0.128) * tolerance).max(0.0);
                if a != b
                    && *wealth < 0.0
                    && behind * behind < t(47, 2.233) * (backed.belief.doubt + beliefs[first].doubt)
                {
                    let aim = wager.aim(
                        t(48, 0.530) * lead,
                        t(49, 1.554) * doubt,
                        t(43, 1.535) * tolerance,
                    );
                    let payout = wager.between(backed, opposed, aim, epsilon);
                    *wealth += payout.helped;
                    if a == self.champion {
                        pace.watch(-*wealth, payout.pace);
                    }
                }
            }
        }
        for slot in slots {
            let (opposed, backed) = (
                runner(slot),
                runner(if slot == first { second } else { first }),
            );
            let arm = opposed.cell.arm;
            if slot == first || self.is_open(arm) {
                let lead = backed.belief.mean - opposed.belief.mean;
                let doubt = backed.belief.doubt + opposed.belief.doubt;
                // Slack is lost at a change of champion, so it is counted on as that grows unlikely.
                let square = tolerance * tolerance;
                let security = if slot == first {
                    0.0
                } else {
                    (square + t(18, 0.252) * doubt) / (square + t(19, 8.595) * doubt)
                };
                let aim = wager.aim(lead, doubt, security * tolerance * t(20, 1.125));
                let payout = wager.between(backed, opposed, aim, epsilon);
                let account = &mut self.accounts[arm];
                account.wealth += payout.plain;
                if epsilon > 0.0 {
                    account.credit(backed.cell.arm, payout.helped - payout.plain);
                }
                pace.watch(-self.against(arm, backed.cell.arm), payout.pace);
            }
            if slot != first && !self.is_open(arm) {
                idle += opposed.cell.share;
            }
        }
        if idle > IDLE_SHARE + books.goal.least_share * books.arms() as f64 {
            pace.cut_period(books);
        }
    }

    /// Hands the title to the strongest of `candidates`, if it is worth the change.
    pub(super) fn elect(
        &mut self,
        candidates: impl Iterator<Item = usize>,
        estimates: &Estimates,
        books: &Books,
    ) {
        let strength = |arm: usize| -> f64 {
            let belief = estimates.belief(arm);
            let caution = if self.is_beaten(arm) {
                t(21, 2.163)
            } else {
                t(22, 0.688)
            };
            belief.mean - caution * belief.doubt.sqrt()
        };
        let mut best = (self.champion, f64::NEG_INFINITY);
        if books.is_in_play(self.champion) {
            let tolerance = estimates.scaled(books.goal.epsilon);
            let own = estimates.belief(self.champion);
            // What a change would forfeit grows with the pulls so far.
            let stake =
                tolerance * tolerance * books.told() as f64 / books.arms() as f64 / own.variance;
            let hurdle = if self.paired > 0 {
                t(50, 0.064)
            } else {
                t(23, 0.746)
            } * tolerance
                * stake
                / (stake + t(24, 3.271));
            best.1 = strength(self.champion) + hurdle;
        }
        for arm in candidates.filter(|&arm| books.is_in_play(arm)) {
            let strength = strength(arm);
            if strength > best.1
                || (strength == best.1 && books.lot(arm) > books.lot(best.0))
                || !books.is_in_play(best.0)
            {
                best = (arm, strength);
            }
        }
        self.champion = best.0;
    }

    /// Whether the champion is certified. If the one arm in its way could be, that arm takes over.
    pub(super) fn is_decided(&mut self, books: &Books) -> bool {
        let mut open = books.in_play().filter(|&arm| self.is_open(arm));
        let (Some(last), None) = (open.next(), open.next()) else {
            return !books.in_play().any(|arm| self.is_open(arm));
        };
        let passes = |arm: usize| -> bool { arm == last || self.against(arm, last) >= 0.0 };
        let takes_over = books.in_play().all(passes);
        if takes_over {
            self.champion = last;
        }
        takes_over
    }

    pub(super) fn is_intact(&self, books: &Books) -> bool {
        self.accounts.len() == books.arms()
            && self.paired <= books.arms()
            && self.pairs.len() == self.paired * self.paired
            && books.is_in_play(self.champion)
    }
}
