//! Confidence sequences for quantiles and their gaps, from every reward of a run.

mod counts;
mod crossing;
mod estimates;
mod precedence;

pub(crate) use estimates::{Comparison, SampleQuantile};
pub(crate) use precedence::Precedence;

use super::bounds::DIVISOR_SHARE;
use super::{ALL_PERIODS, Bounds, EVERYTHING, History, quotient};
use crate::confidence::Interval;
use crate::error::{Result, require_condition};
use crate::instance::Setting;
use counts::{CountBet, Quantile, first_count, ranked};
use std::ops::Range;

/// Wider than what a logarithm and its inverse can round away.
const LOG_ROUNDING: f64 = 1e-12;

/// A history that has kept its rewards, of a `setting` that is judged by a quantile.
#[derive(Clone, Copy)]
pub(crate) struct RankedSamples<'a> {
    pub history: &'a History,
    pub setting: Setting,
}

impl RankedSamples<'_> {
    /// Bounds on `arm`'s quantile, each of which ever fails at `odds` to 1. Under drift, the
    /// quantile is at some time no less than the one, and at some time no more than the other.
    pub(crate) fn interval(&self, arm: usize, odds: f64) -> Interval {
        self.interval_in(ALL_PERIODS, arm, odds)
    }

    /// The same, from some `periods` alone.
    pub(crate) fn interval_in(&self, periods: Range<usize>, arm: usize, odds: f64) -> Interval {
        let (quantile, mut known, mut count) = (Quantile::of(self.setting), Vec::new(), 0);
        for (period, [(cell, rewards)]) in self.history.shared_samples([arm], periods) {
            known.extend_from_slice(rewards);
            count += rewards.len() + usize::from(period.is_short(cell));
        }
        let mut rewards = Vec::new();
        let mut bound = |rank: usize, worst: f64| -> f64 {
            known.clone_into(&mut rewards);
            rewards.resize(count, worst);
            match (1..=count).contains(&rank) {
                true => ranked(&mut rewards, rank - 1),
                false => worst,
            }
        };
        let (few, many) = (
            CountBet::on_few(quantile, count),
            CountBet::on_many(quantile, count),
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

    /// Whether the first of `arms` was more than `lead` ahead in some `periods`, by the ranks test on
    /// as many rewards of each from each period. It is no proof, but it can read unequal shares.
    pub(crate) fn shows_lead(
        &self,
        periods: Range<usize>,
        arms: [usize; 2],
        lead: f64,
        odds: f64,
    ) -> bool {
        let mut lists = [Vec::new(), Vec::new()];
        for (_, sides) in self.history.shared_samples(arms, periods) {
            let count = sides[0].1.len().min(sides[1].1.len());
            (lists.iter_mut().zip(sides)).for_each(|(list, side)| list.extend(&side.1[..count]));
        }
        Precedence::between(&lists[0], &lists[1]).ranks_prove(
            Quantile::of(self.setting),
            lead,
            odds,
        )
    }

    /// A lower bound on the gap, once the rewards are put on a `scale` that never falls.
    fn least_lead(&self, a: usize, b: usize, odds: f64, scale: impl Fn(f64) -> f64) -> f64 {
        let mut pair = Precedence::default();
        pair.load(self.history, [a, b], ALL_PERIODS)
            .rescale(scale)
            .least_lead(self.setting, odds)
    }
}

/// Under drift, a gap is held if it is the same at every quantile and at all times. Of gaps that
/// vary, the interval is neither above nor below them all.
impl Bounds for RankedSamples<'_> {
    fn least_gap(&self, a: usize, b: usize, threshold: f64) -> f64 {
        self.least_lead(a, b, threshold.exp(), |reward| reward)
    }

    fn divisor(&self, _: usize, b: usize, delta: f64) -> Interval {
        self.interval(b, 2.0 / delta)
    }

    /// From the gap between the logarithms, so that drift may multiply the rewards.
    fn lift(&self, a: usize, b: usize, delta: f64, known: Interval) -> Result<Interval> {
        let mut rewards = [a, b].into_iter().flat_map(|arm| self.history.samples(arm));
        let sign = if rewards.clone().any(|&reward| reward < 0.0) {
            -1.0
        } else {
            1.0
        };
        let has_one_sign = rewards.all(|reward| sign * reward >= 0.0);
        require_condition(
            "the `lift` of a quantile",
            has_one_sign,
            "rewards of one sign: use `gap`",
        )?;
        // It rises with the reward, of either sign, and has an end at 0.
        let logarithm = |reward: f64| -> f64 { sign * (sign * reward).max(0.0).ln() };
        let of_divisor = DIVISOR_SHARE * delta * f64::from(u8::from(known != EVERYTHING));
        let odds = 2.0 / (delta - of_divisor);
        let [low, high] = [(a, b, 1.0), (b, a, -1.0)].map(|(a, b, side)| {
            let end = side * (self.least_lead(a, b, odds, logarithm) - LOG_ROUNDING);
            sign * (sign * end).exp_m1()
        });
        Ok(Interval { low, high }
            .within(quotient(known, self.divisor(a, b, DIVISOR_SHARE * delta))))
    }
}
