//! What the totals show, and what to do next.

use super::estimates::{estimates, ranking};
use super::selection::Selection;
use super::settings::Shares;
use super::tabulation::Tabulation;
use super::{Monitor, PeriodTotals, split};
use crate::confidence::Interval;
use crate::error::Result;
use crate::outcome::Question;
use crate::record::check_pair;

/// The answer of a [`Monitor`], in the user's units and sign. It prints as a verdict.
///
/// With the `serde` feature it serialises with its totals, and loading reviews them again.
#[derive(Clone, Debug, PartialEq)]
pub struct Review {
    pub(super) monitor: Monitor,
    pub(super) periods: Vec<PeriodTotals>,
    pub(super) shares: Shares,
    pub(super) totals: Tabulation,
    leader: Option<usize>,
    selected: Vec<usize>,
    is_certified: bool,
    intervals: Vec<Interval>,
    split: Vec<f64>,
}

impl Review {
    pub(super) fn new(
        monitor: Monitor,
        periods: Vec<PeriodTotals>,
        shares: Shares,
    ) -> Result<Self> {
        let totals = Tabulation::new(&monitor, &periods, shares)?;
        let (setting, arms) = (totals.setting, totals.setting.arms());
        let estimates = estimates(setting, monitor.question, &periods);
        let ranking = ranking(&estimates);
        let leader = Some(ranking[0]).filter(|&arm| estimates[arm].count() > 0 || arms == 1);
        let Selection { selected, doubts } =
            Selection::new(&monitor, &totals, &estimates, &ranking);
        let mut weights = vec![0.0; arms];
        match (doubts.is_empty(), monitor.question) {
            (false, _) if leader.is_none() => weights.fill(1.0),
            (false, _) => weights = split::weights(setting, totals.model, &estimates, &doubts),
            _ if !selected.is_empty() => selected.iter().for_each(|&arm| weights[arm] = 1.0),
            (_, Question::BetterThanArm { control, .. }) => weights[control] = 1.0,
            _ => weights[ranking[0]] = 1.0,
        }
        let split = match periods.first() {
            Some(only) if shares == Shares::Fixed => only.chances().collect(),
            _ => split::shares(&weights, monitor.least_share),
        };
        let mut intervals = totals.means(monitor.delta);
        (intervals.iter_mut()).for_each(|mean| *mean = monitor.problem.orient_interval(*mean));
        Ok(Self {
            monitor,
            periods,
            shares,
            totals,
            leader,
            selected,
            is_certified: doubts.is_empty(),
            intervals,
            split,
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
        let is_for_one = self.monitor.question == Question::Best && self.monitor.top == 1;
        self.leader.filter(|_| self.is_certified && is_for_one)
    }

    /// The arms of the answer, best first, and possibly none. They are a guess unless it
    /// [is certified](Self::is_certified).
    pub fn selected(&self) -> &[usize] {
        &self.selected
    }

    /// Whether the [selected](Self::selected) arms are certified to answer the question.
    pub fn is_certified(&self) -> bool {
        self.is_certified
    }

    /// An interval for each arm's mean, averaged over its own pulls.
    ///
    /// Arms that were shown at different times cannot be compared by these, and they may overlap
    /// although the leader is certified. To compare two arms, use [`gap`](Self::gap).
    pub fn intervals(&self) -> &[Interval] {
        &self.intervals
    }

    /// An interval for the mean of arm `a` minus that of arm `b`, which ever misses with a chance
    /// of at most `delta`. If the gap drifts, it is for an average over the periods that the two
    /// shared.
    ///
    /// # Errors
    /// If there is no such arm, or `delta` is not strictly between 0 and 1.
    pub fn gap(&self, a: usize, b: usize, delta: f64) -> Result<Interval> {
        check_pair(self.totals.setting, a, b, delta, "`gap`")?;
        Ok((self.monitor.problem).orient_interval(self.totals.gap(a, b, delta)))
    }

    /// An interval for the relative lift of arm `a` over arm `b`: 0.03 is 3% more.
    ///
    /// # Errors
    /// As for [`gap`](Self::gap), and if the rewards have no range and may drift.
    pub fn lift(&self, a: usize, b: usize, delta: f64) -> Result<Interval> {
        check_pair(self.totals.setting, a, b, delta, "`lift`")?;
        self.totals.lift(a, b, delta)
    }

    /// Each arm's share of the traffic until the next review. The shares total 1.
    ///
    /// Totals that rest on shares that never changed get those shares. Otherwise a share is
    /// positive for every arm in a comparison that is still open, and a certified answer gets
    /// everything. No guarantee depends on following such a split.
    pub fn split(&self) -> &[f64] {
        &self.split
    }
}
