//! What the totals show, and what to do next.

use super::cycles::whole_periods;
use super::evidence::Reviewed;
use super::settings::Shares;
use super::tabulation::Tabulation;
use super::{Monitor, PeriodTotals};
use crate::confidence::Interval;
use crate::engine::{Evidence, Fold, InFlight, Metric, Roster, Wants, shares_for_open_claims};
use crate::error::{Error, Result, check_arm, check_delta, require_condition};
use crate::outcome::{Constraints, Outcome, Scope, StopReason};
use std::sync::OnceLock;

/// The answer of a [`Monitor`], in the user's units and sign. It prints as a verdict.
///
/// With the `serde` feature it serialises with its totals, and loading reviews them again.
#[derive(Clone, Debug, PartialEq)]
pub struct Review {
    pub(super) monitor: Monitor<Constraints>,
    /// The main metric's, and then each guardrail's.
    pub(super) tables: Vec<Vec<PeriodTotals>>,
    pub(super) shares: Shares,
    pub(super) totals: Vec<Tabulation>,
    /// The answer, with no record: its gaps come from the totals.
    pub(super) outcome: Outcome,
    pub(super) leader: Option<usize>,
    pub(super) selected: Vec<usize>,
    intervals: Intervals,
    pub(super) split: Vec<f64>,
    /// Whether the verdict is one that release 0.2 saved.
    pub(super) is_inherited: bool,
}

/// Worked out when first asked for, since they take longer than the verdict.
#[derive(Clone, Debug, Default)]
struct Intervals(OnceLock<Vec<Interval>>);

/// They follow from the totals, so a review is the same with or without them.
impl PartialEq for Intervals {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Review {
    pub(super) fn new(
        monitor: Monitor<Constraints>,
        tables: Vec<Vec<PeriodTotals>>,
        shares: Shares,
    ) -> Result<Self> {
        let roster = monitor.roster()?;
        check_tables(&roster, &tables)?;
        let (problem, arms, periods) = (monitor.problem, roster.arms(), &tables[0]);
        let whole = whole_periods(problem, periods, shares)?;
        let tabulate = |(setting, table): (_, &Vec<PeriodTotals>)| {
            Tabulation::new(&monitor, setting, table, shares, whole)
        };
        let totals: Vec<Tabulation> = roster
            .settings()
            .zip(&tables)
            .map(tabulate)
            .collect::<Result<_>>()?;

        let mut fold = Fold::new(roster, false)?;
        for block in 0..totals[0].blocks.len() {
            if block > 0 {
                fold.review();
            }
            (totals.iter().enumerate())
                .for_each(|(metric, it)| fold.absorb(metric, it.blocks.period(block), &[]));
        }
        for (arm, rewards) in fold.roster.totals.iter_mut().enumerate() {
            (periods.iter()).for_each(|it| {
                rewards.merge(&problem.orient(it.totals[arm].summary().unwrap_or_default()))
            });
        }
        let evidence = fold
            .metrics
            .iter_mut()
            .zip(&totals)
            .map(|(metric, totals)| Reviewed {
                metric,
                totals,
                shares,
            });
        let is_certified = fold
            .answer
            .review(&fold.roster, &mut evidence.collect::<Vec<Reviewed<'_>>>());
        let outcome = Outcome::new(problem, 0, |report| {
            let scope = if fold.roster.settings().any(|it| it.is_stationary()) {
                Scope::Stationary
            } else {
                Scope::Drifting
            };
            let stop = if is_certified {
                StopReason::Certified
            } else {
                StopReason::Completed
            };
            fold.roster.report(scope, stop, report);
            fold.answer.report(
                &fold.roster,
                &fold.metrics,
                Metric::estimate,
                &fold.answer.selected,
                report,
            );
        });

        let is_seen = |arm: &usize| -> bool { outcome.mean(*arm).is_some() || arms == 1 };
        let selected: Vec<usize> = outcome
            .selected()
            .into_iter()
            .filter(|arm| is_certified || is_seen(arm))
            .collect();
        let figure =
            |arm: &usize| -> f64 { problem.orient_value(outcome.estimate(*arm).unwrap_or(0.0)) };
        let leader = match selected.first() {
            Some(&first) if monitor.question.is_ranking() => Some(first),
            _ => (0..arms)
                .filter(is_seen)
                .max_by(|a, b| figure(a).total_cmp(&figure(b))),
        };
        let mut weights = vec![0.0; arms];
        match periods.last() {
            Some(last) if shares == Shares::Fixed || periods.len() > whole => {
                weights = last.shares.clone()
            }
            _ if is_certified && selected.is_empty() => weights[outcome.best()] = 1.0,
            _ if is_certified => selected.iter().for_each(|&arm| weights[arm] = 1.0),
            // Until some reward has differed from another, nothing says where to look.
            _ if leader.is_none() || !fold.metrics.iter().any(|it| it.scale().is_set()) => {
                weights.fill(1.0)
            }
            _ => {
                let mut wants = Wants::default();
                shares_for_open_claims(
                    &fold.roster,
                    &fold.answer,
                    &fold.metrics,
                    &InFlight::default(),
                    &mut wants,
                );
                weights = wants.by_arm;
            }
        }
        let is_kept = shares == Shares::Fixed || periods.len() > whole;
        Ok(Self {
            split: split(
                weights,
                if is_kept { 0.0 } else { monitor.least_share },
                fold.is_even() && !is_kept,
            ),
            intervals: Intervals::default(),
            monitor,
            tables,
            shares,
            totals,
            outcome,
            leader,
            selected,
            is_inherited: false,
        })
    }

    /// The arm that seems best, once the drift between periods is taken out; `None` while there
    /// are several and none has a reward.
    pub fn leader(&self) -> Option<usize> {
        self.leader
    }

    /// The leader, if the question is which arm is best and it is certified to be within epsilon
    /// of that. For any other question, see [`selected`](Self::selected).
    pub fn certified(&self) -> Option<usize> {
        self.outcome.certified()
    }

    /// The arms of the answer, best first, and possibly none. They are a guess unless it
    /// [is certified](Self::is_certified).
    pub fn selected(&self) -> &[usize] {
        &self.selected
    }

    /// Whether the [selected](Self::selected) arms are certified to answer the question.
    pub fn is_certified(&self) -> bool {
        self.outcome.is_certified()
    }

    /// An interval for each arm's mean, averaged over its own pulls.
    ///
    /// Arms that were shown at different times cannot be compared by these, and they may overlap
    /// although the leader is certified. To compare two arms, use [`gap`](Self::gap).
    pub fn intervals(&self) -> &[Interval] {
        let (monitor, arms) = (&self.monitor, self.split.len());
        let mean = |arm: usize| -> Interval {
            (monitor.problem).orient_interval(self.totals[0].mean(arm, monitor.delta / arms as f64))
        };
        (self.intervals.0).get_or_init(|| (0..arms).map(mean).collect())
    }

    /// An interval for the mean of arm `a` minus that of arm `b`, which ever misses with a chance
    /// of at most `delta`. If the gap drifts, it is for an average over the periods that the two
    /// shared.
    ///
    /// It [agrees with a certificate](crate::Outcome::gap) at this `delta` or a smaller one, and the
    /// two deltas then add.
    ///
    /// # Errors
    /// If there is no such arm, or `delta` is not strictly between 0 and 1.
    pub fn gap(&self, a: usize, b: usize, delta: f64) -> Result<Interval> {
        self.compare(a, b, delta, |known| {
            Ok(self.totals[0]
                .with_bounds(|it| it.gap(a, b, delta))
                .within(known))
        })
    }

    /// An interval for the relative lift of arm `a` over arm `b`: their gap over the size of `b`,
    /// so 0.03 is 3% more.
    ///
    /// # Errors
    /// As for [`gap`](Self::gap).
    pub fn lift(&self, a: usize, b: usize, delta: f64) -> Result<Interval> {
        self.compare(a, b, delta, |known| {
            self.totals[0].with_bounds(|it| it.lift(a, b, delta, known))
        })
    }

    /// What `measure` makes of two arms, given what the certificate says of their gap.
    fn compare(
        &self,
        a: usize,
        b: usize,
        delta: f64,
        measure: impl FnOnce(Interval) -> Result<Interval>,
    ) -> Result<Interval> {
        check_delta(delta)?;
        if check_arm(a, self.split.len())? == check_arm(b, self.split.len())? {
            return Ok(Interval {
                low: 0.0,
                high: 0.0,
            });
        }
        measure(self.outcome.certified_gap(a, b, delta))
            .map(|it| self.monitor.problem.orient_interval(it))
    }

    /// Each arm's share of the traffic until the next review. The shares total 1.
    ///
    /// Totals that rest on shares that never changed, or that end within a cycle, keep their shares.
    /// Otherwise a share is
    /// positive for every arm in a comparison that is still open, and a certified answer gets
    /// everything. No guarantee depends on following such a split.
    pub fn split(&self) -> &[f64] {
        &self.split
    }
}

/// Checks that there is a table for each metric, and that all have the same periods.
fn check_tables(roster: &Roster, tables: &[Vec<PeriodTotals>]) -> Result<()> {
    let (expected, found) = (roster.settings().count(), tables.len());
    if expected != found {
        let what =
            "any number of tables but one for each metric: with guardrails, use `review_metrics`";
        return Err(Error::Unsupported {
            user: "a monitor",
            what,
        });
    }
    (tables.iter().flatten()).try_for_each(|period| period.validate(roster.arms()))?;
    let is_alike = |table: &Vec<PeriodTotals>| -> bool {
        table.len() == tables[0].len()
            && table
                .iter()
                .zip(&tables[0])
                .all(|(own, main)| own.has_shares_of(main))
    };
    require_condition(
        "a guardrail's table",
        tables.iter().all(is_alike),
        "the periods and shares of the main one",
    )
}

/// The `weights` as shares that total 1, none of them below `least`. If a pair learns only as fast as
/// its lesser share allows, the greatest is cut to the next.
fn split(mut weights: Vec<f64>, least: f64, is_even: bool) -> Vec<f64> {
    let mut sorted = weights.clone();
    sorted.sort_unstable_by(|a, b| b.total_cmp(a));
    if let Some(&second) = sorted.get(1).filter(|&&second| is_even && second > 0.0) {
        weights
            .iter_mut()
            .for_each(|weight| *weight = weight.min(second));
    }
    let (free, total) = (
        (1.0 - least * weights.len() as f64).max(0.0),
        weights.iter().sum::<f64>(),
    );
    (weights.iter().map(|weight| least + free * (weight / total))).collect()
}
