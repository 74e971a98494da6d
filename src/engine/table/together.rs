//! Proofs from arms that meet the examples in one order, and are compared on each.
//!
//! A bet on the example at some position depends only on the examples before it, however far
//! ahead any row has run. `docs/proofs/shared-examples.md` has the proof.

use super::sheet::{Proof, Sheet, grown};
use super::{Round, TableSearch};
use crate::engine::claim::ClaimKey;
use crate::engine::error_budget::Union;
use crate::engine::{Claim, Family};
use crate::evidence::examples::{LogWealth, RowAccount};
use crate::numeric::FastMap;
use std::collections::BTreeMap;

/// The part of the best arm's delta for the accounts of single pairs, without a tolerance and with one.
const PAIR_PARTS: [f64; 2] = [0.02, 0.15];

/// A row that lags behind the others grows by one part in this many in each round.
const CATCHING_UP: usize = 4;

/// A rival waits while it has cost this many times as much as the one that has cost least.
const DEAR: f64 = 3.0;

/// Bets that an arm is behind the champion of each example.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct ChampionRow {
    /// The cohort whose grant of delta it draws on.
    pub cohort: usize,
    /// The latest champion. The slope of the account is of that arm's examples alone.
    pub against: usize,
    pub account: RowAccount,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Together {
    /// The order that is being followed.
    pub order: usize,
    /// For each of its examples, the arm that led when it was drawn.
    pub champions: Vec<u32>,
    pub rows: Vec<ChampionRow>,
    /// The account of each claim, with the order that it reads. These follow from the scores.
    #[cfg_attr(feature = "serde", serde(skip))]
    claims: FastMap<ClaimKey, (usize, RowAccount)>,
    /// Those that had been proved when their arms left an order, with that order.
    proved: BTreeMap<ClaimKey, (usize, LogWealth)>,
}

impl Together {
    pub(super) fn is_current(&self, sheet: &Sheet, arm: usize) -> bool {
        sheet.table.rows[arm].order == self.order
    }

    /// Gives each new arm its account against champions.
    pub(super) fn grow(&mut self, arms: usize, cohort: usize) {
        self.rows.resize(
            arms,
            ChampionRow {
                cohort,
                ..ChampionRow::default()
            },
        );
    }

    /// The nats that `claim` lacks.
    pub(super) fn shortfall(&mut self, sheet: &Sheet, claim: &Claim, family: &Family<'_>) -> f64 {
        let (range, rows) = (sheet.range(), &sheet.table.rows);
        // The accounts bet that the side behind, less the side ahead, has a mean below this.
        let most = match claim.reference {
            Some(_) => -claim.lead / range.width,
            None if claim.sign > 0.0 => 1.0 - range.unit(claim.lead),
            None => range.unit(-claim.lead),
        };
        let (mut part, mut won_on_champions) = (1.0, 0.0);
        if let Some(leader) = claim
            .reference
            .filter(|_| family.is_against_best && family.union != Union::AnyPair)
        {
            part = PAIR_PARTS[usize::from(most > 0.0)];
            let threshold =
                -family.odds(self.rows[claim.arm].cohort).log_delta - libm::log(1.0 - part);
            // The leader's own account keeps up, in case it is displaced.
            self.follow_champions(sheet, leader, leader, most, f64::INFINITY);
            let surplus =
                self.follow_champions(sheet, claim.arm, leader, most, threshold) - threshold;
            if surplus >= 0.0 {
                return 0.0;
            }
            won_on_champions = libm::exp(surplus);
        }
        let threshold = |order: usize| -> f64 { family.odds(order).threshold - libm::log(part) };
        let order = rows[claim.arm].order;
        if self
            .proved
            .get(&claim.key())
            .is_some_and(|(order, won)| won.evidence(most) >= threshold(*order))
        {
            return 0.0;
        } else if claim.arms().any(|arm| rows[arm].order != order) {
            return f64::INFINITY;
        }
        let (own, position) = (threshold(order), self.rows[claim.arm].account.seen);
        // Two accounts may pool their money only where both have bet on the same examples.
        let pooled = own + libm::log1p(-won_on_champions);
        let lacking = |account: &RowAccount| -> f64 {
            (if account.seen == position {
                pooled
            } else {
                own
            }) - account.bound.evidence(most)
        };
        let (read, account) = self
            .claims
            .entry(claim.key())
            .or_insert((order, RowAccount::default()));
        if *read != order {
            (*read, *account) = (order, RowAccount::default());
        }
        let [ahead, behind] = claim.sides().map(|side| side.map(|arm| rows[arm].sample()));
        for position in account.seen..claim.arms().map(|arm| sheet.length(arm)).min().unwrap_or(0) {
            if lacking(account) <= 0.0 {
                break;
            }
            let ahead = ahead.map_or(range.low, |scores| scores[position]);
            let behind = behind.map_or(range.low + range.width, |scores| scores[position]);
            account.bet(
                (behind - ahead) / range.width,
                1.0,
                sheet.size(),
                Some(most),
            );
        }
        if own <= account.bound.evidence(most) {
            self.proved.insert(claim.key(), (order, account.bound));
        }
        lacking(account)
    }

    /// Bets against `arm` on each example's champion, until the evidence that it is not over
    /// `tolerance` ahead of the `leader` reaches `threshold`, or the scores run out. Returns that evidence.
    fn follow_champions(
        &mut self,
        sheet: &Sheet,
        arm: usize,
        leader: usize,
        tolerance: f64,
        threshold: f64,
    ) -> f64 {
        let (rows, width, is_current) = (
            &sheet.table.rows,
            sheet.range().width,
            self.is_current(sheet, arm),
        );
        let ChampionRow {
            against, account, ..
        } = &mut self.rows[arm];
        loop {
            let evidence = account
                .bound
                .evidence(if *against == leader { tolerance } else { 0.0 });
            let position = account.seen;
            let Some(&champion) = self
                .champions
                .get(position)
                .filter(|_| is_current && evidence < threshold)
            else {
                return evidence;
            };
            // There is no bet on the first example, whose champion may have left before it.
            let is_absent = position == 0 && rows[champion as usize].reviewed == 0;
            let champion = if is_absent { arm } else { champion as usize };
            let (own, led) = (rows[arm].sample(), rows[champion].sample());
            if position >= own.len().min(led.len()) || rows[champion].order != self.order {
                return evidence;
            }
            let lead = |position: usize| -> f64 { (own[position] - led[position]) / width };
            if *against != champion {
                *against = champion;
                *account = RowAccount::carrying(LogWealth {
                    slope: 0.0,
                    ..account.bound
                });
                (0..position).for_each(|position| account.pass(lead(position)));
            }
            match champion == arm {
                true => account.pass(0.0),
                false => account.bet(lead(position), 1.0, sheet.size(), Some(tolerance)),
            }
        }
    }

    /// Names the champion of the examples that have just been drawn.
    pub(super) fn note_draws(&mut self, sheet: &Sheet, leader: usize) {
        self.champions
            .resize(sheet.table.orders[self.order].drawn().len(), leader as u32);
    }

    /// Sends `arms` to the start of the `newest` order.
    fn transfer(&mut self, sheet: &mut Sheet, arms: &[usize], newest: usize) {
        let (former, frontier) = (self.order, sheet.table.orders[self.order].drawn().len());
        if former < newest {
            self.order = newest;
            self.champions.clear();
        }
        for &arm in arms {
            let row = &mut self.rows[arm];
            // Winnings carry over only from the point at which the order was given up.
            if sheet.table.rows[arm].order != former || row.account.seen != frontier {
                *row = ChampionRow {
                    cohort: newest,
                    ..ChampionRow::default()
                };
            }
            row.account = RowAccount::carrying(row.account.bound);
            sheet.table.transfer(arm, newest);
        }
    }

    #[cfg(feature = "serde")]
    pub(super) fn is_intact(&self, sheet: &Sheet, cohorts: usize) -> bool {
        let arms = sheet.arms();
        self.rows.len() == arms
            && (self.rows.iter())
                .all(|row| row.cohort < cohorts && row.against < arms && row.account.is_intact())
            && self.proved.values().all(|&(order, _)| order < cohorts)
            && self.order < cohorts
            && sheet.table.orders.len() == cohorts
            && self.champions.iter().all(|&arm| (arm as usize) < arms)
    }
}

impl TableSearch {
    /// Plans a round for the arms of the open claims. Returns whether any of them changed its order.
    pub(super) fn plan_together(&mut self, round: &mut Round) -> bool {
        // Whether each arm is needed as a reference, and otherwise.
        let mut roles = std::mem::take(&mut self.roles);
        roles.clear();
        roles.resize(self.roster.arms(), [false; 2]);
        for claim in self.answer.open.iter().map(|open| open.claim()) {
            claim
                .arms()
                .for_each(|arm| roles[arm][usize::from(arm == claim.arm)] = true);
        }
        let has_moved = self.gather(&roles);
        self.roles = roles;
        let (roster, sheet, roles) = (&self.roster, &self.sheets[0].sheet, &self.roles);
        let newest = roster.errors.cohorts.len() - 1;
        let open = (0..roster.arms())
            .filter(|&arm| roles[arm] != [false; 2] && sheet.table.rows[arm].order == newest);
        let due = open.clone().filter(|&arm| self.can_grow(arm));
        // Cheap rivals go first, so that a dear one meets a leader that is likely to last.
        let spend = |arm: usize| -> f64 { roster.cost(arm) * sheet.length(arm) as f64 };
        let rivals = due.clone().filter(|&arm| roles[arm][1]);
        let least = rivals
            .clone()
            .map(|arm| spend(arm) + roster.cost(arm))
            .fold(f64::MAX, f64::min);
        let due = due
            .filter(|&arm| roles[arm][0] || roster.costs.is_empty() || spend(arm) <= DEAR * least);
        let lengths = |arm: usize| -> usize { sheet.length(arm) };
        let (Some(shortest), Some(longest)) = (
            due.clone().map(lengths).min(),
            open.clone().map(lengths).max(),
        ) else {
            return has_moved;
        };
        let mut target = match shortest < longest {
            true => longest.min(shortest + 1 + shortest / CATCHING_UP),
            false => grown(shortest),
        };
        // Scores are of no use without their like from the other side.
        for paused in open.filter(|&arm| roles[arm][0] && !roster.is_available(arm)) {
            target = target.min(sheet.length(paused));
        }
        if rivals.count() == 0 {
            target = target.min(longest);
        }
        round.extend(
            due.filter(|&arm| sheet.length(arm) < target)
                .map(|arm| (arm, target)),
        );
        has_moved
    }

    /// Brings the needed arms into the newest order, so that an arm which joins gains nothing from
    /// knowing which examples came first. Those that an older order had cleared wait until last.
    fn gather(&mut self, roles: &[[bool; 2]]) -> bool {
        let (main, newest) = (&self.sheets[0], self.roster.errors.cohorts.len() - 1);
        let is_new = |arm: usize| -> bool { main.sheet.table.rows[arm].order == newest };
        let has_turned =
            matches!(&main.proof, Proof::Together(together) if together.order < newest);
        let is_racing = !has_turned && (0..roles.len()).any(|arm| roles[arm][1] && is_new(arm));
        let moving: Vec<usize> = (0..roles.len())
            .filter(|&arm| !is_new(arm) && (roles[arm][0] || (roles[arm][1] && !is_racing)))
            .collect();
        for evidence in self
            .sheets
            .iter_mut()
            .filter(|_| has_turned || !moving.is_empty())
        {
            if let Proof::Together(together) = &mut evidence.proof {
                together.transfer(&mut evidence.sheet, &moving, newest);
                evidence.sheet.refit(self.roster.seed);
            }
        }
        !moving.is_empty()
    }
}
