//! Folding blocks into an answer, as a live study and a monitor both do.

use super::allocation::{ARMS_A_PULL, HeadToHead};
use super::means::Means;
use super::ranks::Ranks;
use super::{Answer, Belief, Claim, Evidence, Family, Roster, Scale};
use crate::algorithm::Report;
use crate::error::{Result, require_intact};
use crate::evidence::{History, Period};
use crate::outcome::{Question, StopReason};

/// A change, or a block that one has cut short, pays for the review of this many claims.
const CLAIMS_A_CHANGE: f64 = 16.0;

/// The evidence about one metric of the pulls.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(
    clippy::large_enum_variant,
    reason = "a run has few, and a box would slow each claim"
)]
pub(crate) enum Metric {
    Means(Means),
    Ranks(Ranks),
}

/// Evaluates `$call` with `$evidence` bound to the evidence of the metric.
macro_rules! by_kind {
    ($metric:expr, $evidence:ident => $call:expr) => {
        match $metric {
            Metric::Means($evidence) => $call,
            Metric::Ranks($evidence) => $call,
        }
    };
}

impl Metric {
    pub(super) fn history(&self) -> &History {
        by_kind!(self, evidence => &evidence.history)
    }

    pub(super) fn means(&self) -> Option<&Means> {
        match self {
            Self::Means(means) => Some(means),
            Self::Ranks(_) => None,
        }
    }

    /// The variance of an ordinary arm's rewards, in standard units, where arms have their own.
    #[inline]
    pub(super) fn typical_variance(&self) -> Option<f64> {
        self.means().map(|means| means.model.prior.variance)
    }

    /// Whether the estimates show that no test of `claim` is worth trying at this `threshold`.
    pub(crate) fn is_far_from_proof(&self, claim: &Claim, threshold: f64) -> bool {
        let has_rewards = claim.arms().all(|arm| self.belief(arm).count > 0.0);
        has_rewards
            && (self.means()).is_some_and(|it| it.far_from_proof(claim, threshold).is_some())
    }

    /// What an outcome shows for `arm`, in standard units, or NaN if it has no rewards.
    pub(crate) fn estimate(&self, arm: usize) -> f64 {
        match (self, self.belief(arm)) {
            (Self::Ranks(ranks), _) => ranks.quantiles[arm].quantile,
            (_, belief) if belief.count > 0.0 => belief.mean,
            _ => f64::NAN,
        }
    }
}

impl Evidence for Metric {
    #[inline(always)]
    fn shortfall(&mut self, claim: &Claim, family: &Family<'_>) -> f64 {
        by_kind!(self, evidence => evidence.shortfall(claim, family))
    }

    #[inline(always)]
    fn presume(&self, claim: &Claim, family: &Family<'_>) -> Option<f64> {
        by_kind!(self, evidence => evidence.presume(claim, family))
    }

    #[inline(always)]
    fn awaits_reference(&self, claim: &Claim, shortfall: f64) -> bool {
        by_kind!(self, evidence => evidence.awaits_reference(claim, shortfall))
    }

    #[inline(always)]
    fn scale(&self) -> Scale {
        by_kind!(self, evidence => evidence.scale())
    }

    #[inline(always)]
    fn belief(&self, arm: usize) -> Belief {
        by_kind!(self, evidence => evidence.belief(arm))
    }

    #[inline(always)]
    fn merit(&self, arm: usize) -> f64 {
        by_kind!(self, evidence => evidence.merit(arm))
    }

    fn centre(&self) -> f64 {
        by_kind!(self, evidence => evidence.centre())
    }

    fn loyalty(&self, epsilon: f64) -> f64 {
        by_kind!(self, evidence => evidence.loyalty(epsilon))
    }

    fn contradicts(&self, claim: &Claim, delta: f64, claims: usize) -> bool {
        by_kind!(self, evidence => evidence.contradicts(claim, delta, claims))
    }

    #[inline]
    fn place(&self, arm: usize) -> Option<bool> {
        by_kind!(self, evidence => evidence.place(arm))
    }

    #[inline(always)]
    fn edge(&self, claim: &Claim) -> f64 {
        by_kind!(self, evidence => evidence.edge(claim))
    }
}

/// The arms, the evidence from their blocks so far, and the answer that it gives.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Fold {
    pub roster: Roster,
    /// The main metric, and then each guardrail's.
    pub metrics: Vec<Metric>,
    pub answer: Answer,
    /// Why the evidence has ended the run, if it has.
    pub(super) verdict: StopReason,
    /// The claims that the last review left open, less those that have been paid for since.
    unpaid: f64,
    /// Whether the answer is older than the evidence or the arms.
    pub(super) is_stale: bool,
}

impl Fold {
    /// A fold over blocks whose lengths are fixed before they begin, or not.
    pub(crate) fn new(roster: Roster, is_planned: bool) -> Result<Self> {
        let mut fold = Self {
            roster,
            metrics: Vec::new(),
            answer: Answer::default(),
            verdict: StopReason::Running,
            unpaid: 0.0,
            is_stale: false,
        };
        fold.reset(is_planned).map(|()| fold)
    }

    /// Forgets the evidence, and keeps its buffers.
    pub(super) fn reset(&mut self, is_planned: bool) -> Result<()> {
        let roster = &self.roster;
        let questions = [roster.goal.question]
            .into_iter()
            .chain(roster.constraints.guardrails.iter().map(|it| it.bar));
        for (index, (setting, question)) in roster.settings().zip(questions).enumerate() {
            if self.metrics.len() == index {
                self.metrics.push(Metric::Means(Means::new(setting)));
            }
            let metric = &mut self.metrics[index];
            if setting.problem().quantile_level().is_some() {
                *metric = Metric::Ranks(Ranks::new(
                    setting,
                    !matches!(question, Question::BetterThan { .. }),
                ));
                continue;
            } else if metric.means().is_none() {
                *metric = Metric::Means(Means::new(setting));
            }
            if roster.goal.delta.is_some() {
                setting.require_model("`with_confidence`")?;
            }
            if let Metric::Means(means) = metric {
                means.reset(setting, roster, index == 0, is_planned);
            }
        }
        self.answer.clear();
        self.review();
        // An arm that leads by lot is owed no loyalty.
        self.answer.leader = None;
        Ok(())
    }

    /// Takes in what a block that has ended says of one `metric`.
    pub(crate) fn absorb(&mut self, metric: usize, period: Period<'_>, samples: &[(u32, f64)]) {
        match &mut self.metrics[metric] {
            Metric::Means(means) => means.absorb(period, samples, self.answer.leader, &self.roster),
            Metric::Ranks(ranks) => {
                ranks.absorb(period, samples);
                // No review follows a verdict.
                if self.verdict != StopReason::Running {
                    ranks.estimate();
                }
            }
        }
    }

    /// Answers the question afresh.
    pub(crate) fn review(&mut self) {
        for metric in &mut self.metrics {
            if let Metric::Ranks(ranks) = metric {
                ranks.estimate();
            }
        }
        let (roster, is_certified) = (
            &self.roster,
            self.answer.review(&self.roster, &mut self.metrics),
        );
        self.verdict = if self
            .metrics
            .iter()
            .filter_map(Metric::means)
            .any(|it| it.is_refuted(roster))
        {
            StopReason::ModelRefuted
        } else if is_certified {
            StopReason::Certified
        } else if roster.goal.delta.is_none() && !roster.has_choice() {
            StopReason::Completed
        } else {
            StopReason::Running
        };
        (self.unpaid, self.is_stale) = (self.answer.open.len().min(roster.arms()) as f64, false);
    }

    /// Puts off a review, unless these `changes` and `pulls` finish paying for one. A review looks at
    /// every arm, so one for each change would take quadratic time. Returns whether it was put off.
    pub(super) fn postpone(&mut self, changes: usize, pulls: u64) -> bool {
        self.unpaid -= CLAIMS_A_CHANGE * changes as f64 + ARMS_A_PULL * pulls as f64;
        let goes_on = self.verdict == StopReason::Running
            && (self.answer.leader).is_none_or(|arm| self.roster.is_available(arm))
            && self.roster.can_afford(self.answer.leader.unwrap_or(0));
        self.is_stale = goes_on && self.unpaid > 0.0;
        self.is_stale
    }

    /// Takes in that arms have `retired`, or with none that some have joined, while this many blocks
    /// await results.
    pub(super) fn adapt(&mut self, retired: &[usize], open_blocks: usize) {
        for metric in &mut self.metrics {
            match metric {
                Metric::Means(means) => {
                    means.adapt(retired, &mut self.roster, means.history.len() + open_blocks)
                }
                Metric::Ranks(ranks) => ranks.grow(self.roster.arms()),
            }
        }
    }

    /// Whether the arms of a block have to have equal shares.
    pub(crate) fn is_even(&self) -> bool {
        (self.metrics.iter()).any(|metric| metric.means().is_none_or(Means::is_even))
    }

    /// Whether the evidence needs each reward, and not just their totals.
    pub(super) fn wants_samples(&self) -> bool {
        (self.metrics.iter()).any(|metric| metric.means().is_none_or(Means::wants_samples))
    }

    /// Fills in the answer and the record, for a report that has the roster's part.
    pub(super) fn report(&self, report: &mut Report) {
        if self.is_stale {
            let mut fresh = self.clone();
            fresh.review();
            return fresh.report(report);
        }
        let (roster, main) = (&self.roster, &self.metrics[0]);
        let checked = HeadToHead::of(self).and_then(HeadToHead::winner);
        let selected = checked
            .as_ref()
            .map_or(&self.answer.selected[..], std::slice::from_ref);
        self.answer
            .report(roster, &self.metrics, Metric::estimate, selected, report);
        report.record.history.copy_from(main.history());
        if let Some(means) = main.means() {
            let beaten = &mut report.record.beaten;
            beaten
                .arms
                .extend(roster.in_play().filter(|&arm| means.is_beaten(arm, roster)));
            beaten.delta = roster.goal.delta.unwrap_or(0.0);
        }
    }

    /// Checks a fold that was just loaded, and works out whatever is not saved.
    #[cfg_attr(
        not(feature = "serde"),
        expect(dead_code, reason = "only loading needs it")
    )]
    pub(super) fn restore(&mut self) -> Result<()> {
        let roster = &self.roster;
        roster.validate()?;
        let is_listed =
            self.metrics.len() == roster.settings().count() && self.answer.is_intact(roster);
        require_intact(is_listed, "the answer is impossible")?;
        for (index, (metric, setting)) in self.metrics.iter_mut().zip(roster.settings()).enumerate()
        {
            metric.history().validate(roster.arms())?;
            let has_quantile = setting.problem().quantile_level().is_some();
            let fits = match &*metric {
                Metric::Means(means) => {
                    !has_quantile && means.setting == setting && means.is_intact(roster)
                }
                Metric::Ranks(ranks) => has_quantile && ranks.setting == setting,
            };
            require_intact(fits, "the evidence does not fit the question")?;
            match metric {
                Metric::Means(means) => means.rebuild(roster, index == 0),
                Metric::Ranks(ranks) => ranks.rebuild(),
            }
        }
        if self.verdict == StopReason::Running && !self.is_stale {
            let has_leader = self.answer.leader.is_some();
            self.review();
            self.answer.leader.take_if(|_| !has_leader);
        }
        Ok(())
    }
}
