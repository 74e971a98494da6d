//! Every arm that beats a value or a control, and passes its guardrails.

use super::bars::BarFamilies;
use super::{Fate, Inquiry};
use crate::engine::Evidence;
use crate::engine::error_budget::Union;

impl<E: Evidence> Inquiry<'_, E> {
    /// An arm that belongs in the answer can be misjudged at any of its bars, and one that does not
    /// only at one bar that it misses. No arm is of both kinds, so each side has all of delta.
    pub(super) fn screen(&mut self) {
        let (roster, bars) = (self.roster, self.answer.bars.len());
        let control = roster.goal.question.control();
        let [passes, fails] = [1, bars].map(|claims| {
            let control = control.is_some();
            roster.errors.family(
                1.0,
                Union::EachArm {
                    claims,
                    bars,
                    control,
                },
            )
        });
        let families = BarFamilies { passes, fails };
        self.judge(&families);
        self.answer.leader = control;
        for arm in roster.in_play().filter(|&arm| Some(arm) != control) {
            match self.answer.fates[arm] {
                Fate::Passes => {}
                Fate::SeemsToPass => self.require_pass(arm, &families),
                Fate::SeemsToFail(_) | Fate::Fails(_) => {
                    self.rule_out(arm, None, &families);
                    continue;
                }
            }
            self.answer.selected.push(arm);
        }
    }
}
