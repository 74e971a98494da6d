//! Intervals for quantiles and their gaps, which hold at any time.

use super::ranks::{CountBet, Quantile, first_count, ranked};
use super::{Precedence, Samples, Series};
use crate::confidence::Interval;
use crate::error::{Result, check_arm, check_delta, check_size, require_condition};
use crate::instance::Setting;

/// Every pair of an arm in an answer and one outside it has its rewards sorted.
const MOST_PAIRS: u64 = 1 << 18;

/// The part of delta that is kept for claims after arms have left or joined.
pub(crate) const RESERVE: f64 = 0.05;

/// Wider than what a logarithm and its inverse can round away.
const LOG_ROUNDING: f64 = 1e-12;

const UNBOUNDED: Interval = Interval {
    low: f64::NEG_INFINITY,
    high: f64::INFINITY,
};

/// Checks that the `top` of so many `arms` can be compared with the others.
pub(crate) fn check_pairs(top: usize, arms: usize) -> Result<()> {
    let pairs = top as u64 * arms.saturating_sub(top) as u64;
    check_size(
        "pairs of arms to compare",
        pairs,
        MOST_PAIRS.max(arms as u64),
    )
    .map(drop)
}

/// The odds that each pair must be proved at, once arms have left or joined for reasons that may
/// lie in the rewards. The run began with `first` arms.
pub(crate) fn odds_after_changes(first: usize, arms: usize, delta: f64) -> f64 {
    2.0 * (arms as f64).powi(3) / (first as f64 * RESERVE * delta)
}

impl Samples {
    /// Bounds on `arm`'s quantile, each of which ever fails at `odds` to 1. Under drift, the
    /// quantile is at some time no less than the one, and at some time no more than the other.
    pub(crate) fn interval(&self, setting: Setting, arm: usize, odds: f64) -> Interval {
        let Some(series) = self.arms.get(arm) else {
            return UNBOUNDED;
        };
        let (quantile, mut rewards) = (Quantile::of(setting), Vec::new());
        let mut bound = |count: usize, worst: f64| -> f64 {
            series.gather(series, self.finished, worst, &mut rewards);
            let is_inside = (1..=rewards.len()).contains(&count);
            if is_inside {
                ranked(&mut rewards, count - 1)
            } else {
                worst
            }
        };
        let count = series.pulls_in(self.finished);
        let (few, many) = (
            CountBet::on_few(quantile, count, 1),
            CountBet::on_many(quantile, count, 1),
        );
        Interval {
            low: bound(
                first_count(count, |at_most| few.wealth(at_most) < odds),
                f64::NEG_INFINITY,
            ),
            high: bound(
                first_count(count, |below| many.wealth(below) >= odds),
                f64::INFINITY,
            ),
        }
    }

    /// An interval for the quantile of `a` less that of `b`, from the rounds that they shared.
    ///
    /// Under drift it holds a gap that is the same at every quantile and at all times. Of gaps
    /// that vary, it is neither above nor below them all.
    pub(crate) fn gap(&self, setting: Setting, a: usize, b: usize, delta: f64) -> Result<Interval> {
        self.gap_on_scale(setting, [a, b], delta, &|reward| reward)
    }

    /// An interval for the quantile of `a` over that of `b`, less 1. It is [`Self::gap`] for the
    /// logarithms, so drift may multiply the rewards.
    pub(crate) fn lift(
        &self,
        setting: Setting,
        a: usize,
        b: usize,
        delta: f64,
    ) -> Result<Interval> {
        let rewards = || {
            [a, b]
                .into_iter()
                .flat_map(|arm| self.arms.get(arm))
                .flat_map(Series::known)
        };
        let sign = if rewards().any(|reward| reward < 0.0) {
            -1.0
        } else {
            1.0
        };
        let has_one_sign = rewards().all(|reward| sign * reward >= 0.0);
        require_condition(
            "the `lift` of a quantile",
            has_one_sign,
            "rewards of one sign: use `gap`",
        )?;
        // It rises with the reward, of either sign, and has an end at 0.
        let logarithm = |reward: f64| -> f64 { sign * (sign * reward).max(0.0).ln() };
        let Interval { low, high } = self.gap_on_scale(setting, [a, b], delta, &logarithm)?;
        let (low, high) = if sign > 0.0 {
            (low, high)
        } else {
            (-high, -low)
        };
        let rounding = if a == b { 0.0 } else { LOG_ROUNDING };
        Ok(Interval {
            low: (low - rounding).exp_m1(),
            high: (high + rounding).exp_m1(),
        })
    }

    fn gap_on_scale(
        &self,
        setting: Setting,
        [a, b]: [usize; 2],
        delta: f64,
        scale: &dyn Fn(f64) -> f64,
    ) -> Result<Interval> {
        let odds = 2.0 / check_delta(delta)?;
        if check_arm(a, setting.arms())? == check_arm(b, setting.arms())? {
            return Ok(Interval {
                low: 0.0,
                high: 0.0,
            });
        } else if self.is_empty() {
            return Ok(UNBOUNDED);
        }
        let mut duel = Precedence::default();
        let mut lead = |leader: usize, rival: usize| -> f64 {
            duel.load(self, leader, rival)
                .rescale(scale)
                .least_lead(setting, odds)
        };
        Ok(Interval {
            low: lead(a, b),
            high: 0.0 - lead(b, a),
        })
    }

    /// The most by which a challenger's quantile can be better than a leader's. Arms that are in
    /// neither list count as retired.
    pub(crate) fn least_epsilon(
        &self,
        setting: Setting,
        leaders: &[usize],
        challengers: &[usize],
        delta: f64,
    ) -> Result<f64> {
        let (arms, named) = (setting.arms(), leaders.len() + challengers.len());
        check_delta(delta)?;
        check_pairs(leaders.len(), named)?;
        (leaders.iter().chain(challengers)).try_for_each(|&arm| check_arm(arm, arms).map(drop))?;
        let pairs = leaders.len() * challengers.len();
        if pairs > 0 && self.finished == 0 {
            return Ok(f64::INFINITY);
        }
        let first = self.arms.iter().filter(|series| !series.is_late()).count();
        let odds = if named.min(first) < arms {
            odds_after_changes(first.max(1), arms, delta)
        } else {
            pairs as f64 / ((1.0 - RESERVE) * delta)
        };
        let (mut duel, mut epsilon) = (Precedence::default(), 0.0_f64);
        for &leader in leaders {
            for &challenger in challengers {
                let lead = duel
                    .load(self, leader, challenger)
                    .least_lead(setting, odds);
                epsilon = epsilon.max(0.0 - lead);
            }
        }
        Ok(epsilon)
    }
}
