//! Gaps, lifts and the least epsilon, from any evidence that bounds a gap from below.

use crate::confidence::{Interval, RewardModel};
use crate::error::{Result, check_size, require_intact};
use std::f64::consts::LN_2;

/// The part of the chance of error of a lift that goes to the value that it divides by.
pub(super) const DIVISOR_SHARE: f64 = 0.1;

/// Pairs are tested one by one while there are at most this many for each arm.
const PAIRS_PER_ARM: usize = 8;

/// The most pairs for evidence that has no bounds on single arms.
const MOST_PAIRS: u64 = 1 << 18;

pub(crate) const EVERYTHING: Interval = Interval {
    low: f64::NEG_INFINITY,
    high: f64::INFINITY,
};

/// Confidence sequences about arms, where higher is better. A `threshold` is the logarithm of the
/// odds against a bound ever failing. Arguments are not checked.
pub(crate) trait Bounds {
    /// A lower bound on `a` less `b`, which are different arms.
    fn least_gap(&self, a: usize, b: usize, threshold: f64) -> f64;

    /// An interval for `b`, to measure a gap to `a` by.
    fn divisor(&self, a: usize, b: usize, delta: f64) -> Interval;

    /// The most by which a challenger can lead a leader, from bounds on single arms, in time linear
    /// in the arms. Each end of each bound gets the `threshold`.
    fn crowd_epsilon(
        &self,
        _leaders: &[usize],
        _challengers: &[usize],
        _threshold: f64,
    ) -> Option<f64> {
        None
    }

    /// An interval for `a` less `b`.
    fn gap(&self, a: usize, b: usize, delta: f64) -> Interval {
        let threshold = LN_2 - delta.ln();
        let (low, high) = (
            self.least_gap(a, b, threshold),
            0.0 - self.least_gap(b, a, threshold),
        );
        // The ends cross only if one has failed.
        Interval {
            low: low.min(high),
            high: high.max(low),
        }
    }

    /// An interval for `a` less `b`, over the size of `b`. The gap is known to lie in `known`.
    fn lift(&self, a: usize, b: usize, delta: f64, known: Interval) -> Result<Interval> {
        let gap = self.gap(a, b, (1.0 - DIVISOR_SHARE) * delta).within(known);
        Ok(quotient(gap, self.divisor(a, b, DIVISOR_SHARE * delta)))
    }

    /// The least epsilon for which none of the `challengers` that are not `beaten` is more than
    /// epsilon better than a leader. Those of the `arms` in neither list count as retired.
    fn least_epsilon(
        &self,
        arms: usize,
        [leaders, challengers]: [&[usize]; 2],
        beaten: &Beaten,
        delta: f64,
    ) -> Result<f64> {
        let survivors = beaten.survivors(challengers, delta);
        let pairs = leaders.len().saturating_mul(survivors.len());
        if pairs > PAIRS_PER_ARM * arms {
            let threshold = (2.0 * arms as f64).ln() - delta.ln();
            if let Some(epsilon) = self.crowd_epsilon(leaders, &survivors, threshold) {
                return Ok(epsilon.max(0.0));
            }
            check_size(
                "pairs of arms to compare",
                pairs as u64,
                MOST_PAIRS.max(arms as u64),
            )?;
        }
        // After a retirement, which arms are the best of the rest may depend on the rewards.
        let claims = match leaders.len() + challengers.len() < arms {
            true => arms as f64 * (arms - 1) as f64,
            false => leaders.len() as f64 * challengers.len() as f64,
        };
        let (threshold, mut epsilon) = (claims.ln() - delta.ln(), 0.0_f64);
        for &leader in leaders {
            for &challenger in &survivors {
                epsilon = epsilon.max(0.0 - self.least_gap(leader, challenger, threshold));
            }
        }
        Ok(epsilon)
    }
}

/// Arms that are proved not to be the best, with no slack.
///
/// A search drops a poor arm on few pulls, against whichever arms led at the time. The history may
/// then say little about that arm and the final leader.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Beaten {
    /// In order.
    pub arms: Vec<usize>,
    /// The chance that the best is ever among them.
    pub delta: f64,
}

impl Beaten {
    pub(super) fn validate(&self, arms: usize) -> Result<()> {
        let holds = self.arms.is_sorted_by(|a, b| a < b)
            && (self.arms.last()).is_none_or(|&arm| arm < arms && self.delta > 0.0);
        require_intact(holds, "the beaten arms are impossible")
    }

    /// The `challengers` that may still be the best, for a claim at `delta`.
    fn survivors(&self, challengers: &[usize], delta: f64) -> Vec<usize> {
        let stands =
            |arm: &usize| -> bool { self.delta > delta || self.arms.binary_search(arm).is_err() };
        challengers.iter().copied().filter(stands).collect()
    }
}

/// The width of the range, or infinity.
pub(crate) fn widest_gap(model: RewardModel) -> f64 {
    Interval::allowed_by(model).width()
}

impl Interval {
    /// The same interval, with its ends moved to lie in `limits`.
    pub(crate) fn within(self, limits: Self) -> Self {
        Self {
            low: self.low.max(limits.low).min(limits.high),
            high: self.high.min(limits.high).max(limits.low),
        }
    }
}

/// Every ratio of a value in `above` to the size of a nonzero value in `below`.
pub(crate) fn quotient(above: Interval, below: Interval) -> Interval {
    let largest = below.high.abs().max(below.low.abs());
    let smallest = below.low.max(0.0 - below.high).max(0.0);
    let least = |value: f64| -> f64 {
        match value {
            0.0 => 0.0,
            0.0.. => (value / largest).min(f64::MAX),
            _ => value / smallest,
        }
    };
    Interval {
        low: least(above.low),
        high: 0.0 - least(0.0 - above.high),
    }
}
