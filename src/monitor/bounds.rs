//! The worst and the best rewards that a row could stand for.

use super::Totals;
use super::rounding::Rounding;
use crate::confidence::RewardModel;
use crate::error::MAX_MAGNITUDE;
use crate::stats::Summary;

/// Errors that build up in running sums are not refused below this share of the range.
const DRIFT: f64 = 1e-9;

/// The same for a variance, as a share of itself.
const VARIANCE_DRIFT: f64 = 1e-5;

/// Summaries of one arm that give no more evidence than its true one: `lowest` that its mean is
/// high, and `highest` that it is low.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Extremes {
    pub(super) lowest: Summary,
    pub(super) highest: Summary,
}

/// The least and the greatest value that a statistic can have.
type Span = [f64; 2];

impl Extremes {
    /// The bounds of `row` under the declared `model`, unless no rewards could have made it.
    /// `rounding` is that of the means and of the variances.
    pub(super) fn of(row: &Totals, model: RewardModel, rounding: [Rounding; 2]) -> Option<Self> {
        let [mut lowest, mut highest] = extremes(row, model, rounding)?;
        if let Some((low, high)) = model.range().filter(|_| row.pending > 0) {
            lowest.merge(&Summary::repeated(low, row.pending));
            highest.merge(&Summary::repeated(high, row.pending));
        }
        Some(Self { lowest, highest })
    }

    pub(super) fn negated(&self) -> Self {
        Self {
            lowest: self.highest.negated(),
            highest: self.lowest.negated(),
        }
    }

    /// How far apart the two means are.
    pub(super) fn width(&self) -> f64 {
        self.highest.lead_over(&self.lowest)
    }

    /// The bounds of all the rewards of `parts`, under `model`.
    pub(super) fn pooled(parts: &[Self], model: RewardModel) -> Self {
        let (mut pooled, mut hidden) = (Self::default(), 0.0);
        let parts = parts.iter().filter(|part| part.lowest.count() > 0);
        for part in parts.clone() {
            pooled.lowest.merge(&part.lowest);
            pooled.highest.merge(&part.highest);
            hidden += part.lowest.weight() * part.width().powi(2);
        }
        // Rounding may have hidden differences between the parts, and so some of the variance.
        if model == RewardModel::Gaussian && hidden > 0.0 && parts.count() > 1 {
            for summary in [&mut pooled.lowest, &mut pooled.highest] {
                let squares = (summary.sum_of_squares().sqrt() + hidden.sqrt()).powi(2);
                *summary = Summary::from_moments(summary.count(), summary.mean(), squares);
            }
        }
        pooled
    }
}

/// The summaries with the lowest and the highest mean, unless there are none.
fn extremes(row: &Totals, model: RewardModel, rounding: [Rounding; 2]) -> Option<[Summary; 2]> {
    // What this refuses, such as a negative variance, no rounding explains.
    let given = row.summary().ok()?;
    if row.count == 0 {
        return Some([Summary::EMPTY; 2]);
    }
    let count = given.weight();
    let ([mean, variance], [of_means, of_variances], denominator) = match row.rounded() {
        Some(stored) => (stored, rounding, if row.count > 1 { count } else { 0.0 }),
        None => (
            [given.mean(), given.variance()],
            [Rounding::NONE; 2],
            count - 1.0,
        ),
    };
    let around = |value: f64, error: f64| -> Span { [value - error, value + error] };
    let means = around(mean, of_means.error(mean));
    let variances = around(variance, of_variances.error(variance));
    let squares = [variances[0] * (count - 1.0), variances[1] * denominator];
    match model.range() {
        Some(range) => {
            let two_valued = matches!(model, RewardModel::TwoValued { .. });
            in_range(row.count, means, squares, range, two_valued)
        }
        None => Some(means.map(|mean| {
            let mean = mean.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE);
            Summary::from_moments(row.count, mean, squares[1])
        })),
    }
}

/// [`extremes`] for rewards from `low` to `high`, given spans for the mean and the centred sum
/// of squares.
fn in_range(
    pulls: u64,
    means: Span,
    squares: Span,
    (low, high): (f64, f64),
    two_valued: bool,
) -> Option<[Summary; 2]> {
    // From here on the range is 0 to 1.
    let (count, width) = (pulls as f64, high - low);
    let squares = squares.map(|squares| squares / width / width);
    let sums = means.map(|mean| (mean - low) / width * count);
    let drift = DRIFT * count;
    let (least, most) = ((sums[0] - drift).max(0.0), (sums[1] + drift).min(count));
    // The sum of squares if all the rewards but one are at the ends, which is the greatest.
    let widest = |sum: f64| -> f64 {
        (sum * (count - sum) / count - sum.fract() * (1.0 - sum.fract())).max(0.0)
    };
    let tolerated = |squares: f64| -> f64 { squares * (1.0 + VARIANCE_DRIFT) + drift };
    let whole = [least.ceil(), most.floor()];
    let central = (0.5 * count).floor().min(whole[1]).max(whole[0]);
    let greatest = [least, central.min(most), most].map(widest).into_iter();
    if least > most || squares[0] > tolerated(greatest.fold(0.0, f64::max)) {
        return None;
    }
    if !two_valued {
        return Some(means.map(|mean| {
            let mean = mean.clamp(low, high);
            let most = (mean - low) * (high - mean) * count;
            Summary::from_moments(pulls, mean, most.min(squares[1] * width * width))
        }));
    }
    let is_possible =
        whole[0] <= whole[1] && widest(whole[0]).min(widest(whole[1])) <= tolerated(squares[1]);
    // Whole numbers of successes undo any rounding that is finer than one success.
    let successes = [sums[0].round().max(whole[0]), sums[1].round().min(whole[1])];
    is_possible.then(|| {
        successes.map(|successes| {
            let successes = pulls.min(successes as u64);
            let mut summary = Summary::repeated(low, pulls - successes);
            summary.merge(&Summary::repeated(high, successes));
            summary
        })
    })
}
