//! Values and controls to beat, in the main metric or a guardrail's.

use super::{Inquiry, OpenClaim};
use crate::engine::{Claim, Evidence, Family, Roster};
use crate::outcome::Question;

/// An edge within this part of the arm's standard error is rounding, and so a tie.
const TIE_WIDTH: f64 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Bar {
    metric: usize,
    control: Option<usize>,
    /// The margin over the control, or with none the value itself, where higher is better.
    height: f64,
    epsilon: f64,
}

impl Bar {
    /// Lists every bar of `roster`.
    pub(super) fn list(roster: &Roster, bars: &mut Vec<Self>) {
        let guardrails = roster.constraints.guardrails.iter();
        let all = [(
            roster.goal.question,
            roster.goal.epsilon,
            roster.setting.problem(),
        )]
        .into_iter()
        .chain(guardrails.map(|it| (it.bar, it.epsilon, it.problem)));
        bars.clear();
        bars.extend(
            all.enumerate()
                .filter_map(|(metric, (question, epsilon, problem))| {
                    let (control, height) = match question {
                        Question::BetterThan { value } => (None, problem.orient_value(value)),
                        Question::BetterThanArm { control, margin } => (Some(control), margin),
                        _ => return None,
                    };
                    Some(Self {
                        metric,
                        control,
                        height,
                        epsilon,
                    })
                }),
        );
    }

    /// That `arm` clears the bar, and that it does not clear it by more than epsilon.
    #[inline]
    fn claims(&self, arm: usize) -> [Claim; 2] {
        [(1.0, self.height), (-1.0, 0.0 - self.height - self.epsilon)].map(|(sign, lead)| Claim {
            arm,
            reference: self.control,
            sign,
            lead,
            // In between either answer is right, so each side is expected from the middle.
            slack: 0.5 * self.epsilon,
            is_strict: sign > 0.0,
        })
    }
}

/// The claims that `arm` clears the first bar of `roster`, and that it does not.
#[cfg(feature = "serde")]
pub(in crate::engine) fn claims_at_bar(roster: &Roster, arm: usize) -> Option<[Claim; 2]> {
    let mut bars = Vec::new();
    Bar::list(roster, &mut bars);
    bars.first().map(|bar| bar.claims(arm))
}

/// How an arm stands with all of the bars.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Fate {
    Passes,
    SeemsToPass,
    /// In this metric.
    SeemsToFail(u32),
    Fails(u32),
}

/// The families of the claims that an arm passes a bar, and that it fails one.
pub(super) struct BarFamilies<'a> {
    pub passes: Family<'a>,
    pub fails: Family<'a>,
}

impl<E: Evidence> Inquiry<'_, E> {
    /// Works out the fate of every arm.
    pub(super) fn judge(&mut self, families: &BarFamilies<'_>) {
        let roster = self.roster;
        if self.answer.bars.is_empty() {
            return;
        }
        for arm in 0..roster.arms() {
            let fate = match roster.is_in_play(arm) {
                true => self.fate(arm, families),
                false => Fate::SeemsToPass,
            };
            self.answer.fates.push(fate);
        }
    }

    /// The `index`-th bar, unless `arm` is its control, which needs no comparison with itself.
    #[inline]
    fn bar_for(&self, index: usize, arm: usize) -> Option<Bar> {
        Some(self.answer.bars[index]).filter(|bar| bar.control != Some(arm))
    }

    fn fate(&mut self, arm: usize, families: &BarFamilies<'_>) -> Fate {
        let mut fate = Fate::Passes;
        for index in 0..self.answer.bars.len() {
            let Some(bar) = self.bar_for(index, arm) else {
                continue;
            };
            let [above, below] = bar.claims(arm);
            if self.is_proved(bar.metric, &above, &families.passes) {
                continue;
            }
            if self.is_proved(bar.metric, &below, &families.fails) {
                return Fate::Fails(bar.metric as u32);
            }
            let evidence = &self.metrics[bar.metric];
            let is_seen = above.arms().all(|arm| evidence.belief(arm).count > 0.0);
            let doubt = evidence.scale().distance(above.slack)
                + TIE_WIDTH * evidence.belief(arm).error.sqrt();
            fate = match fate {
                Fate::SeemsToFail(_) => fate,
                _ if is_seen && evidence.edge(&above) > doubt => Fate::SeemsToPass,
                _ => Fate::SeemsToFail(bar.metric as u32),
            };
        }
        fate
    }

    /// Opens every claim that `arm` still needs in order to pass.
    pub(super) fn require_pass(&mut self, arm: usize, families: &BarFamilies<'_>) {
        for index in 0..self.answer.bars.len() {
            if let Some(bar) = self.bar_for(index, arm)
                && let [above, _] = bar.claims(arm)
                && let Some(lack) = self.lack(bar.metric, &above, &families.passes)
            {
                self.answer
                    .open
                    .push(OpenClaim::new(&above, bar.metric, lack));
            }
        }
    }

    /// Opens the most promising way to rule out `arm`, unless it has failed: by a bar that it has
    /// not passed, or by an `other` claim.
    #[inline]
    pub(super) fn rule_out(
        &mut self,
        arm: usize,
        mut other: Option<OpenClaim>,
        families: &BarFamilies<'_>,
    ) {
        match self.answer.fates.get(arm) {
            Some(Fate::Fails(_)) => return,
            None | Some(Fate::Passes) => {}
            Some(_) => {
                for index in 0..self.answer.bars.len() {
                    if let Some(bar) = self.bar_for(index, arm)
                        && let [above, below] = bar.claims(arm)
                        && !self.is_proved(bar.metric, &above, &families.passes)
                        && let Some(lack) = self.lack(bar.metric, &below, &families.fails)
                    {
                        let below = OpenClaim::new(&below, bar.metric, lack);
                        other = Some(other.map_or(below, |other| self.either(other, below)));
                    }
                }
            }
        }
        self.answer.open.extend(other);
    }
}
