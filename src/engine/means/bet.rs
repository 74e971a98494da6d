//! One bet on one block: a factor of an e-process, which is fair or worse if its claim is false.

use crate::confidence::RewardModel;
use crate::engine::model::larger;
use crate::engine::tuning::tuning;
use crate::evidence::means::{
    NORMAL_PENALTY, Reading, SUBGAUSSIAN_PENALTY, TANH_CURVATURE, log_wealth,
};
use crate::evidence::{Cell, Dealing, History, Period};
use crate::instance::Setting;
use crate::numeric::{log_add_exp, log_sum_exp};
use crate::stats::Summary;

/// The most of its wealth that an account risks on one reward in a range, or on one block of
/// normal rewards.
pub(super) const BOLDEST: f64 = 0.9;

/// A stated variance gives way to the observed one, once that is above it by this over the root of
/// the rewards. Chance seldom does that.
const PLAINLY_ABOVE: f64 = 4.0;

/// Without a range, a missing reward is taken to be this many deviations on the losing side.
const MISSING_DEVIATIONS: f64 = 3.0;

/// A block of unknown length may be far longer than its stake suits. So these parts of the hedged
/// capital bet these parts of the stake.
const HEDGES: [(f64, f64); 4] = [(0.5, 0.25), (0.25, 0.0625), (0.125, 0.015625), (0.125, 0.0)];

/// With nothing to go by, a bet against a value spreads over this many stakes, each half the last.
const BLIND_STAKES: i32 = 12;

/// The constants that choose stakes. A study keeps those that it began with, because its claims
/// read old blocks when they are first needed, and a second rule would spend delta twice.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Staking {
    likely_gap: f64,
    hidden_errors: f64,
    hidden_squares: f64,
    surprising_gap: f64,
    rounding: f64,
    caution: f64,
    kelly_part: f64,
    pub pair_slack: f64,
    imagined_square: f64,
    pub blind_part: f64,
    hedged_part: f64,
}

impl Default for Staking {
    fn default() -> Self {
        let tuning = tuning();
        Self {
            likely_gap: tuning.likely_gap,
            hidden_errors: tuning.hidden_errors,
            hidden_squares: tuning.hidden_squares,
            surprising_gap: tuning.surprising_gap,
            rounding: tuning.stake_rounding,
            caution: tuning.stake_caution,
            kelly_part: tuning.kelly_part,
            pair_slack: tuning.pair_slack,
            imagined_square: tuning.imagined_square,
            blind_part: tuning.blind_part,
            hedged_part: tuning.hedged_part,
        }
    }
}

impl Staking {
    /// The edge that is worth betting on, in deviations of a reward. The difference is estimated
    /// at `excess` over what was expected, with this `error`, and that is `help` beyond the claim.
    ///
    /// The estimate is shrunk under a normal prior. The result is about the posterior mean of the
    /// edge given that it is positive, since a bet that is never made proves nothing.
    #[inline]
    fn aim(&self, excess: f64, error: f64, help: f64) -> f64 {
        let square = excess * excess;
        let hidden = self.hidden_errors * error + self.hidden_squares * square + help * help;
        // The prior's variance, times `both`: the parallel sum of the likely and the hidden gap.
        let both = self.likely_gap + hidden;
        let prior =
            self.likely_gap * hidden + larger(square - self.surprising_gap * error, 0.0) * both;
        let trust = prior / (prior + error * both);
        let edge = trust * excess + help - self.caution * (trust * error).sqrt();
        self.kelly_part * 0.5 * (edge + (edge * edge + self.rounding * trust * error).sqrt())
    }
}

/// What was believed of a claim before a block, in the rewards' units.
#[derive(Clone, Copy, Debug)]
pub(super) struct Guess {
    /// Of the side that is said to be ahead, less the other, and what the claim expected of that.
    pub difference: f64,
    pub expected: f64,
    /// How far that expectation is beyond the claim's lead.
    pub help: f64,
    /// The mean of the side behind, which serves as a control variate.
    pub baseline: f64,
    /// Of a reward of each side, and the rewards that they rest on.
    pub variances: [f64; 2],
    pub count: f64,
    /// The variance of the error in `difference`, over that of a reward.
    pub error: f64,
}

/// A block that has ended, and the rules of betting on it.
#[derive(Clone, Copy)]
pub(super) struct Wager<'a> {
    pub period: Period<'a>,
    pub setting: Setting,
    pub model: RewardModel,
    /// Whether the block's length was fixed before it began.
    pub is_planned: bool,
    pub staking: &'a Staking,
}

impl Wager<'_> {
    /// The range of what the cells hold, if the rewards have one.
    #[inline]
    pub(super) fn range(&self) -> Option<(f64, f64)> {
        let (low, high) = self.model.range()?;
        Some(if self.period.is_predicted {
            (low - high, high - low)
        } else {
            (low, high)
        })
    }

    /// Whether a pair is bet on by the difference of its sample means.
    #[inline]
    pub(super) fn is_on_contrast(&self) -> bool {
        self.model.range().is_none() && self.is_planned && !self.period.is_predicted
    }

    /// Whether the pulls were dealt as its bets need. A contrast is fair given the counts, so it
    /// loses nothing when those are fixed.
    #[inline]
    pub(super) fn is_fair(&self) -> bool {
        match self.period.dealing {
            Dealing::Independent | Dealing::Paired => true,
            Dealing::Shuffled => self.is_on_contrast(),
            Dealing::Rounds | Dealing::InheritedRounds => false,
        }
    }

    /// The variance to bet at, for one that was `observed` on `count` rewards.
    #[inline]
    pub(super) fn variance(&self, observed: f64, count: f64) -> f64 {
        match self.model {
            RewardModel::SubGaussian { sigma } => {
                (observed / (1.0 + PLAINLY_ABOVE / count.max(1.0).sqrt())).max(sigma * sigma)
            }
            RewardModel::Gaussian => observed,
            // A small variance may rest on rare rewards that have yet to show.
            RewardModel::Bounded { low, high } | RewardModel::TwoValued { low, high } => {
                (observed * count + self.staking.imagined_square * (high - low).powi(2))
                    * (count + 1.0).recip()
            }
        }
    }

    /// The variance of a reward of each side, and the edge to bet on.
    #[inline(always)]
    fn aim(&self, guess: &Guess) -> Option<([f64; 2], f64)> {
        let excess = guess.difference - guess.expected;
        // Constant rewards have no scale but their edge.
        let least = (1e-3 * (excess.abs() + guess.help))
            .powi(2)
            .max(f64::MIN_POSITIVE);
        let variance = |side: usize| -> f64 {
            larger(self.variance(guess.variances[side], guess.count), least)
        };
        let variances = [variance(0), variance(1)];
        let deviation = variances[0].midpoint(variances[1]).sqrt();
        let aim = deviation
            * self
                .staking
                .aim(excess / deviation, guess.error, guess.help / deviation);
        (aim > 0.0 && aim.is_finite()).then_some((variances, aim))
    }

    /// The rewards in `slot` at their least favourable to a claim that they are high, or with a
    /// negative `sign` low. A missing one is `worst`.
    #[inline]
    pub(super) fn rewards(&self, slot: usize, sign: f64, worst: f64) -> Summary {
        let (cell, blur) = (&self.period.cells[slot], self.period.blur.get(slot));
        let mut rewards = blur.map_or(cell.rewards, |ends| ends[usize::from(sign < 0.0)]);
        if self.period.is_short(cell) {
            rewards.push(worst);
        }
        rewards
    }

    /// The logarithms of what `bet` wins at two leads, given the part of its stake that it plays.
    #[inline]
    fn hedged(&self, bet: impl Fn(f64) -> [f64; 2]) -> [f64; 2] {
        let won = match self.is_planned {
            true => bet(1.0),
            false => {
                let hedged = self.staking.hedged_part;
                let play = |capital: f64, part: f64| bet(part).map(|won| capital.ln() + won);
                let hedges = HEDGES.map(|(capital, part)| play(hedged * capital, part));
                let whole = play(1.0 - hedged, 1.0);
                [0, 1].map(|lead| log_sum_exp(hedges.iter().chain([&whole]).map(|won| won[lead])))
            }
        };
        // Only rewards at the limits of floating point give winnings that are not a number.
        won.map(|won| if won.is_nan() { 0.0 } else { won.max(f64::MIN) })
    }

    /// Bets that the arm in the first of `slots` leads the other by more than each of two `leads`.
    #[inline]
    pub(super) fn between(&self, slots: [usize; 2], guess: &Guess, leads: [f64; 2]) -> [f64; 2] {
        let Some((variances, aim)) = self.aim(guess) else {
            return [0.0; 2];
        };
        let [own, other] = slots.map(|slot| self.period.cells[slot].share);
        let Some((low, high)) = self.range() else {
            let variance = variances[0].midpoint(variances[1]);
            return match self.is_on_contrast() {
                true => self.on_contrast(slots, variance, aim, leads),
                false => self.on_each_pull(slots, guess, variance, aim, leads),
            };
        };
        // The baseline cancels whatever it is. The noise is least near the rarer arm's mean.
        let baseline = (guess.baseline + guess.difference * other / (own + other))
            .max(low)
            .min(high);
        let noise =
            variances[0] / own + variances[1] / other + guess.difference.powi(2) / (own + other);
        let ruinous = (own / (baseline - low)).min(other / (high - baseline));
        let stake = self.within(aim, noise, ruinous.min(1.0 / (high - low)));
        let (ahead, behind) = (
            self.rewards(slots[0], 1.0, low),
            self.rewards(slots[1], -1.0, high),
        );
        self.hedged(|part| {
            // Each reward counts by its inverse propensity weight.
            let stake = part * stake;
            let won = log_wealth(&ahead, baseline, stake / own, low, high)
                + log_wealth(&behind, baseline, -stake / other, low, high);
            leads.map(|lead| match lead {
                0.0 => won,
                _ => won - self.period.pulls as f64 * (stake * lead.max(low - high)).ln_1p(),
            })
        })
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

    /// The rewards of both sides, where they have no range.
    #[inline]
    fn unbounded(&self, slots: [usize; 2], guess: &Guess, variance: f64) -> [Summary; 2] {
        let reach = MISSING_DEVIATIONS * variance.sqrt();
        [(slots[0], 1.0), (slots[1], -1.0)]
            .map(|(slot, sign)| self.rewards(slot, sign, guess.baseline - sign * reach))
    }

    /// Without a range: a bet on the difference of the two sample means, given their counts.
    fn on_contrast(&self, slots: [usize; 2], variance: f64, aim: f64, leads: [f64; 2]) -> [f64; 2] {
        let [ahead, behind] = slots.map(|slot| self.period.cells[slot].rewards);
        let count = ahead.weight() + behind.weight();
        let (weight, difference) = (
            ahead.weight() * behind.weight() / count.max(1.0),
            ahead.lead_over(&behind),
        );
        if self.model != RewardModel::Gaussian {
            let own = (ahead.sum_of_squares() + behind.sum_of_squares()) / count.max(1.0);
            let (stake, variance) = (aim / variance, variance.max(self.variance(own, count)));
            return self.hedged(|_| {
                leads.map(|lead| stake * weight * (difference - lead - 0.5 * stake * variance))
            });
        }
        let [own, other] = slots.map(|slot| self.period.cells[slot].share);
        // It can at most double its account, so it gains nothing from being certain.
        let stake = f64::from(u8::from(own == other)) * aim / (variance + 0.5 * aim * aim * weight);
        self.hedged(|_| {
            leads.map(|lead| (BOLDEST * (stake * weight * (difference - lead)).tanh()).ln_1p())
        })
    }

    /// Without a range: a bet on each pull, which costs more, and lets the level do anything at all.
    fn on_each_pull(
        &self,
        slots: [usize; 2],
        guess: &Guess,
        variance: f64,
        aim: f64,
        leads: [f64; 2],
    ) -> [f64; 2] {
        let (penalty, shape) = self.penalties();
        let shares = slots.map(|slot| self.period.cells[slot].share);
        let (lesser, baseline) = (
            shares[0].min(shares[1]),
            guess.baseline + 0.5 * guess.difference,
        );
        let known = self.unbounded(slots, guess, variance);
        let exposure = (known[0].weight() + known[1].weight()) * lesser / (shares[0] + shares[1]);
        let stake = 0.5 * aim / (2.0 * penalty * (variance + 0.25 * aim * aim) + shape);
        self.hedged(|part| {
            let stake = part * stake;
            leads.map(|lead| {
                let side = |(side, sign): (usize, f64)| -> f64 {
                    let ends = self
                        .period
                        .blur
                        .get(slots[side])
                        .copied()
                        .unwrap_or([known[side]; 2]);
                    let won = ends.map(|it| {
                        penalised(&it, baseline + 0.5 * sign * lead, sign * stake, penalty)
                    });
                    lesser / shares[side] * won[0].min(won[1])
                };
                side((0, 1.0)) + side((1, -1.0)) - stake * (stake * shape) * exposure
            })
        })
    }

    /// The penalty on the square of each reward's winnings, and the variance that is paid for
    /// because subgaussian arms may differ in shape.
    pub(super) fn penalties(&self) -> (f64, f64) {
        match self.model.sigma() {
            Some(sigma) => (SUBGAUSSIAN_PENALTY, TANH_CURVATURE * sigma * sigma),
            None => (NORMAL_PENALTY, 0.0),
        }
    }

    /// Bets that `sign` times the mean of the rewards in `slot` is above `lead`. Without a `guess`
    /// it spreads over the stakes.
    pub(super) fn against_value(
        &self,
        slot: usize,
        sign: f64,
        guess: Option<&Guess>,
        lead: f64,
    ) -> f64 {
        let value = sign * lead;
        if let Some((low, high)) = self.range() {
            let rewards = self.rewards(slot, sign, if sign > 0.0 { low } else { high });
            let (rewards, range) = if sign > 0.0 {
                (rewards, (low, high))
            } else {
                (rewards.negated(), (-high, -low))
            };
            return self.on_values(&rewards, range, guess, [lead; 2])[0];
        }
        let Some(([variance, _], aim)) = guess.and_then(|guess| self.aim(guess)) else {
            return 0.0;
        };
        let known = self.rewards(
            slot,
            sign,
            value - sign * MISSING_DEVIATIONS * variance.sqrt(),
        );
        let ends = self.period.blur.get(slot).copied().unwrap_or([known; 2]);
        let bet = |part: f64| -> [f64; 2] {
            let won = ends.map(|rewards| match self.model {
                RewardModel::Gaussian => penalised(
                    &rewards,
                    value,
                    sign * part * aim / (variance + aim * aim),
                    0.5,
                ),
                _ => {
                    part * aim / variance
                        * rewards.weight()
                        * (sign * rewards.mean_above(value) - 0.5 * part * aim)
                }
            });
            [won[0].min(won[1]); 2]
        };
        self.hedged(bet)[0]
    }

    /// Bets that the mean of some `values` from `low` to `high` is above each of two `leads`.
    pub(super) fn on_values(
        &self,
        values: &Summary,
        (low, high): (f64, f64),
        guess: Option<&Guess>,
        leads: [f64; 2],
    ) -> [f64; 2] {
        // A lead beyond the range says no more than one a whole width beyond it.
        let leads = leads.map(|lead| lead.max(low - (high - low)));
        let ruinous = 1.0 / (leads[0].max(leads[1]) - low).max(1e-3 * (high - low));
        let bet = |stake: f64| -> [f64; 2] {
            leads.map(|lead| log_wealth(values, lead, stake, low, high))
        };
        match guess.and_then(|guess| self.aim(guess)) {
            Some(([variance, _], aim)) => {
                let stake = self.within(aim, variance + aim * aim, ruinous);
                self.hedged(|part| bet(part * stake))
            }
            None if self.is_planned => [0.0; 2],
            None => {
                let stakes = (0..BLIND_STAKES).map(|rung| BOLDEST * ruinous / f64::from(1 << rung));
                let mixed = |lead: usize| -> f64 {
                    log_sum_exp(stakes.clone().map(|stake| bet(stake)[lead]))
                };
                [0, 1].map(|lead| self.partly(mixed(lead) - f64::from(BLIND_STAKES).ln()))
            }
        }
    }

    /// As [`between`](Self::between), with nothing to go by, on one of so many `choices` of a pair.
    /// A planned block is short, and is sat out.
    pub(super) fn blind(&self, slots: [usize; 2], choices: usize, leads: [f64; 2]) -> [f64; 2] {
        if self.is_planned {
            return [0.0; 2];
        }
        let [lowest, highest] = [0, 1].map(|end| {
            let cells = [0, 1].map(|arm| Cell {
                arm,
                rewards: self
                    .period
                    .blur
                    .get(slots[arm])
                    .map_or(self.period.cells[slots[arm]].rewards, |it| it[end]),
                ..self.period.cells[slots[arm]]
            });
            let mut history = History::default();
            history.push(
                Period {
                    cells: &cells,
                    blur: &[],
                    pages: &[],
                    ..self.period
                },
                &[],
            );
            history
        });
        let reading = Reading {
            highest: Some(&highest),
            ..Reading::of(&lowest, self.setting, self.model)
        };
        let won = |lead: f64| self.partly(reading.log_e_value(0, 1, lead) - (choices as f64).ln());
        match leads {
            [first, second] if first == second => [won(first); 2],
            _ => leads.map(won),
        }
    }

    /// The winnings of an account of which only a part has bet, and `won`.
    fn partly(&self, won: f64) -> f64 {
        let part = self.staking.blind_part;
        log_add_exp((1.0 - part).ln(), part.ln() + won)
    }
}

/// The sum of `y - penalty y^2` over `rewards`, where `y` is the stake times a reward less the baseline.
#[inline]
pub(super) fn penalised(rewards: &Summary, baseline: f64, stake: f64, penalty: f64) -> f64 {
    let mean = stake * rewards.mean_above(baseline);
    rewards.weight() * (mean - penalty * mean * mean)
        - penalty * stake * (stake * rewards.sum_of_squares())
}
