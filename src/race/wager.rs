//! One bet on one block. `docs/proofs/blocks.md` proves that each is fair.

use super::estimates::{Belief, Estimates};
use super::tune::t;
use crate::blocks::{Block, Books};
use crate::confidence::RewardModel;
use crate::record::{Cell, log_wealth};
use crate::stats::Summary;

/// The most of its wealth that an account risks on one reward in a range, or on one block of
/// normal rewards.
pub(super) const BOLDEST: f64 = 0.9;

/// One arm of a bet: its rewards in the block, and what was believed of it before.
#[derive(Clone, Copy)]
pub(super) struct Runner<'a> {
    pub cell: &'a Cell,
    pub belief: &'a Belief,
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

/// The terms of every bet on a block, all of which were known before its first pull.
pub(super) struct Wager<'a> {
    model: RewardModel,
    block: &'a Block,
    estimates: &'a Estimates,
    /// The race's epsilon, in its unit.
    epsilon: f64,
}

impl<'a> Wager<'a> {
    pub(super) fn on(
        block: &'a Block,
        model: RewardModel,
        estimates: &'a Estimates,
        books: &Books,
    ) -> Self {
        let epsilon = estimates.scaled(books.goal.epsilon);
        Self {
            model,
            block,
            estimates,
            epsilon,
        }
    }

    /// The lead that is worth betting on, if it is believed to be `lead` give or take the root of
    /// `doubt`. It is positive, since a bet that is never made proves nothing.
    #[inline]
    pub(super) fn aim(&self, lead: f64, doubt: f64, slack: f64) -> f64 {
        let noise = self.estimates.noise;
        let mut likely = t(3, 0.016) * noise;
        if self.epsilon > 0.0 {
            likely = likely.min(t(4, 1.167) * self.epsilon * self.epsilon + t(5, 0.010) * noise);
        }
        let likely = likely + t(52, 0.030) * doubt + t(53, 0.038) * lead * lead + (lead * lead - t(6, 14.612) * doubt).max(0.0);
        let trust = likely / (likely + doubt);
        let doubt = trust * doubt;
        let lead = trust * lead + slack - t(7, 0.239) * doubt.sqrt();
        t(8, 0.879) * 0.5 * (lead + (lead * lead + t(9, 4.813) * doubt).sqrt())
    }

    /// Bets that `backed` leads `opposed` by about `aim`, in the race's unit. `slack` is in the
    /// rewards' units.
    #[inline]
    pub(super) fn between(&self, backed: Runner, opposed: Runner, aim: f64, slack: f64) -> Payout {
        let (unit, Some(level)) = (self.estimates.unit, self.estimates.level) else {
            return Payout::default();
        };
        let (a, b) = (backed.cell, opposed.cell);
        let (plain, helped, weight);
        if let Some((mut low, mut high)) = self.model.range() {
            if self.block.is_predicted() {
                (low, high) = (-unit, unit);
            }
            // The baseline cancels whatever it is. The noise is least near the rarer arm's mean.
            let (lead, rarity) = (
                backed.belief.mean - opposed.belief.mean,
                b.share / (a.share + b.share),
            );
            let baseline = (level + unit * (opposed.belief.mean + rarity * lead))
                .max(low)
                .min(high);
            let noise = backed.belief.variance / a.share
                + opposed.belief.variance / b.share
                + lead * lead / (a.share + b.share);
            let boldest =
                BOLDEST * unit * (a.share / (baseline - low)).min(b.share / (high - baseline));
            weight = (aim / noise).min(boldest).min(BOLDEST);
            let stake = weight / unit;
            plain = log_wealth(&a.rewards, baseline, stake / a.share, low, high)
                + log_wealth(&b.rewards, baseline, -stake / b.share, low, high);
            helped = match slack {
                0.0 => plain,
                _ => plain - self.block.pulls as f64 * (-stake * slack.min(unit)).ln_1p(),
            };
        } else {
            let (counts, pulls) = (
                a.rewards.weight() * b.rewards.weight(),
                self.block.pulls as f64,
            );
            if counts == 0.0
                || unit == 0.0
                || (self.model == RewardModel::Gaussian && a.share != b.share)
            {
                return Payout::default();
            }
            let noise = backed.belief.variance / a.share + opposed.belief.variance / b.share;
            weight = aim / self.spread_out(noise, aim);
            let win = |slack: f64| -> f64 {
                self.unbounded(
                    weight * pulls,
                    (a.rewards.lead_over(&b.rewards) + slack) / unit,
                    noise / pulls,
                )
            };
            plain = win(0.0);
            helped = if slack == 0.0 { plain } else { win(slack) };
        }
        self.checked(Payout {
            plain,
            helped,
            pace: weight * aim,
        })
    }

    /// Bets that `runner`, whose own `rewards` these are, is about `aim` above `bar` if `sign` is
    /// 1, and below it if `sign` is -1.
    pub(super) fn against(
        &self,
        runner: Runner,
        rewards: &Summary,
        bar: f64,
        sign: f64,
        aim: f64,
    ) -> Payout {
        let (unit, variance) = (self.estimates.unit, runner.belief.variance);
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
            stake = (aim / (variance + aim * aim)).min(BOLDEST * unit / worst.max(0.0));
            won = log_wealth(rewards, bar, sign * stake / unit, low, high);
        } else {
            let count = rewards.weight();
            stake = aim / self.spread_out(variance, aim);
            won = self.unbounded(
                stake * count,
                sign * rewards.mean_above(bar) / unit,
                variance / count,
            );
        }
        Payout {
            plain: won,
            helped: won,
            pace: stake * aim * runner.cell.share,
        }
        .finite()
    }

    /// The variance to stake by. A bet without a known scale gains nothing from being certain.
    #[inline]
    fn spread_out(&self, variance: f64, aim: f64) -> f64 {
        match self.model {
            RewardModel::Gaussian => variance + 0.5 * aim * aim * self.block.planned as f64,
            _ => variance,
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

    /// Nothing is won on a round that was cut short, since its arms did not share their moments.
    #[inline]
    fn checked(&self, payout: Payout) -> Payout {
        if self.block.is_ragged() {
            return Payout::default();
        }
        payout.finite()
    }
}

impl Payout {
    /// Only damaged estimates give a stake that is not a number.
    #[inline]
    fn finite(self) -> Self {
        if (self.plain + self.helped + self.pace).is_finite() {
            self
        } else {
            Self::default()
        }
    }
}
