//! An e-process for one claim, whose stakes come from its own arms' earlier blocks.
//!
//! It is a function of the history alone, so it can be opened when the claim is first needed.

use super::Means;
use super::bet::{Guess, Wager};
use crate::engine::Claim;
use crate::engine::model::BASELINE_MEMORY;
use crate::evidence::examples::differences;
use crate::evidence::{Dealing, Period};
use crate::stats::Summary;

/// Some values, as far as a stake needs them.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Recent {
    count: f64,
    /// The mean of the latest.
    mean: f64,
    /// The squared distances of each from the mean before it.
    squares: f64,
}

impl Recent {
    #[inline]
    fn absorb(&mut self, values: &Summary) {
        if values.count() > 0 {
            let (memory, shift) = (
                self.count.min(BASELINE_MEMORY),
                values.mean_above(self.mean),
            );
            let part = values.weight() / (memory + values.weight());
            self.squares += values.sum_of_squares() + shift * shift * part * memory;
            (self.count, self.mean) = (self.count + values.weight(), self.mean + part * shift);
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct PairAccount {
    /// The periods that it has read.
    read: usize,
    pub log_wealth: f64,
    /// The most that it has ever held. A claim that was proved stays so.
    pub peak: f64,
    /// Of the side ahead and the side behind; or of the one list of values that it bets on.
    sides: [Recent; 2],
    /// The weighted mean of the differences so far, and the rewards of one side that it is as good as.
    difference: f64,
    weight: f64,
    /// The squared distances of the two sides' rewards from what their own periods suggest, and their
    /// degrees of freedom.
    scatter: [f64; 2],
    /// How many scores of each side are in the periods that it has read.
    scores: [usize; 2],
}

impl PairAccount {
    /// Bets on the periods of `means` that it has not read.
    pub(super) fn catch_up(&mut self, claim: &Claim, means: &Means) {
        while self.read < means.history.len() {
            let wager = means.wager(self.read);
            let won = match (wager.period.dealing, claim.sides()) {
                _ if !wager.is_fair() => 0.0,
                (Dealing::Paired, [Some(ahead), Some(behind)]) => {
                    self.on_examples([ahead, behind], claim, &wager, means)
                }
                (_, [Some(ahead), Some(behind)]) => self.on_pair([ahead, behind], claim, &wager),
                _ => self.on_value(claim, &wager),
            };
            if self.read >= means.inherited_periods {
                self.log_wealth += won;
            }
            (self.read, self.peak) = (self.read + 1, self.peak.max(self.log_wealth));
        }
    }

    #[inline]
    fn guess(&self, claim: &Claim, wager: &Wager<'_>) -> Option<Guess> {
        let [ahead, behind] = self.sides;
        let (count, sides) = (
            ahead.count + behind.count,
            1.0 + f64::from(u8::from(behind.count > 0.0)),
        );
        (self.weight > 0.0).then(|| Guess {
            difference: self.difference,
            expected: claim.lead + claim.slack,
            help: claim.slack
                * if claim.lead + claim.slack == 0.0 {
                    wager.staking.pair_slack
                } else {
                    1.0
                },
            baseline: behind.mean.midpoint(ahead.mean - self.difference),
            // A contrast is free of the level, while a bet on each pull has to guess it.
            variances: [match wager.is_on_contrast() && self.scatter[1] > 0.0 {
                true => self.scatter[0] / self.scatter[1],
                false => (ahead.squares + behind.squares) / (count - sides).max(1.0),
            }; 2],
            count: count / sides,
            error: 1.0 / self.weight,
        })
    }

    #[inline]
    fn learn(&mut self, difference: f64, weight: f64) {
        if weight > 0.0 {
            self.weight += weight;
            self.difference += (difference - self.difference) * weight / self.weight;
        }
    }

    #[inline]
    fn on_pair(&mut self, arms: [usize; 2], claim: &Claim, wager: &Wager<'_>) -> f64 {
        let period = &wager.period;
        let Some(slots) = period
            .slot(arms[0])
            .and_then(|first| Some([first, period.slot(arms[1])?]))
        else {
            return 0.0;
        };
        let won = match self.guess(claim, wager) {
            Some(guess) => wager.between(slots, &guess, [claim.lead, 0.0]),
            None => wager.blind(slots, 1, [claim.lead; 2]),
        };
        let [ahead, behind] = slots.map(|slot| &period.cells[slot].rewards);
        let weight = ahead.weight() * behind.weight() / (ahead.weight() + behind.weight());
        if weight > 0.0 {
            let (surprise, kept) = (
                ahead.lead_over(behind) - self.difference,
                self.weight / (self.weight + weight),
            );
            self.scatter[0] += ahead.sum_of_squares()
                + behind.sum_of_squares()
                + surprise * surprise * weight * kept;
            self.scatter[1] += ahead.weight() + behind.weight() - 2.0 + kept.ceil();
        }
        self.learn(ahead.lead_over(behind), weight);
        self.sides[0].absorb(ahead);
        self.sides[1].absorb(behind);
        won[0]
    }

    fn on_value(&mut self, claim: &Claim, wager: &Wager<'_>) -> f64 {
        let Some(slot) = wager.period.slot(claim.arm) else {
            return 0.0;
        };
        let won = wager.against_value(
            slot,
            claim.sign,
            self.guess(claim, wager).as_ref(),
            claim.lead,
        );
        let rewards = &wager.period.cells[slot].rewards;
        self.learn(claim.sign * rewards.mean(), rewards.weight());
        self.sides[0].absorb(rewards);
        won
    }

    fn on_examples(
        &mut self,
        arms: [usize; 2],
        claim: &Claim,
        wager: &Wager<'_>,
        means: &Means,
    ) -> f64 {
        let scores = [0, 1].map(|side| {
            let (start, cell) = (self.scores[side], wager.period.cell(arms[side])?);
            self.scores[side] = start.saturating_add(cell.rewards.count() as usize);
            means
                .history
                .samples(arms[side])
                .get(start..self.scores[side])
        });
        let ([Some(ahead), Some(behind)], Some((low, high))) = (scores, wager.range()) else {
            return 0.0;
        };
        let values = paired(ahead, behind, &wager.period, low - high);
        let guess = self.guess(claim, wager);
        let won = wager.on_values(
            &values,
            (low - high, high - low),
            guess.as_ref(),
            [claim.lead; 2],
        );
        self.learn(values.mean(), values.weight());
        self.sides[0].absorb(&values);
        won[0]
    }
}

/// The summary of the differences between two arms' scores in one period.
pub(super) fn paired(ahead: &[f64], behind: &[f64], period: &Period<'_>, worst: f64) -> Summary {
    let is_short = (ahead.len().min(behind.len()) as u64) < period.rounds();
    let (mut values, worst) = (Summary::EMPTY, is_short.then_some(worst));
    differences(ahead, behind, worst).for_each(|difference| values.push(difference));
    values
}
