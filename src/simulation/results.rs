//! The totals of many runs.

use super::Rate;
use crate::error::{Result, check_probability, require_condition};
use std::collections::BTreeMap;
use std::ops::Range;

/// A sample mean and its standard error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The sample mean.
    pub mean: f64,
    /// Its standard error, or 0 after a single trial.
    pub standard_error: f64,
}

/// How one run went.
pub(super) struct Trial {
    pub(super) regret: f64,
    pub(super) pulls: u64,
    pub(super) is_wrong: bool,
    pub(super) is_certified: bool,
    pub(super) is_capped: bool,
}

/// What the trials of a [`MonteCarlo`](super::MonteCarlo) experiment came to.
///
/// Every trial counts in every figure, those that hit a cap too. Only whole numbers are added
/// up, so the figures are the same to the last bit however the trials were split. With the
/// `serde` feature, results are saved and validated as a [`Study`](crate::Study) is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Results(pub(super) Counts);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Counts {
    /// A hash of the seed, the true values, the tolerance and the costs.
    pub(super) experiment: u64,
    /// In order, and not touching.
    pub(super) ranges: Vec<Range<u64>>,
    errors: u64,
    certified: u64,
    false_certificates: u64,
    capped: u64,
    /// From the bits of a regret to the trials that had it.
    regrets: Histogram,
    pulls: Histogram,
    /// By the bits of a run's cost. It is empty if every pull costs the same.
    #[cfg_attr(
        feature = "serde",
        serde(default, deserialize_with = "crate::saving::version_1::added")
    )]
    costs: Histogram,
}

type Histogram = BTreeMap<u64, u64>;

impl Counts {
    #[inline]
    pub(super) fn record(&mut self, trial: &Trial, cost: Option<f64>) {
        self.errors += u64::from(trial.is_wrong);
        self.certified += u64::from(trial.is_certified);
        self.false_certificates += u64::from(trial.is_wrong && trial.is_certified);
        self.capped += u64::from(trial.is_capped);
        *self.regrets.entry(trial.regret.to_bits()).or_default() += 1;
        *self.pulls.entry(trial.pulls).or_default() += 1;
        if let Some(cost) = cost {
            *self.costs.entry(cost.to_bits()).or_default() += 1;
        }
    }

    /// Adds the counts of `other`, and leaves the ranges alone.
    pub(super) fn add(&mut self, other: &Self) {
        self.errors += other.errors;
        self.certified += other.certified;
        self.false_certificates += other.false_certificates;
        self.capped += other.capped;
        for (ours, theirs) in [
            (&mut self.regrets, &other.regrets),
            (&mut self.pulls, &other.pulls),
            (&mut self.costs, &other.costs),
        ] {
            for (&value, &trials) in theirs {
                *ours.entry(value).or_default() += trials;
            }
        }
    }
}

impl Results {
    /// The number of trials, at least 1.
    pub fn trials(&self) -> u64 {
        self.0
            .ranges
            .iter()
            .map(|range| range.end - range.start)
            .sum()
    }

    /// The runs that gave a wrong answer, certified or not.
    pub fn errors(&self) -> Rate {
        self.rate(self.0.errors)
    }

    /// The runs that ended with a certificate.
    pub fn certified(&self) -> Rate {
        self.rate(self.0.certified)
    }

    /// The runs that certified a wrong answer. This is the rate that `delta` bounds.
    pub fn false_certificates(&self) -> Rate {
        self.rate(self.0.false_certificates)
    }

    /// The runs that reached their cap on pulls. If there are any, [`Self::pulls`] understates
    /// the cost of a certificate.
    pub fn capped(&self) -> Rate {
        self.rate(self.0.capped)
    }

    /// How far the recommended arm's mean is from the best. With the top k, how far the worst
    /// of them is from the k-th best. With a value or a control to beat, how far from that bar the
    /// worst misplaced arm is.
    pub fn simple_regret(&self) -> Estimate {
        self.estimate(&self.0.regrets, f64::from_bits)
    }

    /// The pulls of a run.
    pub fn pulls(&self) -> Estimate {
        self.estimate(&self.0.pulls, |pulls| pulls as f64)
    }

    /// What a run costs at the experiment's [costs](super::MonteCarlo::costs), or else at 1 a pull.
    pub fn cost(&self) -> Estimate {
        if self.0.costs.is_empty() {
            self.pulls()
        } else {
            self.estimate(&self.0.costs, f64::from_bits)
        }
    }

    /// The least number of pulls that a share `level` of the runs did not exceed.
    ///
    /// # Errors
    /// If `level` is not between 0 and 1.
    pub fn pulls_quantile(&self, level: f64) -> Result<u64> {
        check_probability("a quantile's level", level)?;
        let (trials, mut seen) = (self.trials() as f64, 0);
        let reached = self.0.pulls.iter().find(|&(_, count)| {
            seen += count;
            seen as f64 / trials >= level
        });
        Ok(reached.map_or(0, |(&pulls, _)| pulls))
    }

    /// Adds the results of other trials of the same experiment, as from another machine.
    ///
    /// That both ran the same algorithm is for the caller to make sure.
    ///
    /// # Errors
    /// If the seed, the true values, the tolerance or the costs differ, or a trial is in both. Nothing
    /// changes then.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        let subject = "merging results";
        let same = self.0.experiment == other.0.experiment;
        require_condition(subject, same, "the same seed, means, tolerance and costs")?;
        let mut ranges = [self.0.ranges.as_slice(), &other.0.ranges].concat();
        ranges.sort_unstable_by_key(|range| range.start);
        let disjoint = ranges.windows(2).all(|pair| pair[0].end <= pair[1].start);
        require_condition(subject, disjoint, "ranges of trials that do not overlap")?;
        ranges.dedup_by(|next, joined| {
            let touches = joined.end == next.start;
            if touches {
                joined.end = next.end;
            }
            touches
        });
        self.0.ranges = ranges;
        self.0.add(&other.0);
        Ok(())
    }

    fn rate(&self, hits: u64) -> Rate {
        Rate::new(hits, self.trials())
    }

    fn estimate(&self, histogram: &Histogram, value: impl Fn(u64) -> f64) -> Estimate {
        let trials = self.trials() as f64;
        let average = |of: &dyn Fn(f64) -> f64| -> f64 {
            histogram
                .iter()
                .map(|(&key, &count)| of(value(key)) * (count as f64 / trials))
                .sum()
        };
        let mean = average(&|x| x);
        let variance = average(&|x| (x - mean) * (x - mean));
        Estimate {
            mean,
            standard_error: (variance / (trials - 1.0).max(1.0)).sqrt(),
        }
    }
}

#[cfg(feature = "serde")]
mod saving {
    use super::{Counts, Histogram, Results};
    use crate::error::{Error, MAX_MAGNITUDE, MAX_PULLS, Result, require_intact};
    use crate::saving::{Saved, version_1};
    use crate::simulation::MAX_TRIALS;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    const KIND: &str = "MonteCarloResults";

    impl Serialize for Results {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            Saved::write(KIND, &self.0, serializer)
        }
    }

    impl<'de> Deserialize<'de> for Results {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            Self::try_from(Saved::deserialize(deserializer)?).map_err(serde::de::Error::custom)
        }
    }

    impl TryFrom<Saved> for Results {
        type Error = Error;

        fn try_from(saved: Saved) -> Result<Self> {
            saved.open(KIND, |bytes| version_1::read(bytes, vec![]), restore)
        }
    }

    fn restore(counts: Counts) -> Result<Results> {
        let ends = counts
            .ranges
            .iter()
            .flat_map(|range| [range.start, range.end]);
        let ordered = ends.chain([MAX_TRIALS + 1]).is_sorted_by(|a, b| a < b);
        require_intact(
            ordered && !counts.ranges.is_empty(),
            "the ranges of trials are impossible",
        )?;
        let results = Results(counts);
        let (counts, trials) = (&results.0, results.trials());
        let is_complete = |histogram: &Histogram, largest: u64| -> bool {
            histogram
                .values()
                .map(|&count| u128::from(count))
                .sum::<u128>()
                == trials.into()
                && histogram.keys().all(|&value| value <= largest)
        };
        let adds_up = counts
            .errors
            .max(counts.certified.saturating_add(counts.capped))
            <= trials
            && counts.false_certificates <= counts.errors.min(counts.certified)
            && is_complete(&counts.regrets, (4.0 * MAX_MAGNITUDE).to_bits())
            && is_complete(&counts.pulls, MAX_PULLS)
            && (counts.costs.is_empty()
                || is_complete(
                    &counts.costs,
                    (2.0 * MAX_PULLS as f64 * MAX_MAGNITUDE).to_bits(),
                ));
        require_intact(adds_up, "the trials do not add up").map(|()| results)
    }
}
