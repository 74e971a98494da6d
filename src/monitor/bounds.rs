//! The worst and the best rewards that a row could stand for.

use super::Totals;
use super::rounding::Rounding;
use crate::confidence::{Domain, RewardModel};
use crate::error::{Error, MAX_MAGNITUDE, MAX_PULLS, Result, check_size};
use crate::stats::Summary;

/// Errors that build up in running sums are not refused below this share of the range.
const DRIFT: f64 = 1e-9;

/// The same for a variance, as a share of itself.
const VARIANCE_DRIFT: f64 = 1e-5;

/// Summaries of one arm that give no more evidence than its true one: `lowest` that its mean is
/// high, and `highest` that it is low.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bounds {
    pub(super) lowest: Summary,
    pub(super) highest: Summary,
}

/// The least and the greatest value that a statistic can have.
type Span = [f64; 2];

impl Bounds {
    /// `rounding` is that of the means and of the variances.
    pub(super) fn of(
        arm: usize,
        row: &Totals,
        model: RewardModel,
        rounding: [Rounding; 2],
    ) -> Result<Self> {
        check_size("pulls", row.count.saturating_add(row.pending), MAX_PULLS)?;
        let [mut lowest, mut highest] = extremes(row, model, rounding).ok_or_else(|| {
            let Totals {
                count,
                mean,
                variance,
                ..
            } = row;
            let allowed = Domain::of(Some(model));
            // Only `Totals::binary` with too many successes gives an exact row such a variance.
            let reason = if row.is_exact && *variance < 0.0 {
                format!("arm {arm} has a count of {count} trials, and more successes than that")
            } else {
                format!(
                    "arm {arm} has a count of {count}, a mean of {mean:?} and a variance of \
                     {variance:?}, and its rewards must be {allowed}"
                )
            };
            Error::ImpossibleSummary { reason }
        })?;
        if row.pending > 0 {
            let (low, high) = model.range().ok_or(Error::ModelRequired {
                user: "a row with pending pulls",
                needs: "rewards in a known range: declare them binary or bounded",
            })?;
            lowest.merge(&Summary::repeated(low, row.pending));
            highest.merge(&Summary::repeated(high, row.pending));
        }
        Ok(Self { lowest, highest })
    }

    pub(super) fn negated(&self) -> Self {
        Self {
            lowest: self.highest.negated(),
            highest: self.lowest.negated(),
        }
    }
}

/// The summaries with the lowest and the highest mean, unless there are none.
fn extremes(row: &Totals, model: RewardModel, rounding: [Rounding; 2]) -> Option<[Summary; 2]> {
    // What this refuses, such as a negative variance, no rounding explains.
    Summary::new(row.count, row.mean, row.variance).ok()?;
    if row.count == 0 {
        return Some([Summary::EMPTY; 2]);
    }
    let count = row.count as f64;
    let [of_means, of_variances] = if row.is_exact {
        [Rounding::NONE; 2]
    } else {
        rounding
    };
    let around = |value: f64, error: f64| -> Span { [value - error, value + error] };
    let means = around(row.mean, of_means.error(row.mean));
    let variances = around(row.variance, of_variances.error(row.variance));
    let denominator = if row.is_exact || row.count == 1 {
        count - 1.0
    } else {
        count
    };
    let squares = [variances[0] * (count - 1.0), variances[1] * denominator];
    match model.range() {
        Some(range) => {
            let two_valued = matches!(model, RewardModel::TwoValued { .. });
            in_range(row.count, means, squares, range, two_valued)
        }
        None => {
            // Rewards that are all equal are no ground for a guess at their scale.
            let most = if row.variance > 0.0 { squares[1] } else { 0.0 };
            let mean_at = |mean: f64| -> f64 { mean.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE) };
            Some(means.map(|mean| Summary::from_moments(row.count, mean_at(mean), most)))
        }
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
