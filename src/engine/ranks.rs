//! Evidence about a quantile, from the ranks of every reward.

use super::claim::ClaimKey;
use super::stretches::any_stretch;
use super::{Belief, Claim, Evidence, Family, Scale};
use crate::evidence::ranks::{Comparison, Precedence, RankedSamples, SampleQuantile};
use crate::evidence::{History, Period};
use crate::instance::Setting;
use crate::numeric::FastMap;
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
    /// The claims that have failed, each with that threshold and with its arm's exposure then.
    #[cfg_attr(feature = "serde", serde(skip))]
    failed: FastMap<ClaimKey, [f64; 2]>,
    /// Whether arms are compared with each other, and not with a value.
    compares_arms: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) quantiles: Vec<SampleQuantile>,
    #[cfg_attr(feature = "serde", serde(skip))]
    comparisons: Vec<Comparison>,
    /// The periods that the comparisons have read, and the anchor that they were made with.
    #[cfg_attr(feature = "serde", serde(skip))]
    compared: (usize, Option<usize>),
    /// The pulls that each arm was expected to get. The arm with the most has shared the most
    /// blocks with the others, and is their anchor.
    #[cfg_attr(feature = "serde", serde(skip))]
    exposures: Vec<f64>,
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
            failed: FastMap::default(),
            compares_arms,
            quantiles: Vec::new(),
            comparisons: Vec::new(),
            compared: (0, None),
            exposures: Vec::new(),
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
        expose(&mut self.exposures, &period);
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
        self.comparisons.resize(arms, Comparison::UNKNOWN);
        self.exposures.resize(arms, 0.0);
    }

    /// Works out whatever is not saved.
    pub(super) fn rebuild(&mut self) {
        self.exposures.clear();
        self.failed.clear();
        self.grow(self.setting.arms());
        (self.history.periods()).for_each(|period| expose(&mut self.exposures, &period));
        self.compared = (0, None);
        self.estimate();
    }

    fn anchor(&self) -> Option<usize> {
        let exposures = (self.exposures.iter().enumerate()).rev();
        let anchor = exposures.max_by(|a, b| a.1.total_cmp(b.1)).map(|it| it.0);
        anchor.filter(|_| self.compares_arms && !self.setting.is_stationary())
    }

    /// Brings the estimates up to date.
    pub(super) fn estimate(&mut self) {
        let (history, setting, now) = (&self.history, self.setting, self.anchor());
        let (read, former) = std::mem::replace(&mut self.compared, (history.len(), now));
        let mut is_outdated = vec![read == 0 || now != former; setting.arms()];
        let cells = (read..history.len()).flat_map(|index| history.period(index).cells);
        cells.for_each(|cell| is_outdated[cell.arm] = true);
        let (samples, mut buffers) = (RankedSamples { history, setting }, [Vec::new(), Vec::new()]);
        let anchor = now.map(|arm| (arm, samples.estimate(arm, &mut buffers[0])));
        for arm in (0..setting.arms()).filter(|&arm| is_outdated[arm]) {
            self.comparisons[arm] = samples.compare(arm, anchor, &mut buffers);
        }
        let overall = anchor.map_or(SampleQuantile::UNKNOWN, |it| it.1);
        self.quantiles.clear();
        (self.quantiles).extend(self.comparisons.iter().map(|it| it.estimate(overall)));

        let variances = (self.quantiles.iter().enumerate())
            .map(|(arm, it)| 0.25 * it.width * it.width * history.samples(arm).len() as f64);
        let mut variances: Vec<f64> = variances.filter(|&variance| variance > 0.0).collect();
        self.variance = match variances.len() {
            0 => 0.0,
            count => {
                *variances
                    .select_nth_unstable_by(count / 2, f64::total_cmp)
                    .1
            }
        };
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

fn expose(exposures: &mut [f64], period: &Period<'_>) {
    for cell in period.cells {
        exposures[cell.arm] += cell.share * period.pulls as f64;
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
        // Sorting is costly, and proves nothing that the estimates deny or that has failed before.
        let attempt = [threshold, self.exposures[claim.arm]];
        if ahead - behind >= claim.lead && self.failed.get(&claim.key()) != Some(&attempt) {
            if self.proves(claim, threshold.exp()) {
                self.proved.insert(claim.key(), threshold);
                return 0.0;
            }
            self.failed.insert(claim.key(), attempt);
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
