//! Which periods make whole cycles.

use super::PeriodTotals;
use super::settings::Shares;
use crate::error::{Result, require_condition};
use crate::instance::Problem;

/// A last period is taken to be still growing while it has less than this part of the pulls that
/// the quietest other period of its cycle had.
const GROWN: f64 = 0.5;

/// How many of `periods`, from the first on, are evidence: those of the whole cycles, or without
/// cycles all of them.
pub(super) fn whole_periods(
    problem: Problem,
    periods: &[PeriodTotals],
    shares: Shares,
) -> Result<usize> {
    let Some(length) = problem.periods_in_a_cycle() else {
        return Ok(periods.len());
    };
    let subject = "a monitor of cycles";
    require_condition(
        subject,
        length < usize::MAX,
        "the periods in one: use `cycle`",
    )?;
    require_condition(
        subject,
        shares == Shares::ByPeriod,
        "totals by period: use `review_periods`",
    )?;
    let is_steady =
        |cycle: &[PeriodTotals]| -> bool { cycle.iter().all(|it| it.has_shares_of(&cycle[0])) };
    require_condition(
        subject,
        periods.chunks(length).all(is_steady),
        "the same shares throughout each cycle",
    )?;

    let whole = periods.len() / length * length;
    let pulls = |period: &PeriodTotals| -> f64 {
        period.totals.iter().map(|row| row.issued() as f64).sum()
    };
    let is_growing = match &periods[whole.saturating_sub(length)..] {
        [others @ .., last] if whole == periods.len() => others
            .iter()
            .map(pulls)
            .reduce(f64::min)
            .is_some_and(|least| pulls(last) < GROWN * least),
        _ => false,
    };
    Ok(if is_growing { whole - length } else { whole })
}
