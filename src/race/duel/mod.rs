//! The best arm: each arm has one account, which bets on the champion against it.
//!
//! Only the best arm's account can win wrongly, whoever the champions were, so nothing is paid
//! for the number of arms.

use super::estimates::Estimates;
use super::pace::Pace;
use super::wager::Wager;
use crate::blocks::Books;
use crate::numeric::log_add_exp;
use std::f64::consts::LN_2;

/// With an epsilon and at most this many arms, each ordered pair has an account too.
pub(crate) const FEW_ARMS: usize = 16;

/// The general accounts then keep this part of the capital for each arm beyond the first.
const GENERAL_PART: f64 = 0.02;

/// A pair is bet on while its backed arm is within the root of this many standard errors of the champion.
const PLAUSIBLE: f64 = 4.2;

/// The epsilons that the accounts of pairs and the general accounts aim to gain from their slack.
const PAIR_SLACK: f64 = 1.7;
const GENERAL_SLACK: f64 = 1.0;

/// A general account counts on half of its slack once epsilon squared is this many variances.
const SECURE: f64 = 1.4;

/// An arm that has been beaten has to lead by this many standard errors to become the champion.
const COMEBACK: f64 = 3.4;

/// A new champion has to lead by up to this many epsilons, since a change forfeits credit. It is
/// half of that once epsilon squared is `ENTRENCHED` variances of an average arm's mean.
const HURDLE: f64 = 1.0;
const ENTRENCHED: f64 = 6.2;

/// The period is cut short once this share of its pulls goes to arms that have passed.
const IDLE_SHARE: f64 = 0.064;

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

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Duel {
    accounts: Vec<Account>,
    /// The first `paired` arms have a square table of accounts, which no change of champion
    /// touches. Each bets that its row's arm is within epsilon of its column's.
    paired: usize,
    pairs: Vec<f64>,
    /// The arm that will be certified, if every other passes against it.
    pub champion: usize,
}

impl Duel {
    pub(super) fn reset(&mut self, books: &Books, capital: f64) {
        let is_paired = books.goal.epsilon > 0.0 && (2..=FEW_ARMS).contains(&books.arms());
        let rivals = (books.in_play().count() as f64 - 1.0).max(1.0);
        let general = if is_paired {
            GENERAL_PART * rivals
        } else {
            1.0
        };
        self.paired = if is_paired { books.arms() } else { 0 };
        self.pairs.clear();
        let each = capital + ((1.0 - general) / rivals).ln();
        self.pairs.resize(self.paired * self.paired, each);
        self.accounts.clear();
        self.add_arms(books, capital + general.ln());
        self.champion = books
            .in_play()
            .max_by_key(|&arm| books.lot(arm))
            .unwrap_or(0);
    }

    pub(super) fn add_arms(&mut self, books: &Books, capital: f64) {
        let account = Account {
            wealth: capital,
            credit: 0.0,
            creditor: 0,
        };
        self.accounts.resize(books.arms(), account);
    }

    /// Whether `arm` is proved not to be the best.
    pub(super) fn is_beaten(&self, arm: usize) -> bool {
        self.accounts[arm].wealth >= 0.0
    }

    /// The evidence that `arm` is not both the best and more than epsilon better than `candidate`.
    /// The arm has passed at 0.
    #[inline]
    pub(super) fn evidence(&self, arm: usize, candidate: usize) -> f64 {
        let Account {
            wealth,
            credit,
            creditor,
        } = self.accounts[arm];
        let general = wealth + if creditor == candidate { credit } else { 0.0 };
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
        arm != self.champion && !self.has_passed(arm, self.champion)
    }

    #[inline]
    pub(super) fn has_passed(&self, arm: usize, candidate: usize) -> bool {
        self.evidence(arm, candidate) >= 0.0
    }

    /// Settles every account's bet on a block.
    pub(super) fn settle(&mut self, wager: &Wager, pace: &mut Pace) {
        let (cells, books) = (&wager.block.cells, wager.books);
        let strongest = |but: Option<usize>| -> Option<usize> {
            let others = (0..cells.len()).filter(|&slot| Some(slot) != but);
            others.max_by(|&a, &b| wager.beliefs[a].mean.total_cmp(&wager.beliefs[b].mean))
        };
        // Results can come so late that the champion had no share in their block.
        let Some(first) = wager
            .block
            .slot_of(self.champion)
            .or_else(|| strongest(None))
        else {
            return;
        };
        if let Some(second) = strongest(Some(first)) {
            self.bet(second, first, 0.0, wager, pace);
        }
        let square = wager.epsilon * wager.epsilon;
        for (slot, cell) in cells.iter().enumerate().filter(|&(slot, _)| slot != first) {
            if self.is_open(cell.arm) {
                // Slack is lost at a change of champion, so it is counted on as that grows unlikely.
                let security = square / (square + SECURE * wager.lead(first, slot).doubt);
                self.bet(
                    first,
                    slot,
                    GENERAL_SLACK * security * wager.epsilon,
                    wager,
                    pace,
                );
            }
        }
        // These come last, since whether a general account bets must not depend on this block.
        self.settle_pairs(first, wager, pace);
        let rivals = cells.iter().filter(|cell| cell.arm != cells[first].arm);
        let idle: f64 = rivals
            .filter(|cell| !self.is_open(cell.arm))
            .map(|cell| cell.share)
            .sum();
        if idle > IDLE_SHARE + books.goal.least_share * books.arms() as f64 {
            pace.cut_period(books);
        }
    }

    /// The bet of the general account of the arm in the slot `opposed`, which expects `help`.
    #[inline]
    fn bet(&mut self, backed: usize, opposed: usize, help: f64, wager: &Wager, pace: &mut Pace) {
        let aim = wager.aim(wager.lead(backed, opposed), help);
        let payout = wager.between(backed, opposed, aim, wager.books.goal.epsilon);
        let (creditor, arm) = (
            wager.block.cells[backed].arm,
            wager.block.cells[opposed].arm,
        );
        let account = &mut self.accounts[arm];
        let kept = if account.creditor == creditor {
            account.credit
        } else {
            0.0
        };
        *account = Account {
            wealth: account.wealth + payout.plain,
            credit: kept + (payout.helped - payout.plain),
            creditor,
        };
        pace.watch(-self.evidence(arm, creditor), payout.pace);
    }

    fn settle_pairs(&mut self, first: usize, wager: &Wager, pace: &mut Pace) {
        let cells = &wager.block.cells;
        let slots = 0..cells.partition_point(|cell| cell.arm < self.paired);
        for backed in slots.clone() {
            let behind = wager.lead(first, backed);
            if behind.mean.max(0.0).powi(2) > PLAUSIBLE * behind.doubt {
                continue;
            }
            for opposed in slots.clone().filter(|&slot| slot != backed) {
                let wealth = &mut self.pairs[cells[backed].arm * self.paired + cells[opposed].arm];
                if *wealth < 0.0 {
                    let aim = wager.aim(wager.lead(backed, opposed), PAIR_SLACK * wager.epsilon);
                    let payout = wager.between(backed, opposed, aim, wager.books.goal.epsilon);
                    *wealth += payout.helped;
                    if backed == first {
                        pace.watch(-*wealth, payout.pace);
                    }
                }
            }
        }
    }

    /// Hands the title to the strongest of `candidates` if that is worth a change, and says if it did.
    pub(super) fn elect(
        &mut self,
        candidates: impl Iterator<Item = usize>,
        estimates: &Estimates,
        books: &Books,
    ) -> bool {
        let strength = |arm: usize| -> f64 {
            let belief = estimates.belief(arm);
            match self.is_beaten(arm) {
                true => belief.mean - COMEBACK * belief.doubt.sqrt(),
                false => belief.cautious(),
            }
        };
        let (mut best, mut highest) = (self.champion, strength(self.champion));
        if self.paired == 0 {
            let epsilon = estimates.scaled(books.goal.epsilon);
            let at_stake =
                epsilon * epsilon * books.told() as f64 / books.arms() as f64 / estimates.noise;
            highest += HURDLE * epsilon * at_stake / (at_stake + ENTRENCHED);
        }
        for arm in candidates.filter(|&arm| books.is_in_play(arm)) {
            let strength = strength(arm);
            let wins_tie = strength == highest && books.lot(arm) > books.lot(best);
            if strength > highest || wins_tie || !books.is_in_play(best) {
                (best, highest) = (arm, strength);
            }
        }
        std::mem::replace(&mut self.champion, best) != best
    }

    /// Whether the champion is certified. If the one arm in its way could be, that arm takes over.
    pub(super) fn is_decided(&mut self, books: &Books) -> bool {
        let mut open = books.in_play().filter(|&arm| self.is_open(arm));
        let last = match (open.next(), open.next()) {
            (Some(last), None) => last,
            (first, _) => return first.is_none(),
        };
        let takes_over = books
            .in_play()
            .all(|arm| arm == last || self.has_passed(arm, last));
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

#[cfg(test)]
mod tests;
