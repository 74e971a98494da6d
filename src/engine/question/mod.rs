//! The claims that an answer needs, their shares of delta, and which of them are still open.
//!
//! Each question is written here once, for every kind of evidence, both doors and the monitor.

mod bars;
mod choice;
mod open;
mod ranking;
mod screen;
#[cfg(test)]
mod tests;
mod top;

pub(super) use open::OpenClaim;
pub(super) use top::is_wide;

use super::{Claim, Evidence, Family, Roster};
use crate::outcome::Question;
use bars::Bar;
pub(super) use bars::Fate;
#[cfg(feature = "serde")]
pub(super) use bars::claims_at_bar;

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
    rigour: Rigour,
}

/// What closes a claim in one pass. A certificate takes the last. Each costs more than the one
/// before, and so waits until that leaves nothing open.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rigour {
    /// Claims against a leader may be presumed, since they do not carry over to the next.
    Estimates,
    Proofs,
    /// A proved claim also has to withstand the record.
    Record,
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
        self.open.clear();
        self.open.reserve(roster.arms());
        Bar::list(roster, &mut self.bars);
        // The plain best arm has accounts that serve every leader, and a bar never moves.
        let has_pairs = match roster.goal.question {
            Question::Best => roster.goal.top > 1 || !self.bars.is_empty(),
            question => matches!(question, Question::CheapestWithin { .. }),
        };
        let presumes = has_pairs && roster.goal.delta.is_some();
        let passes = [Rigour::Estimates, Rigour::Proofs, Rigour::Record];
        passes[usize::from(!presumes)..].iter().all(|&rigour| {
            self.selected.clear();
            self.open.clear();
            self.fates.clear();
            let mut inquiry = Inquiry {
                roster,
                metrics,
                answer: self,
                rigour,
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
    /// What `claim` lacks, unless it is proved. On a budget none ever is.
    #[inline(always)]
    fn lack(&mut self, metric: usize, claim: &Claim, family: &Family<'_>) -> Option<f64> {
        let Some(delta) = self.roster.goal.delta else {
            return Some(f64::INFINITY);
        };
        let evidence = &mut self.metrics[metric];
        let shortfall = evidence.shortfall(claim, family);
        let is_proved = shortfall <= 0.0;
        if !is_proved {
            return Some(shortfall);
        }
        let is_contradicted =
            self.rigour == Rigour::Record && evidence.contradicts(claim, delta, self.roster.arms());
        self.answer.has_changed |= is_contradicted;
        is_contradicted.then_some(f64::INFINITY)
    }

    /// The same for a claim of the main metric against an arm that may yet be replaced.
    #[inline(always)]
    fn lack_of_lead(&mut self, claim: &Claim, family: &Family<'_>) -> Option<f64> {
        let may_presume = self.rigour == Rigour::Estimates;
        match may_presume.then(|| self.metrics[0].presume(claim, family)) {
            Some(Some(shortfall)) => (shortfall > 0.0).then_some(shortfall),
            _ => self.lack(0, claim, family),
        }
    }

    #[inline(always)]
    fn is_proved(&mut self, metric: usize, claim: &Claim, family: &Family<'_>) -> bool {
        self.lack(metric, claim, family).is_none()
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
