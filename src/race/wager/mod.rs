//! One bet on one block. `docs/proofs/blocks.md` proves that each is fair.

use super::estimates::{Belief, Estimates};
use super::model;
use crate::blocks::{Block, Books};
use crate::confidence::RewardModel;
use crate::record::log_wealth;

/// The most of its wealth that an account risks on one reward in a range, or on one block of
/// normal rewards.
pub(super) const BOLDEST: f64 = 0.9;

/// Before any reward, the square of a lead is expected to be this part of the noise.
const LIKELY_LEAD: f64 = 0.028;

/// An epsilon says which leads matter: it is at most epsilon squared plus this part.
const LIKELY_BEYOND_EPSILON: f64 = 0.006;

/// A far larger lead is believed once its square is this many of its variances.
const SURPRISING: f64 = 19.0;

/// Even before that, the expected square grows by these parts of the lead's square and variance.
const PER_LEAD: f64 = 0.021;
const PER_DOUBT: f64 = 0.033;

/// A lead that stays hidden is smaller than expected. Its expected square falls to about this many
/// of its variances plus this many of its squares, so that the bets of a long run lose little.
const HIDDEN_DOUBTS: f64 = 1.2;
const HIDDEN_SQUARES: f64 = 3.6;

/// The aim follows the positive part of the lead: less `AIM_CAUTION` standard errors, rounded off
/// over the root of `AIM_ROUNDING` of them, and times `AIM_PART`.
const AIM_CAUTION: f64 = 0.47;
const AIM_ROUNDING: f64 = 7.0;
const AIM_PART: f64 = 0.82;

/// What is believed of a difference, in the race's unit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lead {
    pub mean: f64,
    /// The variance of its error.
    pub doubt: f64,
}

/// What a bet won, in nats.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Payout {
    /// With no slack.
    pub plain: f64,
    /// With the slack added to the backed arm's rewards.
    pub helped: f64,
    /// About how much a pull of the block adds to the variance of either.
    pub pace: f64,
}

impl Payout {
    /// Only damaged estimates give winnings that are not a number.
    #[inline]
    fn new(plain: f64, helped: f64, pace: f64) -> Self {
        match (plain + helped + pace).is_finite() {
            true => Self {
                plain,
                helped,
                pace,
            },
            false => Self::default(),
        }
    }
}

/// A finished block, and what was known before it. Arms are given by their slots in the block.
pub(super) struct Wager<'a> {
    pub block: &'a Block,
    /// Of the block's cells.
    pub beliefs: &'a [Belief],
    pub estimates: &'a Estimates,
    pub books: &'a Books,
    pub model: RewardModel,
    /// In the race's unit.
    pub epsilon: f64,
    /// The square that a lead is expected to have.
    likely: f64,
}

impl<'a> Wager<'a> {
    pub(super) fn on(
        block: &'a Block,
        beliefs: &'a [Belief],
        estimates: &'a Estimates,
        books: &'a Books,
    ) -> Self {
        let (epsilon, noise) = (estimates.scaled(books.goal.epsilon), estimates.noise);
        let most = if epsilon > 0.0 {
            epsilon * epsilon + LIKELY_BEYOND_EPSILON * noise
        } else {
            f64::MAX
        };
        let likely = (LIKELY_LEAD * noise).min(most);
        Self {
            block,
            beliefs,
            estimates,
            books,
            model: model(books),
            epsilon,
            likely,
        }
    }

    #[inline]
    pub(super) fn lead(&self, backed: usize, opposed: usize) -> Lead {
        let (a, b) = (&self.beliefs[backed], &self.beliefs[opposed]);
        Lead {
            mean: a.mean - b.mean,
            doubt: a.doubt + b.doubt,
        }
    }

    /// The range of what the cells hold, if the rewards have one.
    #[inline]
    pub(super) fn range(&self) -> Option<(f64, f64)> {
        let (low, high) = self.model.range()?;
        Some(if self.block.is_predicted() {
            (low - high, high - low)
        } else {
            (low, high)
        })
    }

    /// The lead that is worth betting on, with this `help` from a slack. It is about the mean of
    /// the lead given that it is positive, since a bet that is never made proves nothing.
    #[inline]
    pub(super) fn aim(&self, Lead { mean, doubt }: Lead, help: f64) -> f64 {
        let square = mean * mean;
        let hidden = HIDDEN_DOUBTS * doubt + HIDDEN_SQUARES * square + help * help;
        let likely = self.likely * hidden / (self.likely + hidden)
            + PER_LEAD * square
            + PER_DOUBT * doubt
            + (square - SURPRISING * doubt).max(0.0);
        let trust = likely / (likely + doubt);
        let lead = trust * mean + help - AIM_CAUTION * (trust * doubt).sqrt();
        AIM_PART * 0.5 * (lead + (lead * lead + AIM_ROUNDING * trust * doubt).sqrt())
    }

    /// Bets that `backed` leads `opposed` by about `aim`, in the race's unit. `slack` is in the
    /// rewards' units.
    #[inline]
    pub(super) fn between(&self, backed: usize, opposed: usize, aim: f64, slack: f64) -> Payout {
        let (a, b) = (&self.block.cells[backed], &self.block.cells[opposed]);
        let (unit, pulls) = (self.estimates.unit, self.block.pulls as f64);
        let noise =
            self.beliefs[backed].variance / a.share + self.beliefs[opposed].variance / b.share;
        if let (Some((low, high)), Some(level)) = (self.range(), self.estimates.level) {
            // The baseline cancels whatever it is. The noise is least near the rarer arm's mean.
            let (lead, both) = (self.lead(backed, opposed).mean, a.share + b.share);
            let baseline = level + unit * (self.beliefs[opposed].mean + lead * b.share / both);
            let baseline = baseline.max(low).min(high);
            let boldest = (a.share / (baseline - low)).min(b.share / (high - baseline)) * unit;
            let weight = self.within(aim, noise + lead * lead / both, boldest.min(1.0));
            let stake = weight / unit;
            let plain = log_wealth(&a.rewards, baseline, stake / a.share, low, high)
                + log_wealth(&b.rewards, baseline, -stake / b.share, low, high);
            let help = if slack == 0.0 {
                0.0
            } else {
                -pulls * (-stake * slack.min(unit)).ln_1p()
            };
            return Payout::new(plain, plain + help, weight * aim);
        }
        let is_uneven = self.model == RewardModel::Gaussian && a.share != b.share;
        if self.estimates.level.is_none() || unit == 0.0 || is_uneven || self.block.is_ragged() {
            return Payout::default();
        }
        let (weight, lead) = (self.weight(aim, noise), a.rewards.lead_over(&b.rewards));
        let win = |slack: f64| -> f64 {
            self.unbounded(weight * pulls, (lead + slack) / unit, noise / pulls)
        };
        let plain = win(0.0);
        Payout::new(
            plain,
            if slack == 0.0 { plain } else { win(slack) },
            weight * aim,
        )
    }

    /// Bets that the arm in `slot` is about `aim` above `bar` if `sign` is 1, and below it if -1.
    pub(super) fn against(&self, slot: usize, bar: f64, sign: f64, aim: f64) -> Payout {
        let (unit, variance) = (self.estimates.unit, self.beliefs[slot].variance);
        let rewards = self.block.rewards_in(slot);
        if unit == 0.0 || rewards.count() == 0 {
            return Payout::default();
        }
        let (stake, won);
        if let Some((low, high)) = self.model.range() {
            // A bar beyond the range says no more than one a whole width beyond it.
            let bar = if sign > 0.0 {
                bar.max(low - unit)
            } else {
                bar.min(high + unit)
            };
            let worst = if sign > 0.0 { bar - low } else { high - bar };
            stake = self.within(aim, variance + aim * aim, unit / worst.max(0.0).abs());
            won = log_wealth(rewards, bar, sign * stake / unit, low, high);
        } else {
            let (count, lead) = (rewards.weight(), sign * rewards.mean_above(bar) / unit);
            stake = self.weight(aim, variance / self.block.cells[slot].share)
                / self.block.cells[slot].share;
            won = self.unbounded(stake * count, lead, variance / count);
        }
        Payout::new(won, won, stake * aim * self.block.cells[slot].share)
    }

    /// The stake in a range, where `ruinous` would risk everything on one reward.
    #[inline]
    fn within(&self, aim: f64, noise: f64, ruinous: f64) -> f64 {
        match self.model {
            // Totals cannot tell that the variance is not all from rewards at the losing end.
            RewardModel::Bounded { .. } => aim / (noise + aim / ruinous),
            _ => aim / noise,
        }
        .min(BOLDEST * ruinous)
    }

    /// The stake for each pull of the block, without a range.
    #[inline]
    fn weight(&self, aim: f64, noise: f64) -> f64 {
        match self.model {
            // That bet can at most double its account, so it gains nothing from being certain.
            RewardModel::Gaussian => aim / (noise + 0.5 * aim * aim * self.block.planned as f64),
            _ => aim / noise,
        }
    }

    /// The winnings of `stake` on a mean that came out as `lead`, with this `variance` if known.
    #[inline]
    fn unbounded(&self, stake: f64, lead: f64, variance: f64) -> f64 {
        match self.model {
            RewardModel::Gaussian => (BOLDEST * (stake * lead).tanh()).ln_1p(),
            _ => stake * (lead - 0.5 * stake * variance),
        }
    }
}

#[cfg(test)]
mod tests;
