//! Evidence about means, from blocks of pulls that were assigned at random with known shares.
//!
//! Each claim has an *account*: an e-process, which bets on every block. A bet is fair or worse if
//! its claim is false, so by Ville's inequality an account that grows large enough has proved it.

mod bet;
mod champions;
mod lanes;
#[cfg(feature = "serde")]
mod migration;
mod normality;
mod pairs;
mod reversal;
#[cfg(test)]
mod tests;

use super::claim::ClaimKey;
use super::error_budget::Union;
use super::model::Model;
use super::question::is_wide;
use super::tuning::tuning;
use super::{Belief, Claim, Evidence, Family, Roster, Scale};
use crate::confidence::RewardModel;
use crate::evidence::{Cell, History, Period, widest_gap};
use crate::instance::Setting;
use crate::numeric::{FastMap, log_add_exp};
use crate::outcome::Question;
use bet::{Staking, Wager};
use champions::{ChampionAccount, Champions};
use lanes::Lanes;
use normality::{PLAIN_EDGE, SILENT_REWARDS, Skew, TESTABLE_REWARDS};
use pairs::PairAccount;
use std::f64::consts::LN_2;

/// With an epsilon and at most this many arms, the pairs get most of the best arm's delta, since
/// they lose nothing at a change of champion.
pub(super) const FEW_ARMS: usize = 16;

/// An arm that has been beaten has to lead by this many standard errors to become the champion.
const COMEBACK: f64 = 3.0;

/// In a crowd, a claim gets no account while its log likelihood ratio is below this part of the threshold.
const FAR_FROM_PROOF: f64 = 0.5;

/// The shortfall of a claim that waits only for the check of normality. It is small, so as not to
/// draw pulls from the claims that lack evidence.
const WAITING: f64 = 1.0;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Means {
    pub(super) setting: Setting,
    pub(super) history: History,
    /// Rewards from before the history, which only steer.
    pub(super) earlier: Vec<Cell>,
    /// The periods that an earlier release dealt. They steer the stakes, and are not bet on.
    inherited_periods: usize,
    /// Whether each block's length is fixed before it begins, unlike a cycle's or a monitor's.
    is_planned: bool,
    staking: Staking,
    #[cfg_attr(feature = "serde", serde(serialize_with = "crate::numeric::in_order"))]
    pairs: FastMap<ClaimKey, PairAccount>,
    champions: Champions,
    /// The part of the best arm's delta that the pairs have.
    pair_part: f64,
    lanes: Lanes,
    /// One for each arm, or none unless a certificate rests on the rewards being normal.
    skews: Vec<Skew>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) model: Model,
    /// The standard errors that are taken off a mean to choose by.
    #[cfg_attr(feature = "serde", serde(skip))]
    caution: f64,
    /// The log wealth at which a champion's account of the first cohort has won.
    #[cfg_attr(feature = "serde", serde(skip))]
    winning: f64,
}

impl Means {
    /// Evidence of no arms, to [`reset`](Self::reset).
    pub(super) fn new(setting: Setting) -> Self {
        Self {
            setting,
            history: History::default(),
            earlier: Vec::new(),
            inherited_periods: 0,
            is_planned: true,
            staking: Staking::default(),
            pairs: FastMap::default(),
            champions: Champions::default(),
            pair_part: 0.0,
            lanes: Lanes::default(),
            skews: Vec::new(),
            model: Model::default(),
            caution: 0.0,
            winning: 0.0,
        }
    }

    /// Begins the evidence about a metric of `roster`, which has this `setting`.
    pub(super) fn reset(
        &mut self,
        setting: Setting,
        roster: &Roster,
        is_main: bool,
        is_planned: bool,
    ) {
        let (goal, arms) = (roster.goal, roster.arms());
        (self.setting, self.is_planned, self.staking) = (setting, is_planned, Staking::default());
        self.history.clear();
        self.earlier.clear();
        self.inherited_periods = 0;
        self.pairs.clear();
        self.skews.clear();
        self.lanes.lanes.clear();
        self.champions.accounts.clear();
        self.champions.scatters.clear();
        (
            self.champions.grant,
            self.champions.void_periods,
            self.pair_part,
        ) = (0, 0, 1.0);
        let is_ranking = goal.delta.is_some() && goal.question == Question::Best;
        if is_ranking && goal.top == 1 && roster.constraints.guardrails.is_empty() {
            self.champions
                .accounts
                .resize(arms, ChampionAccount::default());
            self.pair_part = match goal.epsilon > 0.0 && arms <= FEW_ARMS {
                true => 1.0 - (tuning().champion_part * (arms as f64 - 1.0).max(1.0)).min(0.9),
                false => 0.0,
            };
        } else if is_ranking
            && is_planned
            && setting.examples().is_none()
            && is_wide(goal.top, arms)
        {
            self.lanes.restart(roster, 0, 0);
        }
        if goal.delta.is_some() && setting.model() == Some(RewardModel::Gaussian) {
            self.skews.resize(arms, Skew::default());
        }
        self.rebuild(roster, is_main);
    }

    /// Works out whatever is not saved.
    pub(super) fn rebuild(&mut self, roster: &Roster, is_main: bool) {
        let shrinkage = match roster.goal.delta {
            _ if !(is_main && roster.goal.question.is_ranking()) => 0.0,
            Some(_) => tuning().certificate_prior,
            None => 1.0,
        };
        self.model
            .reset(roster.arms(), !self.setting.is_stationary(), shrinkage);
        if !self.earlier.is_empty() {
            self.model.read(&self.earlier);
        }
        (0..self.history.len())
            .for_each(|index| self.model.absorb(&self.history, index, &self.earlier));
        self.refresh(roster);
    }

    fn refresh(&mut self, roster: &Roster) {
        self.winning = -roster.errors.log_grant(self.champions.grant) - (1.0 - self.pair_part).ln();
        self.caution = match roster.goal.delta {
            None if self.model.prior.noisy_arms > 0.0 => {
                self.model.prior.by_crowding(0.0, tuning().crowd_caution)
            }
            _ => 0.0,
        };
    }

    /// Takes in that `arms` have retired, or with none that arms have joined. The `void_periods`
    /// have been dealt by now, and their results may have prompted the change.
    pub(super) fn adapt(&mut self, retired: &[usize], roster: &mut Roster, void_periods: usize) {
        let arms = roster.arms();
        self.setting = self
            .setting
            .problem()
            .with_arms(arms)
            .setting()
            .unwrap_or(self.setting);
        self.model.grow(arms);
        if !self.skews.is_empty() {
            self.skews.resize(arms, Skew::default());
        }
        let is_blind = roster.errors.cohorts.len() == 1 && roster.retired().next().is_none();
        if !self.champions.accounts.is_empty() {
            self.champions
                .accounts
                .resize(arms, ChampionAccount::default());
            // The best of the rest was never protected from a better arm that has now left.
            if !is_blind && !retired.iter().all(|&arm| self.is_beaten(arm, roster)) {
                (self.champions).restart(&self.history, roster.errors.grant(), void_periods);
            }
        }
        let lanes = &self.lanes.lanes;
        let stands =
            lanes.len() == arms && retired.iter().all(|&arm| lanes[arm].place == Some(false));
        if !lanes.is_empty() && !stands {
            let grant = if is_blind { 0 } else { roster.errors.grant() };
            self.lanes.restart(roster, grant, void_periods);
        }
        self.refresh(roster);
    }

    /// Takes in a block that has ended, and its rewards one by one if [they are wanted](Self::wants_samples).
    pub(super) fn absorb(
        &mut self,
        period: Period<'_>,
        samples: &[(u32, f64)],
        champion: Option<usize>,
        roster: &Roster,
    ) {
        if !self.skews.is_empty() {
            samples
                .iter()
                .for_each(|&(arm, reward)| self.skews[arm as usize].push(reward));
        }
        let index = self.history.len();
        self.history.push(
            period,
            if self.setting.examples().is_some() {
                samples
            } else {
                &[]
            },
        );
        if roster.goal.delta.is_some() {
            let (mut champions, mut lanes) = (
                std::mem::take(&mut self.champions),
                std::mem::take(&mut self.lanes),
            );
            let wager = self.wager(index);
            champions.settle(
                &wager,
                &self.history,
                &self.model,
                champion,
                roster.goal.epsilon,
            );
            if !lanes.lanes.is_empty() {
                lanes.settle(&wager, index, &self.model, roster);
            }
            (self.champions, self.lanes) = (champions, lanes);
        }
        // Only now, since a stake must never see its own block.
        self.model.absorb(&self.history, index, &self.earlier);
        self.refresh(roster);
    }

    #[inline]
    fn wager(&self, index: usize) -> Wager<'_> {
        Wager {
            period: self.history.period(index),
            setting: self.setting,
            model: self.setting.model().unwrap_or(RewardModel::Gaussian),
            is_planned: self.is_planned,
            staking: &self.staking,
        }
    }

    pub(super) fn wants_samples(&self) -> bool {
        self.setting.examples().is_some() || !self.skews.is_empty()
    }

    /// Whether the arms of a block have to have equal shares.
    pub(super) fn is_even(&self) -> bool {
        let is_unbounded = self
            .setting
            .model()
            .is_none_or(|model| model.range().is_none());
        self.wants_samples() || self.is_wide() || (is_unbounded && !self.is_planned)
    }

    /// Whether the next block's bets are likely to be on contrasts.
    pub(super) fn expects_contrasts(&self) -> bool {
        let last = self.history.len().checked_sub(1);
        last.is_some_and(|last| self.wager(last).is_on_contrast()) && !self.is_wide()
    }

    /// Whether a block counts only if every arm in doubt takes part.
    pub(super) fn is_wide(&self) -> bool {
        !self.lanes.lanes.is_empty()
    }

    pub(super) fn has_suspect(&self) -> bool {
        self.skews.iter().any(Skew::is_suspect)
    }

    pub(super) fn is_refuted(&self, roster: &Roster) -> bool {
        (self.skews.iter().enumerate())
            .any(|(arm, skew)| skew.is_damning() && roster.is_in_play(arm))
    }

    /// The log wealth at which the champion's account of `arm` has won.
    #[inline]
    fn winning(&self, arm: usize, errors: &super::error_budget::ErrorBudget) -> f64 {
        match errors.cohorts[errors.cohort(arm)].grant {
            grant if grant <= self.champions.grant => self.winning,
            grant => -errors.log_grant(grant) - (1.0 - self.pair_part).ln(),
        }
    }

    /// Whether `arm` is proved not to be the best, with no slack.
    pub(super) fn is_beaten(&self, arm: usize, roster: &Roster) -> bool {
        (self.champions.accounts.get(arm))
            .is_some_and(|it| it.log_wealth >= self.winning(arm, &roster.errors))
    }

    /// Whether a claim has to wait for more rewards of `arm`, since they may not be normal.
    #[inline]
    fn is_doubtful(&self, claim: &Claim, arm: usize) -> bool {
        let own = self.model.belief(arm);
        let beliefs = || claim.arms().map(|arm| self.model.belief(arm));
        let deviation = || -> f64 { beliefs().map(|it| it.variance).sum::<f64>().sqrt() };
        own.count < TESTABLE_REWARDS && self.edge(claim) < PLAIN_EDGE * deviation()
            || own.is_silent && own.count < SILENT_REWARDS && beliefs().all(|it| it.is_silent)
            || self.skews[arm].is_suspect()
    }

    /// About the nats that `claim` lacks, if it has no account and its log likelihood ratio is below
    /// `part` of the `threshold`; or 0 if that is above. Opening an account reads the whole history.
    #[inline]
    fn without_account(&self, claim: &Claim, threshold: f64, part: f64) -> Option<f64> {
        // The model's errors overstate those of paired scores.
        if self.setting.arms() <= FEW_ARMS
            || self.setting.examples().is_some()
            || self.pairs.contains_key(&claim.key())
        {
            return None;
        }
        let error: f64 = claim.arms().map(|arm| self.model.own_error(arm)).sum();
        // No account holds much more than this, and one that has to learn its stakes about half.
        let most = 0.5 * self.edge(claim).max(0.0).powi(2) / error;
        Some(match self.model.rewards == 0.0 || most < part * threshold {
            true => threshold - 0.5 * most.min(threshold),
            false => 0.0,
        })
    }

    /// About the nats that `claim` lacks, if it is too far from a proof to need an account.
    #[inline]
    pub(super) fn far_from_proof(&self, claim: &Claim, threshold: f64) -> Option<f64> {
        (self.without_account(claim, threshold, FAR_FROM_PROOF)).filter(|&lack| lack > 0.0)
    }

    /// The account of `claim`, brought up to date unless it has reached `threshold`.
    fn account(&mut self, claim: &Claim, threshold: f64) -> PairAccount {
        let mut pairs = std::mem::take(&mut self.pairs);
        let account = pairs.entry(claim.key()).or_default();
        if account.peak < threshold {
            account.catch_up(claim, self);
        }
        let account = *account;
        self.pairs = pairs;
        account
    }

    /// Whether loaded state is about the arms of `roster`.
    pub(super) fn is_intact(&self, roster: &Roster) -> bool {
        let fits = |length: usize| -> bool { length == 0 || length == roster.arms() };
        let is_possible =
            |cell: &Cell| -> bool { cell.arm < roster.arms() && cell.rewards.is_intact() };
        fits(self.champions.accounts.len())
            && fits(self.skews.len())
            && self.earlier.iter().all(is_possible)
            && self.lanes.is_intact(roster)
            && (0.0..=1.0).contains(&self.pair_part)
    }
}

impl Evidence for Means {
    #[inline]
    fn shortfall(&mut self, claim: &Claim, family: &Family<'_>) -> f64 {
        let widest = self.setting.model().map_or(f64::INFINITY, widest_gap);
        if claim.reference.is_some() && claim.lead < -widest {
            return 0.0;
        } else if self.is_wide() {
            return f64::INFINITY;
        }
        let mut threshold = family.odds(family.budget.cohort(claim.newest())).threshold;
        let champion = claim.reference.filter(|_| family.is_against_best);
        let mut shortfall = match champion.zip(self.champions.accounts.get(claim.arm).copied()) {
            None => (self.far_from_proof(claim, threshold))
                .unwrap_or_else(|| threshold - self.account(claim, threshold).peak),
            Some((champion, account)) => {
                let mut surplus =
                    account.against(champion) - self.winning(claim.arm, family.budget);
                let is_reopened = family.union == Union::AnyPair && self.setting.arms() <= FEW_ARMS;
                if surplus < 0.0 && (self.pair_part > 0.0 || is_reopened) {
                    threshold -= if is_reopened {
                        0.0
                    } else {
                        self.pair_part.ln()
                    };
                    let pair = self.account(claim, threshold);
                    let own = pair.log_wealth - threshold;
                    // The sum of two accounts is worth its logarithms only where it may make a difference.
                    let pooled = if surplus.max(own) > -LN_2 {
                        log_add_exp(surplus, own)
                    } else {
                        surplus
                    };
                    surplus = pooled.max(pair.peak - threshold);
                }
                self.champions.accounts[claim.arm].is_resting = surplus >= 0.0;
                -surplus
            }
        };
        if shortfall <= 0.0
            && !self.skews.is_empty()
            && claim.arms().any(|arm| self.is_doubtful(claim, arm))
        {
            shortfall = WAITING;
        }
        shortfall
    }

    #[inline]
    fn presume(&self, claim: &Claim, family: &Family<'_>) -> Option<f64> {
        let threshold = family.odds(family.budget.cohort(claim.newest())).threshold;
        let is_sure = claim.lead < -self.setting.model().map_or(f64::INFINITY, widest_gap);
        (self.without_account(claim, threshold, 1.0)).filter(|_| !(is_sure || self.is_wide()))
    }

    #[inline]
    fn awaits_reference(&self, claim: &Claim, shortfall: f64) -> bool {
        shortfall == WAITING && !self.skews.is_empty() && !self.is_doubtful(claim, claim.arm)
    }

    #[inline]
    fn scale(&self) -> Scale {
        self.model.scale()
    }

    #[inline]
    fn belief(&self, arm: usize) -> Belief {
        self.model.belief(arm)
    }

    #[inline]
    fn merit(&self, arm: usize) -> f64 {
        let belief = self.model.belief(arm);
        let is_beaten =
            (self.champions.accounts.get(arm)).is_some_and(|it| it.log_wealth >= self.winning);
        match belief.count > 0.0 {
            true => {
                belief.mean - if is_beaten { COMEBACK } else { self.caution } * belief.error.sqrt()
            }
            false => f64::MIN,
        }
    }

    fn loyalty(&self, epsilon: f64) -> f64 {
        let at_stake = epsilon * epsilon * self.model.rewards_each() / self.model.prior.variance;
        match self.pair_part {
            0.0 if at_stake > 0.0 => 1.0 / (1.0 + tuning().entrenchment / at_stake),
            _ => 0.0,
        }
    }

    fn centre(&self) -> f64 {
        self.model.prior.centre
    }

    fn contradicts(&self, claim: &Claim, delta: f64, claims: usize) -> bool {
        self.is_reversed(claim, delta, claims)
    }

    #[inline]
    fn place(&self, arm: usize) -> Option<bool> {
        self.lanes.lanes.get(arm).and_then(|lane| lane.place)
    }
}
