//! An e-process for each arm, which bets on whoever is the champion against it.
//!
//! Only the best arm's account can win wrongly, whoever the champions were, so nothing is paid
//! for the number of arms.

use super::bet::{Guess, Wager};
use super::pairs::paired;
use crate::engine::model::Model;
use crate::evidence::{Dealing, History};

/// The evidence that an arm is not the best.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct ChampionAccount {
    /// From a capital of 1.
    pub log_wealth: f64,
    /// What the latest bets, all on `creditor`, would have won besides had it been given epsilon.
    /// That counts only towards certifying that arm.
    pub credit: f64,
    pub creditor: u32,
    /// Whether it has stopped betting, since the answer needs no more of it.
    pub is_resting: bool,
}

impl ChampionAccount {
    /// The log wealth against the arm being both the best and over epsilon better than `champion`.
    #[inline]
    pub(super) fn against(&self, champion: usize) -> f64 {
        self.log_wealth
            + if self.creditor as usize == champion {
                self.credit
            } else {
                0.0
            }
    }

    #[inline]
    fn settle(&mut self, backed: usize, [plain, helped]: [f64; 2]) {
        let (kept, plain) = (self.against(backed) - self.log_wealth, plain.min(helped));
        self.log_wealth += plain;
        (self.credit, self.creditor) = (kept + (helped - plain), backed as u32);
    }
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Champions {
    /// One for each arm, or none unless the question is which arm is the best.
    pub accounts: Vec<ChampionAccount>,
    /// The grant of delta on which all accounts last started again.
    pub grant: u32,
    /// The periods that had been dealt by then. None of them is bet on.
    pub void_periods: usize,
    /// On shared examples, how many differences each arm has been bet on, and their squares.
    pub scatters: Vec<[f64; 2]>,
}

impl Champions {
    /// Starts every account again, on a new `grant`.
    pub(super) fn restart(&mut self, history: &History, grant: u32, void_periods: usize) {
        if self.grant == 0 {
            self.accounts.fill(ChampionAccount::default());
        } else {
            // Only the arms of these periods have been bet on since the last time.
            let cells = (self.void_periods..history.len()).flat_map(|it| history.period(it).cells);
            cells.for_each(|cell| self.accounts[cell.arm] = ChampionAccount::default());
        }
        (self.grant, self.void_periods) = (grant, void_periods);
    }

    /// Settles every account's bet on the last period of `history`, which `model` has not read.
    pub(super) fn settle(
        &mut self,
        wager: &Wager<'_>,
        history: &History,
        model: &Model,
        champion: Option<usize>,
        epsilon: f64,
    ) {
        let cells = wager.period.cells;
        if self.accounts.is_empty()
            || history.len() <= self.void_periods
            || cells.len() < 2
            || !wager.is_fair()
        {
            return;
        }
        let is_blind = model.rewards == 0.0;
        let strongest = |but: Option<usize>| -> usize {
            let strength = |slot: usize| -> f64 {
                if is_blind {
                    cells[slot].rewards.mean()
                } else {
                    model.belief(cells[slot].arm).mean
                }
            };
            let others = (0..cells.len()).filter(|&slot| Some(slot) != but);
            let strengths = others.map(|slot| (strength(slot), slot));
            strengths
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .map_or(0, |it| it.1)
        };
        // Results can come so late that the champion had no share in their block.
        let seated = champion
            .filter(|_| !is_blind)
            .and_then(|arm| wager.period.slot(arm));
        let first = seated.unwrap_or_else(|| strongest(None));
        let (second, scale) = (strongest(Some(first)), model.present());
        let beliefs = [first, second].map(|slot| model.belief(cells[slot].arm));
        for (slot, cell) in cells.iter().enumerate() {
            let is_champion = slot == first;
            if self.accounts[cell.arm].is_resting && !is_champion {
                continue;
            }
            let backed = if is_champion { second } else { first };
            let (ahead, behind) = (beliefs[usize::from(is_champion)], model.belief(cell.arm));
            let (error, tolerance) = (ahead.error + behind.error, scale.distance(epsilon).powi(2));
            // Credit is lost at a change of champion, so it is counted on as that grows unlikely.
            let security = if is_champion || tolerance == 0.0 {
                0.0
            } else {
                tolerance / (tolerance + error)
            };
            let mut guess = Guess {
                difference: scale.restore(ahead.mean - behind.mean),
                expected: 0.0,
                help: security * epsilon,
                baseline: scale.reward(behind.mean),
                variances: [ahead, behind].map(|it| scale.restore(scale.restore(it.variance))),
                count: ahead.count.midpoint(behind.count).max(model.rewards_each()),
                error: error / ahead.variance.midpoint(behind.variance),
            };
            let leads = [0.0, 0.0 - epsilon];
            let won = match wager.range() {
                // The backed arm is picked in hindsight, so it stands for a mixture over all others.
                _ if is_blind => wager.blind([backed, slot], cells.len() - 1, leads),
                Some((low, high)) if wager.period.dealing == Dealing::Paired => {
                    let [own, others] = [&cells[backed], cell].map(|cell| {
                        let scores = history.samples(cell.arm);
                        &scores[scores.len().saturating_sub(cell.rewards.count() as usize)..]
                    });
                    let values = paired(own, others, &wager.period, low - high);
                    self.scatters.resize(self.accounts.len(), [0.0; 2]);
                    let [count, squares] = &mut self.scatters[cell.arm];
                    (guess.variances, guess.count) = ([*squares / count.max(1.0); 2], *count);
                    guess.error *= 0.5;
                    *count += values.weight();
                    *squares += values.sum_of_squares()
                        + values.weight() * values.mean_above(guess.difference).powi(2);
                    wager.on_values(&values, (low - high, high - low), Some(&guess), leads)
                }
                _ => wager.between([backed, slot], &guess, leads),
            };
            self.accounts[cell.arm].settle(cells[backed].arm, won);
        }
    }
}
