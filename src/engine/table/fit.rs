//! Estimates of the arms' means with the difficulty of their examples taken out.
//!
//! Arms are taken from the longest row to the shortest. Each is regressed on how far the arms
//! before it were from their own levels on its examples. No guarantee rests on any of this.

use super::scoresheet::Scoresheet;
use crate::numeric::lot;
use std::cmp::Reverse;

/// The number of scores that the slope of all the arms counts for in each arm's own.
const SLOPE_PRIOR: f64 = 20.0;

/// The number of scores that the variance of all the arms counts for in each arm's own.
const VARIANCE_PRIOR: f64 = 16.0;

/// At least this share of the spread of the estimates is taken to be real.
const LEAST_REAL_SPREAD: f64 = 0.6;

/// No arm is taken to depend on the difficulty of examples more than this many times as much as
/// the others.
pub(super) const STEEPEST: f64 = 2.0;

/// What the scores say of one arm, in their own units and above the fit's origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    /// Its mean, or NaN without scores.
    pub mean: f64,
    /// The variance of one score, once the example's difficulty is known.
    pub variance: f64,
    /// The variance of `mean`.
    pub error: f64,
    /// `mean`, drawn towards that of all the arms as far as it is uncertain.
    pub merit: f64,
}

impl Estimate {
    pub(super) const UNKNOWN: Self = Self {
        mean: f64::NAN,
        variance: 0.0,
        error: 0.0,
        merit: f64::MIN,
    };
}

/// The weighted sum of the arms' departures from their levels on one example.
#[derive(Clone, Copy, Debug, Default)]
struct Difficulty {
    sum: f64,
    weight: f64,
    arms: f64,
    /// Their weighted mean.
    ease: f64,
    is_used: bool,
}

/// Centred sums of squares and products of an arm's scores and the ease of their examples.
#[derive(Clone, Copy, Debug, Default)]
struct Regression {
    freedom: f64,
    eases: f64,
    products: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Fit {
    /// A score, which is taken off all others so that a large offset costs no accuracy.
    pub origin: f64,
    pub estimates: Vec<Estimate>,
    /// The length of each row and its lot, and its arm, from the longest to the shortest.
    by_length: Vec<(Reverse<usize>, u64, usize)>,
    columns: Vec<Difficulty>,
    /// The columns that have a score, in an order that does not depend on their numbers.
    used: Vec<u32>,
}

impl Fit {
    /// Fits the scores of the last review. `size` is the number of examples, unless it is endless.
    pub(super) fn update(&mut self, table: &Scoresheet, size: Option<usize>, seed: u64) {
        let rows = &table.rows;
        let first = rows.iter().find(|row| row.settled.count() > 0);
        self.origin = first.map_or(0.0, |row| row.settled.mean());
        self.by_length.clear();
        let ranks = rows.iter().enumerate();
        (self.by_length)
            .extend(ranks.map(|(arm, row)| (Reverse(row.reviewed), lot(seed, arm as u64), arm)));
        self.by_length.sort_unstable();
        self.estimates.clear();
        self.estimates.resize(rows.len(), Estimate::UNKNOWN);
        self.columns.clear();
        self.columns.resize(table.width(), Difficulty::default());
        self.used.clear();

        let mut pooled = Regression::default();
        for place in 0..rows.len() {
            let arm = self.by_length[place].2;
            if rows[arm].reviewed > 0 {
                self.regress(arm, rows[arm].sample(), table.columns(arm), &mut pooled);
                self.tally(table, arm, self.estimates[arm].mean, 1.0);
            }
        }
        self.weigh(table, size);
        self.shrink();
    }

    /// Regresses each arm again, on all of the others. Measured from their shrunk levels, even rows
    /// of one score say how hard their examples are, which matters where arms have orders of their own.
    pub(super) fn refine(&mut self, table: &Scoresheet, size: Option<usize>) {
        self.columns.fill(Difficulty::default());
        self.used.clear();
        for arm in 0..table.rows.len() {
            self.tally(table, arm, self.estimates[arm].merit, 1.0);
        }
        let mut pooled = Regression::default();
        for place in 0..table.rows.len() {
            let arm = self.by_length[place].2;
            let (scores, level) = (table.rows[arm].sample(), self.estimates[arm].merit);
            if !scores.is_empty() {
                self.tally(table, arm, level, -1.0);
                self.regress(arm, scores, table.columns(arm), &mut pooled);
                self.tally(table, arm, level, 1.0);
            }
        }
        self.weigh(table, size);
        self.shrink();
    }

    /// Sets the arm's mean, and its `variance` to the sum of its squared residuals.
    fn regress(&mut self, arm: usize, scores: &[f64], columns: &[u32], pooled: &mut Regression) {
        let (count, first) = (scores.len() as f64, scores[0]);
        let [mut sum, mut squares, mut ease, mut eases, mut products] = [0.0; 5];
        for (&score, &column) in scores.iter().zip(columns) {
            let (y, x) = (score - first, self.columns[column as usize].ease);
            (sum, squares) = (sum + y, squares + y * y);
            (ease, eases, products) = (ease + x, eases + x * x, products + x * y);
        }
        squares -= sum * sum / count;
        eases -= ease * ease / count;
        products -= sum * ease / count;
        pooled.freedom += count - 1.0;
        pooled.eases += eases;
        pooled.products += products;

        let prior = SLOPE_PRIOR / pooled.freedom.max(1.0);
        let slope = (products + prior * pooled.products) / (eases + prior * pooled.eases);
        let slope = if slope.is_nan() {
            1.0
        } else {
            slope.clamp(0.0, STEEPEST)
        };
        let level = (sum - slope * ease) / count;
        let estimate = &mut self.estimates[arm];
        estimate.mean = first - self.origin + level;
        estimate.variance = (squares - slope * (2.0 * products - slope * eases)).max(0.0);
    }

    /// Adds the departures of `arm` from its `level` to their columns, or with a negative `sign`
    /// takes them out.
    #[inline]
    fn tally(&mut self, table: &Scoresheet, arm: usize, level: f64, sign: f64) {
        let scores = table.rows[arm].sample();
        // The arms with the longest rows are most like those that matter.
        let say = sign * (scores.len() as f64).sqrt();
        for (&score, &number) in scores.iter().zip(table.columns(arm)) {
            let column = &mut self.columns[number as usize];
            if !std::mem::replace(&mut column.is_used, true) {
                self.used.push(number);
            }
            column.sum += say * (score - self.origin - level);
            column.weight += say;
            column.arms += sign;
            column.ease = column.sum / column.weight.max(1.0);
        }
    }

    /// Turns sums of squared residuals into variances and errors, and adds what is known for sure.
    fn weigh(&mut self, table: &Scoresheet, size: Option<usize>) {
        let freedom = |arm: usize| -> f64 { table.rows[arm].reviewed.saturating_sub(1) as f64 };
        // The longest row had nothing to be regressed on.
        let regressed = (self.by_length.iter().skip(1)).map(|it| it.2);
        let (squares, total) = regressed.fold((0.0, 0.0), |(squares, total), arm| {
            (squares + self.estimates[arm].variance, total + freedom(arm))
        });
        let pooled = match total {
            0.0 => self.spread().1,
            _ => squares / total,
        };
        for (arm, estimate) in self.estimates.iter_mut().enumerate() {
            let weight = freedom(arm) + VARIANCE_PRIOR;
            estimate.variance = (estimate.variance + VARIANCE_PRIOR * pooled) / weight;
        }
        if let [(.., longest), (.., next), ..] = self.by_length[..] {
            let next = self.estimates[next].variance;
            let own = &mut self.estimates[longest].variance;
            *own = own.min(next);
        }
        for (row, estimate) in table.rows.iter().zip(&mut self.estimates) {
            let size = size.map_or(f64::INFINITY, |size| size as f64);
            let (sampled, skipped) = (row.reviewed.max(1) as f64, row.skipped.weight());
            let rest = 1.0 - skipped / size;
            let unsampled = (1.0 / sampled - 1.0 / (size - skipped)).max(0.0);
            estimate.error = estimate.variance * unsampled * rest * rest;
            if row.settled.weight() >= size {
                (estimate.mean, estimate.error) = (row.settled.mean_above(self.origin), 0.0);
            } else if row.reviewed == 0 && row.settled.count() > 0 {
                estimate.mean = row.settled.mean_above(self.origin);
            } else if skipped > 0.0 {
                let earlier = row.skipped.mean_above(self.origin);
                estimate.mean = rest * estimate.mean + (1.0 - rest) * earlier;
            }
        }
    }

    /// The mean and variance of the arms' estimates, and the mean of their errors.
    fn spread(&self) -> (f64, f64, f64) {
        let known = || self.estimates.iter().filter(|it| !it.mean.is_nan());
        let count = known().count() as f64;
        let mean = known().map(|it| it.mean).sum::<f64>() / count;
        let squares: f64 = known().map(|it| (it.mean - mean) * (it.mean - mean)).sum();
        let error = known().map(|it| it.error).sum::<f64>() / count;
        (mean, squares / (count - 1.0).max(1.0), error)
    }

    fn shrink(&mut self) {
        let (centre, variance, error) = self.spread();
        let real = (variance - error).max(LEAST_REAL_SPREAD * variance);
        for estimate in self.estimates.iter_mut().filter(|it| !it.mean.is_nan()) {
            let doubt = estimate.error / (estimate.error + real).max(f64::MIN_POSITIVE);
            estimate.merit = estimate.mean + doubt * (centre - estimate.mean);
        }
    }

    /// How far above its level any arm is expected to score in `column`.
    #[inline]
    pub(super) fn prediction(&self, column: u32) -> f64 {
        let column = self.columns.get(column as usize);
        column.map_or(0.0, |it| it.ease * it.arms / (it.arms + 1.0))
    }

    /// Every [prediction](Self::prediction) that may not be 0.
    pub(super) fn predictions(&self) -> impl Iterator<Item = f64> {
        self.used.iter().map(|&column| self.prediction(column))
    }
}
