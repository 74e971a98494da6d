//! What a history proves about the gaps between its arms, at any time and under drift.

use super::account::Account;
use super::contrast::Step;
use super::history::History;
use crate::confidence::{Interval, RewardModel};
use crate::error::{Result, check_arm, check_delta, require_condition};
use crate::instance::Setting;

/// The part of the chance of error of a lift that goes to the level that it divides by.
const LEVEL_SHARE: f64 = 0.1;

/// Pairs are tested one by one while there are at most this many for each arm.
const PAIRS_PER_ARM: usize = 8;

impl History {
    /// An interval for the mean of `a` less that of `b`.
    ///
    /// If that gap changes, this is its average over the pulls of the two in the periods that
    /// they shared, each weighted by `q (1 - q)`, where `q` is one arm's part of their shares.
    pub(crate) fn gap(&self, setting: Setting, a: usize, b: usize, delta: f64) -> Result<Interval> {
        let model = check_pair(setting, a, b, delta, "`gap`")?;
        if a == b {
            return Ok(Interval {
                low: 0.0,
                high: 0.0,
            });
        }
        let steps = self.gap_steps(a, b);
        let gap = measure(setting, model, &steps, [1.0; 2], delta);
        Ok(within(gap, -widest_gap(model), widest_gap(model)))
    }

    /// An interval for the level of `a` over that of `b`, less 1, where both are averaged as in
    /// [`Self::gap`].
    pub(crate) fn lift(
        &self,
        setting: Setting,
        a: usize,
        b: usize,
        delta: f64,
    ) -> Result<Interval> {
        let model = check_pair(setting, a, b, delta, "`lift`")?;
        let gap = self.gap(setting, a, b, (1.0 - LEVEL_SHARE) * delta)?;
        if a == b {
            return Ok(gap);
        }
        let steps = self.gap_steps(a, b);
        let has_levels = steps.iter().all(|step| !step.is_predicted);
        require_condition("`lift`", has_levels, "pulls without predictions: use `gap`")?;
        let level = measure(setting, model, &steps, [0.0, -1.0], LEVEL_SHARE * delta);
        let Interval { low, high } = Interval::allowed_by(model);
        let lift = quotient(gap, within(level, low, high));
        // Levels of one sign have a ratio that is not negative.
        let has_one_sign = low >= 0.0 || high <= 0.0;
        let least = if has_one_sign {
            -1.0
        } else {
            f64::NEG_INFINITY
        };
        Ok(within(lift, least, f64::INFINITY))
    }

    /// The least epsilon for which no challenger is more than epsilon better than a leader
    /// throughout. Arms that are in neither list count as retired.
    pub(crate) fn least_epsilon(
        &self,
        setting: Setting,
        leaders: &[usize],
        challengers: &[usize],
        delta: f64,
    ) -> Result<f64> {
        let (model, arms) = (
            setting.require_model("a certified epsilon")?,
            setting.arms(),
        );
        let level = -check_delta(delta)?.ln();
        let mut named = leaders.iter().chain(challengers);
        named.try_for_each(|&arm| check_arm(arm, arms).map(drop))?;
        let pairs = leaders.len().saturating_mul(challengers.len());
        if pairs > PAIRS_PER_ARM * arms {
            let level = level + (2.0 * arms as f64).ln();
            let epsilon = self.crowd_epsilon(setting, model, leaders, challengers, level);
            return Ok(epsilon.clamp(0.0, widest_gap(model)));
        }
        // After a retirement, which arms are the best of the rest may depend on the rewards.
        let claims = if leaders.len() + challengers.len() < arms {
            arms as f64 * (arms - 1) as f64
        } else {
            pairs as f64
        };
        let (level, mut epsilon) = (level + claims.ln(), 0.0f64);
        for &leader in leaders {
            for &challenger in challengers {
                let bound = self.least_gap(setting, model, leader, challenger, level);
                epsilon = epsilon.max(0.0 - bound);
                if epsilon >= widest_gap(model) {
                    return Ok(widest_gap(model));
                }
            }
        }
        Ok(epsilon)
    }

    /// The log of an e-process against "the mean of `a` plus `slack` is at most that of `b`
    /// throughout". It is 0 without a model, and for normal rewards of unknown variance.
    pub(crate) fn log_evidence(&self, setting: Setting, a: usize, b: usize, slack: f64) -> f64 {
        setting.model().map_or(0.0, |model| {
            Account::of(setting, model, &self.gap_steps(a, b), [1.0; 2]).log_evidence(-slack)
        })
    }

    /// A bound that the [gap](Self::gap) ever falls below with a chance of at most `exp(-level)`.
    pub(crate) fn least_gap(
        &self,
        setting: Setting,
        model: RewardModel,
        a: usize,
        b: usize,
        level: f64,
    ) -> f64 {
        Account::of(setting, model, &self.gap_steps(a, b), [1.0; 2]).lower_bound(level)
    }

    /// [`Self::least_epsilon`] from a bound on each arm's level, in time linear in the cells.
    ///
    /// Each arm has a last period, the one after which its own bound is tightest. A pair is
    /// compared after the earlier of its two.
    fn crowd_epsilon(
        &self,
        setting: Setting,
        model: RewardModel,
        leaders: &[usize],
        challengers: &[usize],
        level: f64,
    ) -> f64 {
        // For each side and period: the worst bound of the arms still in, and of those that end.
        let worst = [(leaders, 1.0), (challengers, -1.0)].map(|(arms, sign)| {
            let mut worst = vec![[f64::INFINITY; 2]; self.periods().count()];
            for &arm in arms {
                let bounds = self.level_bounds(setting, model, arm, sign, level);
                for (worst, &bound) in worst.iter_mut().zip(&bounds) {
                    worst[0] = worst[0].min(bound);
                }
                let ending = &mut worst.get_mut(bounds.len().checked_sub(1)?)?[1];
                *ending = ending.min(*bounds.last()?);
            }
            Some(worst)
        });
        let [Some(leaders), Some(challengers)] = worst else {
            return f64::INFINITY;
        };
        let gaps = (leaders.iter().zip(&challengers)).flat_map(|(a, b)| [a[0] + b[1], a[1] + b[0]]);
        // A side with no arm left and an unbounded other side add to NaN, which `min` skips.
        0.0 - gaps.fold(f64::INFINITY, f64::min)
    }

    /// Lower bounds on `sign` times the level of `arm` after each period, up to the tightest.
    fn level_bounds(
        &self,
        setting: Setting,
        model: RewardModel,
        arm: usize,
        sign: f64,
        level: f64,
    ) -> Vec<f64> {
        let steps = self.level_steps(arm);
        let mut account = Account::open(setting, model, &steps);
        let (mut weight, mut variance, mut tightest) = (0.0, 0.0, (f64::INFINITY, 0));
        for (period, step) in steps.iter().enumerate() {
            weight += step.weight;
            variance += step.weight * step.legs[0].scale;
            if variance / (weight * weight) <= tightest.0 {
                tightest = (variance / (weight * weight), period + 1);
            }
        }
        let bound_after = |step: &Step| -> f64 {
            account.add(&step.times([sign; 2]));
            account.lower_bound(level)
        };
        steps[..tightest.1].iter().map(bound_after).collect()
    }
}

fn check_pair(
    setting: Setting,
    a: usize,
    b: usize,
    delta: f64,
    user: &'static str,
) -> Result<RewardModel> {
    check_arm(a, setting.arms())?;
    check_arm(b, setting.arms())?;
    check_delta(delta)?;
    setting.require_model(user)
}

/// An interval for what `steps` measure once their legs are multiplied by `factors`.
fn measure(
    setting: Setting,
    model: RewardModel,
    steps: &[Step],
    factors: [f64; 2],
    delta: f64,
) -> Interval {
    let level = 2f64.ln() - delta.ln();
    let [low, negated_high] = [factors, factors.map(|factor| -factor)]
        .map(|factors| Account::of(setting, model, steps, factors).lower_bound(level));
    Interval {
        low,
        high: 0.0 - negated_high,
    }
}

fn widest_gap(model: RewardModel) -> f64 {
    Interval::allowed_by(model).width()
}

fn within(interval: Interval, least: f64, most: f64) -> Interval {
    Interval {
        low: interval.low.clamp(least, most),
        high: interval.high.clamp(least, most),
    }
}

/// Every ratio of a value in `above` to a nonzero value in `below`.
fn quotient(above: Interval, below: Interval) -> Interval {
    if below.low < 0.0 && below.high <= 0.0 {
        return quotient(above.negated(), below.negated());
    }
    let is_positive = below.low >= 0.0 && below.high > 0.0;
    let least = |value: f64| -> f64 {
        match value {
            _ if !is_positive => f64::NEG_INFINITY,
            0.0.. => value / below.high,
            _ => value / below.low.abs(),
        }
    };
    Interval {
        low: least(above.low),
        high: 0.0 - least(0.0 - above.high),
    }
}
