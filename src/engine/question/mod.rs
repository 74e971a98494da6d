//! The claims that an answer needs, their shares of delta, and which of them are still open.
//!
//! Each question is written here once, for every kind of evidence, both doors and the monitor.

mod bars;
mod choice;
mod ranking;
mod screen;
#[cfg(test)]
mod tests;
mod top;

pub(super) use top::is_wide;

use super::{Claim, Evidence, Family, Roster};
use crate::outcome::Question;
use bars::Bar;
pub(super) use bars::Fate;
#[cfg(feature = "serde")]
pub(super) use bars::claims_at_bar;

/// A claim that an answer waits for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OpenClaim {
    pub claim: Claim,
    /// The main metric is 0, and each guardrail's follows.
    pub metric: usize,
    pub shortfall: f64,
}

impl OpenClaim {
    /// How soon it should be proved: its edge, in deviations of one reward.
    #[inline]
    pub(super) fn promise(&self, metrics: &[impl Evidence]) -> f64 {
        let evidence = &metrics[self.metric];
        let variance: f64 = self
            .claim
            .arms()
            .map(|arm| evidence.belief(arm).variance)
            .sum();
        evidence.edge(&self.claim) / variance.max(f64::MIN_POSITIVE).sqrt()
    }
}

/// The recommendation so far, and what stands between it and a certificate.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Answer {
    /// In no order.
    pub selected: Vec<usize>,
    /// The arm that the others were last measured against, if there is one.
    pub(super) leader: Option<usize>,
    /// How each arm stands with its guardrails, and with any value or control to beat. It is empty
    /// if there are none.
    pub(super) fates: Vec<Fate>,
    /// Whether a claim is open only because the record contradicts it.
    pub has_changed: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub open: Vec<OpenClaim>,
    #[cfg_attr(feature = "serde", serde(skip))]
    bars: Vec<Bar>,
    #[cfg_attr(feature = "serde", serde(skip))]
    ranking: Vec<(f64, usize)>,
}

/// One pass over the claims.
struct Inquiry<'a, E> {
    roster: &'a Roster,
    metrics: &'a mut [E],
    answer: &'a mut Answer,
    /// Whether a proved claim also has to withstand the record.
    checks_record: bool,
}

impl Answer {
    /// Forgets a run, and keeps the buffers.
    pub(super) fn clear(&mut self) {
        self.selected.clear();
        self.leader = None;
    }

    /// Answers the question of `roster` from the evidence about each of its `metrics`, and returns
    /// whether that answer is certified.
    pub(crate) fn review<E: Evidence>(&mut self, roster: &Roster, metrics: &mut [E]) -> bool {
        self.has_changed = false;
        Bar::list(roster, &mut self.bars);
        // Reading the record is costly, so it waits until nothing else is in the way.
        [false, true].into_iter().all(|checks_record| {
            self.selected.clear();
            self.open.clear();
            self.fates.clear();
            let mut inquiry = Inquiry {
                roster,
                metrics,
                answer: self,
                checks_record,
            };
            match roster.goal.question {
                Question::BetterThan { .. } | Question::BetterThanArm { .. } => inquiry.screen(),
                _ if roster.goal.top > 1 => inquiry.choose_top(),
                _ => inquiry.choose_one(),
            }
            self.open.is_empty() && roster.goal.delta.is_some()
        })
    }

    pub(super) fn rests_on(&self, arm: usize) -> bool {
        self.leader == Some(arm) || self.selected.contains(&arm)
    }

    /// Whether `arm` passes its bars, or seems to.
    #[inline]
    pub(super) fn is_eligible(&self, arm: usize) -> bool {
        (self.fates.get(arm)).is_none_or(|fate| matches!(fate, Fate::Passes | Fate::SeemsToPass))
    }

    /// Whether loaded state is about the arms in play.
    pub(super) fn is_intact(&self, roster: &Roster) -> bool {
        self.selected.len() <= roster.arms()
            && self.selected.iter().all(|&arm| roster.is_in_play(arm))
            && self.leader.is_none_or(|arm| arm < roster.arms())
            && self.fates.len() <= roster.arms()
    }
}

impl<E: Evidence> Inquiry<'_, E> {
    /// `claim`, unless it is proved. On a budget none ever is.
    #[inline(always)]
    fn test(&mut self, metric: usize, claim: Claim, family: &Family<'_>) -> Option<OpenClaim> {
        let mut shortfall = f64::INFINITY;
        if let Some(delta) = self.roster.goal.delta {
            let evidence = &mut self.metrics[metric];
            shortfall = evidence.shortfall(&claim, family);
            if shortfall <= 0.0 {
                if !(self.checks_record && evidence.contradicts(&claim, delta, self.roster.arms()))
                {
                    return None;
                }
                (self.answer.has_changed, shortfall) = (true, f64::INFINITY);
            }
        }
        Some(OpenClaim {
            claim,
            metric,
            shortfall,
        })
    }

    /// The more promising of two claims, of which either will do.
    fn either(&self, first: OpenClaim, second: OpenClaim) -> OpenClaim {
        if second.promise(self.metrics) > first.promise(self.metrics) {
            second
        } else {
            first
        }
    }

    /// That `arm` is less than `lead` ahead of `leader`.
    #[inline]
    fn trails(arm: usize, leader: usize, lead: f64, slack: f64) -> Claim {
        Claim {
            arm,
            reference: Some(leader),
            sign: -1.0,
            lead: 0.0 - lead,
            slack,
            is_strict: false,
        }
    }
}
