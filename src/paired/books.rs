//! What a search on shared examples knows, whichever method it follows.

use super::fit::{Estimate, Fit};
use super::scoresheet::Scoresheet;
use crate::algorithm::Goal;
use crate::confidence::Interval;
use crate::instance::Setting;
use crate::numeric::lot;
use crate::outcome::Question;
use crate::record::scores::{Range, possible_means, share_after, table_size};
use std::cmp::Ordering;
use std::collections::VecDeque;

/// The arms that are still to be scored in a round, each with the length that its row is to reach.
pub(super) type Round = VecDeque<(usize, usize)>;

/// Sums of scores are trusted to this many units in their last place.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// A round lengthens a row by one part in this many.
const ROW_GROWTH: usize = 40;

/// A round adds at least one part in this many to all the scores, since each is followed by a fit.
const TABLE_GROWTH: usize = 1_000;

/// What each arm has to beat, in a question about a bar or a control.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hurdle {
    pub control: Option<usize>,
    /// The margin over the control, or with none the bar itself.
    pub height: f64,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub(super) struct Books {
    pub setting: Setting,
    pub goal: Goal,
    pub seed: u64,
    /// Empty if every score costs 1.
    pub costs: Vec<f64>,
    pub table: Scoresheet,
    /// The number of arms at the start, and after each time that arms were added.
    pub cohorts: Vec<usize>,
    /// The answer at the last review. For the top arms, the best is first.
    pub answer: Vec<usize>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub fit: Fit,
}

impl Books {
    #[inline]
    pub(super) fn arms(&self) -> usize {
        self.table.rows.len()
    }

    pub(super) fn examples(&self) -> usize {
        self.setting.examples().unwrap_or(0)
    }

    /// The number of examples that answers are about, unless they are about a population.
    #[inline]
    pub(super) fn size(&self) -> Option<usize> {
        table_size(self.setting)
    }

    /// The range of a problem that a certificate is sought for.
    pub(super) fn range(&self) -> Range {
        let unit = Range {
            low: 0.0,
            width: 1.0,
        };
        Range::of(self.setting).unwrap_or(unit)
    }

    #[inline]
    pub(super) fn cost(&self, arm: usize) -> f64 {
        self.costs.get(arm).copied().unwrap_or(1.0)
    }

    #[inline]
    pub(super) fn length(&self, arm: usize) -> usize {
        self.table.rows[arm].reviewed
    }

    /// From a row's length to its next, in a round of this many `arms`.
    pub(super) fn growth(&self, arms: usize) -> impl Fn(usize) -> usize + use<> {
        let scores: usize = self.table.rows.iter().map(|row| row.reviewed).sum();
        let least = scores / TABLE_GROWTH / arms.max(1);
        move |length| length + 1 + least.min(length).max(length / ROW_GROWTH)
    }

    /// Whether `arm` can be scored now, and has an example left.
    #[inline]
    pub(super) fn can_grow(&self, arm: usize) -> bool {
        self.table.rows[arm].is_available() && self.length(arm) < self.table.size(arm)
    }

    #[inline]
    pub(super) fn estimate(&self, arm: usize) -> &Estimate {
        self.fit.estimates.get(arm).unwrap_or(&Estimate::UNKNOWN)
    }

    pub(super) fn in_play(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.arms()).filter(|&arm| self.table.rows[arm].is_in_play())
    }

    pub(super) fn refit(&mut self) {
        self.fit.update(&self.table, self.size(), self.seed);
    }

    pub(super) fn cohort(&self, arm: usize) -> usize {
        self.cohorts.partition_point(|&arms| arms <= arm)
    }

    /// The evidence, in nats, for a claim that gets `share` of the delta of a `cohort`.
    pub(super) fn level(&self, cohort: usize, share: f64) -> f64 {
        -libm::log(self.goal.delta.unwrap_or(1.0)) - libm::log(share_after(cohort) * share)
    }

    pub(super) fn hurdle(&self) -> Option<Hurdle> {
        let (control, height) = match self.goal.question {
            Question::Best => return None,
            Question::BetterThan { value } => (None, self.setting.problem().orient_value(value)),
            Question::BetterThanArm { control, margin } => (Some(control), margin),
        };
        Some(Hurdle { control, height })
    }

    /// The estimate of the mean that has to be beaten, above the fit's origin.
    pub(super) fn estimate_of(&self, hurdle: Hurdle) -> f64 {
        let control = hurdle.control.map(|control| self.estimate(control).mean);
        hurdle.height + control.unwrap_or(-self.fit.origin)
    }

    /// Every mean, above the fit's origin, that `arm` could still turn out to have.
    pub(super) fn possible(&self, arm: usize) -> Interval {
        possible_means(self.setting, &self.table.rows[arm].settled, self.fit.origin)
    }

    /// How far `arm` can be above `hurdle`, given `bounds` on each arm. It leans down by the
    /// rounding of the sums, so that an arm which ties with the hurdle does not beat it.
    pub(super) fn clearance(
        &self,
        arm: usize,
        hurdle: Hurdle,
        bounds: impl Fn(usize) -> Interval,
    ) -> Interval {
        let magnitude = |arm: usize| -> f64 {
            let known = &self.table.rows[arm].settled;
            known.mean().abs() + known.sum_of_squares().sqrt()
        };
        let scale = magnitude(arm) + hurdle.control.map_or(0.0, magnitude) + self.fit.origin.abs();
        let height = hurdle.height + ROUNDING * scale;
        let (low, high) = (-self.fit.origin, -self.fit.origin);
        let (own, other) = (
            bounds(arm),
            hurdle.control.map_or(Interval { low, high }, bounds),
        );
        Interval {
            low: own.low - other.high - height,
            high: own.high - other.low - height,
        }
    }

    /// Whether `arm` looks as if it beats `hurdle`.
    pub(super) fn seems_to_beat(&self, arm: usize, hurdle: Hurdle) -> bool {
        let point = |arm: usize| -> Interval {
            let mean = self.estimate(arm).mean;
            let (low, high) = (mean, mean);
            Interval { low, high }
        };
        self.clearance(arm, hurdle, point).low > 0.0
    }

    /// The arms in play that are set against `hurdle`.
    pub(super) fn candidates(&self, hurdle: Hurdle) -> impl Iterator<Item = usize> + Clone {
        (self.in_play()).filter(move |&arm| Some(arm) != hurdle.control)
    }

    /// Makes the answer the arms in play with the highest `key`, with ties broken by lot.
    pub(super) fn choose_top(&mut self, key: impl Fn(&Self, usize) -> (bool, f64)) {
        let mut arms = std::mem::take(&mut self.answer);
        arms.clear();
        arms.extend(self.in_play());
        let rank = |&a: &usize, &b: &usize| -> Ordering {
            let (first, second) = (key(self, a), key(self, b));
            (second.0.cmp(&first.0))
                .then((second.1 + 0.0).total_cmp(&(first.1 + 0.0)))
                .then_with(|| lot(self.seed, a as u64).cmp(&lot(self.seed, b as u64)))
        };
        if self.goal.top < arms.len() {
            arms.select_nth_unstable_by(self.goal.top, rank);
            arms.truncate(self.goal.top);
        }
        arms.sort_unstable_by(rank);
        self.answer = arms;
    }

    /// Makes the answer the candidates that pass `test`.
    pub(super) fn choose_above(&mut self, hurdle: Hurdle, test: impl Fn(&Self, usize) -> bool) {
        let mut arms = std::mem::take(&mut self.answer);
        arms.clear();
        arms.extend(self.candidates(hurdle).filter(|&arm| test(self, arm)));
        self.answer = arms;
    }

    /// Sets a flag for each arm: whether it is in the answer.
    pub(super) fn mark_answer(&self, marks: &mut Vec<bool>) {
        marks.clear();
        marks.resize(self.arms(), false);
        self.answer.iter().for_each(|&arm| marks[arm] = true);
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Books {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, to)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Books {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut books = Self::deserialize(from)?;
        let (arms, examples) = (books.setting.arms(), books.examples());
        (books.table.restore(arms, examples)).map_err(serde::de::Error::custom)?;
        books.refit();
        Ok(books)
    }
}
