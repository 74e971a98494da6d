//! Checked totals, and what they prove about an arm or a pair.

use super::bounds::Extremes;
use super::period::check_ratios;
use super::rounding::Rounding;
use super::row::Rewards;
use super::settings::Shares;
use super::unbounded::Matchup;
use super::{Monitor, PeriodTotals, Totals};
use crate::confidence::{Domain, Interval, Inversion, PairTest, RewardModel};
use crate::error::{Error, MAX_PULLS, Result, check_size, require_condition};
use crate::instance::{Problem, Setting};
use crate::outcome::{Question, greatest_deficit};
use crate::record::{Cell, History, LEVEL_SHARE, Reading, least_normal_mean, quotient, widest_gap};
use crate::stats::Summary;

/// So many zeros and nothing else are no accident of rounding.
const MANY_ZEROS: u64 = 5;

/// Why totals that are possible prove nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    /// The counts fit the shares only without the pending pulls.
    PendingRatio,
    /// The rewards are declared normal, and look like rare orders.
    MostlyZero,
}

/// The totals of a review, with higher made better.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tabulation {
    pub setting: Setting,
    pub model: RewardModel,
    pub flaw: Option<Flaw>,
    /// Whether the arms' totals may stop at different moments, if the problem is stationary.
    per_arm_order: bool,
    /// Each arm over all the periods.
    pub pooled: Vec<Extremes>,
    /// The periods at their lowest, unless the problem is stationary.
    lowest: History,
    /// The same at their highest, if that differs.
    highest: Option<History>,
}

impl Tabulation {
    pub(super) fn new(monitor: &Monitor, periods: &[PeriodTotals], shares: Shares) -> Result<Self> {
        let setting = monitor.setting()?;
        let (model, arms) = (setting.require_model("a monitor")?, setting.arms());
        (periods.iter()).try_for_each(|period| period.validate(arms))?;
        let mut bounds = bounds_of(monitor, periods, model)?;
        let mut flaw =
            (model == RewardModel::Gaussian && is_mostly_zero(periods)).then_some(Flaw::MostlyZero);
        if shares != Shares::Unknown
            && let Err(mismatch) = check_ratios(periods, Totals::issued)
        {
            check_ratios(periods, |row| row.count).map_err(|_| mismatch)?;
            flaw = Some(Flaw::PendingRatio);
        }
        if flaw.is_some() {
            bounds.clear();
        }
        let pool = |arm: usize| -> Extremes {
            let parts: Vec<Extremes> = bounds.iter().map(|period| period[arm]).collect();
            Extremes::pooled(&parts, model)
        };
        let [mut lowest, mut highest] = [History::default(), History::default()];
        for (period, bounds) in periods
            .iter()
            .zip(&bounds)
            .filter(|_| !setting.is_stationary())
        {
            let shown = period.chances().enumerate().filter(|shown| shown.1 > 0.0);
            let cells = shown.map(|(arm, share)| {
                let [low, high] = [bounds[arm].lowest, bounds[arm].highest].map(|rewards| Cell {
                    arm,
                    share,
                    rewards,
                });
                (low, high)
            });
            let (low, high): (Vec<Cell>, Vec<Cell>) = cells.unzip();
            lowest.push(&low, false);
            highest.push(&high, false);
        }
        Ok(Self {
            setting,
            model,
            flaw,
            per_arm_order: !monitor.common_cutoff,
            pooled: (0..arms).map(pool).collect(),
            highest: (highest != lowest).then_some(highest),
            lowest,
        })
    }

    fn reading(&self) -> Reading<'_> {
        Reading {
            highest: self.highest.as_ref(),
            ..self.lowest.reading(self.setting, self.model)
        }
    }

    /// The test of whether one arm is proved to lead another by more than some amount, which may
    /// be negative. Its chance of error covers every pair that the monitor's question turns on.
    pub(super) fn lead_test(
        &self,
        monitor: &Monitor,
    ) -> impl Fn(usize, usize, f64) -> bool + use<'_> {
        let (arms, top, delta) = (self.setting.arms(), monitor.top, monitor.delta);
        let level = (top as f64 * (arms - top) as f64).ln() - delta.ln();
        // Against a control, each arm is a pair of its own.
        let (delta, arms) = match monitor.question {
            Question::Best => (delta, arms),
            _ => (delta / (arms - 1).max(1) as f64, 2),
        };
        let test = PairTest::new(self.model, delta, arms, top, self.per_arm_order);
        move |a: usize, b: usize, lead: f64| -> bool {
            if lead < -widest_gap(self.model) {
                true
            } else if self.setting.is_stationary() {
                test.margin(&self.pooled[a].lowest, &self.pooled[b].highest, -lead) >= 0.0
            } else if self.model.range().is_some() {
                self.reading().least_gap(a, b, level) > lead
            } else {
                Matchup::new(self.reading(), a, b).log_evidence(lead) >= level
            }
        }
    }

    /// An interval for each arm's mean over its own pulls. Any of them misses with a chance of
    /// `delta`.
    pub(super) fn means(&self, delta: f64) -> Vec<Interval> {
        let arms = self.setting.arms();
        let inversion = Inversion::new(self.model, delta, arms);
        let mean = |arm: &Extremes| -> Interval {
            if self.model != RewardModel::Gaussian || self.setting.is_stationary() {
                return invert(&inversion, arm);
            }
            let level = (2.0 * arms as f64).ln() - delta.ln();
            Interval {
                low: least_normal_mean(&arm.lowest, level),
                high: 0.0 - least_normal_mean(&arm.highest.negated(), level),
            }
        };
        self.pooled.iter().map(mean).collect()
    }

    pub(super) fn gap(&self, a: usize, b: usize, delta: f64) -> Interval {
        let is_stationary = self.setting.is_stationary();
        if a == b || (self.model.range().is_some() && !is_stationary) {
            return self.reading().gap(a, b, delta);
        }
        let [low, negated_high] = [(a, b), (b, a)].map(|(a, b)| {
            if is_stationary {
                let test = PairTest::new(self.model, delta / 2.0, 2, 1, self.per_arm_order);
                let (a, b) = (&self.pooled[a].lowest, &self.pooled[b].highest);
                0.0 - greatest_deficit(&test, a, b, widest_gap(self.model))
            } else {
                Matchup::new(self.reading(), a, b).lower_bound(2f64.ln() - delta.ln())
            }
        });
        Interval {
            low,
            high: 0.0 - negated_high,
        }
    }

    pub(super) fn lift(&self, a: usize, b: usize, delta: f64) -> Result<Interval> {
        if a != b && self.setting.is_stationary() {
            let inversion = Inversion::new(self.model, LEVEL_SHARE * delta, 1);
            let gap = self.gap(a, b, (1.0 - LEVEL_SHARE) * delta);
            return Ok(quotient(gap, invert(&inversion, &self.pooled[b])));
        }
        let needs = "rewards in a known range, or a stationary problem: use `gap`";
        require_condition(
            "a lift from totals",
            a == b || self.model.range().is_some(),
            needs,
        )?;
        self.reading().lift(a, b, delta)
    }
}

fn invert(inversion: &Inversion, arm: &Extremes) -> Interval {
    let mut interval = inversion.interval(&arm.lowest);
    if arm.highest != arm.lowest {
        interval.high = inversion.interval(&arm.highest).high;
    }
    interval
}

fn rows(periods: &[PeriodTotals]) -> impl Iterator<Item = &Totals> + Clone {
    periods.iter().flat_map(|period| &period.totals)
}

/// What each row of each period could stand for, with higher made better.
fn bounds_of(
    monitor: &Monitor,
    periods: &[PeriodTotals],
    model: RewardModel,
) -> Result<Vec<Vec<Extremes>>> {
    let pulls = rows(periods)
        .map(Totals::issued)
        .fold(0, u64::saturating_add);
    check_size("pulls", pulls, MAX_PULLS)?;
    if model.range().is_none() && rows(periods).any(|row| row.pending > 0) {
        return Err(Error::ModelRequired {
            user: "a row with pending pulls",
            needs: "rewards in a known range: declare them binary or bounded",
        });
    }
    let rounding = [0, 1].map(|column| {
        let stored = rows(periods).filter_map(Totals::rounded);
        let infer = || -> Rounding { Rounding::of(stored.map(|row| row[column])) };
        monitor.rounded_to.map_or_else(infer, Rounding::to)
    });
    let (problem, mut all) = (monitor.problem, Vec::with_capacity(periods.len()));
    let declared = problem.model().unwrap_or(model);
    for (index, period) in periods.iter().enumerate() {
        let index = (periods.len() > 1).then_some(index);
        let of_row = |(arm, row): (usize, &Totals)| -> Result<Extremes> {
            match Extremes::of(row, declared, rounding) {
                Some(bounds) if problem.is_minimizing() => Ok(bounds.negated()),
                Some(bounds) => Ok(bounds),
                None => Err(impossible(problem, index, arm, row)),
            }
        };
        all.push((period.totals.iter().enumerate().map(of_row)).collect::<Result<_>>()?);
    }
    Ok(all)
}

fn impossible(problem: Problem, period: Option<usize>, arm: usize, row: &Totals) -> Error {
    let allowed = Domain::of(problem.model());
    let rewards = match row.rewards {
        Rewards::Binary { successes } if successes > row.count => {
            format!(" trials, and {successes} successes: more successes than trials")
        }
        Rewards::Binary { .. } => format!(" zeros and ones, and its rewards must be {allowed}"),
        Rewards::Exact { mean, variance } | Rewards::Rounded { mean, variance } => format!(
            ", a mean of {mean:?} and a variance of {variance:?}, and its rewards must be {allowed}"
        ),
    };
    let place = period.map_or(String::new(), |period| format!("in period {period}, "));
    let advice = if problem.is_clipped() {
        "; clip each reward before adding it up"
    } else {
        ""
    };
    let reason = format!(
        "{place}arm {arm} has a count of {}{rewards}{advice}",
        row.count
    );
    Error::ImpossibleSummary { reason }
}

/// Whether one row is nothing but zeros, while all are or another scatters by more than its mean.
/// That is how rare orders look, and an arm that has had none yet would pass for a constant one.
fn is_mostly_zero(periods: &[PeriodTotals]) -> bool {
    let rows = rows(periods).filter_map(|row| row.summary().ok());
    let is_zeros = |row: &Summary| -> bool { row.mean() == 0.0 && row.variance() == 0.0 };
    let (zeros, others): (Vec<Summary>, Vec<Summary>) = rows.partition(is_zeros);
    zeros.iter().any(|row| row.count() >= MANY_ZEROS)
        && (others.is_empty() || others.iter().any(|row| row.variance() > row.mean().powi(2)))
}
