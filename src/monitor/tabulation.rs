//! Checked totals, and what they prove about an arm or a pair.

use super::bounds::Extremes;
use super::period::check_ratios;
use super::rounding::Rounding;
use super::row::Rewards;
use super::settings::Shares;
use super::{Monitor, PeriodTotals, Totals};
use crate::confidence::{Domain, Interval, Inversion, RewardModel};
use crate::error::{Error, MAX_PULLS, Result, check_size};
use crate::evidence::means::{Reading, average_mean};
use crate::evidence::{Bounds, Cell, Dealing, History, Period, StationaryTotals};
use crate::instance::{Problem, Setting};
use crate::outcome::Constraints;
use crate::stats::Summary;

/// Rewards are plainly skewed once their means and variances move together by this many standard errors.
const SKEW_ERRORS: f64 = 3.0;

/// So many zeros and nothing else are no accident of rounding.
const MANY_ZEROS: u64 = 5;

/// Why totals that are possible prove nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    /// The counts fit the shares only without the pending pulls.
    PendingRatio,
    /// The rewards are declared normal, and look like rare orders.
    MostlyZero,
    /// The rewards are declared normal, and are plainly skewed.
    Skewed,
}

/// One metric's totals, with higher made better.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tabulation {
    pub setting: Setting,
    pub model: RewardModel,
    pub flaw: Option<Flaw>,
    /// Whether the arms' totals may stop at different moments, if the problem is stationary.
    pub per_arm_order: bool,
    /// Each arm over all the blocks.
    pub pooled: Vec<Extremes>,
    /// The blocks as they were given, with what rounding and pending pulls leave open.
    pub blocks: History,
    /// The same at their lowest, and at their highest if that differs.
    lowest: History,
    highest: Option<History>,
}

impl Tabulation {
    /// A block is a whole cycle, or without cycles a period.
    pub(super) fn new(
        monitor: &Monitor<Constraints>,
        setting: Setting,
        periods: &[PeriodTotals],
        shares: Shares,
        whole: usize,
    ) -> Result<Self> {
        let (model, problem, arms) = (
            setting.require_model("a monitor")?,
            setting.problem(),
            setting.arms(),
        );
        let bounds = bounds_of(problem, monitor.rounded_to, periods, model)?;
        let mut flaw = match model {
            RewardModel::Gaussian if is_mostly_zero(periods) => Some(Flaw::MostlyZero),
            RewardModel::Gaussian if is_skewed(periods) => Some(Flaw::Skewed),
            _ => None,
        };
        if shares != Shares::Unknown
            && let Err(mismatch) = check_ratios(periods, Totals::issued)
        {
            check_ratios(periods, |row| row.count).map_err(|_| mismatch)?;
            flaw = Some(Flaw::PendingRatio);
        }
        let pool = |bounds: &[Vec<Extremes>], arm: usize| -> Extremes {
            let parts: Vec<Extremes> = bounds.iter().map(|period| period[arm]).collect();
            Extremes::pooled(&parts, model)
        };
        let [mut blocks, mut lowest, mut highest] = [(); 3].map(|()| History::default());
        // Stakes come from earlier blocks, so accounts read none after one whose totals may yet change.
        let mut is_bet_on =
            shares == Shares::ByPeriod && !setting.is_stationary() && flaw.is_none();
        let length = problem.periods_in_a_cycle().unwrap_or(1);
        for (block, bounds) in periods[..whole].chunks(length).zip(bounds.chunks(length)) {
            let shown = block[0].chances().enumerate().filter(|shown| shown.1 > 0.0);
            let given = |(arm, share): (usize, f64)| -> (Cell, [Summary; 2]) {
                let (mut rewards, ends) = (Summary::EMPTY, pool(bounds, arm));
                (block.iter()).for_each(|it| {
                    rewards.merge(&problem.orient(it.totals[arm].summary().unwrap_or_default()))
                });
                (
                    Cell {
                        arm,
                        share,
                        rewards,
                    },
                    [ends.lowest, ends.highest],
                )
            };
            let (cells, blur): (Vec<Cell>, Vec<[Summary; 2]>) = shown.map(given).unzip();
            let period = Period {
                pulls: blur.iter().map(|ends| ends[0].count()).sum(),
                ..Period::default()
            };
            let dealing = if is_bet_on {
                Dealing::Independent
            } else {
                Dealing::Rounds
            };
            blocks.push(
                Period {
                    cells: &cells,
                    blur: &blur,
                    dealing,
                    ..period
                },
                &[],
            );
            is_bet_on &= rows(block).all(|row| row.pending == 0);
            for (end, history) in [&mut lowest, &mut highest]
                .into_iter()
                .enumerate()
                .filter(|_| flaw.is_none())
            {
                let cells: Vec<Cell> = cells
                    .iter()
                    .zip(&blur)
                    .map(|(&cell, ends)| Cell {
                        rewards: ends[end],
                        ..cell
                    })
                    .collect();
                history.push(
                    Period {
                        cells: &cells,
                        ..period
                    },
                    &[],
                );
            }
        }
        let counted = &bounds[..if flaw.is_some() { 0 } else { whole }];
        Ok(Self {
            setting,
            model,
            flaw,
            per_arm_order: !monitor.common_cutoff,
            pooled: (0..arms).map(|arm| pool(counted, arm)).collect(),
            blocks,
            highest: (highest != lowest).then_some(highest),
            lowest,
        })
    }

    pub(super) fn totals(&self, arm: usize) -> [Summary; 2] {
        [self.pooled[arm].lowest, self.pooled[arm].highest]
    }

    pub(super) fn reading(&self) -> Reading<'_> {
        Reading {
            highest: self.highest.as_ref(),
            is_planned: false,
            ..Reading::of(&self.lowest, self.setting, self.model)
        }
    }

    /// An interval for the mean of `arm` over its own pulls.
    pub(super) fn mean(&self, arm: usize, delta: f64) -> Interval {
        if !self.setting.is_stationary() {
            return average_mean(self.model, self.totals(arm), delta);
        }
        let inversion = Inversion::new(self.model, delta, 1);
        let [low, high] = self.totals(arm).map(|rewards| inversion.interval(&rewards));
        Interval {
            high: high.high,
            ..low
        }
    }

    /// Reads the confidence sequences for gaps.
    pub(super) fn with_bounds<T>(&self, read: impl FnOnce(&dyn Bounds) -> T) -> T {
        let totals = &|arm: usize| self.totals(arm);
        match self.setting.is_stationary() {
            true => read(&StationaryTotals {
                model: self.model,
                rewards: totals,
                per_arm_order: self.per_arm_order,
            }),
            false => read(&Reading {
                totals,
                ..self.reading()
            }),
        }
    }
}

fn rows(periods: &[PeriodTotals]) -> impl Iterator<Item = &Totals> + Clone {
    periods.iter().flat_map(|period| &period.totals)
}

/// What each row of each period could stand for, with higher made better.
fn bounds_of(
    problem: Problem,
    rounded_to: Option<f64>,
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
        rounded_to.map_or_else(infer, Rounding::to)
    });
    let mut all = Vec::with_capacity(periods.len());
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

/// Whether an arm's variance tends to move with its mean from one period to the next, or against it.
/// For normal rewards the two are independent, and a long tail moves both at once.
fn is_skewed(periods: &[PeriodTotals]) -> bool {
    let (mut agreement, mut pairs) = (0.0, 0.0_f64);
    for [before, after] in periods.as_chunks::<2>().0 {
        let change = |(before, after): (&Totals, &Totals)| -> Option<[f64; 2]> {
            let (before, after) = (before.summary().ok()?, after.summary().ok()?);
            (before.count().min(after.count()) > 1).then(|| {
                [
                    after.lead_over(&before),
                    after.variance() - before.variance(),
                ]
            })
        };
        let changes: Vec<[f64; 2]> = before
            .totals
            .iter()
            .zip(&after.totals)
            .filter_map(change)
            .collect();
        // One arm is set against another, since a drift may move both figures of all arms.
        for [first, second] in changes.as_chunks::<2>().0 {
            let product = (first[0] - second[0]) * (first[1] - second[1]);
            if product != 0.0 {
                (agreement, pairs) = (agreement + product.signum(), pairs + 1.0);
            }
        }
    }
    agreement.abs() > SKEW_ERRORS * pairs.sqrt()
}
