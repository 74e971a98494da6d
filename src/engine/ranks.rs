//! Evidence about a quantile, from the ranks of every reward.

use super::claim::ClaimKey;
use super::stretches::any_stretch;
use super::{Belief, Claim, Evidence, Family, Scale};
use crate::evidence::ranks::{Precedence, RankedSamples, SampleQuantile};
use crate::evidence::{History, Period};
use crate::instance::Setting;
use std::collections::BTreeMap;
use std::ops::Range;

/// The most rewards that a run keeps, at eight bytes each.
pub(super) const MOST_REWARDS: u64 = 1 << 24;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Ranks {
    pub(super) setting: Setting,
    pub(super) history: History,
    /// The periods that an earlier release dealt. They steer, and prove nothing.
    pub(super) inherited_periods: usize,
    /// The claims that have been proved, each with the threshold that it met.
    pub(super) proved: BTreeMap<ClaimKey, f64>,
    /// Whether arms are compared with each other, and not with a value.
    compares_arms: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) quantiles: Vec<SampleQuantile>,
    /// The variance of a sample quantile, times its rewards, for a typical arm.
    #[cfg_attr(feature = "serde", serde(skip))]
    variance: f64,
    #[cfg_attr(feature = "serde", serde(skip))]
    pair: Precedence,
}

impl Ranks {
    pub(super) fn new(setting: Setting, compares_arms: bool) -> Self {
        let mut ranks = Self {
            setting,
            history: History::default(),
            inherited_periods: 0,
            proved: BTreeMap::new(),
            compares_arms,
            quantiles: Vec::new(),
            variance: 0.0,
            pair: Precedence::default(),
        };
        ranks.rebuild();
        ranks
    }

    fn samples(&self) -> RankedSamples<'_> {
        RankedSamples {
            history: &self.history,
            setting: self.setting,
        }
    }

    pub(super) fn absorb(&mut self, period: Period<'_>, samples: &[(u32, f64)]) {
        self.history.push(period, samples);
        self.rebuild();
    }

    /// Takes in that there are now so many `arms`.
    pub(super) fn grow(&mut self, arms: usize) {
        self.setting = self
            .setting
            .problem()
            .with_arms(arms)
            .setting()
            .unwrap_or(self.setting);
        self.quantiles.resize(arms, SampleQuantile::UNKNOWN);
    }

    /// Works out the estimates.
    pub(super) fn rebuild(&mut self) {
        let arms = self.setting.arms();
        let (samples, mut buffers) = (self.samples(), Default::default());
        let count = |arm: usize| -> usize { self.history.samples(arm).len() };
        // The arm with the most rewards has shared the most blocks with the others.
        let anchor = (0..arms).max_by_key(|&arm| count(arm));
        let anchor = anchor.filter(|_| self.compares_arms && !self.setting.is_stationary());
        let anchor = anchor.map(|arm| (arm, samples.estimate(arm, None, &mut buffers)));
        let quantiles: Vec<SampleQuantile> = (0..arms)
            .map(|arm| samples.estimate(arm, anchor, &mut buffers))
            .collect();
        let variances = (quantiles.iter().enumerate())
            .map(|(arm, it)| 0.25 * it.width * it.width * count(arm) as f64);
        let mut variances: Vec<f64> = variances.filter(|&variance| variance > 0.0).collect();
        variances.sort_unstable_by(f64::total_cmp);
        self.variance = variances.get(variances.len() / 2).copied().unwrap_or(0.0);
        self.quantiles = quantiles;
    }

    fn proves(&mut self, claim: &Claim, odds: f64) -> bool {
        let (periods, setting) = (self.inherited_periods..usize::MAX, self.setting);
        let [Some(ahead), Some(behind)] = claim.sides() else {
            return self.clears_value(claim, periods, odds);
        };
        let pair = self.pair.load(&self.history, [ahead, behind], periods);
        pair.proves(setting, claim.lead, odds)
            && pair.withstands_crossing(setting, claim.lead, odds)
    }

    /// Whether some `periods` prove a `claim` that has no reference.
    fn clears_value(&self, claim: &Claim, periods: Range<usize>, odds: f64) -> bool {
        let interval = self.samples().interval_in(periods, claim.arm, odds);
        let least = (claim.sign * interval.low).min(claim.sign * interval.high);
        least > claim.lead || (least == claim.lead && !claim.is_strict)
    }
}

impl Evidence for Ranks {
    fn shortfall(&mut self, claim: &Claim, family: &Family<'_>) -> f64 {
        let threshold = family.odds(family.budget.cohort(claim.newest())).threshold;
        if self
            .proved
            .get(&claim.key())
            .is_some_and(|&met| met >= threshold)
        {
            return 0.0;
        }
        let [ahead, behind] = claim
            .sides()
            .map(|side| side.map_or(0.0, |arm| self.quantiles[arm].quantile));
        // Sorting is costly, and proves nothing that the estimates deny.
        if ahead - behind >= claim.lead && self.proves(claim, threshold.exp()) {
            self.proved.insert(claim.key(), threshold);
            return 0.0;
        }
        // The tests only pass or fail.
        f64::INFINITY
    }

    fn contradicts(&self, claim: &Claim, delta: f64, claims: usize) -> bool {
        let mut pulls_before = vec![0.0];
        for period in self.history.periods() {
            let is_shared = claim.arms().all(|arm| period.slot(arm).is_some());
            let pulls = if is_shared { period.pulls } else { 0 };
            pulls_before.push(pulls_before[pulls_before.len() - 1] + pulls as f64);
        }
        let (opposite, samples) = (claim.opposite(), self.samples());
        any_stretch(
            &pulls_before,
            delta,
            claims,
            |periods, threshold| match opposite.sides() {
                [Some(ahead), Some(behind)] => {
                    samples.shows_lead(periods, [ahead, behind], opposite.lead, threshold.exp())
                }
                _ => self.clears_value(&opposite, periods, threshold.exp()),
            },
        )
    }

    fn scale(&self) -> Scale {
        Scale::default()
    }

    fn belief(&self, arm: usize) -> Belief {
        let count = self.history.samples(arm).len() as f64;
        let variance = self.variance.max(f64::MIN_POSITIVE);
        Belief {
            count,
            mean: if count > 0.0 {
                self.quantiles[arm].smoothed
            } else {
                0.0
            },
            variance,
            error: variance / count.max(1.0),
            is_silent: false,
        }
    }

    fn merit(&self, arm: usize) -> f64 {
        self.quantiles[arm].smoothed.max(f64::MIN)
    }

    fn edge(&self, claim: &Claim) -> f64 {
        let [ahead, behind] = claim
            .sides()
            .map(|side| side.map_or(0.0, |arm| self.quantiles[arm].quantile));
        let smoothed = claim.sign
            * (self.belief(claim.arm).mean
                - claim.reference.map_or(0.0, |arm| self.belief(arm).mean));
        // Smoothing steers better, but must not move a discrete quantile across a bar.
        match (smoothed - claim.lead, ahead - behind - claim.lead) {
            (smoothed, plain) if smoothed * plain > 0.0 || plain.is_nan() => smoothed,
            (_, plain) => plain,
        }
    }
}
